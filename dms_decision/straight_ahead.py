"""Finds straight ahead in the camera's frame, as the direction where the driver mostly looks."""

from __future__ import annotations

import math

import numpy as np

from dms_core.geometry import (
    FACING_FROM_OPTICAL,
    Array,
    angle_deg,
    axes_along,
    rotation,
    unit,
    yaw_pitch,
)
from dms_core.measurements import Direction, HeadPose
from dms_core.settings import MountingSettings

_CELL_DEG = 2.0
_REACH_DEG = 70.0  # A camera further from the driver's forward could not see the eyes.
_CELLS = np.arange(-_REACH_DEG, _REACH_DEG + 1, _CELL_DEG)
_SPREAD_DEG = 5.0
_BLUR = np.exp(-0.5 * ((_CELLS[:, None] - _CELLS) / _SPREAD_DEG) ** 2)
_CENTRE_DEG = 12.0  # What counts as looking at the road's centre.
_MAX_OFFSET_DEG = 16.0  # of a driver's gaze from a stated mounting: three standard deviations
_MIN_CENTRE_SHARE = 0.5
_MEMORY_S = 180.0
_UPDATE_S = 0.5
# Once straight ahead is known, a long stare elsewhere is likelier a phone or a passenger than a
# moved camera, and one downwards most of all. Such gaze teaches this much more slowly.
_ASIDE_WEIGHT, _BELOW_WEIGHT = 0.25, 0.05


class StraightAhead:
    """With a mounting, this learns only the driver's small offset from it."""

    def __init__(self, mounting: MountingSettings, needed_s: float) -> None:
        self._needed_s = needed_s
        self._mounting: Array | None = None
        if mounting.yaw_deg is not None and mounting.pitch_deg is not None:
            angles = (mounting.yaw_deg, mounting.pitch_deg, mounting.roll_deg)
            self._mounting = rotation(*angles) @ FACING_FROM_OPTICAL
        self.calibrated = self._mounting is not None
        self.cabin_from_optical = FACING_FROM_OPTICAL if self._mounting is None else self._mounting
        # The gaze carries an offset of the driver's own, mostly in pitch, which the head does not.
        self.cabin_from_optical_for_head = self.cabin_from_optical
        self.eye_point: Array | None = None  # in the optical frame
        self._seconds = np.zeros((len(_CELLS), len(_CELLS)))
        # For each cell, sums over time of the gaze, the head's forward and left, and its position.
        self._sums = np.zeros((*self._seconds.shape, 4, 3))
        self._total_s = self._pending_s = 0.0

    def learn(self, gaze: Direction, head: HeadPose, step_s: float) -> None:
        vector = gaze.vector
        if self._mounting is not None and angle_deg(vector, self._mounting[0]) > _MAX_OFFSET_DEG:
            return
        right, down, ahead = vector.tolist()
        angles = (
            math.degrees(math.atan2(right, -ahead)),
            math.degrees(math.asin(max(-1.0, min(1.0, down)))),
        )
        weight = step_s
        learned = self.calibrated and self.eye_point is not None
        if learned and angle_deg(vector, self.cabin_from_optical[0]) > _CENTRE_DEG:
            below = vector @ self.cabin_from_optical[2] < -math.sin(math.radians(_CENTRE_DEG))
            weight *= _BELOW_WEIGHT if below else _ASIDE_WEIGHT
        self._total_s += weight
        if max(map(abs, angles)) <= _REACH_DEG:
            cell = tuple(round((angle + _REACH_DEG) / _CELL_DEG) for angle in angles)
            self._seconds[cell] += weight
            self._sums[cell] += weight * np.array([vector, *head.axes.T[:2], head.position])
        self._pending_s += step_s
        if self._pending_s >= _UPDATE_S:
            self._update()

    def _update(self) -> None:
        kept = math.exp(-self._pending_s / _MEMORY_S)
        self._pending_s = 0.0
        self._seconds *= kept
        self._sums *= kept
        self._total_s *= kept
        density = _BLUR @ self._seconds @ _BLUR
        row, column = np.unravel_index(density.argmax(), density.shape)
        offsets = np.hypot.outer(_CELLS - _CELLS[row], _CELLS - _CELLS[column])
        centre_s = self._seconds[offsets <= _CENTRE_DEG].sum()
        # Forgetting caps what can be gathered, so the target is discounted in the same way.
        needed_s = _MEMORY_S * (1 - math.exp(-self._needed_s / _MEMORY_S))
        if self._total_s >= needed_s and centre_s >= _MIN_CENTRE_SHARE * self._total_s:
            self.calibrated = True
        elif self.calibrated or not centre_s:
            return
        weights = np.outer(_BLUR[row], _BLUR[column])
        forward, facing, left, position = np.tensordot(weights, self._sums) / np.vdot(
            weights, self._seconds
        )
        # A driver's head is upright on average, which gives the camera's roll.
        level = unit(left) if self._mounting is None else self._mounting[1]
        self.cabin_from_optical = axes_along(forward, level).T
        self.eye_point = position
        if self._mounting is None:
            # It is level on average too, but many drivers hold it a little to one side.
            _, pitch_deg = yaw_pitch(self.cabin_from_optical @ facing)
            self.cabin_from_optical_for_head = rotation(0, pitch_deg).T @ self.cabin_from_optical
