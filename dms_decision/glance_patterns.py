"""Each driver's own driving glances, after the customized driver inattention detection model."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Mapping, Sequence

import numpy as np

from dms_core.geometry import Array
from dms_decision.cabin import Angles, Cabin
from dms_decision.glances import Glance
from dms_decision.profile import StoredGlance

_RATE_HZ, _SMOOTHED = 20, 3
_COLUMNS, _ROWS = 360, 180  # one degree each
_LEAST, _KEPT, _REFIT_EVERY = 5, 40, 5  # glances for each zone
_PER_PATTERN, _MOST_PATTERNS, _ROUNDS = 12, 2, 3
_WARP = 8  # samples by which two series may slip
# The least spreads, since a few glances understate them.
_PLACE_DEG, _LOG_SECONDS = 3.0, 0.22
_SHAPE_WEIGHT = 0.5  # A pattern is fitted to the very glances that its spread is measured on.
MATCH = 3.0  # A glance within this many spreads of a pattern is one of its kind.
_CONTROLS = ("center_stack", "steering_wheel")  # With the mirrors and cluster, the paper's six.


def series_of(track: Array) -> Array:
    """The paper's series: the gaze's number in a grid, counted row by row from the top left.

    It takes the changes of that, smooths them, and standardises them.
    """
    times = np.arange(track[0, 0], track[-1, 0], 1 / _RATE_HZ)
    yaw, pitch = (np.interp(times, track[:, 0], track[:, axis]) for axis in (1, 2))
    cells = np.round(_ROWS / 2 - pitch) * _COLUMNS + np.round(_COLUMNS / 2 - yaw)
    changes = np.convolve(np.diff(cells / (_ROWS * _COLUMNS)), np.ones(_SMOOTHED), "same")
    return (changes - changes.mean()) / (changes.std() + 1e-9)


@lru_cache(maxsize=None)
def load_library() -> Any:
    """It takes a while, and a short recording never needs it."""
    import dtaidistance.dtw_barycenter

    return dtaidistance


def _distance(first: Array, second: Array) -> float:
    total = load_library().dtw.distance_fast(first, second, window=_WARP, use_pruning=False)
    return total / math.sqrt(len(first))


def _k_means(series: Sequence[Array], count: int) -> list[tuple[Array, list[int]]]:
    """Each cluster's DTW barycentre and members. It starts from groups by length, so it repeats."""
    dba = load_library().dtw_barycenter.dba
    by_length = sorted(range(len(series)), key=lambda index: len(series[index]))
    groups = [part.tolist() for part in np.array_split(by_length, count)]
    clusters = [(series[group[len(group) // 2]], group) for group in groups]
    for _ in range(_ROUNDS):
        centres = [
            np.asarray(dba([series[i] for i in group], centre, use_c=True, window=_WARP))
            for centre, group in clusters
        ]
        nearest = np.argmin([[_distance(each, c) for c in centres] for each in series], 1)
        groups = [np.flatnonzero(nearest == index).tolist() for index in range(len(centres))]
        clusters = [(centre, group) for centre, group in zip(centres, groups) if group]
    return clusters


@dataclass(frozen=True)
class Misfit:
    """How unlike a zone's usual glances one is, in their spreads."""

    place: float
    length: float
    shape: float

    @property
    def total(self) -> float:
        return math.hypot(self.place, self.length, _SHAPE_WEIGHT * self.shape)


class _Habit:
    """One zone's usual glances."""

    def __init__(self, glances: Sequence[StoredGlance]) -> None:
        aims = np.array([glance.aim for glance in glances])
        self._aim: Angles = tuple(np.median(aims, 0).tolist())
        # For a normal error, the median miss is 1.18 sigmas in two dimensions and 0.67 in one.
        self._place_deg = max(_PLACE_DEG, float(np.median(np.hypot(*(aims - self._aim).T))) / 1.18)
        lengths = np.log([glance.seconds for glance in glances])
        self._length = float(np.median(lengths))
        self._length_spread = max(
            _LOG_SECONDS, float(np.median(abs(lengths - self._length))) / 0.67
        )
        series = [np.array(glance.series) for glance in glances]
        count = max(1, min(_MOST_PATTERNS, len(series) // _PER_PATTERN))
        clusters = _k_means(series, count)
        self._patterns = [centre for centre, _ in clusters]
        misses = [_distance(series[i], centre) for centre, group in clusters for i in group]
        self._usual_miss, self._miss_spread = (
            float(np.mean(misses)),
            max(0.15, float(np.std(misses))),
        )

    def misfit(self, glance: Glance, series: Array) -> Misfit:
        miss = min(_distance(series, pattern) for pattern in self._patterns)
        return Misfit(
            math.dist(glance.aim, self._aim) / self._place_deg,
            max(0.0, math.log(glance.seconds) - self._length) / self._length_spread,
            max(0.0, miss - self._usual_miss) / self._miss_spread,
        )


class GlancePatterns:
    def __init__(self, cabin: Cabin, stored: Mapping[str, Sequence[StoredGlance]]) -> None:
        self.examples = {
            name: deque(stored.get(name, ()), _KEPT)
            for name, role in cabin.roles.items()
            if role in ("mirror", "instruments") or name in _CONTROLS
        }
        self._unfitted = dict.fromkeys(self.examples, 0)
        self._habits = {n: _Habit(each) for n, each in self.examples.items() if len(each) >= _LEAST}

    def knows(self, zone: str) -> bool:
        """Whether it can judge a glance there."""
        return zone in self._habits or (zone not in self.examples and bool(self._habits))

    def misfits(self, glance: Glance) -> dict[str, Misfit]:
        series = series_of(glance.track)
        return {name: habit.misfit(glance, series) for name, habit in self._habits.items()}

    def learn(self, check: Glance) -> None:
        examples = self.examples.get(check.zone)
        if examples is None:
            return
        aim, series = np.round(check.aim, 1).tolist(), series_of(check.track).round(2).tolist()
        examples.append(StoredGlance(aim=aim, seconds=round(check.seconds, 3), series=series))
        self._unfitted[check.zone] += 1
        is_due = check.zone not in self._habits or self._unfitted[check.zone] >= _REFIT_EVERY
        if len(examples) >= _LEAST and is_due:
            self._habits[check.zone], self._unfitted[check.zone] = _Habit(examples), 0
