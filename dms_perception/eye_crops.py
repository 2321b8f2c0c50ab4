"""The small pictures of the eyes that travel from the face stage to the gaze stage."""

from __future__ import annotations

import math

import numpy as np

from dms_core.geometry import Array
from dms_perception import landmarks as points
from dms_perception.patches import Region, to_grey

WIDTH, HEIGHT = 64, 40
# The crop's width, in spans between the eyes' outer corners: about 46 mm, whatever the head's turn.
_WIDTH_IN_SPANS = 0.56


def eye_regions(landmarks: Array) -> list[Region]:
    outer, inner = landmarks[points.OUTER_CORNERS], landmarks[points.INNER_CORNERS]
    across, down, deep = (outer[1] - outer[0]).tolist()
    width, angle = _WIDTH_IN_SPANS * math.hypot(across, down, deep), math.atan2(down, across)
    return [Region(x, y, width, angle) for x, y, _ in ((outer + inner) / 2).tolist()]


def cut_eyes(image: Array, landmarks: Array) -> Array:
    return np.array([to_grey(eye.cut(image, WIDTH, HEIGHT)) for eye in eye_regions(landmarks)])
