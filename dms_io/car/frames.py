"""Where the car's sensors are, from the driver's eyes: by /tf_static, or by the settings."""

from __future__ import annotations

import logging
import math
from typing import Any

import numpy as np

from dms_core.geometry import FACING_FROM_OPTICAL, Array, from_quaternion, yaw_pitch_roll
from dms_core.settings import MountingSettings, Settings
from dms_io import from_messages
from dms_io.to_messages import CABIN_FRAME
from dms_io.upright import upright_from_optical

TF_TOPIC, TF_TYPE = "/tf_static", "tf2_msgs/msg/TFMessage"
_SALOON_EYES_M = (1.3, 0.37, 1.2)  # from the ground under the rear axle, in left-hand drive
_MAX_ROLL_DEG = 45.0


def pose_matrix(axes: Array, position: Any) -> Array:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = axes, position
    return matrix


class CarFrames:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._parents: dict[str, tuple[str, Array]] = {}

    def add(self, message: Any) -> None:
        """A TFMessage, or one of its transforms."""
        for link in getattr(message, "transforms", [message]):
            turn, shift = link.transform.rotation, from_messages.xyz(link.transform.translation)
            parts = np.array([*from_messages.xyz(turn), turn.w])
            size = math.hypot(*parts)  # People type them with few digits.
            if 0.9 < size < 1.1 and math.hypot(*shift) < math.inf:
                matrix = pose_matrix(from_quaternion(*parts / size), shift)
                self._parents[link.child_frame_id.lstrip("/")] = (
                    from_messages.frame_id(link),
                    matrix,
                )

    def _in_root(self, frame: str) -> tuple[str, Array]:
        matrix = np.eye(4)
        for _ in self._parents:  # No further, should the links form a ring.
            if frame not in self._parents:
                break
            frame, step = self._parents[frame]
            matrix = step @ matrix
        return frame, matrix

    def cabin_from(self, frame: str) -> Array | None:
        """A 4x4 matrix; None if no static transforms join the frame to the car."""
        root, matrix = self._in_root(frame)
        cabin_root, cabin = self._in_root(CABIN_FRAME)
        if cabin_root != root:
            cabin_root, base = self._in_root(self._settings.vehicle.base_frame)
            cabin = base @ pose_matrix(np.eye(3), self._eyes_m())
        return np.linalg.inv(cabin) @ matrix if cabin_root == root else None

    def _eyes_m(self) -> Any:
        side = 1 if self._settings.driver.side == "left" else -1
        return self._settings.vehicle.eyes_m or np.multiply(_SALOON_EYES_M, (1, side, 1))


def mounting_of(cabin_from_optical: Array, settings: Settings) -> MountingSettings | None:
    """None if the camera could not see the driver so, as when its transform is a placeholder."""
    axes = cabin_from_optical[:3, :3] @ upright_from_optical(settings.camera).T
    yaw, pitch, roll = (round(a, 2) for a in yaw_pitch_roll(axes @ FACING_FROM_OPTICAL.T))
    if abs(yaw) < 89 and abs(pitch) < 80 and abs(roll) <= _MAX_ROLL_DEG:
        return MountingSettings(yaw_deg=yaw, pitch_deg=pitch, roll_deg=roll)
    logging.getLogger("dms").warning(
        "By /tf_static the camera does not face the driver upright, so its mounting is learned"
    )
    return None
