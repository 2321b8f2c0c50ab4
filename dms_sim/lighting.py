"""The light in the cabin. Directions are in the cabin frame, and point towards the light."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dms_core.geometry import Array, direction, unit
from dms_sim.surfaces import log_uniform

# The key light's share of all the light, and its yaw and pitch, each as a range.
_KINDS = {
    "day": ((0.1, 0.7), (-55, 55), (-10, 55)),
    "side": ((0.5, 0.92), (45, 100), (-5, 40)),
    "dusk": ((0.0, 0.7), (-70, 70), (-45, 20)),  # The instruments light the face from below.
    "infrared": ((0.45, 0.97), (0, 0), (0, 0)),
}
KINDS = tuple(_KINDS)
_WINDOWS = 3


@dataclass(frozen=True)
class Light:
    kind: str
    key_direction: Array
    key_share: float
    key_size: float  # its radius, in radians
    tint: Array
    sky_slope: Array  # The ambient light is brighter along this vector.
    shadow_depth: float  # 1 in an open space; more where hollows get little light
    window_directions: Array  # Bright patches that show in eyes and glasses.
    window_shapes: Array  # half width and height in radians, and brightness
    shade: Array  # A pillar's shadow: a plane in millimetres, and what it does to the key light.
    pupil_mm: float  # radius
    pupil_glow: float  # A lamp beside the lens lights the retina.
    backdrop: float

    @property
    def infrared(self) -> bool:
        return self.kind == "infrared"

    @classmethod
    def draw(cls, kind: str, to_camera: Array, random: np.random.Generator) -> Light:
        uniform, infrared = random.uniform, kind == "infrared"
        share, yaw, pitch = (uniform(*span) for span in _KINDS[kind])
        key = direction(yaw * random.choice((-1, 1)), pitch)
        if infrared:
            key = unit(unit(to_camera) + random.normal(0, log_uniform(random, 0.02, 0.4), 3))
        angles = uniform((-80, -25), (80, 40), (_WINDOWS, 2))
        shapes = uniform((0.08, 0.06, 0), (0.7, 0.35, 1), (_WINDOWS, 3))
        shapes[:, 2] = shapes[:, 2] ** 2 * (1.5 if infrared else 14)
        shaded = kind in ("day", "side") and random.random() < 0.2
        return cls(
            kind,
            key,
            share,
            uniform(0.02, 0.1) if infrared else log_uniform(random, 0.05, 0.5),
            np.exp(random.normal(0, 0.07) * np.array([1.0, 0.0, -1.3])),
            random.normal((0, 0, 0.25), (0, 0.35, 0.35)),
            uniform(0.7, 2.0),
            np.array([direction(*pair) for pair in angles]),
            shapes,
            np.append(unit(random.normal(size=3)), random.normal(0, 25) if shaded else 1e4),
            uniform(1.5, 3.5) if kind in ("dusk", "infrared") else uniform(0.9, 2.4),
            uniform(0.05, 0.7) if infrared and random.random() < 0.12 else 0.004,
            log_uniform(random, 0.003, 0.06) if infrared else log_uniform(random, 0.01, 0.8),
        )
