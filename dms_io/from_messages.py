"""ROS messages as our types. Fields are read by name, so rclpy's and rosbags' both serve."""

from __future__ import annotations

import math
from enum import IntEnum
from typing import Any, TypeVar

import numpy as np

from dms_core.geometry import Array, from_quaternion
from dms_core.judgements import (
    Attention,
    Calibration,
    DriverWarning,
    Event,
    EventType,
    Eyes,
    GlanceKind,
    GlanceVerdict,
    Level,
    ZoneKind,
)
from dms_core.measurements import CameraModel, Direction, Estimate, Face, Gaze, HeadPose, Sighting
from dms_core.stamps import NS_PER_S
from dms_core.vehicle import FLAGS, Gear, RoadSign, RoadSigns, SignType, TurnSignal, VehicleState
from dms_io.optics import camera_model
from dms_io.to_messages import TRISTATE

ConstantT = TypeVar("ConstantT", bound=IntEnum)


def time_ns(time: Any) -> int:
    return int(time.sec * NS_PER_S + time.nanosec)


def stamp_ns(message: Any) -> int:
    """Zero for a message that has none. Autoware's and Foxglove's have no header."""
    header = getattr(message, "header", message)
    time = getattr(header, "stamp", None) or getattr(header, "timestamp", None)
    return time_ns(time) if time else 0


def frame_id(message: Any) -> str:
    return str(getattr(message, "header", message).frame_id).lstrip("/")  # ROS 1 had a slash.


def type_name(message: Any) -> str:
    """Such as "Odometry"."""
    return type(message).__name__.rpartition("__")[2]


class Entrance:
    """Stamps messages that come from outside, some of whose senders leave the header at zero."""

    def __init__(self) -> None:
        self._previous_ns: int | None = None
        self.restamping = False

    def stamp_ns(self, message: Any, arrival_ns: int) -> int:
        own_ns = stamp_ns(message)
        # One zero is just the start of a recording.
        self.restamping = own_ns == 0 and self._previous_ns == 0
        self._previous_ns = own_ns
        return arrival_ns if self.restamping else own_ns


def _known(kind: type[ConstantT], value: int) -> ConstantT:
    """A constant that another program sent; zero, for unknown, if we have no such."""
    return kind(value if value < len(kind) else 0)


def xyz(point: Any) -> tuple[float, float, float]:
    return point.x, point.y, point.z


def _estimate(message: Any) -> Estimate | None:
    return Estimate(message.value, message.sigma) if message.valid else None


def _direction(message: Any) -> Direction | None:
    if not message.valid:
        return None
    return Direction(np.array(xyz(message.vector)), math.degrees(message.sigma))


def axes_of(quaternion: Any) -> Array:
    return from_quaternion(*xyz(quaternion), quaternion.w)


def _head(message: Any) -> HeadPose | None:
    if not message.valid:
        return None
    axes, position = axes_of(message.pose.orientation), np.array(xyz(message.pose.position))
    return HeadPose(axes, position, math.degrees(message.orientation_sigma), message.position_sigma)


def camera_info(message: Any) -> CameraModel | None:
    """None for the zeros that an uncalibrated driver publishes."""
    try:
        size = (message.width, message.height)
        matrix, terms = (message.k, message.d) if hasattr(message, "k") else (message.K, message.D)
        return camera_model(*size, matrix, message.distortion_model, terms)
    except ValueError:
        return None


def vehicle_state(message: Any, at_ns: int) -> VehicleState:
    flags = [getattr(message, name, 0) for name in FLAGS]  # Bags of 0.1 lack the last three.
    return VehicleState(
        at_ns,
        message.speed if message.speed_valid else None,
        _known(TurnSignal, message.turn_signal),
        _known(Gear, message.gear),
        message.steering if message.steering_valid else None,
        message.yaw_rate if message.yaw_rate_valid else None,
        *(TRISTATE[flag] if flag < len(TRISTATE) else None for flag in flags),
    )


def road_signs(message: Any, at_ns: int) -> RoadSigns:
    def sign(seen: Any) -> RoadSign:
        limit_mps = seen.speed_limit if seen.speed_limit > 0 else None
        return RoadSign(seen.id, _known(SignType, seen.type), xyz(seen.position), limit_mps)

    return RoadSigns(at_ns, tuple(map(sign, message.signs)))


def face(message: Any) -> Face:
    fx, fy, cx, cy = map(float, message.intrinsics)
    size, lens = (message.image_width, message.image_height), tuple(message.distortion)
    camera = CameraModel(*size, fx, fy, cx, cy, lens, message.fisheye)
    landmarks = crops = None
    if len(message.landmarks):
        landmarks = np.frombuffer(message.landmarks, np.float32).reshape(-1, 3)
        shape = (2, message.crop_height, message.crop_width)
        crops = np.frombuffer(message.eye_crops, np.uint8).reshape(shape)
    track = (Sighting(message.sighting.value), message.driver_id, message.confidence)
    return Face(stamp_ns(message), camera, *track, landmarks, crops, _head(message.trail))


def gaze(message: Any) -> Gaze:
    return Gaze(
        stamp_ns(message),
        Sighting(message.sighting.value),
        message.driver_id,
        _head(message.head),
        _direction(message.gaze),
        _estimate(message.lid_gap),
        _estimate(message.mouth_opening),
    )


def zone(message: Any) -> Attention:
    glance = (GlanceKind(message.glance), message.glance_pattern, message.excused_time)
    return Attention(
        stamp_ns(message),
        Sighting(message.sighting.value),
        message.calibrated,
        message.zone,
        ZoneKind(message.kind),
        Eyes(message.eyes),
        _head(message.head),
        _direction(message.gaze),
        _estimate(message.eye_openness),
        _estimate(message.mouth_opening),
        Calibration(message.calibration),
        message.calibration_progress,
        tuple(zip(message.zones, map(float, message.probabilities))),
        GlanceVerdict(*glance) if message.glance else None,
    )


def warning(message: Any) -> DriverWarning:
    kind, level = EventType(message.type.value), Level(message.level.value)
    return DriverWarning(kind, level, message.detail, message.stage)


def event(message: Any) -> Event:
    end_ns = time_ns(message.end) if message.ended else None
    times = (time_ns(message.onset), time_ns(message.start), end_ns)
    kind, level = EventType(message.type.value), Level(message.level.value)
    return Event(message.id, kind, level, *times, message.detail)
