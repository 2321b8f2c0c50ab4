"""The gaze stage: head pose, gaze, lids and mouth, in the camera's frame."""

from __future__ import annotations

import math

from dms_core.geometry import FACING_FROM_OPTICAL, Array, rotation, yaw_pitch_roll
from dms_core.measurements import Direction, Estimate, Face, Gaze, HeadPose
from dms_core.settings import Settings
from dms_perception import landmarks as points
from dms_perception.eye_crops import crop_axes
from dms_perception.eye_network import EyeNetwork
from dms_perception.face_shape import FaceShape

# Fitted to renders: the mesh under-reads nods, and turns the more the further they go.
_PITCH_GAIN, _YAW_GAIN_PER_SQUARE_DEG = 1.12, 4.8e-5
_HEAD_SIGMA_DEG = 3.0
_HEAD_SIGMA_PER_MM = 0.8  # degrees for each millimetre by which the reference face misses
_FACE_SIZE_SPREAD = 0.07  # Distance comes from the face's size, which varies this much.
# With the eyes hidden, the head stands for the gaze, which is often this far from it.
_HEAD_ONLY_SIGMA_DEG = 14.0
_LIP_SIGMA_M = 0.002


def _head_axes(shape: FaceShape) -> Array:
    yaw, pitch, roll = yaw_pitch_roll(FACING_FROM_OPTICAL @ shape.axes)
    yaw *= 1 + _YAW_GAIN_PER_SQUARE_DEG * yaw**2
    return shape.view @ FACING_FROM_OPTICAL.T @ rotation(yaw, _PITCH_GAIN * pitch, roll)


def _mouth_opening(shape: FaceShape) -> Estimate:
    gap, width = (
        math.dist(shape.points[first], shape.points[second])
        for first, second in (points.INNER_LIPS, points.MOUTH_CORNERS)
    )
    return Estimate(gap / width, math.hypot(_LIP_SIGMA_M, shape.metres_per_pixel) / width)


class GazeStage:
    def __init__(self, settings: Settings) -> None:
        self._network = EyeNetwork(settings.gaze)

    def step(self, face: Face) -> Gaze:
        if face.landmarks is None or face.eye_crops is None:
            return Gaze(face.stamp_ns, face.sighting, face.driver_id)
        shape = FaceShape(face.landmarks, face.camera)
        head = HeadPose(
            _head_axes(shape),
            shape.position,
            math.hypot(_HEAD_SIGMA_DEG, _HEAD_SIGMA_PER_MM * 1000 * shape.misfit_m),
            _FACE_SIZE_SPREAD * math.hypot(*shape.position),
        )
        axes = crop_axes(shape)
        eyes = self._network.read(face.eye_crops, shape.view @ shape.axes[:, 0] @ axes)
        gaze: Direction | None = Direction(head.axes[:, 0], _HEAD_ONLY_SIGMA_DEG)
        if eyes:
            gaze = eyes.gaze and Direction(axes @ eyes.gaze.vector, eyes.gaze.sigma_deg)
        lid_gap = eyes.lid_gap_m if eyes else None
        mouth = _mouth_opening(shape)
        return Gaze(face.stamp_ns, face.sighting, face.driver_id, head, gaze, lid_gap, mouth)
