"""What people wear or hold in front of their faces, in millimetres in the head's frame."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from dms_core.geometry import Array, axes_along, rotation
from dms_sim.assets import base_mesh
from dms_sim.head import SIDES
from dms_sim.surfaces import log_uniform, mix, smoothstep, triangulated

# Through a lens, the depth of the eyes is scaled about this plane.
EYE_PLANE_MM = 10.0


class Glasses:
    def __init__(self, eye_centres: Array, tinted: bool, random: np.random.Generator) -> None:
        uniform = random.uniform
        half_size = uniform((22, 11), (28, 20)) + (2 * tinted, 3 * tinted)
        slipped = 9 * random.random() ** 3
        place = (
            uniform(25, 31) + slipped,
            half_size[0] + uniform(7.5, 10),
            uniform(-4, 1) - slipped,
        )
        self.centres: Array = place * SIDES + eye_centres.mean(0)
        # Short sight, which shrinks the eyes, is the commoner need.
        power = 1 - 0.15 * random.random() ** 1.4 if random.random() < 0.8 else uniform(1.0, 1.08)
        self.magnification = 1.0 if tinted else power
        # A lens bends the line of sight too: the eye turns less, and is seen from less far aside.
        self.bending = self.magnification**1.5
        turned = rotation(uniform(1, 8), uniform(-12, -2))
        self.axes: Array = SIDES[:, :, None] * turned  # forward, towards the temple, up
        clear = log_uniform(random, 0.004, 0.25) if tinted else uniform(0.55, 1.0)
        # Many tints let infrared through.
        infrared = uniform(0.4, 0.9) if tinted and random.random() < 0.6 else clear
        metal = random.random() < 0.5
        rim = uniform(0.35, 0.9) if metal else uniform(1.0, 2.8)
        lower_rim = rim * uniform(0.6, 1) if random.random() < 0.7 else 0.15
        pale = random.random() < (0.5 if metal else 0.15)
        colour = np.full(4, uniform(0.15, 0.9) if pale else log_uniform(random, 0.005, 0.06))
        colour[3] = max(colour[3], 0.4 * random.random() ** 3)
        self.uniforms: dict[str, Any] = {
            # Half width and height, squareness, and how much the lens narrows downwards.
            "lens_shape": (*half_size, uniform(2.1, 5.0), uniform(0, 0.2)),
            "rims": (rim if random.random() < 0.92 else 0.15, lower_rim, uniform(0.1, 0.7)),
            "frame_colour": colour,
            "transmission_colour": np.array([clear, clear, clear, infrared]),
            # Coated lenses reflect a tenth of what plain ones do.
            "reflectance": log_uniform(random, 0.006, 0.12),
            "lens_radii": (uniform(90, 260), uniform(55, 130)),
            "magnification": self.magnification,
        }

    def panels(self, side: int) -> Array:
        """Triangles for one lens with its rim, and for its arm.

        A corner is its place, two coordinates on the lens, and 1 on the arm.
        """
        half_width, half_height = self.uniforms["lens_shape"][:2]
        to_nose, hinge, top = -abs(self.centres[side, 1]), half_width + 7, half_height + 4
        flat = np.array([(to_nose, -top), (hinge, -top), (hinge, top), (to_nose, top)])
        front = self.centres[side] + flat @ self.axes[side].T[1:]
        height, half = self.uniforms["rims"][2] * half_height, 0.5 + 1.3 * self.uniforms["rims"][0]
        joint = np.array([(hinge, height - half), (hinge, height + half)])
        near = self.centres[side] + joint @ self.axes[side].T[1:]
        arm = np.vstack([near, near[::-1] + SIDES[side] * (-115, 12, -3)])
        corners = np.block([[front, flat, np.zeros((4, 1))], [arm, 0 * flat, np.ones((4, 1))]])
        return corners[triangulated(np.array([[4, 5, 6, 7], [0, 1, 2, 3]])).ravel()]


def fringe(random: np.random.Generator) -> Array:
    """Locks of hair over the forehead, as (hair, point, 4): each point's place and width."""
    locks, hairs = random.integers(4, 22), 24
    shape = (locks, hairs, 1)
    start = random.uniform(-60, 60, (locks, 1, 1)) + random.normal(0, 4, shape)
    sweep = random.normal(random.normal(0, 14), 7, (locks, 1, 1)) + random.normal(0, 2, shape)
    tip = random.normal(random.uniform(-12, 26), 8, (locks, 1, 1)) + random.exponential(5, shape)
    down = np.linspace(0, 1, 6)
    y, z = start + sweep * down**2, mix(70.0, tip, down)
    x = 33 - y * y / 130 - np.maximum(0, z - 35) ** 2 / 90 + random.uniform(0, 3, shape)
    width = np.broadcast_to(0.45 - 0.35 * down**2, y.shape)
    return np.stack([x, y, z, width], -1).reshape(locks * hairs, -1, 4)


def masked(vertices: Array, rest: Array, top: float) -> Array:
    """The face, drawn out to the smooth front of a mask whose upper edge is at this height."""
    _, y, z = rest.T
    tent = rest[:, 0].max() + 2 - y * y / 55 - (z + 45) ** 2 / 190
    cover = smoothstep(z + y * y / 300, top + 1, top - 14) * smoothstep(z, -125, -108)
    shape = vertices.copy()
    shape[:, 0] += 0.9 * cover * (rest[:, 0] > -30) * np.maximum(0, tent - vertices[:, 0])
    return shape


@lru_cache(maxsize=None)
def hand() -> tuple[Array, Array]:
    """The vertices and triangles of a hand about its knuckles: back along x, fingers up."""
    mesh = base_mesh()
    names = ("hand", "finger-3-1", "finger-2-1", "finger-5-1")
    wrist, knuckle, index, little = (mesh.centre(f"joint-l-{name}") for name in names)
    axes = axes_along(knuckle - wrist, index - little)[:, [2, 1, 0]] * (-1, 1, 1)
    local = (mesh.vertices - knuckle) @ axes
    quads = mesh.quads["body"]
    quads = quads[(np.linalg.norm(local[quads], axis=2) < 170).all(1)]
    used = np.unique(quads)
    return local[used] * (1, 0.8, 1), triangulated(used.searchsorted(quads))
