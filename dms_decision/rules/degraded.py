"""The monitor cannot see where the driver looks, and has to say so."""

from __future__ import annotations

from typing import Sequence

from dms_core.judgements import EventType
from dms_core.measurements import Sighting
from dms_core.stamps import to_ns
from dms_decision.rules.base import Finding, Rule, Situation
from dms_decision.spell import FLICK_NS

_CAUSES = {
    Sighting.NO_FACE: "no face",
    Sighting.DRIVER: "eyes hidden",
    Sighting.OTHERS_ONLY: "no face in the driver's seat",
    Sighting.AMBIGUOUS: "two faces could each be the driver",
    Sighting.TOO_DARK: "too dark",
    Sighting.BLOCKED: "camera blocked",
    Sighting.FROZEN: "picture frozen",
}
_UNCLEAR = "gaze unclear"
HEAD_IN_SIGHT = (_CAUSES[Sighting.DRIVER], _UNCLEAR)  # With these causes, some rules still run.
_NEW_CAUSE_NS = to_ns(1.0)  # A cause that changes for less than this is flicker.


def _cause(now: Situation) -> str | None:
    if now.attention is None:
        return "no frames"
    if now.look.closed is None:
        return _CAUSES[now.attention.sighting]
    unclear = now.attention.calibrated and not now.look.closed and now.look.off_road is None
    return _UNCLEAR if unclear else None


class Degraded(Rule):
    """Glimpses do not put it off: it takes more than half a second of sight to undo the wait."""

    def __init__(self, after_s: float) -> None:
        self._after_ns = to_ns(after_s)
        self._blind_ns = self._onset_ns = self._confirmed_ns = 0
        self._latest_ns: int | None = None
        self._findings: Sequence[Finding] = ()

    def step(self, now: Situation) -> Sequence[Finding]:
        if self._latest_ns is None:
            self._latest_ns = now.stamp_ns
        if not self._blind_ns:
            self._onset_ns = self._latest_ns
        passed_ns = max(0, now.stamp_ns - self._latest_ns)
        self._latest_ns += passed_ns
        cause = _cause(now)
        if cause is None:
            self._blind_ns = max(0, self._blind_ns - now.frame_ns * self._after_ns // FLICK_NS)
            if not self._blind_ns:
                self._findings = ()
            return self._findings

        self._blind_ns = min(self._after_ns, self._blind_ns + passed_ns)
        if self._findings and self._findings[0].subject == cause:
            self._confirmed_ns = now.stamp_ns
        elif self._blind_ns == self._after_ns and (
            not self._findings or now.stamp_ns - self._confirmed_ns >= _NEW_CAUSE_NS
        ):
            onset_ns = self._confirmed_ns if self._findings else self._onset_ns
            self._findings = (Finding(EventType.DEGRADED, onset_ns, cause, cause),)
            self._confirmed_ns = now.stamp_ns
        return self._findings
