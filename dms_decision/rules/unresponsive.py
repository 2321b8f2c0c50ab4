"""A driver who stays away, or does not come back when warned. Modelled on Euro NCAP's."""

from __future__ import annotations

from typing import Sequence

from dms_core.judgements import EventType
from dms_core.rule_settings import UnresponsiveSettings
from dms_core.stamps import to_ns
from dms_decision.rules.base import Finding, Rule, Situation, held_over
from dms_decision.spell import ROUNDING_NS, Spell, Stint

_DEMANDING = {
    EventType.SLEEP,
    EventType.LONG_DISTRACTION,
    EventType.SHORT_DISTRACTION,
    EventType.PHONE_USE,
}


def _must_watch(now: Situation) -> bool:
    """Whether looking away counts: only where it would raise an alarm."""
    kind = EventType.LONG_DISTRACTION
    if not (now.attention and now.attention.calibrated and kind in now.policy.clauses):
        return False
    # A driver who is being brought to a stop has not come back just because the car is slow.
    return now.may_warn(kind) or kind in now.alarms or EventType.UNRESPONSIVE in now.alarms


class Unresponsive(Rule):
    def __init__(self, settings: UnresponsiveSettings) -> None:
        self._settings = settings
        self._gone, self._back = Spell(), Stint()
        self._last_seen_gone = False
        self._last_seen_closed = False
        self._heard: set[EventType] = set()
        self._warned_ns: int | None = None  # The start of an alarm that has had no answer.
        self._findings: Sequence[Finding] = ()

    def step(self, now: Situation) -> Sequence[Finding]:
        if not now.attention:  # A dead camera says nothing of the driver.
            return held_over(self._findings)
        gone = self._is_gone(now)
        self._gone.update(now.stamp_ns, gone)
        self._back.update(now.stamp_ns, now.frame_ns, now.look.is_back(gone))
        if gone is not None:
            self._last_seen_gone = gone

        sounding = _DEMANDING & set(now.alarms)
        if sounding - self._heard and self._warned_ns is None:
            self._warned_ns = now.stamp_ns - now.frame_ns
        self._heard = sounding
        # Once warned, it takes more than a flick back to count as an answer.
        self._gone.held = self._warned_ns is not None and self._gone.onset_ns is not None
        if not sounding or self._gone.onset_ns is None:
            self._warned_ns = None

        if self._back.reaches(self._settings.clear_s):
            self._findings = ()
        elif self._gone.onset_ns is not None and (detail := self._complaint(now, gone)):
            self._findings = (Finding(EventType.UNRESPONSIVE, self._gone.onset_ns, detail),)
        else:
            self._findings = held_over(self._findings)
        return self._findings

    def _is_gone(self, now: Situation) -> bool | None:
        look = now.look
        if look.closed is not None:
            self._last_seen_closed = look.closed
        if look.closed or not _must_watch(now):
            return look.closed
        if look.distracted is False and self._last_seen_closed:
            return None  # A head that faces the road is no sign of waking.
        return look.distracted

    def _complaint(self, now: Situation, gone: bool | None) -> str | None:
        limits = self._settings
        if gone and self._gone.seconds >= limits.after_s:
            return f"eyes away or closed for {limits.after_s:g} s"
        # Someone who was warned and then slumps out of sight has not come back.
        if self._warned_ns is not None and self._last_seen_gone:
            waited_ns = now.stamp_ns - self._warned_ns + ROUNDING_NS
            if waited_ns >= to_ns(limits.after_alarm_s):
                return f"not back {limits.after_alarm_s:g} s after an alarm"
        return None
