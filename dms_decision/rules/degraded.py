"""The monitor cannot see the driver's eyes, and has to say so."""

from __future__ import annotations

from typing import Sequence

from dms_core.judgements import EventType, Eyes
from dms_core.measurements import Sighting
from dms_core.settings import DegradedSettings
from dms_core.stamps import to_ns
from dms_decision.rules.base import Finding, Rule, Situation

_CAUSES = {
    Sighting.NO_FACE: "no face",
    Sighting.DRIVER: "eyes hidden",
    Sighting.OTHERS_ONLY: "no face in the driver's seat",
    Sighting.AMBIGUOUS: "two faces could each be the driver",
    Sighting.TOO_DARK: "too dark",
    Sighting.BLOCKED: "camera blocked",
}


class Degraded(Rule):
    def __init__(self, settings: DegradedSettings) -> None:
        self._after_ns = to_ns(settings.after_s)
        self._seen_ns: int | None = None

    def step(self, now: Situation) -> Sequence[Finding]:
        if self._seen_ns is None or (now.attention and now.attention.eyes is not Eyes.UNKNOWN):
            self._seen_ns = now.stamp_ns
        if now.stamp_ns - self._seen_ns < self._after_ns:
            return ()
        cause = _CAUSES[now.attention.sighting] if now.attention else "no frames"
        return (Finding(EventType.DEGRADED, self._seen_ns, cause),)
