"""Undoes a camera's lens."""

from __future__ import annotations

import numpy as np

from dms_core.geometry import Array
from dms_core.measurements import CameraModel


def rays_through(pixels: Array, camera: CameraModel) -> Array:
    """For each pixel, the point that it sees at a depth of 1."""
    rays = np.empty((3, len(pixels)))
    rays[2] = 1
    if any(camera.distortion) or camera.fisheye:
        import cv2  # The monitor node seldom needs it, and it takes 15 MB.

        matrix, column = np.reshape(camera.matrix, (3, 3)), np.ascontiguousarray(pixels[:, None])
        undistort = cv2.fisheye.undistortPoints if camera.fisheye else cv2.undistortPoints
        rays[:2] = undistort(column, matrix, np.array(camera.distortion))[:, 0].T
    else:
        rays[0] = (pixels[:, 0] - camera.cx) / camera.fx
        rays[1] = (pixels[:, 1] - camera.cy) / camera.fy
    return rays.T
