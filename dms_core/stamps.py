"""Time stamps: whole nanoseconds, so that thresholds compare exactly."""

from __future__ import annotations

from enum import Enum, auto

NS_PER_S = 1_000_000_000
# Further back than this, a stamp is a looped or rewound bag and not a late frame.
_REWIND_NS = NS_PER_S
_LONGEST_STEP_NS = NS_PER_S // 4


def to_ns(seconds: float) -> int:
    return round(seconds * NS_PER_S)


def to_seconds(nanoseconds: int) -> float:
    return nanoseconds / NS_PER_S


def step_ns(previous_ns: int | None, stamp_ns: int) -> int:
    """The time that a frame stands for. A gap in the frames is not time spent doing anything."""
    if previous_ns is None or stamp_ns < previous_ns:
        return 0
    passed_ns = stamp_ns - previous_ns
    return passed_ns if passed_ns < _LONGEST_STEP_NS else _LONGEST_STEP_NS


class Order(Enum):
    NEXT = auto()
    REPEAT = auto()  # A duplicate or a small reversal: drop it.
    REWIND = auto()  # Time started again: forget what came before.


class StampOrder:
    """Tells how each stamp stands to those before it."""

    def __init__(self) -> None:
        self.latest_ns: int | None = None

    def place(self, stamp_ns: int) -> Order:
        behind_ns = -1 if self.latest_ns is None else self.latest_ns - stamp_ns
        if 0 <= behind_ns <= _REWIND_NS:
            return Order.REPEAT
        self.latest_ns = stamp_ns
        return Order.NEXT if behind_ns < 0 else Order.REWIND
