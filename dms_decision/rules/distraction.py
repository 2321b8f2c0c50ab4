"""Too long off the road, in one glance or in many. Mirrors and instruments count as off it."""

from __future__ import annotations

from typing import Sequence

from dms_core.judgements import EventType
from dms_core.rule_settings import DistractionSettings, RoadCenterSettings
from dms_core.stamps import to_ns
from dms_decision.rules.base import Finding, Rule, Situation, SpellRule, held_over
from dms_decision.spell import BRIDGED_NS, ROUNDING_NS, Stint
from dms_decision.tally import Tally

_BETWEEN_GLANCES_NS = to_ns(0.2)


class LongDistraction(SpellRule):
    """Modelled on Euro NCAP's."""

    def __init__(self, settings: DistractionSettings) -> None:
        super().__init__()
        self._limit_s = settings.long_s

    def _evidence(self, now: Situation) -> bool | None:
        return now.look.distracted

    def _check(self, onset_ns: int, now: Situation) -> Finding | None:
        if self._spell.seconds < self._limit_s or not now.attention:
            return None
        return Finding(EventType.LONG_DISTRACTION, onset_ns, f"looking at {now.attention.zone}")


class RoadCenter(SpellRule):
    """After Fletcher and Zelinsky: the time allowed falls as 1/speed."""

    def __init__(self, settings: RoadCenterSettings) -> None:
        super().__init__()
        self._settings = settings

    def _evidence(self, now: Situation) -> bool | None:
        return now.look.distracted

    def _check(self, onset_ns: int, now: Situation) -> Finding | None:
        limits, speed_mps = self._settings, now.car.speed_mps
        travel_s = limits.distance_m / speed_mps if speed_mps else limits.max_s
        allowed_s = min(limits.max_s, max(limits.min_s, travel_s))
        if self._spell.seconds < round(allowed_s, 6) and not self._spell.held:
            return None
        detail = f"off the road for {self._spell.seconds:.1f} s at {now.car}"
        return Finding(EventType.ROAD_CENTER, onset_ns, detail)


class ShortDistraction(Rule):
    """Modelled on Euro NCAP's visual attention time sharing."""

    _TYPE, _PLACE = EventType.SHORT_DISTRACTION, "off the road"

    def __init__(self, settings: DistractionSettings) -> None:
        self._settings = settings
        self._limit_s = settings.short_s
        self._away, self._back = Tally(settings.window_s), Stint()
        # The last frame away, or before a blink, unless one since has shown the road.
        self._away_ns: int | None = None
        self._glance_ns = self._counted_until_ns = 0
        self._could_warn = True
        self._findings: Sequence[Finding] = ()

    def _evidence(self, now: Situation) -> bool | None:
        return now.look.distracted

    def step(self, now: Situation) -> Sequence[Finding]:
        self._findings = held_over(self._findings)
        if not now.attention:
            return self._findings
        # What the driver did at a red light, or while the car drove, is not held against them.
        may_warn = now.may_warn(self._TYPE) or self._TYPE in now.alarms
        if may_warn and not self._could_warn:
            self._away.clear()
            self._findings = ()
        self._could_warn = may_warn

        evidence = self._evidence(now)
        self._count(now, self._time_away_ns(now, evidence))
        self._back.update(now.stamp_ns, now.frame_ns, now.look.is_back(now.look.distracted))
        if self._back.reaches(self._settings.reset_s):
            self._findings = ()
            if self._settings.reset:
                self._away.clear()
        elif evidence and self._away.total + ROUNDING_NS >= to_ns(self._limit_s):
            detail = f"{self._PLACE} for {self._limit_s:g} s in {self._settings.window_s:g} s"
            self._findings = (Finding(self._TYPE, self._away.oldest_ns, detail),)
        return self._findings

    def _count(self, now: Situation, away_ns: int) -> None:
        """One of the driver's usual checks is taken back when it has ended."""
        self._away.add(now.stamp_ns, away_ns)
        if away_ns:
            is_same_glance = now.stamp_ns - away_ns - self._counted_until_ns < _BETWEEN_GLANCES_NS
            self._glance_ns = away_ns + self._glance_ns * is_same_glance
            self._counted_until_ns = now.stamp_ns
        glance = now.attention.glance if now.attention else None
        if glance and now.stamp_ns - self._counted_until_ns <= BRIDGED_NS:
            self._away.take_back(min(self._glance_ns, to_ns(glance.excused_s)))

    def _time_away_ns(self, now: Situation, evidence: bool | None) -> int:
        """A blink within a glance is part of it, and so are the lids' moves as it begins."""
        last_ns = self._away_ns
        if last_ns is None and now.look.blinking:
            self._away_ns = now.stamp_ns - now.frame_ns
        if evidence is not None:
            self._away_ns = now.stamp_ns if evidence else None
        if not evidence:
            return 0
        bridged = last_ns is not None and now.stamp_ns - last_ns <= BRIDGED_NS
        return now.stamp_ns - last_ns if last_ns is not None and bridged else now.frame_ns


class PhoneUse(ShortDistraction):
    """The same, aimed at where a phone is held. The phone itself is not seen."""

    _TYPE, _PLACE = EventType.PHONE_USE, "looking where a phone is held"

    def __init__(self, settings: DistractionSettings) -> None:
        super().__init__(settings)
        self._limit_s = settings.phone_s

    def _evidence(self, now: Situation) -> bool | None:
        return now.look.distracted and now.look.at_phone
