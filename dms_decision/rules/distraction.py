"""One glance off the road that lasts too long. Mirrors and instruments count as off it."""

from __future__ import annotations

from dms_core.judgements import Attention, EventType
from dms_core.settings import DistractionSettings, RoadCenterSettings
from dms_decision.rules.base import Finding, SpellRule
from dms_decision.spell import is_off_road
from dms_decision.vehicle_history import Motion


class LongDistraction(SpellRule):
    """Modelled on Euro NCAP's."""

    _evidence = staticmethod(is_off_road)

    def __init__(self, settings: DistractionSettings) -> None:
        super().__init__()
        self._limit_s = settings.long_s

    def _check(self, onset_ns: int, attention: Attention, motion: Motion) -> Finding | None:
        if self._spell.seconds < self._limit_s:
            return None
        return Finding(EventType.LONG_DISTRACTION, onset_ns, f"looking at {attention.zone}")


class RoadCenter(SpellRule):
    """After Fletcher and Zelinsky: the time allowed falls as 1/speed."""

    _evidence = staticmethod(is_off_road)

    def __init__(self, settings: RoadCenterSettings) -> None:
        super().__init__()
        self._settings = settings

    def _check(self, onset_ns: int, attention: Attention, motion: Motion) -> Finding | None:
        limits = self._settings
        travel_s = limits.distance_m / motion.speed_mps if motion.speed_mps else limits.max_s
        allowed_s = min(limits.max_s, max(limits.min_s, travel_s))
        if self._spell.seconds < round(allowed_s, 6):
            return None
        detail = f"off the road for {self._spell.seconds:.1f} s at {motion}"
        return Finding(EventType.ROAD_CENTER, onset_ns, detail)
