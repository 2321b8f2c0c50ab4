"""Names one zone from each frame's chances: steadily within a fixation, at once after a glance."""

from __future__ import annotations

import math
from typing import Sequence

import numpy as np

from dms_core.geometry import Array, angle_deg
from dms_core.judgements import UNKNOWN_ZONE, ZoneKind
from dms_core.measurements import Direction
from dms_core.settings import ZoneSettings
from dms_core.stamps import to_seconds
from dms_decision.cabin import Cabin
from dms_decision.steady_gaze import GLANCE_DEG

_MEMORY_S = 0.25
_GLANCE = 0.45  # When this much of the chance changes zones in one frame, the gaze has moved.
_MARGIN = 0.08  # Within a fixation, another zone must lead by this much to take over.
# The road's edges allow for this much error. A worse gaze must clear them by its excess.
_ALLOWED_SIGMA_DEG = 8.0


def confidence_ratio(chances: Array) -> Array:
    """The best chance over the second best, along the last axis."""
    ordered = np.sort(chances)
    return ordered[..., -1] / np.maximum(ordered[..., -2], 1e-9)


class SteadyZone:
    def __init__(self, cabin: Cabin, names: Sequence[str], settings: ZoneSettings) -> None:
        self._names, self._least_ratio = names, settings.min_confidence_ratio
        self._is_road = np.array([cabin.kinds[name] is ZoneKind.ROAD for name in names], float)
        self._sides = (1 - self._is_road, self._is_road)
        self._last: tuple[int, Array, Array, int] | None = None  # stamp, gaze, chances, choice

    def step(self, stamp_ns: int, chances: Array, gaze: Direction) -> tuple[str, Array]:
        """The zone, and the steadied chances."""
        held, kept = None, 0.0
        if self._last and stamp_ns > self._last[0]:
            last_ns, last_gaze, before, held = self._last
            change = before - chances
            if angle_deg(last_gaze, gaze.vector) < GLANCE_DEG and abs(change).sum() / 2 < _GLANCE:
                kept = math.exp(-to_seconds(stamp_ns - last_ns) / _MEMORY_S)
                chances = chances + kept * change
        # The road may be several zones, which together outweigh one beside them.
        on_road = float(chances @ self._is_road)
        best = int((chances * self._sides[on_road >= 0.5]).argmax())
        if held is not None and kept and best != held:
            same_side = self._is_road[held] == self._is_road[best]
            lead = chances[best] - chances[held] if same_side else abs(2 * on_road - 1)
            best = held if lead < _MARGIN else best
        self._last = (stamp_ns, gaze.vector, chances, best)

        excess = max(0.0, 1 - _ALLOWED_SIGMA_DEG / max(gaze.sigma_deg, 1.0))  # in sigmas
        may_be_road = (
            excess and not self._is_road[best] and 2 * on_road > math.erfc(excess / 2**0.5)
        )
        too_close = self._least_ratio > 1 and confidence_ratio(chances) < self._least_ratio
        return UNKNOWN_ZONE if may_be_road or too_close else self._names[best], chances
