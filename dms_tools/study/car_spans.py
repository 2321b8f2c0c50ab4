"""The spans of a drive that the vehicle's own signals mark out."""

from __future__ import annotations

import numpy as np

from dms_core.settings import VehicleSettings
from dms_core.vehicle import KMH, Gear, TurnSignal
from dms_io.segments import Span
from dms_tools.study.intervals import merged
from dms_tools.study.track import Track

PREFIX = "car: "
_STOPPED_KMH, _FAST_KMH = 2.0, 60.0
_BEND_DPS, _BEND_KMH = 3.0, 10.0
_FLICKER_S, _SHORTEST_S = 0.3, 1.0


def car_spans(track: Track, vehicle: VehicleSettings) -> list[Span]:
    speed, reported = track["speed_kmh"], track["yaw_rate_dps"]
    steered = speed * KMH * track["steering_deg"] / (vehicle.steering_ratio * vehicle.wheelbase_m)
    turning = np.where(np.isnan(reported), steered, reported) * ~(speed < _BEND_KMH)
    conditions = {
        "stopped": speed < _STOPPED_KMH,
        f"under {_FAST_KMH:g} km/h": (speed >= _STOPPED_KMH) & (speed < _FAST_KMH),
        f"{_FAST_KMH:g} km/h or more": speed >= _FAST_KMH,
        "bend left": turning >= _BEND_DPS,
        "bend right": turning <= -_BEND_DPS,
        "signal left": track["turn_signal"] == TurnSignal.LEFT,
        "signal right": track["turn_signal"] == TurnSignal.RIGHT,
        "braking": track["brake"] == 1,
        "reversing": track["gear"] == Gear.REVERSE,
        "automated": track["automated"] == 1,
    }
    spans = []
    for name, holds in conditions.items():
        joined = merged(np.column_stack([track.start[holds], track.end[holds]]), _FLICKER_S)
        spans += [Span(PREFIX + name, a, b) for a, b in joined.tolist() if b - a >= _SHORTEST_S]
    return spans
