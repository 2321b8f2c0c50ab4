"""How a driver sits and looks at one place, on average, in one camera's optical frame."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Sequence

import numpy as np

from dms_core.geometry import Array, angle_deg, axes_along, from_quaternion, unit, yaw_pitch
from dms_core.measurements import NECK_M, Direction, HeadPose

_NECK = np.array(NECK_M)
_UPRIGHT_M = 0.07


def neck_of(head_axes: Array, eyes: Array) -> Array:
    """It moves when the body does, and not when the head turns."""
    return eyes + head_axes @ _NECK


def leans(head: HeadPose) -> bool:
    """For a head in the cabin frame."""
    return math.dist(neck_of(head.axes, head.position), NECK_M) > _UPRIGHT_M


def rows_of(gaze: Direction, head: HeadPose) -> Array:
    return np.array([gaze.vector, *head.axes.T[:2], head.position])


@dataclass(frozen=True, eq=False)
class Posture:
    rows: Array  # The gaze, the head's forward and left, and the place of the eyes.

    @classmethod
    def median(cls, rows: Sequence[Array]) -> Posture:
        return cls(np.median(rows, 0))

    @cached_property
    def gaze(self) -> Array:
        return unit(self.rows[0])

    @cached_property
    def head_axes(self) -> Array:
        return axes_along(self.rows[1], self.rows[2])

    @property
    def eyes(self) -> Array:
        return self.rows[3]

    @cached_property
    def neck(self) -> Array:
        return neck_of(self.head_axes, self.eyes)

    @cached_property
    def axes(self) -> Array:
        """Along the gaze. A head is upright on average, which gives the camera's roll."""
        return axes_along(self.gaze, self.rows[2])

    @property
    def lowered_deg(self) -> float:
        """How far the eyes look down in the head."""
        return -yaw_pitch(self.gaze @ self.head_axes)[1]

    @property
    def camera_m(self) -> Array:
        """Where the camera is from the eyes, if this gaze is straight ahead."""
        return -self.eyes @ self.axes

    def bearing_of(self, other: Posture) -> tuple[float, float]:
        """The yaw and pitch of its gaze, if this one is straight ahead."""
        return yaw_pitch(other.gaze @ self.axes)

    def moved_m(self, other: Posture) -> float:
        return math.dist(self.neck, other.neck)

    def turned_to(self, eyes: Array) -> Posture:
        """The same driver, through a camera that has turned until it sees the eyes over there."""
        (a, b, c), (d, e, f) = unit(self.eyes).tolist(), unit(eyes).tolist()
        # The quaternion of the shortest turn from the one to the other.
        arc = (b * f - c * e, c * d - a * f, a * e - b * d, 1 + a * d + b * e + c * f)
        turn = from_quaternion(*(part / max(math.hypot(*arc), 1e-9) for part in arc))
        return Posture(self.rows @ turn.T)

    def knock_deg(self, later: Posture) -> float:
        """How far the camera has turned, if place, gaze and head have all turned alike; else 0.

        A driver cannot mimic it by looking down: their eyes would have to rise as they did so.
        """
        turn_deg = angle_deg(unit(self.eyes), unit(later.eyes))
        if turn_deg < 1.0:
            return 0.0
        expected = self.turned_to(later.eyes)
        fits = (
            angle_deg(expected.gaze, later.gaze) < min(10.0, 0.5 * turn_deg)
            and angle_deg(expected.head_axes[:, 0], later.head_axes[:, 0]) < 3 + 0.5 * turn_deg
            and math.dist(expected.eyes, later.eyes) < 0.1 * math.hypot(*self.eyes)
        )
        return turn_deg if fits else 0.0
