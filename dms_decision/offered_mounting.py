"""A mounting from the car's transforms, which counts only once the driver's gaze bears it out.

Such transforms are often rough, and one that is 20 degrees off would raise alarms all day.
"""

from __future__ import annotations

from dms_core.geometry import FACING_FROM_OPTICAL, angle_deg, rotation
from dms_core.measurements import Direction
from dms_core.settings import MountingSettings

_AGREES_DEG = 12.0  # Less than self-calibration can correct.
_NEEDED_S, _MOST_DOUBT_S = 0.5, 2.0


class OfferedMounting:
    def __init__(self, mounting: MountingSettings) -> None:
        self.mounting = mounting
        axes = rotation(mounting.yaw_deg or 0.0, mounting.pitch_deg or 0.0, mounting.roll_deg)
        self._ahead = (axes @ FACING_FROM_OPTICAL)[0]
        self._balance_s = 0.0

    def is_borne_out(self, gaze: Direction, step_s: float) -> bool:
        """`gaze` is in the optical frame, of a driver in a moving car."""
        agrees = angle_deg(gaze.vector, self._ahead) <= _AGREES_DEG
        self._balance_s = max(-_MOST_DOUBT_S, self._balance_s + (step_s if agrees else -step_s))
        return self._balance_s >= _NEEDED_S
