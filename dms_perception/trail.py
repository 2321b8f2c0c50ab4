"""Keeps track of a head that has turned, bowed or leaned further than the mesh can follow."""

from __future__ import annotations

import math

import numpy as np

from dms_core.geometry import Array, angle_deg, axes_along
from dms_core.measurements import TRAIL_SIGMA_DEG, CameraModel, HeadPose
from dms_core.stamps import to_ns
from dms_perception.face_motion import Motion
from dms_perception.patches import Region

# The middle of the face, from the point that the head turns about, in the head's axes.
_FACE_M = np.array([0.095, 0.0, 0.055])
_LONGEST_NS = to_ns(15.0)  # Euro NCAP's longest look away is 14 s.
LEAST_MATCH = 0.55
_MOVING_M = 0.008  # between two frames
_SWAY_M = 0.04
_AGREEMENT_DEG = 15.0
_TURN_STEP_RAD, _FURTHEST_STEPS = math.radians(5.0), 14
_PARTS = (0.0, 0.33, 0.67, 1.0, 1.33)


def shift_of(motion: Motion, head: HeadPose, camera: CameraModel) -> Array:
    """In metres, across the optical axis."""
    return np.array([motion.x / camera.fx, motion.y / camera.fy]) * head.position[2]


def is_moving(shift: Array) -> bool:
    return math.hypot(*shift) > _MOVING_M


def _turned(head: HeadPose, shift: Array) -> Array:
    """The axes of a head that has turned and nodded until its face had moved so."""
    axes, wanted = head.axes, (head.axes @ _FACE_M)[:2] + shift
    up = head.axes[:, 2]
    for _ in range(_FURTHEST_STEPS):
        face = axes @ _FACE_M
        ways = np.array([np.cross(up, face), np.cross(axes[:, 1], face)]).T
        # A face that moves straight towards or away from the camera shows no movement.
        turns = np.linalg.lstsq(ways[:2], wanted - face[:2], rcond=0.15)[0]
        size = math.hypot(*turns)
        spin = min(1.0, _TURN_STEP_RAD / max(size, 1e-9)) * (turns @ (up, axes[:, 1]))
        axes = axes_along(*(axis + np.cross(spin, axis) for axis in axes.T[:2]))
        if size < _TURN_STEP_RAD:
            break
    return axes


def explains(shift: Array, before: HeadPose, after: HeadPose) -> bool:
    """False where the mesh has slipped, and seen a face in a forehead or a cheek."""
    # The body may have made any part of the movement.
    reached = (_turned(before, part * shift)[:, 0] for part in _PARTS)
    return any(angle_deg(forward, after.axes[:, 0]) < _AGREEMENT_DEG for forward in reached)


class Trail:
    """`last` is the last head that the mesh saw, and `earlier` the head before it began to turn."""

    def __init__(
        self, stamp_ns: int, region: Region, last: HeadPose, earlier: HeadPose, left_moving: bool
    ) -> None:
        self.region = region
        self._until_ns = stamp_ns + _LONGEST_NS
        self._last, self._earlier = last, earlier
        self._shift = np.zeros(2)
        self._left_moving = left_moving

    def follow(self, stamp_ns: int, motion: Motion, camera: CameraModel) -> bool:
        """False when the trail has gone cold."""
        self.region = self.region.moved(motion.x, motion.y)
        self._shift += shift_of(motion, self._last, camera)
        # What moves over a face that was lost at rest is something that covers it.
        is_covered = not self._left_moving and math.hypot(*self._shift) > _SWAY_M
        return motion.match >= LEAST_MATCH and stamp_ns <= self._until_ns and not is_covered

    @property
    def head(self) -> HeadPose:
        axes = _turned(self._last, self._shift) if self._left_moving else self._last.axes
        return HeadPose(axes, self._last.position, TRAIL_SIGMA_DEG, _FACE_M[0])

    def leads_to(self, found: HeadPose) -> bool:
        """Whether a fit is of this head: somewhere on its way, or back where it came from."""
        back_deg = angle_deg(found.axes[:, 0], self._earlier.axes[:, 0])
        return back_deg < _AGREEMENT_DEG or explains(self._shift, self._last, found)
