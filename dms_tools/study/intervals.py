"""Arithmetic on spans of time, held as rows of start and end."""

from __future__ import annotations

import numpy as np

from dms_core.geometry import Array
from dms_decision.zone_glances import runs

_EDGE_S = 1e-6


def merged(spans: Array, gap_s: float = -_EDGE_S) -> Array:
    """In order, with those that overlap, or are at most `gap_s` apart, made one."""
    if len(spans) < 2:
        return spans
    spans = spans[spans[:, 0].argsort()]
    reached = np.maximum.accumulate(spans[:, 1])
    firsts, lasts = runs(spans[:, 0] - np.roll(reached, 1) > gap_s)
    return np.column_stack([spans[firsts, 0], reached[lasts]])


def _ranges(firsts: Array, stops: Array) -> tuple[Array, Array]:
    """Every index of each range, and which range it is of."""
    counts = np.maximum(0, stops - firsts)
    owners = np.repeat(np.arange(len(counts)), counts)
    return np.arange(len(owners)) + (firsts - counts.cumsum() + counts)[owners], owners


def within(moments: Array, spans: Array) -> Array:
    """The indices of the sorted moments that lie in the spans."""
    return _ranges(*moments.searchsorted(spans.T - _EDGE_S))[0]


def clipped(start: Array, end: Array, spans: Array) -> tuple[Array, Array, Array]:
    """Of sorted intervals: the index of each piece in a span, its length, and that span's index."""
    firsts = end.searchsorted(spans[:, 0] + _EDGE_S)
    pieces, owners = _ranges(firsts, start.searchsorted(spans[:, 1] - _EDGE_S))
    ends = np.minimum(end[pieces], spans[owners, 1])
    return pieces, ends - np.maximum(start[pieces], spans[owners, 0]), owners


def lengths_in(intervals: Array, spans: Array) -> Array:
    return clipped(intervals[:, 0], intervals[:, 1], spans)[1]


class FrameSums:
    """Sums over the frames of any spans, at a cost that does not grow with their length."""

    def __init__(self, start: Array, seconds: Array) -> None:
        self._start, self._seconds = start, seconds
        self._totals: dict[str, Array] = {}

    def add(self, name: str, values: Array) -> None:
        """Each value is weighed by its frame's time. NaN counts for nothing."""
        weighed = np.nan_to_num(values * self._seconds, copy=False)
        if weighed.any():
            self._totals[name] = np.append(0, weighed.cumsum())

    def add_mean(self, name: str, values: Array, counted: Array | bool = True) -> None:
        counted = counted & ~np.isnan(values)
        self.add(name, np.where(counted, values, 0))
        self.add(f"{name}_time", counted)

    def over(self, spans: Array) -> Sums:
        firsts, stops = self._start.searchsorted(spans.T - _EDGE_S)
        return Sums({n: float((t[stops] - t[firsts]).sum()) for n, t in self._totals.items()})


class Sums:
    def __init__(self, sums: dict[str, float]) -> None:
        self._sums = sums

    def __getitem__(self, name: str) -> float:
        return self._sums.get(name, 0.0)

    def time_s(self, name: str) -> float:
        return self[f"{name}_time"]

    def mean(self, name: str, least_s: float = 0.0) -> float | None:
        return self[name] / self.time_s(name) if self.time_s(name) > max(least_s, 1e-9) else None
