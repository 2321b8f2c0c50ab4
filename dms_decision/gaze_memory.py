"""Where the driver has lately looked, and which of those places is the road."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from dms_core.geometry import Array, angle_deg
from dms_core.settings import Side
from dms_decision.posture import Posture

_CELL_DEG = 2.0
_REACH_DEG = 80.0  # from the camera, beyond which it could not see the eyes
_CELLS = np.arange(-_REACH_DEG, _REACH_DEG + 1, _CELL_DEG)
_SPREAD_DEG = 5.0
_BLUR = np.exp(-0.5 * ((_CELLS[:, None] - _CELLS) / _SPREAD_DEG) ** 2)
PLACE_DEG = 12.0  # What counts as looking at one place.
_MOST_PLACES, _LEAST_SHARE = 4, 0.05

# Drivers look long at nothing above the road, so such a place shows that the lower one is not it.
_ABOVE_DEG, _ABOVE_WITHIN_DEG = 8.0, 55.0
_ABOVE_SHARE, _OUSTS_S = 0.2, 4.0
# The interior mirror is the exception, and needs more.
_MIRROR_DEG, _MIRROR_REACH_DEG = (-29.0, 16.0), 11.0
_MIRROR_WINS, _MIRROR_OUSTS = (0.33, 8.0), (0.6, 20.0)  # a share, and seconds
_LEVEL_SHARE = 0.6  # of the time that is not spent below it


@dataclass(frozen=True)
class Place:
    posture: Posture
    seconds: float


@dataclass(frozen=True)
class Road:
    place: Place
    dominant: bool  # No other place comes near it, but for those below.
    challenged: bool  # A place above it may yet prove to be the road.


def is_above(upper: Posture, lower: Posture) -> bool:
    yaw, pitch = lower.bearing_of(upper)
    return pitch > _ABOVE_DEG and abs(yaw) < _ABOVE_WITHIN_DEG


class GazeMemory:
    def __init__(self, memory_s: float, side: Side) -> None:
        self._memory_s = memory_s
        self._mirror_deg = (_MIRROR_DEG[0] * (1 if side == "left" else -1), _MIRROR_DEG[1])
        self._seconds = np.zeros((len(_CELLS), len(_CELLS)))
        self._sums = np.zeros((*self._seconds.shape, 4, 3), np.float32)  # of a posture's rows
        self.total_s = 0.0  # what is remembered
        self.age_s = 0.0  # and all that was ever added

    def add(self, rows: Array, seconds: float) -> None:
        right, down, ahead = rows[0].tolist()
        angles = (math.atan2(right, -ahead), math.asin(max(-1.0, min(1.0, down))))
        self.total_s += seconds
        self.age_s += seconds
        if math.degrees(max(map(abs, angles))) <= _REACH_DEG:
            cell = tuple(round((math.degrees(a) + _REACH_DEG) / _CELL_DEG) for a in angles)
            self._seconds[cell] += seconds
            self._sums[cell] += seconds * rows

    def fade(self, seconds: float) -> None:
        kept = math.exp(-seconds / self._memory_s)
        self._seconds *= kept
        self._seconds[self._seconds < 1e-6] = 0  # Numbers that fade for hours grow slow.
        self._sums *= (kept * (self._seconds > 0)).astype(np.float32)[..., None, None]
        self.total_s *= kept

    def places(self) -> list[Place]:
        """The most watched first."""
        left, places = self._seconds.copy(), []
        for _ in range(_MOST_PLACES):
            if left.sum() <= _LEAST_SHARE * self.total_s:
                break
            row, column = np.unravel_index((_BLUR @ left @ _BLUR).argmax(), left.shape)
            near = np.hypot.outer(_CELLS - _CELLS[row], _CELLS - _CELLS[column]) <= PLACE_DEG
            near &= left > 0
            seconds = left[near]
            if seconds.sum() <= _LEAST_SHARE * self.total_s:
                break
            weights = np.outer(_BLUR[row], _BLUR[column])[near]
            rows = np.tensordot(weights, self._sums[near], 1) / (weights @ seconds)
            places.append(Place(Posture(rows), float(seconds.sum())))
            left[near] = 0
        return places

    def road(self, places: list[Place], known: Posture | None = None) -> Road | None:
        """`known` stays the road for as long as it is looked at, unless a place above it wins."""
        if not places:
            return None
        near = (p for p in places if known and angle_deg(p.posture.gaze, known.gaze) <= PLACE_DEG)
        first = next(near, places[0])
        above = [place for place in places if is_above(place.posture, first.posture)]
        wins = [p for p in above if p.seconds >= self._needed_s(p, first, known is not None)]
        road = wins[0] if wins else first
        below_s = sum(p.seconds for p in places if is_above(road.posture, p.posture))
        dominant = road.seconds >= _LEVEL_SHARE * (self.total_s - below_s)
        # A place above that has not won yet may do so, unless it is the mirror's usual share.
        rivals = [] if wins else above
        is_contested = any(p.seconds >= _ABOVE_SHARE * self.total_s for p in rivals)
        challenged = any(not self._is_mirror(p, first) for p in rivals)
        return Road(road, dominant and (known is not None or not is_contested), challenged)

    def _is_mirror(self, place: Place, road: Place) -> bool:
        bearing = road.posture.bearing_of(place.posture)
        return math.dist(bearing, self._mirror_deg) < _MIRROR_REACH_DEG

    def _needed_s(self, place: Place, below: Place, is_known: bool) -> float:
        if self._is_mirror(place, below):
            share, seconds = _MIRROR_OUSTS if is_known else _MIRROR_WINS
            return max(seconds, share * self.total_s)
        return max(_OUSTS_S * is_known, _ABOVE_SHARE * self.total_s)
