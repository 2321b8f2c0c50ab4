"""Averages the gaze within a fixation, and lets a glance through in the frame that shows it."""

from __future__ import annotations

import math

from dms_core.geometry import angle_deg, unit
from dms_core.measurements import Direction
from dms_core.stamps import to_seconds

_MEMORY_S = 0.2
# A step smaller than the first is noise, and one larger than the second is a glance.
NOISE_DEG, GLANCE_DEG = 3.0, 7.0


class SteadyGaze:
    def __init__(self) -> None:
        self._last: tuple[int, Direction] | None = None

    def step(self, stamp_ns: int, gaze: Direction) -> Direction:
        """Most of the error is the driver's own and does not average out, so the sigma stands."""
        if self._last is not None and stamp_ns > self._last[0]:
            before = self._last[1].vector
            moved = (angle_deg(before, gaze.vector) - NOISE_DEG) / (GLANCE_DEG - NOISE_DEG)
            kept = math.exp(-to_seconds(stamp_ns - self._last[0]) / _MEMORY_S)
            kept *= min(1.0, max(0.0, 1 - moved))
            gaze = Direction(unit(gaze.vector + kept * (before - gaze.vector)), gaze.sigma_deg)
        self._last = (stamp_ns, gaze)
        return gaze
