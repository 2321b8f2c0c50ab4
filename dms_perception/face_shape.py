"""Landmarks as a camera aimed straight at the face would see them, and their rigid fit."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from dms_core.geometry import FACING_FROM_OPTICAL, Array, axes_along, rotation, yaw_pitch_roll
from dms_core.lens import rays_through
from dms_core.measurements import CameraModel, HeadPose
from dms_perception import landmarks as points

_RIGHT = np.array([1.0, 0.0, 0.0])
_AHEAD_LAST = np.array([1, 2, 0])
_BETWEEN_EYES = np.isin(range(points.COUNT), [points.OUTER_CORNERS, points.INNER_CORNERS]) / 4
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
    # Here each coordinate is a row, since NumPy is slow over rows of three.
    pixels = np.array(landmarks[: points.COUNT].T, float, order="C")
    rays = rays_through(pixels[:2].T, camera).T
    view = axes_along(rays @ _BETWEEN_EYES, _RIGHT).take(_AHEAD_LAST, 1)
    seen = view.T @ rays
    seen /= seen[2].copy()
    depth = pixels[2] * (_spread(seen) / _spread(pixels))
    depth -= depth @ _BETWEEN_EYES
    seen *= 1 + depth
    seen[2] = depth
    return view, seen.T


def _spread(rows: Array) -> float:
    offsets = rows[:2].take(points.RIGID, 1)
    offsets -= offsets[:, 3:4].copy()
    return float(np.vdot(offsets, offsets)) ** 0.5


@dataclass(frozen=True)
class RigidFit:
    axes: Array
    scale: float
    misfit: float  # The root-mean-square residual, in the reference's units.


def fit_rigid(reference: Array, seen: Array) -> RigidFit:
    """Procrustes: the rotation and scale that take `reference`, whose mean is zero, to `seen`."""
    seen = seen - np.add.reduce(seen) / len(seen)
    singular, left, right = cv2.SVDecomp(seen.T @ reference)  # Far quicker than NumPy's on 3x3.
    most, middle, least = singular.ravel().tolist()
    axes = left @ right
    if cv2.determinant(axes) < 0:
        left[:, 2] *= -1
        axes, least = left @ right, -least
    scale = (most + middle + least) / float(np.vdot(reference, reference))
    residual = seen @ (axes / scale) - reference
    return RigidFit(axes, scale, float(np.vdot(residual, residual) / len(seen)) ** 0.5)


@lru_cache(maxsize=None)
def _reference() -> Array:
    document = json.loads(Path(__file__).with_name("reference_face.json").read_bytes())
    return np.array(document["points_m"])


class FaceShape:
    """A face in metres, on the assumption that it is of average size."""

    def __init__(self, landmarks: Array, camera: CameraModel) -> None:
        self.view, seen = centred_view(landmarks, camera)
        fit = fit_rigid(_reference(), seen.take(points.RIGID, 0))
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
