"""Runs ONNX networks."""

from __future__ import annotations

import cv2
import numpy as np

from dms_core.geometry import Array
from dms_perception.providers import Loaded


class ImageNetwork:
    """Takes one RGB picture, scaled from `lowest` for black to 1 for white."""

    def __init__(self, loaded: Loaded, lowest: float, outputs: list[str]) -> None:
        self._session, self._outputs = loaded.session, outputs
        self._input = np.empty(self._session.get_inputs()[0].shape, np.float32)
        self._lowest = lowest
        self.size: int = self._input.shape[-1]

    def run(self, patch: Array) -> list[Array]:
        """`patch` is BGR or grey."""
        planes = cv2.split(patch)[::-1] if patch.ndim == 3 else (patch,) * 3
        scale = np.float32((1 - self._lowest) / 255)
        for plane, channel in zip(planes, self._input[0]):
            np.multiply(plane, scale, out=channel)
        if self._lowest:
            self._input += self._lowest
        outputs: list[Array] = self._session.run(self._outputs, {"image": self._input})
        return outputs
