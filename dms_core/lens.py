"""Undoes a camera's lens."""

from __future__ import annotations

import cv2
import numpy as np

from dms_core.geometry import Array
from dms_core.measurements import CameraModel


def rays_through(pixels: Array, camera: CameraModel) -> Array:
    """For each pixel, the point that it sees at a depth of 1."""
    rays = np.ones((len(pixels), 3))
    if any(camera.distortion) or camera.fisheye:
        matrix = np.reshape(camera.matrix, (3, 3))
        undistort = cv2.fisheye.undistortPoints if camera.fisheye else cv2.undistortPoints
        rays[:, :2] = undistort(pixels[:, None], matrix, np.array(camera.distortion))[:, 0]
    else:
        rays[:, :2] = (pixels - (camera.cx, camera.cy)) / (camera.fx, camera.fy)
    return rays
