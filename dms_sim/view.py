"""Where a camera stands in the cabin, and where things fall in its picture."""

from __future__ import annotations

import numpy as np

from dms_core.geometry import FACING_FROM_OPTICAL, Array, rotation, yaw_pitch
from dms_core.measurements import CameraModel
from dms_sim.person import Figure

SEAT_SPACING_M = 0.72
FACE = (0.0, 0.0, -0.04)
# Where each camera stands and what it is aimed at: metres from the eyes, in left-hand drive.
CAMERA_PLACES = {
    "column": ((0.58, 0.0, -0.21), FACE),
    "dashboard": ((0.65, -0.25, -0.14), FACE),
    "a_pillar": ((0.52, 0.3, -0.02), FACE),
    "mirror": ((0.55, -0.3, 0.12), FACE),
    "centre": ((0.62, -SEAT_SPACING_M / 2, 0.05), (0.0, -SEAT_SPACING_M / 2, -0.04)),
}
_NEAR_MM, _FAR_MM = 100.0, 5000.0


class View:
    """An upright camera at `position` that is aimed at `target`, both in the cabin frame."""

    def __init__(self, camera: CameraModel, position: Array, target: Array) -> None:
        self.camera, self.position = camera, position
        self.cabin_from_optical: Array = (
            rotation(*yaw_pitch(position - target)) @ FACING_FROM_OPTICAL
        )

    def position_from(self, figure: Figure) -> Array:
        """In the figure's own frame."""
        return 1000 * (self.position - figure.origin_m) @ figure.axes

    def projection(self, figure: Figure) -> Array:
        """From the figure's frame to OpenGL's clip space."""
        turn = self.cabin_from_optical.T @ figure.axes
        placed = np.vstack(
            [np.column_stack([turn, -turn @ self.position_from(figure)]), np.eye(4)[3]]
        )
        camera, span = self.camera, _FAR_MM - _NEAR_MM
        # OpenGL reads rows back from the bottom, which turns y-down into an upright picture.
        lens = [
            [2 * camera.fx / camera.width, 0, (2 * camera.cx + 1) / camera.width - 1, 0],
            [0, 2 * camera.fy / camera.height, (2 * camera.cy + 1) / camera.height - 1, 0],
            [0, 0, (_FAR_MM + _NEAR_MM) / span, -2 * _FAR_MM * _NEAR_MM / span],
            [0, 0, 1, 0],
        ]
        return np.array(lens) @ placed

    def pixels(self, figure: Figure, points: Array) -> Array:
        matrix = self.projection(figure)
        clip = points @ matrix[:, :3].T + matrix[:, 3]
        size = np.array([self.camera.width, self.camera.height])
        return (clip[..., :2] / clip[..., 3:] + 1) * size / 2 - 0.5
