"""The car's state from our own message, odometry, a twist or Autoware's reports."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

from dms_core.settings import VehicleSettings
from dms_core.stamps import to_ns, to_seconds
from dms_core.vehicle import Gear, TurnSignal, VehicleState
from dms_io import from_messages

OWN_TYPE = "dms_msgs/msg/VehicleState"
ODOMETRY_TYPE = "nav_msgs/msg/Odometry"
AUTOWARE_ODOMETRY = "/localization/kinematic_state"
AUTOWARE_TOPICS = {
    f"autoware_vehicle_msgs/msg/{name}Report": f"/vehicle/status/{topic}"
    for name, topic in (
        ("Velocity", "velocity_status"),
        ("Steering", "steering_status"),
        ("TurnIndicators", "turn_indicators_status"),
        ("Gear", "gear_status"),
        ("ControlMode", "control_mode"),
    )
}
# The better first.
SPEED_TYPES = (
    ODOMETRY_TYPE,
    "geometry_msgs/msg/TwistStamped",
    "geometry_msgs/msg/TwistWithCovarianceStamped",
)
VEHICLE_TYPES = (OWN_TYPE, *AUTOWARE_TOPICS, *SPEED_TYPES)

_SIGNALS = {1: TurnSignal.OFF, 2: TurnSignal.LEFT, 3: TurnSignal.RIGHT}
_GEARS = {
    **dict.fromkeys((*range(2, 20), 23, 24), Gear.DRIVE),
    **{1: Gear.NEUTRAL, 20: Gear.REVERSE, 21: Gear.REVERSE, 22: Gear.PARK},
}
# A stack that is disengaged or not ready does not say that the driver has the car.
_AUTOMATED = {1: True, 2: False, 3: False, 4: False}
_UNREPORTED = VehicleState(0)
_POSE_SPAN_NS = to_ns(0.2)


@dataclass(frozen=True)
class _Held:
    name: str  # of the field
    value: Any
    stamp_ns: int
    is_periodic: bool  # Its sender repeats itself, so silence means that it has died.


def _switch(kind: str, message: Any) -> tuple[str, Any] | None:
    """The field that a report sets, if it is of those that may be sent only when they change."""
    if kind == "TurnIndicatorsReport":
        return "turn_signal", _SIGNALS.get(message.report, TurnSignal.UNKNOWN)
    if kind == "GearReport":
        return "gear", _GEARS.get(message.report, Gear.UNKNOWN)
    return ("automated", _AUTOMATED.get(message.mode)) if kind == "ControlModeReport" else None


class VehicleReports:
    def __init__(self, settings: VehicleSettings) -> None:
        self._settings, self._timeout_ns = settings, to_ns(settings.timeout_s)
        self._held: dict[str, _Held] = {}  # by topic
        self._latest_ns = 0  # of the reports that are not switches
        self._pose: tuple[int, tuple[float, float]] | None = None

    def read(self, topic: str, message: Any, at_ns: int) -> VehicleState:
        """`message` is of one of VEHICLE_TYPES."""
        kind = from_messages.type_name(message)
        if switch := _switch(kind, message):
            self._hold(topic, *switch, at_ns)
            # A latched report may be hours old, and still true.
            is_new = self._held[topic].is_periodic
            state = VehicleState(at_ns if is_new else max(at_ns, self._latest_ns))
        else:
            state = self._measured(kind, message, at_ns)
            self._latest_ns = at_ns
        values = {
            held.name: held.value
            for held in self._held.values()
            if not held.is_periodic or abs(state.stamp_ns - held.stamp_ns) <= self._timeout_ns
            if getattr(state, held.name) is getattr(_UNREPORTED, held.name)
        }
        return replace(state, **values) if values else state

    def forget(self, topic: str) -> None:
        """For a topic whose publisher has gone."""
        self._held.pop(topic, None)

    def _hold(self, topic: str, name: str, value: Any, at_ns: int) -> None:
        before = self._held.get(topic)
        is_periodic = before is not None and (
            before.is_periodic
            or (before.value == value and 0 < at_ns - before.stamp_ns <= self._timeout_ns)
        )
        self._held[topic] = _Held(name, value, at_ns, is_periodic)

    def _measured(self, kind: str, message: Any, at_ns: int) -> VehicleState:
        if kind == "VehicleState":
            return from_messages.vehicle_state(message, at_ns)
        if kind == "VelocityReport":
            speed_mps, yaw_rate = message.longitudinal_velocity, message.heading_rate
            return VehicleState(at_ns, speed_mps, yaw_rate_rps=yaw_rate)
        if kind == "SteeringReport":
            wheel_rad = message.steering_tire_angle * self._settings.steering_ratio
            return VehicleState(at_ns, steering_rad=wheel_rad)
        twist = getattr(message.twist, "twist", message.twist)
        # Some odometry gives its twist in the world's frame.
        speed_mps = math.hypot(twist.linear.x, twist.linear.y)
        if kind == "Odometry" and not speed_mps:
            speed_mps = self._speed_of_pose(message.pose.pose.position, at_ns)
        else:
            self._pose = None
        return VehicleState(at_ns, speed_mps, yaw_rate_rps=twist.angular.z)

    def _speed_of_pose(self, position: Any, at_ns: int) -> float | None:
        """A localiser may leave the twist empty, which would silence every alarm."""
        before, place = self._pose, (position.x, position.y)
        if before and 0 <= at_ns - before[0] < _POSE_SPAN_NS:
            return None
        self._pose = (at_ns, place)
        if before is None or at_ns < before[0]:
            return None
        return math.dist(place, before[1]) / to_seconds(at_ns - before[0])
