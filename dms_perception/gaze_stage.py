"""The gaze stage: head pose, gaze, lids and mouth, in the camera's frame."""

from __future__ import annotations

import math

from dms_core.measurements import Direction, Estimate, Face, Gaze, HeadPose
from dms_core.settings import Settings
from dms_perception import landmarks as points
from dms_perception.eye_crops import crop_axes
from dms_perception.eye_network import EyeNetwork
from dms_perception.face_shape import FaceShape

# With the eyes hidden, the head stands for the gaze, which is often this far from it.
_HEAD_ONLY_SIGMA_DEG = 14.0
_CLEAR_DEG = 10.0
_LIP_SIGMA_M = 0.002


def _by_head(face: Face, head: HeadPose | None, mouth: Estimate | None = None) -> Gaze:
    gaze = Direction(head.axes[:, 0], _HEAD_ONLY_SIGMA_DEG) if head else None
    return Gaze(face.stamp_ns, face.sighting, face.driver_id, head, gaze, None, mouth)


def _mouth_opening(shape: FaceShape) -> Estimate:
    gap, width = (
        math.dist(shape.points[first].tolist(), shape.points[second].tolist())
        for first, second in (points.INNER_LIPS, points.MOUTH_CORNERS)
    )
    return Estimate(gap / width, math.hypot(_LIP_SIGMA_M, shape.metres_per_pixel) / width)


class GazeStage:
    def __init__(self, settings: Settings) -> None:
        self._network = EyeNetwork(settings.gaze, settings.inference)
        self.devices = {"eye": self._network.device}

    def step(self, face: Face) -> Gaze:
        if face.landmarks is None or face.eye_crops is None:
            return _by_head(face, face.trail)
        shape = FaceShape(face.landmarks, face.camera)
        axes, head, mouth = crop_axes(shape), shape.head, _mouth_opening(shape)
        eyes = self._network.read(face.eye_crops, shape.view @ shape.axes[:, 0] @ axes)
        # Eyes where the mesh puts them show that it is right, and the trail wrong.
        if face.trail and not (eyes and (eyes.gaze is None or eyes.gaze.sigma_deg < _CLEAR_DEG)):
            return _by_head(face, face.trail)
        if eyes is None:
            return _by_head(face, head, mouth)
        gaze = eyes.gaze and Direction(axes @ eyes.gaze.vector, eyes.gaze.sigma_deg)
        return Gaze(face.stamp_ns, face.sighting, face.driver_id, head, gaze, eyes.lid_gap_m, mouth)
