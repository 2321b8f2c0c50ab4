"""One person's colouring: skin, hair, irises and make-up.

A colour is four linear reflectances: red, green, blue and near infrared.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from dms_core.geometry import Array
from dms_sim import lids
from dms_sim.head import Head
from dms_sim.surfaces import log_uniform, mix, smoothstep

_PALE, _DARK = np.array([0.66, 0.45, 0.36, 0.66]), np.array([0.075, 0.038, 0.024, 0.42])
_BLACK_HAIR, _FAIR_HAIR = np.array([0.01, 0.008, 0.007, 0.025]), np.array([0.4, 0.27, 0.13, 0.5])
_BROWN_IRISES = (np.array([0.018, 0.009, 0.006, 0.16]), np.array([0.13, 0.055, 0.02, 0.24]))
_LIGHT_IRISES = (np.array([0.07, 0.07, 0.03, 0.18]), np.array([0.13, 0.19, 0.26, 0.15]))
_FLUSH = np.array([0.85, 0.52, 0.56, 0.95])
_WET = 1.0  # gloss


def _pigment(depth: float) -> Array:
    """Darkens what is under it, and least in the infrared."""
    return np.exp(-depth * np.array([0.85, 1.0, 1.0, 0.75]))


class Complexion:
    def __init__(
        self, ancestry: Array, male: float, old: float, random: np.random.Generator
    ) -> None:
        uniform = random.uniform
        self.darkness = float(np.clip(random.normal(ancestry @ (0.8, 0.22, 0.08), 0.13), 0, 1))
        self.skin: Array = _PALE * (_DARK / _PALE) ** self.darkness * uniform(0.94, 1.06, 4)
        fair = ancestry[2] * random.random() ** 2
        self.hair = mix(_BLACK_HAIR, _FAIR_HAIR, fair**1.5 + uniform(0, 0.04))
        self.lashes: Array = 0.35 * self.hair
        self.hair = mix(self.hair, 0.25, old * random.random() ** 3)
        made_up = random.random() < 0.6 * (1 - male)
        self.mascara, self._liner, self._shadow = made_up * random.random(3)
        self.lashes = mix(self.lashes, _BLACK_HAIR, min(1, 3 * self.mascara))
        self._beard = male * uniform(0, 1.6) * (random.random() < 0.5)
        self._shirt = uniform(0.02, 0.2) * uniform(0.6, 1.4, 4)
        self._gloss, self._old = log_uniform(random, 0.03, 0.3), old
        light_eyed = random.random() < 0.75 * ancestry[2] ** 2
        iris = mix(*(_LIGHT_IRISES if light_eyed else _BROWN_IRISES), random.random() ** 1.5)
        sclera = uniform(0.24, 0.68) * np.array([1, uniform(0.85, 0.97), uniform(0.75, 0.95), 0.85])
        self.uniforms: dict[str, Any] = {
            "hair_colour": self.hair,
            "iris_colour": iris * sclera[0] / 0.5 * uniform(0.6, 1.4),
            "sclera_colour": sclera * (1 - 0.45 * self.darkness * np.array([1, 1, 1.2, 0])),
            # The dark ring's depth and width, the fibres' contrast, and the collar's brightness.
            "iris_pattern": uniform((0.1, 0.3, 0.2, -0.3), (0.75, 1.1, 0.9, 0.4)),
            # Height, arch, half thickness and density.
            "brow": uniform((13.0, 0.002, 2.0, 0.5), (21.5, 0.013, 4.0 + 2 * male, 1.3)),
            # How far down the upper lid shades the eye, and how deeply; the same for the lower.
            "lid_shadow": uniform((1.2, 0.12, 0.4, 0.45), (4.5, 0.55, 1.6, 1.0)),
            "hairline": uniform(52, 75),
            # Blotches, pores and freckles.
            "mottle": (uniform(0.05, 0.45), uniform(0.05, 0.35), random.random() ** 4),
            "grain_offset": random.random(2),
        }

    def paint(self, head: Head, rest: Array, random: np.random.Generator) -> Array:
        """For each vertex of the skin and then of the lids: colour, gloss, grain and nearness.

        The grain is two coordinates that run along the wrinkles, and their depth. Nearness is 1 at
        the eye's opening, and shows in the picture wherever nothing hides it.
        """
        socket = 0.6 * random.random() ** 2 + 0.25 * self.darkness * random.random()
        x, y, z = rest.T
        from_eye = np.hypot((abs(y) - 29) / 1.3, z + 2)
        colour = self.skin * _pigment(socket) ** smoothstep(from_eye, 24, 10)[:, None]
        jaw = smoothstep(z - 0.2 * abs(y), -48, -66) * smoothstep(z, -135, -115) * (x > -70)
        colour = mix(colour, self.hair, np.minimum(0.9, 0.6 * self._beard * jaw)[:, None])
        colour = mix(colour, self.skin * _FLUSH, smoothstep(head.lips, 0.25, 0.75)[:, None])
        colour = mix(colour, np.array([0.1, 0.015, 0.015, 0.1]), head.mouth[:, None])
        colour[head.teeth] = (0.65, 0.6, 0.5, 0.55)
        colour = mix(
            colour, self._shirt, smoothstep(z + 0.45 * x - y * y / 200, -205, -215)[:, None]
        )
        face = np.column_stack([colour, np.full(len(rest), self._gloss), np.zeros((len(rest), 4))])
        eye = self._paint_lids(colour[head.rims[0]].repeat(2, axis=0), socket, random)
        return np.vstack([face, eye, eye]).astype(np.float32)

    def _paint_lids(self, rim: Array, socket: float, random: np.random.Generator) -> Array:
        uniform = random.uniform
        upper, lower, along = lids.UPPER, lids.LOWER, lids.ALONG
        lash_bed = smoothstep(along, 0.05, 0.3) * (1 - self.lashes[0] / 0.3)
        lashed = (upper > 0) * (uniform(0.3, 3.0) + 2 * self._liner) * lash_bed
        lashed_below = (upper == 0) * (uniform(0.05, 0.6) + 1.5 * self._liner**2) * lash_bed
        crease = uniform(0.1, 0.9) * upper + uniform(0, 0.25) * (1 + self._old) * lower
        shadow = self._shadow * uniform(-0.3, 1.1) * upper + uniform(-0.05, 0.25)
        circles = uniform(0, 0.4 + 0.5 * self.darkness) * lower * (1.2 - along)
        corners = uniform(0, 0.7) * smoothstep(along, 0.9, 1) + uniform(-0.15, 0.35) * (
            along < 0.08
        )
        depths = [
            0 * along,
            0.7 * lashed + self._liner * lashed_below - uniform(0, 0.3) * lower + corners,
            lashed + lashed_below + corners,
            uniform(0.15, 0.7) * (1 + self._liner) * lashed + 0.5 * lashed_below + shadow + corners,
            shadow + 0.5 * corners,
            shadow + crease + 0.5 * circles,
            shadow + 0.5 * crease * upper + circles,
            0.8 * shadow + circles,
            0.6 * shadow + circles,
            0.4 * shadow + 1.2 * circles,
            0.2 * shadow + 0.7 * circles,
            0.2 * circles,
        ]
        outwards = np.linspace(0, 1, lids.ROWS + 1)[:-1, None] + 0 * along
        colour = mix(self.skin * _pigment(socket), rim, outwards[..., None] ** 3)
        colour = colour * _pigment(1.0) ** np.array(depths)[..., None]
        colour[lids.MARGIN] *= _FLUSH**0.5
        colour[lids.FLOOR] = mix(self.skin, _PALE, 0.5) * _FLUSH * uniform(0.5, 1.1)
        gloss = np.full_like(outwards, self._gloss * uniform(0.7, 1.6))
        gloss[: lids.LASH_LINE], gloss[lids.LASH_LINE] = _WET * uniform(0.1, 0.6), 0.02
        wrinkled = uniform(0.05, 0.3) + 0.6 * self._old * random.random()
        grain = [
            0.03 * along + 0.2 * upper**0.2,
            0.22 * outwards,
            wrinkled * np.sin(np.pi * outwards),
        ]
        nearness = np.arange(lids.ROWS)[:, None] <= lids.CREASE + 2
        layers = np.broadcast_arrays(gloss, *grain, nearness)
        return np.dstack([colour, *layers]).reshape(lids.ROWS * lids.COLUMNS, -1)
