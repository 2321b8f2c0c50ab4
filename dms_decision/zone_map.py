"""The chance that a gaze with a normal error lies in each zone."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Mapping

import numpy as np

from dms_core.geometry import Array
from dms_decision.cabin import OTHER_ZONE, Angles, Cabin

_EYE_STEP_M = 0.01
_LEAST_SIGMA_DEG = 0.01


def _shares(edges: list[float], mean: float, sigma: float) -> Array:
    """Of a normal distribution, before, between and after the edges."""
    scale = 1 / (sigma * math.sqrt(2))
    below = np.array([-1.0, *(math.erf((edge - mean) * scale) for edge in edges), 1.0])
    return (below[1:] - below[:-1]) / 2


class ZoneMap:
    """The zones' edges cut the view into cells, each of which belongs to one zone."""

    def __init__(self, cabin: Cabin, places: Mapping[str, Angles]) -> None:
        self.names = (*cabin.named, OTHER_ZONE)
        self._patches = cabin.patches(places)
        self._cells = lru_cache(maxsize=256)(self._cut)

    def _cut(self, steps: tuple[int, ...]) -> tuple[list[float], list[float], Array]:
        eye = _EYE_STEP_M * np.array(steps) if any(steps) else None
        boxes = [patch.box(eye) for patch in self._patches]
        yaws = sorted({edge for box in boxes for edge in box[:2]})
        pitches = sorted({edge for box in boxes for edge in box[2:]})
        owners = np.full((len(yaws) + 1, len(pitches) + 1), len(self.names) - 1, np.uint8)
        for patch, (right, left, bottom, top) in zip(self._patches[::-1], boxes[::-1]):
            across = slice(yaws.index(right) + 1, yaws.index(left) + 1)
            up = slice(pitches.index(bottom) + 1, pitches.index(top) + 1)
            owners[across, up] = self.names.index(patch.name)
        return yaws, pitches, owners.ravel()

    def chances(self, angles: Angles, sigma_deg: float, eye: Array | None) -> Array:
        """One for each of `names`."""
        steps = () if eye is None else tuple(round(m / _EYE_STEP_M) for m in eye.tolist())
        yaws, pitches, owners = self._cells(steps)
        sigma = max(_LEAST_SIGMA_DEG, sigma_deg)
        cells = _shares(yaws, angles[0], sigma)[:, None] * _shares(pitches, angles[1], sigma)
        return np.bincount(owners, cells.ravel(), len(self.names))
