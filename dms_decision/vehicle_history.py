"""The car's speed as it was known at a frame's stamp."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from typing import Deque, Generic, TypeVar

from dms_core.settings import VehicleSettings
from dms_core.stamps import Order, StampOrder, to_ns, to_seconds
from dms_core.vehicle import KMH, RoadSigns, VehicleState

_MAX_SPEED_MPS = 400 * KMH
_SLOPE_WINDOW_NS = to_ns(1.0)
_MAX_SAMPLES = 2000
SampleT = TypeVar("SampleT", VehicleState, RoadSigns)


class Inbox(Generic[SampleT]):
    """Holds samples that arrive ahead of the frames until a frame reaches their stamp."""

    def __init__(self) -> None:
        self._waiting: Deque[SampleT] = deque(maxlen=_MAX_SAMPLES)
        self._order = StampOrder()

    def add(self, sample: SampleT) -> None:
        if self._order.place(sample.stamp_ns) is Order.REWIND:
            self._waiting.clear()
        self._waiting.append(sample)

    def take_until(self, stamp_ns: int) -> list[SampleT]:
        due: list[SampleT] = []
        while self._waiting and self._waiting[0].stamp_ns <= stamp_ns:
            due.append(self._waiting.popleft())
        return due


@dataclass(frozen=True)
class Motion:
    speed_mps: float  # never negative
    assumed: bool
    acceleration_mps2: float = 0.0

    def __str__(self) -> str:
        return f"{'an assumed ' if self.assumed else ''}{self.speed_mps / KMH:.0f} km/h"


class VehicleHistory:
    def __init__(self, settings: VehicleSettings) -> None:
        self._timeout_ns = to_ns(settings.timeout_s)
        self._assumed = Motion(settings.assumed_speed_kmh * KMH, assumed=True)
        self._inbox: Inbox[VehicleState] = Inbox()
        self._recent: Deque[tuple[int, float]] = deque(maxlen=_MAX_SAMPLES)

    def add(self, state: VehicleState) -> None:
        self._inbox.add(state)

    def motion_at(self, stamp_ns: int) -> Motion:
        recent = self._recent
        for state in self._inbox.take_until(stamp_ns):
            # NaN fails the comparison too.
            if state.speed_mps is not None and abs(state.speed_mps) <= _MAX_SPEED_MPS:
                if recent and state.stamp_ns < recent[-1][0]:
                    recent.clear()
                recent.append((state.stamp_ns, abs(state.speed_mps)))
        if not recent or abs(stamp_ns - recent[-1][0]) > self._timeout_ns:
            return self._assumed
        last_ns, speed = recent[-1]
        while len(recent) > 2 and recent[1][0] <= last_ns - _SLOPE_WINDOW_NS:
            recent.popleft()
        first_ns, first_speed = recent[0]
        # Over a short span, the steps of a coarse speedometer would look like braking.
        span_s = to_seconds(max(last_ns - first_ns, _SLOPE_WINDOW_NS))
        return Motion(speed, False, (speed - first_speed) / span_s)
