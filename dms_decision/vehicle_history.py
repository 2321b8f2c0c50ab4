"""The car's state as it was known at a frame's stamp."""

from __future__ import annotations

import math
import operator
from collections import deque
from typing import Any, Deque, Generic, TypeVar

from dms_core.settings import VehicleSettings
from dms_core.stamps import Order, StampOrder, to_ns, to_seconds
from dms_core.vehicle import FLAGS, KMH, Gear, RoadSigns, TurnSignal, VehicleState

_MOST = {"speed_mps": 400 * KMH, "steering_rad": 25.0, "yaw_rate_rps": 3.0}
_LAMP_OFF_NS = to_ns(0.6)  # Some cars report the indicator's lamp, which flashes.
# Automation silences alarms, so it soon lapses when newer reports leave it out.
_MODE_LEFT_OUT_NS = to_ns(0.15)
_SLOPE_WINDOW_NS = to_ns(1.0)
_MAX_SAMPLES = 2000
_OFF_DUTY = frozenset((Gear.PARK, Gear.REVERSE))
_flags_of = operator.attrgetter(*FLAGS)
_NO_FLAGS = (None,) * len(FLAGS)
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


class Car:
    """Rules ask it many times a frame, so what follows from the report is worked out once."""

    def __init__(
        self,
        reported: VehicleState,
        speed_mps: float,
        assumed: bool,
        acceleration_mps2: float,
        yaw_rate_rps: float,
    ) -> None:
        self.reported = reported  # Each value that is still fresh.
        self.speed_mps, self.assumed = speed_mps, assumed  # The speed is never negative.
        self.acceleration_mps2 = acceleration_mps2
        self.yaw_rate_rps = yaw_rate_rps  # Reported, or else from the steering.
        self.automated = reported.automated is True  # Partial or unknown automation is manual.
        self.off_duty = reported.gear in _OFF_DUTY
        self.controls_touched = bool(reported.hands_on or reported.brake or reported.accelerator)

    def reaches(self, kmh: float) -> bool:
        # Messages hold speeds in single precision, which must not tip one across a threshold.
        return self.speed_mps >= kmh * KMH - 1e-4

    def __str__(self) -> str:
        return f"{'an assumed ' if self.assumed else ''}{self.speed_mps / KMH:.0f} km/h"


class VehicleHistory:
    """Each value stands by itself, since several programs may each report a part of the state."""

    def __init__(self, settings: VehicleSettings) -> None:
        self._settings = settings
        self._timeout_ns = to_ns(settings.timeout_s)
        self._inbox: Inbox[VehicleState] = Inbox()
        self._values: dict[str, tuple[int, Any]] = {}  # each with its stamp
        self._speeds: Deque[tuple[int, float]] = deque(maxlen=_MAX_SAMPLES)
        self.impossible_speeds = 0

    def add(self, state: VehicleState) -> None:
        self._inbox.add(state)

    def car_at(self, stamp_ns: int) -> Car:
        for state in self._inbox.take_until(stamp_ns):
            self._note(state)
        fresh = {
            name: value
            for name, (at_ns, value) in self._values.items()
            if abs(stamp_ns - at_ns) <= self._timeout_ns
        }
        reported = VehicleState(stamp_ns, **fresh)
        if reported.speed_mps is None:
            speed_mps = self._settings.assumed_speed_kmh * KMH
            return Car(reported, speed_mps, True, 0.0, reported.yaw_rate_rps or 0.0)
        speed_mps = abs(reported.speed_mps)
        return Car(reported, speed_mps, False, self._acceleration(), self._yaw_rate(reported))

    def _note(self, state: VehicleState) -> None:
        stamp_ns, values = state.stamp_ns, self._values
        for name, most in _MOST.items():
            value = getattr(state, name)
            if value is None:
                continue
            if abs(value) <= most:  # NaN fails the comparison too.
                values[name] = (stamp_ns, value)
                if name == "speed_mps":
                    self._note_speed(stamp_ns, abs(value))
            elif name == "speed_mps":
                self.impossible_speeds += 1
        if (flags := _flags_of(state)) != _NO_FLAGS:
            values.update(
                {n: (stamp_ns, flag) for n, flag in zip(FLAGS, flags) if flag is not None}
            )
        if state.gear:
            values["gear"] = (stamp_ns, state.gear)
        if state.turn_signal and (
            state.turn_signal > TurnSignal.OFF
            or self._age_ns("turn_signal", stamp_ns) > _LAMP_OFF_NS
        ):
            values["turn_signal"] = (stamp_ns, state.turn_signal)
        if "automated" in values and self._age_ns("automated", stamp_ns) > _MODE_LEFT_OUT_NS:
            del values["automated"]

    def _age_ns(self, name: str, stamp_ns: int) -> float:
        return abs(stamp_ns - self._values[name][0]) if name in self._values else math.inf

    def _note_speed(self, stamp_ns: int, speed_mps: float) -> None:
        speeds = self._speeds
        if speeds and stamp_ns < speeds[-1][0]:
            speeds.clear()
        speeds.append((stamp_ns, speed_mps))
        while len(speeds) > 2 and speeds[1][0] <= stamp_ns - _SLOPE_WINDOW_NS:
            speeds.popleft()

    def _acceleration(self) -> float:
        (first_ns, first), (last_ns, last) = self._speeds[0], self._speeds[-1]
        # Over a short span, the steps of a coarse speedometer would look like braking.
        return (last - first) / to_seconds(max(last_ns - first_ns, _SLOPE_WINDOW_NS))

    def _yaw_rate(self, reported: VehicleState) -> float:
        if reported.yaw_rate_rps is not None:
            return reported.yaw_rate_rps
        if not reported.steering_rad:
            return 0.0
        tyres_rad = reported.steering_rad / self._settings.steering_ratio
        return abs(reported.speed_mps or 0.0) * tyres_rad / self._settings.wheelbase_m
