"""Counts blinks: quick dips of the lids, which a camera seldom catches fully shut."""

from __future__ import annotations

from collections import deque

from dms_core.judgements import Attention
from dms_core.stamps import to_ns

# Shares of how open the eyes were just before, so that heavy lids blink too.
_DOWN, _UP = 0.65, 0.75
_LEAST_DIP, _LEAST_DIP_SIGMAS = 0.2, 1.5  # A smaller fall in openness is noise.
_JUST_BEFORE_NS = to_ns(0.25)
_LONGEST_NS = to_ns(1.0)  # A longer closure is a microsleep.


class BlinkCounter:
    def __init__(self) -> None:
        self.count = 0
        self.latest_ns: tuple[int, int] | None = None  # its start and end
        self._recent: deque[tuple[int, float, float]] = deque()
        self._down_ns: int | None = None
        self._before = 0.0

    def step(self, attention: Attention) -> int | None:
        """When the blink began, if one ends with this frame."""
        if attention.eye_openness is None:
            return None
        stamp_ns, openness = attention.stamp_ns, attention.eye_openness.value
        began_ns = None
        if self._down_ns is None:
            self._before, sigma = max((seen[1:] for seen in self._recent), default=(0.0, 0.0))
            dip = max(_LEAST_DIP, _LEAST_DIP_SIGMAS * sigma)
            if openness < min(_DOWN * self._before, self._before - dip):
                self._down_ns = stamp_ns
        elif stamp_ns - self._down_ns > _LONGEST_NS:
            self._down_ns = None
        elif openness > _UP * self._before:
            began_ns, self._down_ns = self._down_ns, None
            self.count, self.latest_ns = self.count + 1, (began_ns, stamp_ns)
            self._recent.clear()
        self._recent.append((stamp_ns, openness, attention.eye_openness.sigma))
        while stamp_ns - self._recent[0][0] > _JUST_BEFORE_NS:
            self._recent.popleft()
        return began_ns
