"""The eyeball: a sphere with the cornea's bulge, in millimetres about its centre."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from dms_core.geometry import Array
from dms_sim.surfaces import ring_quads, triangulated

_RINGS, _COLUMNS = 14, 24
TRIANGLES = triangulated(ring_quads(np.arange(_RINGS * _COLUMNS).reshape(_RINGS, _COLUMNS)))


@dataclass(frozen=True)
class Eyeball:
    radius: float
    cornea_radius: float
    iris_radius: float
    # The optical axis points this far outwards and up of the line of sight.
    kappa_deg: tuple[float, float]

    @classmethod
    def draw(cls, random: np.random.Generator) -> Eyeball:
        radius, cornea, iris, outwards, up = random.normal(
            (12.0, 7.8, 5.85, 3.5, -0.5), (0.35, 0.25, 0.28, 1.5, 1.0)
        ).tolist()
        return cls(radius, cornea, iris, (outwards, up))

    @property
    def iris_depth(self) -> float:
        """From the centre to the plane in which the cornea meets the sclera."""
        return math.sqrt(self.radius**2 - self.iris_radius**2)

    @property
    def cornea_centre(self) -> float:
        return self.iris_depth - math.sqrt(self.cornea_radius**2 - self.iris_radius**2)

    def points(self) -> Array:
        """Rings about the optical axis, which is x."""
        limbus = math.asin(self.iris_radius / self.radius)
        on_cornea = np.linspace(0, self.iris_radius, 4, endpoint=False)
        on_sclera = np.linspace(limbus, 2.3, _RINGS - 4)
        bulge = self.cornea_centre + np.sqrt(self.cornea_radius**2 - on_cornea**2)
        ahead = np.append(bulge, self.radius * np.cos(on_sclera))[:, None]
        aside = np.append(on_cornea, self.radius * np.sin(on_sclera))[:, None]
        around = np.linspace(0, 2 * np.pi, _COLUMNS, endpoint=False)
        axes = np.broadcast_arrays(ahead, aside * np.cos(around), aside * np.sin(around))
        return np.stack(axes, -1).reshape(-1, 3)

    def front(self, y: Array, z: Array, axis: Array, cover: float) -> Array:
        """How far forward a layer of this thickness on the eye lies. Far back beside the eye."""
        ahead, aside, up = self.cornea_centre * axis
        sclera = (self.radius + cover) ** 2 - y * y - z * z
        cornea = (self.cornea_radius + cover) ** 2 - (y - aside) ** 2 - (z - up) ** 2
        on_sclera, on_cornea = (np.sign(x) * np.sqrt(abs(x)) for x in (sclera, cornea))
        return np.maximum(on_sclera, ahead + on_cornea - 20 * (cornea < 0))
