"""Sums over a sliding span of time, in memory that does not grow with the frame rate."""

from __future__ import annotations

from collections import deque

from dms_core.stamps import to_ns

_BINS = 600


class Tally:
    def __init__(self, window_s: float) -> None:
        self._window_ns = to_ns(window_s)
        self._bins: deque[list[int]] = deque()  # each a stamp and a sum
        self.total = 0

    @property
    def oldest_ns(self) -> int:
        return self._bins[0][0]

    def add(self, stamp_ns: int, amount: int) -> None:
        """Also lets go of what has left the window, so call it for every frame."""
        bins = self._bins
        while bins and bins[0][0] <= stamp_ns - self._window_ns:
            self.total -= bins.popleft()[1]
        if not amount:
            return
        self.total += amount
        if bins and stamp_ns - bins[-1][0] < self._window_ns // _BINS:
            bins[-1][1] += amount
        else:
            bins.append([stamp_ns, amount])

    def take_back(self, amount: int) -> None:
        """From what was added last."""
        while amount > 0 and self._bins:
            taken = min(amount, self._bins[-1][1])
            self._bins[-1][1] -= taken
            self.total, amount = self.total - taken, amount - taken
            if not self._bins[-1][1]:
                self._bins.pop()

    def clear(self) -> None:
        self._bins.clear()
        self.total = 0
