"""Counts blinks: short dips of the lids, which a camera seldom catches fully shut."""

from __future__ import annotations

from dms_core.judgements import Attention
from dms_core.stamps import to_ns

_DOWN, _UP = 0.5, 0.65  # eye openness
_LONGEST_NS = to_ns(0.5)


class BlinkCounter:
    def __init__(self) -> None:
        self.count = 0
        self._down_ns: int | None = None

    def step(self, attention: Attention) -> None:
        if attention.eye_openness is None:
            return
        if self._down_ns is None:
            if attention.eye_openness.value < _DOWN:
                self._down_ns = attention.stamp_ns
        elif attention.eye_openness.value > _UP:
            self.count += attention.stamp_ns - self._down_ns <= _LONGEST_NS
            self._down_ns = None
