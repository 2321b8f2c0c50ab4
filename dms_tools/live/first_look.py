"""Takes straight ahead from one steady look, where there is no driving to learn it from."""

from __future__ import annotations

import statistics
from collections import deque

from dms_core.geometry import Array, angle_deg
from dms_core.measurements import Gaze
from dms_core.stamps import step_ns, to_ns, to_seconds
from dms_decision.eyelids import level_gap
from dms_decision.posture import Posture, rows_of
from dms_decision.profile import CameraProfile

LOOK_NS = to_ns(3.0)
_STEADY_DEG = 8.0
_LAPSE_NS = to_ns(0.6)  # Longer than a blink.
_LEAST_GAP_M, _MOST_GAP_M = 0.004, 0.02


class FirstLook:
    def __init__(self) -> None:
        self._seen: deque[tuple[Array, float]] = deque()
        self._held_ns = 0
        self._latest_ns: int | None = None

    @property
    def progress(self) -> float:
        return min(1.0, self._held_ns / LOOK_NS)

    def step(self, seen: Gaze) -> CameraProfile | None:
        """The profile, once the look has been held for long enough."""
        if self._latest_ns is not None and seen.stamp_ns - self._latest_ns > _LAPSE_NS:
            self._seen, self._held_ns, self._latest_ns = deque(), 0, None
        gap = level_gap(seen)
        if not (seen.gaze and seen.head and gap and gap.value >= _LEAST_GAP_M):
            return None
        usual = Posture.median([rows for rows, _ in self._seen]) if self._seen else None
        if usual and angle_deg(seen.gaze.vector, usual.gaze) > _STEADY_DEG:
            return None
        self._seen.append((rows_of(seen.gaze, seen.head), gap.value))
        self._held_ns += step_ns(self._latest_ns, seen.stamp_ns)
        self._latest_ns = seen.stamp_ns
        if usual is None or self._held_ns < LOOK_NS:
            return None
        return CameraProfile(
            posture=usual.rows.tolist(),
            guided=True,  # or a while spent reading this page would become the road
            lid_gap_m=min(_MOST_GAP_M, statistics.median(gap_m for _, gap_m in self._seen)),
            lids_seen_s=to_seconds(LOOK_NS),
        )
