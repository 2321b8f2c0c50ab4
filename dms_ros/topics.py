"""Each topic's type and quality of service. Names are relative to the nodes' namespace."""

from __future__ import annotations

from rclpy.duration import Duration
from rclpy.qos import DurabilityPolicy, QoSProfile

from dms_core.stamps import to_ns
from dms_decision.readiness import VALID_FOR_S

_STAGE = QoSProfile(depth=20)
_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# A consumer that asks for this deadline is told by DDS when the monitor falls silent.
_STATE = QoSProfile(
    depth=1,
    durability=DurabilityPolicy.TRANSIENT_LOCAL,
    deadline=Duration(nanoseconds=to_ns(VALID_FOR_S)),
)

TOPICS: dict[str, tuple[str, QoSProfile]] = {
    "image_raw": ("sensor_msgs/Image", QoSProfile(depth=5)),
    "camera_info": ("sensor_msgs/CameraInfo", QoSProfile(depth=5)),
    "camera_mounting": ("geometry_msgs/TransformStamped", _LATCHED),
    "vehicle_state": ("dms_msgs/VehicleState", QoSProfile(depth=100)),
    "road_signs": ("dms_msgs/RoadSigns", QoSProfile(depth=100)),
    "face": ("dms_msgs/Face", _STAGE),
    "gaze": ("dms_msgs/Gaze", _STAGE),
    "zone": ("dms_msgs/Zone", _STAGE),
    "driver_state": ("dms_msgs/DriverState", _STATE),
    "readiness": ("dms_msgs/Readiness", _STATE),
    "warning": ("dms_msgs/Warning", _LATCHED),
    "events": ("dms_msgs/Event", QoSProfile(depth=100)),
    "markers": ("visualization_msgs/MarkerArray", QoSProfile(depth=5)),
    "overlay": ("sensor_msgs/Image", QoSProfile(depth=1)),
    "/diagnostics": ("diagnostic_msgs/DiagnosticArray", QoSProfile(depth=10)),
    "/clock": ("rosgraph_msgs/Clock", QoSProfile(depth=1)),
}


def reading_qos(topic: str) -> QoSProfile:
    """A latched topic keeps one message for late joiners, but our readers want them all."""
    written = TOPICS[topic][1]
    return QoSProfile(depth=max(written.depth, _STAGE.depth), durability=written.durability)
