"""The small pictures of the eyes that travel from the face stage to the gaze stage."""

from __future__ import annotations

import math

import cv2
import numpy as np

from dms_core.geometry import FACING_FROM_OPTICAL, Array, rotation
from dms_perception import landmarks as points
from dms_perception.face_shape import FaceShape
from dms_perception.patches import Region, to_grey

WIDTH, HEIGHT = 64, 40
# The crop's width, in spans between the eyes' outer corners: about 46 mm, whatever the head's turn.
_WIDTH_IN_SPANS = 0.56
_MAX_OVERSAMPLING = 6
_CORNERS = np.concatenate([points.OUTER_CORNERS, points.INNER_CORNERS])


def eye_regions(landmarks: Array) -> list[Region]:
    right, left, *inners = landmarks.take(_CORNERS, 0).tolist()
    across, down, deep = left[0] - right[0], left[1] - right[1], left[2] - right[2]
    width, angle = _WIDTH_IN_SPANS * math.hypot(across, down, deep), math.atan2(down, across)
    pairs = zip((right, left), inners)
    return [Region((a[0] + b[0]) / 2, (a[1] + b[1]) / 2, width, angle) for a, b in pairs]


def cut_eye(image: Array, region: Region) -> Array:
    # A large face is cut finely and averaged down, or its noise and lashes would alias.
    fine = min(_MAX_OVERSAMPLING, round(region.width / WIDTH))
    if fine < 2:
        return to_grey(region.cut(image, WIDTH, HEIGHT))
    patch = to_grey(region.cut(image, fine * WIDTH, fine * HEIGHT))
    return cv2.resize(patch, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)


def cut_eyes(image: Array, landmarks: Array) -> Array:
    return np.array([cut_eye(image, region) for region in eye_regions(landmarks)])


def crop_axes(shape: FaceShape) -> Array:
    """The crops' own axes in the optical frame: towards the camera, to their right, and up."""
    distance = math.hypot(*shape.position.tolist())
    corners = shape.points.take(points.OUTER_CORNERS, 0).tolist()
    right, left = ((x / (distance + z), y / (distance + z)) for x, y, z in corners)
    roll_deg = math.degrees(math.atan2(right[1] - left[1], left[0] - right[0]))
    return shape.view @ FACING_FROM_OPTICAL.T @ rotation(0, 0, roll_deg)
