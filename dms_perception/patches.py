"""Turned, scaled patches of a picture."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from dms_core.geometry import Array


@dataclass(frozen=True)
class Region:
    """A turned box in a picture. Pixel centres lie on whole numbers, as in OpenCV."""

    x: float
    y: float
    width: float
    angle_rad: float = 0.0

    def to_image(self, width: int, height: int) -> Array:
        """The 2x3 map into the picture from a patch of this size."""
        scale = self.width / width
        cos, sin = scale * math.cos(self.angle_rad), scale * math.sin(self.angle_rad)
        across, down = (width - 1) / 2, (height - 1) / 2
        return np.array(
            [
                [cos, -sin, self.x - cos * across + sin * down],
                [sin, cos, self.y - sin * across - cos * down],
            ]
        )

    def cut(self, image: Array, width: int, height: int) -> Array:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        mapping = self.to_image(width, height)
        return cv2.warpAffine(
            image, mapping, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE
        )

    def moved(self, across: float, down: float) -> Region:
        return Region(self.x + across, self.y + down, self.width, self.angle_rad)

    def distance_to(self, other: Region) -> float:
        """Between the centres, in widths of this region."""
        return math.hypot(self.x - other.x, self.y - other.y) / self.width


def to_grey(image: Array) -> Array:
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if image.ndim == 3 else image
