"""Other programs' messages, and bags of them."""

from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np

from dms_core.geometry import FACING_FROM_OPTICAL, rotation, to_quaternion
from dms_core.measurements import CameraModel, Frame
from dms_core.stamps import to_ns
from dms_io.bags.types import make_message as make
from dms_io.bags.writer import BagWriter
from dms_io.to_messages import Encoder

ENCODER = Encoder(make, "cabin_optical")
ROAD_CAMERA = CameraModel(1280, 720, 900.0, 900.0, 640.0, 360.0, (-0.2, 0.05, 0.0, 0.0, 0.0))
EYES, ROAD_CAMERA_PLACE = np.array([1.3, 0.37, 1.2]), np.array([2.0, 0.0, 1.4])
BODY_FROM_OPTICAL = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])
ROAD_CAMERA_AXES = rotation(4, -6) @ BODY_FROM_OPTICAL
START = 1.7e9


def header(t, frame="base_link"):
    return ENCODER.header(to_ns(t), frame)


def report(name, t, **fields):
    return make(f"autoware_vehicle_msgs/{name}Report", stamp=ENCODER.time(to_ns(t)), **fields)


def velocity(t, speed, turn=0.0):
    fields = {"longitudinal_velocity": speed, "lateral_velocity": 0.0, "heading_rate": turn}
    return make("autoware_vehicle_msgs/VelocityReport", header=header(t), **fields)


def twist(speed, turn):
    linear, angular = ENCODER.xyz((speed, 0, 0), "Vector3"), ENCODER.xyz((0, 0, turn), "Vector3")
    return make("geometry_msgs/Twist", linear=linear, angular=angular)


def twist_stamped(t, speed, turn=0.0):
    return make("geometry_msgs/TwistStamped", header=header(t), twist=twist(speed, turn))


def uncertain_pose(position=(0, 0, 0)):
    pose = ENCODER.pose(position, np.eye(3))
    return make("geometry_msgs/PoseWithCovariance", pose=pose, covariance=np.zeros(36))


def odometry(t, speed, turn=0.0, position=(0, 0, 0)):
    moving = make(
        "geometry_msgs/TwistWithCovariance", twist=twist(speed, turn), covariance=np.zeros(36)
    )
    place = {
        "header": header(t, "map"),
        "child_frame_id": "base_link",
        "pose": uncertain_pose(position),
    }
    return make("nav_msgs/Odometry", twist=moving, **place)


def static(*links):
    """Each is a parent, a child, the child's place and its axes."""
    transforms = []
    for parent, child, place, axes in links:
        turn = make("geometry_msgs/Quaternion", **dict(zip("xyzw", to_quaternion(axes))))
        step = make(
            "geometry_msgs/Transform", translation=ENCODER.xyz(place, "Vector3"), rotation=turn
        )
        stamped = {"header": header(0, parent), "child_frame_id": child, "transform": step}
        transforms.append(make("geometry_msgs/TransformStamped", **stamped))
    return make("tf2_msgs/TFMessage", transforms=transforms)


CAR = static(
    ("base_link", "roof", (1, 0, 1), rotation(90, 0)),
    ("roof", "road_optical", (0, -1, 0.4), rotation(-90, 0) @ ROAD_CAMERA_AXES),
    ("base_link", "cabin_optical", (1.9, 0.1, 1.1), rotation(-21, -8) @ FACING_FROM_OPTICAL),
)
ROAD_INFO = replace(
    ENCODER.camera_info(Frame(0, None, ROAD_CAMERA)), header=header(0, "road_optical")
)


def _detections(kind, t, frame, found):
    def detection(class_id, box, name="", score=0.9):
        guess = make("vision_msgs/ObjectHypothesis", class_id=class_id, score=score)
        results = [
            make("vision_msgs/ObjectHypothesisWithPose", hypothesis=guess, pose=uncertain_pose())
        ]
        return make(
            f"vision_msgs/Detection{kind}",
            header=header(t, frame),
            results=results,
            bbox=box,
            id=name,
        )

    detections = [detection(*each) for each in found]
    return make(f"vision_msgs/Detection{kind}Array", header=header(t, frame), detections=detections)


def seen_in_3d(t, *signs, frame="base_link"):
    """Each is a class and a place from the driver's eyes, and may add an id and a score."""
    size = ENCODER.xyz((0.1, 0.7, 0.7), "Vector3")

    def box(place):
        return make(
            "vision_msgs/BoundingBox3D", center=ENCODER.pose(EYES + place, np.eye(3)), size=size
        )

    return _detections("3D", t, frame, [(kind, box(place), *more) for kind, place, *more in signs])


def seen_in_2d(t, *signs, height_m=0.7):
    def box(place):
        own = (EYES + place - ROAD_CAMERA_PLACE) @ ROAD_CAMERA_AXES
        lens = (np.reshape(ROAD_CAMERA.matrix, (3, 3)), np.array(ROAD_CAMERA.distortion))
        x, y = cv2.projectPoints(own[None], np.zeros(3), np.zeros(3), *lens)[0].ravel()
        centre = make(
            "vision_msgs/Pose2D", position=make("vision_msgs/Point2D", x=x, y=y), theta=0.0
        )
        sizes = {"size_x": 900 * 0.7 / own[2], "size_y": 900 * height_m / own[2]}
        return make("vision_msgs/BoundingBox2D", center=centre, **sizes)

    return _detections(
        "2D", t, "road_optical", [(kind, box(place), *more) for kind, place, *more in signs]
    )


def jpeg(t, image):
    data = cv2.imencode(".jpg", image)[1].ravel()
    return make(
        "sensor_msgs/CompressedImage", header=header(t, "cabin_optical"), format="jpeg", data=data
    )


def write_bag(path, messages):
    """Each is when it was recorded, its topic and itself."""
    with closing(BagWriter(path, "camera")) as writer:
        for t, topic, message in messages:
            writer.write_message(topic, to_ns(t), message)
    return path


def autoware_drive(frames):
    """An Autoware car at 90 km/h, passing a limit of 50 that the driver does not look at."""
    yield START, "/tf_static", CAR
    yield START, "/vehicle/status/gear_status", report("Gear", START - 500, report=2)
    for index, frame in enumerate(frames):
        t = START + index / 20
        yield t, "/road/camera_info", ROAD_INFO
        yield t, "/vehicle/status/velocity_status", velocity(t, 25.0)
        yield (
            t,
            "/road/signs",
            seen_in_2d(t, *[("2", (58 - index * 1.25, -12, 2))] * (12 <= index < 27)),
        )
        yield t, "/cabin/image_raw/compressed", jpeg(t, frame.image)
