"""Undoes a turned or mirrored mounting, in the picture and in its camera model."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from dms_core.geometry import Array
from dms_core.measurements import CameraModel, Frame
from dms_core.settings import CameraSettings

_QUARTER = np.array([[0.0, -1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]])
# OpenCV's terms that have a direction, as pairs along x and y: decentring, and two of thin prism.
_DIRECTED_TERMS = ((3, 2), (8, 10), (9, 11))
_TILT_TERMS = (13, 12)  # about y and about x
_SUFFIX = "_upright"


def turned(image: Array, quarters_clockwise: int) -> Array:
    if not quarters_clockwise % 4:
        return image
    import cv2  # The zone and monitor nodes turn no pictures, and it takes 15 MB.

    turns = (cv2.ROTATE_90_CLOCKWISE, cv2.ROTATE_180, cv2.ROTATE_90_COUNTERCLOCKWISE)
    return cv2.rotate(image, turns[quarters_clockwise % 4 - 1])


def upright_from_optical(settings: CameraSettings) -> Array:
    """The rotation from the camera's own optical frame to that of the upright picture."""
    return np.linalg.matrix_power(_QUARTER, settings.rotate_deg // 90 % 4)


def upright_frame_id(optical: str, settings: CameraSettings) -> str:
    """A turned picture's measurements must not pass for the optical frame's."""
    return optical + _SUFFIX if settings.rotate_deg else optical


def optical_frame_id(upright_id: str, settings: CameraSettings) -> str:
    is_marked = settings.rotate_deg and upright_id.endswith(_SUFFIX)
    return upright_id[: -len(_SUFFIX)] if is_marked else upright_id


def _moved(camera: CameraModel, change: Array) -> CameraModel:
    """`change` takes a step in the old picture to the same step in the new."""
    size = np.array([camera.width, camera.height])
    width, height = (abs(change) @ size).astype(int).tolist()
    fx, fy = (abs(change) @ (camera.fx, camera.fy)).tolist()
    cx, cy = (
        change @ ((camera.cx, camera.cy) - (size - 1) / 2) + (abs(change) @ size - 1) / 2
    ).tolist()
    terms = np.array(camera.distortion)
    if not camera.fisheye:
        for pair in (list(pair) for pair in _DIRECTED_TERMS if max(pair) < len(terms)):
            terms[pair] = change @ terms[pair]
        if max(_TILT_TERMS) < len(terms):
            slope = np.array([1.0, -1.0])
            terms[list(_TILT_TERMS)] = slope * (change @ (slope * terms[list(_TILT_TERMS)]))
    return CameraModel(width, height, fx, fy, cx, cy, tuple(terms.tolist()), camera.fisheye)


def upright(frame: Frame, settings: CameraSettings) -> Frame:
    if not (settings.mirrored or settings.rotate_deg):
        return frame
    import cv2

    image = cv2.flip(frame.image, 1) if settings.mirrored else frame.image
    change = upright_from_optical(settings)[:2, :2] * (-1 if settings.mirrored else 1, 1)
    image = turned(image, settings.rotate_deg // 90)
    return replace(frame, image=image, camera=_moved(frame.camera, change))
