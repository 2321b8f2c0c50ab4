"""What a real camera does to a clean picture: exposure, blur, noise and compression."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from dms_core.geometry import Array
from dms_sim.surfaces import log_uniform

_LEVELS = np.linspace(0, 1, 256)


@dataclass(frozen=True)
class Sensor:
    gain: float = 1.0
    gamma: float = 1.0
    haze: float = 0.0  # Stray light lifts the blacks by this share.
    glint_level: float = 0.0  # A glint outshines white, so it survives a short exposure.
    blur_px: float = 0.0
    smear_px: tuple[float, float] = (0.0, 0.0)  # movement during the exposure
    noise: float = 0.0  # grey levels
    sharpening: float = 0.0
    jpeg_quality: int = 0  # 0 for none

    @classmethod
    def draw(cls, harshness: float, random: np.random.Generator) -> Sensor:
        """From a good camera at 0 to a poor one in poor light at 1."""
        chance, uniform = random.random(5), random.uniform
        smear = random.normal(0, 2.0 * harshness, 2) * (chance[0] < 0.2)
        return cls(
            gain=log_uniform(random, 0.75 - 0.6 * harshness, 1.25 + 0.7 * harshness),
            gamma=log_uniform(random, 0.6, 1.8),
            haze=uniform(0, 0.15 + 0.35 * harshness) * (chance[1] < 0.5),
            glint_level=uniform(0, 2),
            blur_px=uniform(0, 0.5 + 1.3 * harshness),
            smear_px=(smear[0], smear[1]),
            noise=uniform(0.3, 1.2 + 4 * harshness * chance[2]),
            sharpening=uniform(0, 1.2) * (chance[3] < 0.3),
            jpeg_quality=round(uniform(80 - 55 * harshness, 95)) * (chance[4] < 0.5),
        )

    def record(self, image: Array, random: np.random.Generator) -> Array:
        curve = self.gain * (self.haze + (1 - self.haze) * _LEVELS**self.gamma)
        curve[-1] = max(curve[-1], self.glint_level)
        signal: Array = cv2.LUT(image, (255 * curve).astype(np.float32))
        if self.blur_px > 0.3:
            signal = cv2.GaussianBlur(signal, (0, 0), self.blur_px)
        if any(self.smear_px):
            trail = np.zeros((9, 9), np.float32)
            path = np.rint(4 + np.outer(self.smear_px, np.linspace(-0.5, 0.5, 9))).clip(0, 8)
            np.add.at(trail, tuple(path.astype(int)), 1 / 9)
            signal = cv2.filter2D(signal, -1, trail)
        if self.noise:
            signal += self.noise * random.standard_normal(signal.shape, np.float32)
        if self.sharpening:
            signal += self.sharpening * (signal - cv2.GaussianBlur(signal, (5, 5), 1.1))
        recorded: Array = cv2.convertScaleAbs(np.maximum(signal, 0))
        if self.jpeg_quality:
            packed = cv2.imencode(".jpg", recorded, (cv2.IMWRITE_JPEG_QUALITY, self.jpeg_quality))[
                1
            ]
            recorded = np.asarray(cv2.imdecode(packed, cv2.IMREAD_UNCHANGED))
        return recorded
