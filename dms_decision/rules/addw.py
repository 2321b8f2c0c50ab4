"""A long look down into the cabin. Modelled on the EU's advanced driver distraction warning."""

from __future__ import annotations

import math

from dms_core.judgements import EventType
from dms_core.rule_settings import AddwSettings
from dms_decision.rules.base import Finding, Situation, SpellRule


class Addw(SpellRule):
    def __init__(self, settings: AddwSettings) -> None:
        super().__init__()
        self._settings = settings

    def _evidence(self, now: Situation) -> bool | None:
        """Whether the gaze is in the regulation's Area 3."""
        look = now.look
        if not look.off_road or look.role in ("window", "mirror"):
            return None if look.off_road is None else False
        if look.angles_deg is None:
            return None
        yaw, pitch = map(math.radians, look.angles_deg)
        # The boundary is a tilted plane, so it rises towards the sides.
        below_deg = math.degrees(math.atan2(-math.tan(pitch), math.cos(yaw)))
        limits = self._settings
        return below_deg > limits.below_deg and abs(look.angles_deg[0]) <= limits.aside_deg

    def _check(self, onset_ns: int, now: Situation) -> Finding | None:
        limits = self._settings
        allowed_s = limits.fast_s if now.car.reaches(limits.fast_speed_kmh) else limits.slow_s
        if self._spell.seconds < allowed_s and not self._spell.held:
            return None
        return Finding(EventType.ADDW, onset_ns, f"looking down for {allowed_s:g} s at {now.car}")
