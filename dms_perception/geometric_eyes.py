"""Gaze and lids from the mesh's geometry: an iris on a sphere, and the gap between the lids.

The lengths here are fitted to the simulator's renders. They describe what the mesh
reports, which is not quite anatomy.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from dms_core.geometry import Array, unit
from dms_core.measurements import Direction, Estimate
from dms_perception import eye_crops
from dms_perception import landmarks as points
from dms_perception.face_shape import FaceShape

_ORBIT_M = 0.0097
# The sphere's centre lies above and behind the eye's corners. The mesh under-reads nods, so the
# depth differs for sideways and vertical turns: each makes the gaze follow the head one to one.
_CENTRE_ABOVE_M = 0.0018
_CENTRE_BEHIND_M = np.array([0.0058, 0.0097, 0.0])
# The mesh leaves shut lids apart, and opens them too little.
_SHUT_READING_M, _GAP_GAIN = 0.002, 1.65
_IRIS_SHOWS_M = 0.002  # The least gap through which an iris can be seen.

_GAZE_SIGMA_DEG = 6.0  # of a large, frontal face
_GAP_SIGMA_M = 0.001
_LANDMARK_NOISE_PX = 0.4
# The far eye counts for less from the first head turn, and for nothing from the second.
_FAR_EYE_FADE_DEG = (25.0, 55.0)

# The mesh draws eyes on a hand or on sunglasses too, so the pixels have to bear it out: an open eye
# by a dark iris, a shut one by the line of its lashes. Both are shares of the skin's brightness.
_MIN_IRIS_CONTRAST, _MIN_LASH_CONTRAST = 0.22, 0.12
_NOISE_LEVELS = 12.0


@dataclass(frozen=True)
class EyeReading:
    lid_gap_m: Estimate
    gaze: Direction | None  # in the view's axes; None when the lids cover the iris


def _ranked(pixels: Array, share: float) -> float:
    rank = int(share * pixels.size)
    return float(np.partition(pixels, rank, axis=None)[rank])


def _is_borne_out(crop: Array, iris: Array, gap_m: float) -> bool:
    """`iris` is in the crop's pixels."""
    band = crop[10:-10]
    skin = _ranked(band, 0.7)
    if gap_m < _IRIS_SHOWS_M:
        return skin - _ranked(band[:, 12:-12], 0.03) > _MIN_LASH_CONTRAST * (skin + _NOISE_LEVELS)
    x, y = (max(0, round(value)) for value in iris.tolist())
    disc = crop[max(0, y - 5) : y + 6, max(0, x - 6) : x + 7]
    darkness = skin - _ranked(disc, 0.15) if disc.size else 0.0
    return darkness > _MIN_IRIS_CONTRAST * (skin + _NOISE_LEVELS)


def read_eyes(shape: FaceShape, landmarks: Array, crops: Array) -> EyeReading | None:
    """None when neither eye can be seen."""
    opening = (shape.points[points.UPPER_LIDS] - shape.points[points.LOWER_LIDS]).mean(1)
    gaps = np.maximum(0.0, _GAP_GAIN * (opening @ shape.axes[:, 2] - _SHUT_READING_M))
    turn_deg = math.degrees(math.asin(shape.axes[0, 0]))  # positive when the left eye is further
    weights = np.interp([-turn_deg, turn_deg], _FAR_EYE_FADE_DEG, (1.0, 0.0))
    for eye, region in enumerate(eye_crops.eye_regions(landmarks)):
        mapping = region.to_image(eye_crops.WIDTH, eye_crops.HEIGHT)
        iris = np.linalg.solve(mapping[:, :2], landmarks[points.IRISES[eye, 0], :2] - mapping[:, 2])
        weights[eye] *= _is_borne_out(crops[eye], iris, gaps[eye])
    if weights.sum() < 0.5:
        return None

    noise_m = _LANDMARK_NOISE_PX * shape.metres_per_pixel / math.sqrt(weights.sum())
    gap = float(weights @ gaps / weights.sum())
    disagreement = math.sqrt(weights @ (gaps - gap) ** 2 / weights.sum())
    lid_gap = Estimate(gap, math.hypot(_GAP_SIGMA_M, _GAP_GAIN * noise_m, disagreement))
    weights *= gaps >= _IRIS_SHOWS_M
    if not weights.any():
        return EyeReading(lid_gap, None)

    corners = (shape.points[points.OUTER_CORNERS] + shape.points[points.INNER_CORNERS]) / 2
    centres = corners + _CENTRE_ABOVE_M * shape.axes[:, 2] - _CENTRE_BEHIND_M * shape.axes[:, 0]
    offsets = shape.points[points.IRISES].mean(1) - centres
    right, down, _ = (weights @ offsets / (weights.sum() * _ORBIT_M)).tolist()
    vector = unit(np.array([right, down, -math.sqrt(max(0.02, 1 - right**2 - down**2))]))
    # Near the sphere's rim, a small shift of the iris is a large turn.
    sigma = math.hypot(_GAZE_SIGMA_DEG, math.degrees(noise_m / _ORBIT_M)) / max(0.6, -vector[2])
    return EyeReading(lid_gap, Direction(vector, float(sigma)))
