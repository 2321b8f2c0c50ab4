"""Each topic's type and quality of service. Names are relative to the nodes' namespace."""

from __future__ import annotations

from rclpy.qos import DurabilityPolicy, QoSProfile

_STAGE = QoSProfile(depth=20)
_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)

TOPICS: dict[str, tuple[str, QoSProfile]] = {
    "image_raw": ("sensor_msgs/Image", QoSProfile(depth=5)),
    "camera_info": ("sensor_msgs/CameraInfo", QoSProfile(depth=5)),
    "vehicle_state": ("dms_msgs/VehicleState", QoSProfile(depth=100)),
    "road_signs": ("dms_msgs/RoadSigns", QoSProfile(depth=100)),
    "face": ("dms_msgs/Face", _STAGE),
    "gaze": ("dms_msgs/Gaze", _STAGE),
    "zone": ("dms_msgs/Zone", _STAGE),
    "driver_state": ("dms_msgs/DriverState", _STAGE),
    "readiness": ("dms_msgs/Readiness", _STAGE),
    "warning": ("dms_msgs/Warning", _LATCHED),
    "events": ("dms_msgs/Event", QoSProfile(depth=100)),
    "markers": ("visualization_msgs/MarkerArray", QoSProfile(depth=5)),
    "/clock": ("rosgraph_msgs/Clock", QoSProfile(depth=1)),
}
