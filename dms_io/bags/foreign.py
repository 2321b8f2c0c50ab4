"""The fields of other projects' messages, for bags that hold no definitions, such as Humble's."""

from __future__ import annotations

_HEADER, _STAMP = "std_msgs/Header header", "builtin_interfaces/Time stamp"
_RESULTS = "vision_msgs/ObjectHypothesisWithPose[] results"

FIELDS: dict[str, dict[str, tuple[str, ...]]] = {
    "autoware_vehicle_msgs": {
        "VelocityReport": (
            _HEADER,
            "float32 longitudinal_velocity",
            "float32 lateral_velocity",
            "float32 heading_rate",
        ),
        "SteeringReport": (_STAMP, "float32 steering_tire_angle"),
        "TurnIndicatorsReport": (_STAMP, "uint8 report"),
        "GearReport": (_STAMP, "uint8 report"),
        "ControlModeReport": (_STAMP, "uint8 mode"),
    },
    "vision_msgs": {
        "ObjectHypothesis": ("string class_id", "float64 score"),
        "ObjectHypothesisWithPose": (
            "vision_msgs/ObjectHypothesis hypothesis",
            "geometry_msgs/PoseWithCovariance pose",
        ),
        "Point2D": ("float64 x", "float64 y"),
        "Pose2D": ("vision_msgs/Point2D position", "float64 theta"),
        "BoundingBox2D": ("vision_msgs/Pose2D center", "float64 size_x", "float64 size_y"),
        "BoundingBox3D": ("geometry_msgs/Pose center", "geometry_msgs/Vector3 size"),
        "Detection2D": (_HEADER, _RESULTS, "vision_msgs/BoundingBox2D bbox", "string id"),
        "Detection3D": (_HEADER, _RESULTS, "vision_msgs/BoundingBox3D bbox", "string id"),
        "Detection2DArray": (_HEADER, "vision_msgs/Detection2D[] detections"),
        "Detection3DArray": (_HEADER, "vision_msgs/Detection3D[] detections"),
    },
    "ffmpeg_image_transport_msgs": {
        "FFMPEGPacket": (
            *(_HEADER, "int32 width", "int32 height", "string encoding", "uint64 pts"),
            *("uint8 flags", "bool is_bigendian", "uint8[] data"),
        ),
    },
    "foxglove_msgs": {
        "CompressedVideo": (
            "builtin_interfaces/Time timestamp",
            *("string frame_id", "uint8[] data", "string format"),
        ),
    },
}
