"""Landmarks as a camera aimed straight at the face would see them, and their rigid fit."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from dms_core.geometry import FACING_FROM_OPTICAL, Array, axes_along, rotation, yaw_pitch_roll
from dms_core.lens import rays_through
from dms_core.measurements import CameraModel, HeadPose
from dms_perception import landmarks as points

_RIGHT = np.array([1.0, 0.0, 0.0])
_EYE_CORNERS = np.concatenate([points.OUTER_CORNERS, points.INNER_CORNERS])
# Fitted to renders: the mesh under-reads nods, and turns the more the further they go.
_PITCH_GAIN, _YAW_GAIN_PER_SQUARE_DEG = 1.12, 4.8e-5
_HEAD_SIGMA_DEG = 3.0
_HEAD_SIGMA_PER_MM = 0.8  # degrees for each millimetre by which the reference face misses
_FACE_SIZE_SPREAD = 0.07  # Distance comes from the face's size, which varies this much.


def centred_view(landmarks: Array, camera: CameraModel) -> tuple[Array, Array]:
    """Undoes the lens, and turns the camera towards the point between the eyes.

    Returns the turned camera's axes, and the landmarks in them, about that point, in units of its
    distance. Off the optical axis a face is stretched and seen from the side; here it is neither.
    """
    pixels = landmarks[:, :2].astype(float)
    rays = rays_through(pixels, camera)
    view = axes_along(rays[_EYE_CORNERS].sum(0), _RIGHT)[:, [1, 2, 0]]
    turned = rays @ view
    flat = turned[:, :2] / turned[:, 2:]
    depth = landmarks[:, 2] * (_spread(flat) / _spread(pixels))
    depth -= depth[_EYE_CORNERS].sum() / len(_EYE_CORNERS)
    return view, np.column_stack([flat * (1 + depth[:, None]), depth])


def _spread(flat: Array) -> float:
    offsets = flat[points.RIGID] - flat[points.RIGID[3]]
    return float(np.vdot(offsets, offsets)) ** 0.5


@dataclass(frozen=True)
class RigidFit:
    axes: Array
    scale: float
    misfit: float  # The root-mean-square residual, in the reference's units.


def fit_rigid(reference: Array, seen: Array) -> RigidFit:
    """Procrustes: the rotation and scale that take `reference`, whose mean is zero, to `seen`."""
    seen = seen - seen.mean(0)
    left, singular, right = np.linalg.svd(seen.T @ reference)
    if np.linalg.det(left @ right) < 0:
        left[:, 2] *= -1
        singular[2] *= -1
    axes = left @ right
    scale = float(singular.sum() / np.vdot(reference, reference))
    residual = seen @ axes / scale - reference
    return RigidFit(axes, scale, float(np.vdot(residual, residual) / len(seen)) ** 0.5)


@lru_cache(maxsize=None)
def _reference() -> Array:
    document = json.loads(Path(__file__).with_name("reference_face.json").read_bytes())
    return np.array(document["points_m"])


class FaceShape:
    """A face in metres, on the assumption that it is of average size."""

    def __init__(self, landmarks: Array, camera: CameraModel) -> None:
        self.view, seen = centred_view(landmarks, camera)
        fit = fit_rigid(_reference(), seen[points.RIGID])
        self.points: Array = seen / fit.scale  # in the view's axes, from between the eyes
        self.axes = fit.axes  # the head's, in the view's
        self.position: Array = self.view[:, 2] / fit.scale  # in the optical frame
        self.misfit_m = fit.misfit
        self.metres_per_pixel = 1 / (fit.scale * camera.fx)

    @property
    def head(self) -> HeadPose:
        """In the optical frame."""
        yaw, pitch, roll = yaw_pitch_roll(FACING_FROM_OPTICAL @ self.axes)
        yaw *= 1 + _YAW_GAIN_PER_SQUARE_DEG * yaw**2
        return HeadPose(
            self.view @ FACING_FROM_OPTICAL.T @ rotation(yaw, _PITCH_GAIN * pitch, roll),
            self.position,
            math.hypot(_HEAD_SIGMA_DEG, _HEAD_SIGMA_PER_MM * 1000 * self.misfit_m),
            _FACE_SIZE_SPREAD * math.hypot(*self.position),
        )
