"""What the car tells the monitor: its state and the road signs around it."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

KMH = 1 / 3.6  # in metres a second
MPH = 0.44704


class TurnSignal(IntEnum):
    UNKNOWN = 0
    OFF = 1
    LEFT = 2
    RIGHT = 3


class Gear(IntEnum):
    UNKNOWN = 0
    PARK = 1
    REVERSE = 2
    NEUTRAL = 3
    DRIVE = 4


@dataclass(frozen=True)
class VehicleState:
    """`None` means that the car does not report it."""

    stamp_ns: int
    speed_mps: float | None = None
    turn_signal: TurnSignal = TurnSignal.UNKNOWN
    gear: Gear = Gear.UNKNOWN
    steering_rad: float | None = None
    yaw_rate_rps: float | None = None
    brake: bool | None = None
    hands_on: bool | None = None
    automated: bool | None = None  # at Level 3 or above
    accelerator: bool | None = None
    belted: bool | None = None
    seated: bool | None = None


# The fields of VehicleState that are yes or no, under the names that tables and messages use too.
FLAGS = ("brake", "hands_on", "automated", "accelerator", "belted", "seated")


class SignType(IntEnum):
    OTHER = 0
    SPEED_LIMIT = 1
    END_OF_LIMIT = 2
    STOP = 3
    YIELD = 4
    MAP_LIMIT = 5  # No sign, but the limit that a map gives for where the car is now.
    VEHICLE = 6
    PEDESTRIAN = 7
    BILLBOARD = 8


# The things outside that are no signs, each with its usual width and height.
OBJECT_SIZES_M = {
    SignType.VEHICLE: (2.0, 1.6),
    SignType.PEDESTRIAN: (0.6, 1.7),
    SignType.BILLBOARD: (6.0, 3.0),
}


@dataclass(frozen=True)
class RoadSign:
    id: str
    type: SignType
    position: tuple[float, float, float]  # metres forward, left and up from the driver's eyes
    speed_limit_mps: float | None = None


@dataclass(frozen=True)
class RoadSigns:
    stamp_ns: int
    signs: tuple[RoadSign, ...]
