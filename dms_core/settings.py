"""Every setting, defined once, here or in `rule_settings`. A name's suffix gives its unit."""

import re
from typing import Any, List, Literal, Optional

from pydantic import Field, field_validator, model_validator

from dms_core import rule_settings as rules
from dms_core.documents import Document, number

Side = Literal["left", "right"]
Provider = Literal["auto", "tensorrt", "cuda", "cpu"]
_TOPIC = r"/?[A-Za-z_][A-Za-z0-9_]*(/[A-Za-z_][A-Za-z0-9_]*)*"
_MAX_TOPICS = 32


def _checked_topics(topics: List[str]) -> List[str]:
    named = {topic for topic in topics if re.fullmatch(_TOPIC, topic)}
    if not 0 < len(topics) <= _MAX_TOPICS or len(named) < len(topics):
        raise ValueError(f"expected the names of 1 to {_MAX_TOPICS} ROS topics, each once")
    return topics


def _topics_or_none(topics: Any) -> Optional[List[str]]:
    """One topic needs no brackets."""
    if topics is None:
        return None
    return _checked_topics([str(t) for t in (topics if isinstance(topics, list) else [topics])])


class CameraSettings(Document):
    source: str = Field(
        default="/dev/video0",
        description="A V4L2 device, GStreamer pipeline, stream URL, video, frame folder or bag",
    )
    info_file: str = Field(default="", description="A ROS camera calibration file")
    fov_deg: float = number(60.0, 10, 170, "Field of view of the longer side, with no calibration")
    frame_id: str = Field(default="dms_camera_optical", description="The camera's optical frame")
    mirrored: bool = Field(default=False, description="The picture is a mirror image")
    rotate_deg: int = number(
        0, -270, 270, "The clockwise quarter turns that set it upright, once it is not mirrored"
    )
    bit_depth: Optional[int] = number(
        None, 8, 16, "The bits in use in a 16-bit image; unset to go by its brightest pixel so far"
    )
    pixel_format: str = Field(
        default="", description="V4L2: such as MJPG, YUYV or GREY; empty for the device's own"
    )
    width: Optional[int] = number(None, 16, 8192, "V4L2: the picture's width in pixels")
    height: Optional[int] = number(None, 16, 8192, "V4L2: its height")
    fps: Optional[float] = number(None, 1, 1000, "V4L2: the frame rate")
    exposure_ms: Optional[float] = number(
        None, 0.1, 1000, "V4L2: a fixed exposure; unset to leave it as the device has it"
    )

    @field_validator("rotate_deg")
    @classmethod
    def _is_quarter_turns(cls, degrees: int) -> int:
        if degrees % 90:
            raise ValueError("expected 0, 90, 180 or 270; a small tilt needs no setting")
        return degrees

    @field_validator("pixel_format")
    @classmethod
    def _is_a_code(cls, code: str) -> str:
        if not re.fullmatch(r"([A-Za-z0-9 ]{3,4})?", code):
            raise ValueError("expected a code of four letters, as 'v4l2-ctl --list-formats' shows")
        return code.upper() if code.islower() else code


class ReplaySettings(Document):
    vehicle_csv: str = Field(default="", description="The vehicle table that goes with a recording")
    signs_csv: str = Field(default="", description="The signs table that goes with a recording")
    segments_csv: str = Field(default="", description="Its table of labelled spans")
    start_time: str = Field(
        default="", description="The first frame's time, for tables that go by a clock or a date"
    )
    time_offset_s: float = number(0.0, -4e9, 4e9, "Added to the times in those tables")
    speed_kmh: Optional[float] = number(None, 0, 400, "A constant speed, for want of a table")
    image_topic: str = Field(
        default="", description="The cabin camera's topic, in a bag with several"
    )
    other_cameras: Optional[List[str]] = Field(
        default=None,
        description="Offline: other cameras' recordings of the drive, or topics of its bag",
    )
    folder_fps: float = number(30.0, 1, 1000, "Frame rate of pictures not named by their stamps")
    rate: float = number(1.0, 0.01, 100, "How fast the camera node plays a recording, at most")


class ModelSettings(Document):
    folder: str = Field(
        default="", description="Where the face models are kept; empty for your cache"
    )
    speech: str = Field(
        default="openai/whisper-base",
        description="The Whisper model for spoken labels: its name on Hugging Face, or a folder",
    )


class InferenceSettings(Document):
    provider: Provider = Field(
        default="auto", description="What runs the networks; auto takes the first that works"
    )
    fp16: bool = Field(default=True, description="Let TensorRT use half precision")


class GazeSettings(Document):
    model: str = Field(default="", description="A network from `dms train`; empty for our own")


class DriverSettings(Document):
    side: Side = Field(default="left", description="The side of the car that the driver sits on")
    seat_region: Optional[List[float]] = Field(
        default=None,
        description="Where the driver's face can be: [left, top, right, bottom], each 0 to 1",
    )
    max_distance_m: float = number(1.4, 0.3, 10, "A face further from the camera is a passenger")

    @field_validator("seat_region")
    @classmethod
    def _is_a_box(cls, box: Optional[List[float]]) -> Optional[List[float]]:
        if box is None or (
            len(box) == 4 and 0 <= box[0] < box[2] <= 1 and 0 <= box[1] < box[3] <= 1
        ):
            return box
        raise ValueError("expected [left, top, right, bottom] as shares of the image, 0 to 1")


class MountingSettings(Document):
    yaw_deg: Optional[float] = number(
        None, -90, 90, "Where the camera's back points, left of straight ahead; unset to learn it"
    )
    pitch_deg: Optional[float] = number(
        None, -80, 80, "Where the camera's back points, above level; unset to learn it"
    )
    roll_deg: float = number(0.0, -180, 180, "The camera's tilt, clockwise as the driver sees it")

    @model_validator(mode="after")
    def _is_whole(self) -> "MountingSettings":
        if (self.yaw_deg is None) != (self.pitch_deg is None):
            raise ValueError("give both yaw_deg and pitch_deg, or neither")
        return self


class ZoneSettings(Document):
    cabin_file: str = Field(
        default="",
        description="A cabin file, or lorry, zones_4, zones_7, zones_9, zones_17; empty for saloon",
    )
    gaze_topics: List[str] = Field(default=["gaze"], description="One for each camera")
    max_sigma_deg: float = number(15.0, 1, 25, "A gaze less certain than this has no zone")
    min_confidence_ratio: float = number(
        1.0, 1, 1000, "The zone is unknown unless it is this much likelier than the next"
    )
    learn_places: bool = Field(default=True, description="Learn where mirrors and instruments are")
    glance_patterns: bool = Field(default=True, description="Learn the driver's usual checks")
    calibration_s: float = number(8.0, 1, 600, "Driving needed to find straight ahead")
    calibration_min_speed_kmh: float = number(15.0, 0, 200, "Slower driving teaches nothing")
    closed_below: float = number(0.2, 0.05, 0.9, "Eye openness at or under which eyes are shut")

    @field_validator("gaze_topics")
    @classmethod
    def _are_topics(cls, topics: List[str]) -> List[str]:
        return _checked_topics(topics)


class ProfileSettings(Document):
    name: str = Field(default="", description="The driver's profile; empty to keep nothing")
    car: str = Field(default="car", description="Each car has its own profiles")
    folder: str = Field(
        default="", description="Where profiles are kept; empty for your data folder"
    )

    @field_validator("name", "car")
    @classmethod
    def _is_a_file_name(cls, name: str) -> str:
        if name and not re.fullmatch(r"\w([\w .-]{0,48}\w)?", name):
            raise ValueError("use up to 50 letters, digits, spaces, dots, hyphens and underscores")
        return name


class VehicleSettings(Document):
    topics: Optional[List[str]] = Field(
        default=None,
        description="Where the car reports; unset for Autoware's topics, and in a bag by type",
    )
    timeout_s: float = number(2.0, 0.1, 3600, "How long a reported value stays fresh")
    assumed_speed_kmh: float = number(60.0, 20, 200, "The speed assumed when none is fresh")
    steering_ratio: float = number(15.0, 1, 50, "The steering wheel's angle over the tyres'")
    wheelbase_m: float = number(2.7, 1, 15, "With it, gives the yaw rate where none is reported")
    base_frame: str = Field(default="base_link", description="The car's frame in /tf_static")
    eyes_m: Optional[List[float]] = Field(
        default=None,
        description="The driver's eyes in that frame, as [x, y, z]; unset for a saloon's",
    )

    _are_topics = field_validator("topics", mode="before")(_topics_or_none)

    @field_validator("eyes_m")
    @classmethod
    def _is_a_point(cls, point: Optional[List[float]]) -> Optional[List[float]]:
        if point is None or (len(point) == 3 and max(map(abs, point)) <= 30):
            return point
        raise ValueError("expected [x, y, z] in metres")


class SignSourceSettings(Document):
    topics: Optional[List[str]] = Field(
        default=None, description="Where signs and a map's limits come from; in a bag, by type"
    )
    classes_file: str = Field(
        default="", description="What the detector's classes mean; empty for GTSRB and Lanelet2"
    )
    min_score: float = number(0.5, 0, 1, "A less certain detection is ignored")
    size_m: float = number(0.7, 0.2, 3, "A sign's usual size, which gives a 2D box its distance")
    camera_info: str = Field(
        default="",
        description="The road camera's CameraInfo topic or YAML file; empty to find it by frame",
    )
    pose: Optional[List[float]] = Field(
        default=None,
        description="The detector's sensor from the driver's eyes: [x, y, z, yaw, pitch, roll]",
    )
    map_file: str = Field(
        default="", description="A Lanelet2 map, whose speed limits apply along the odometry"
    )

    _are_topics = field_validator("topics", mode="before")(_topics_or_none)

    @field_validator("pose")
    @classmethod
    def _is_a_pose(cls, pose: Optional[List[float]]) -> Optional[List[float]]:
        if pose is None or (len(pose) == 6 and max(map(abs, pose[:3])) <= 30):
            return pose
        raise ValueError("expected [x, y, z, yaw, pitch, roll] in metres and degrees")


class OutputSettings(Document):
    record: str = Field(
        default="", description="The folder in which the recorder node keeps a bag for each run"
    )
    player: str = Field(
        default="aplay -q", description="The chime node's player, which reads a WAV file on stdin"
    )


class LaneChangeSettings(Document):
    model: str = Field(
        default="", description="A model from `dms train lane-change`; empty to predict nothing"
    )


class StudySettings(Document):
    min_glance_s: float = number(0.12, 0, 1, "A shorter stay in a zone is no glance")
    max_gap_s: float = number(0.3, 0, 2, "A longer loss of the gaze ends a glance")
    max_blink_s: float = number(0.5, 0, 2, "A longer closure ends a glance")
    saccade_dps: float = number(30.0, 5, 300, "The least speed of a saccade, where noise allows")
    min_fixation_s: float = number(0.1, 0.04, 1, "A shorter rest of the gaze is no fixation")


class Settings(Document):
    camera: CameraSettings = Field(default_factory=CameraSettings)
    replay: ReplaySettings = Field(default_factory=ReplaySettings)
    models: ModelSettings = Field(default_factory=ModelSettings)
    inference: InferenceSettings = Field(default_factory=InferenceSettings)
    gaze: GazeSettings = Field(default_factory=GazeSettings)
    driver: DriverSettings = Field(default_factory=DriverSettings)
    mounting: MountingSettings = Field(default_factory=MountingSettings)
    zone: ZoneSettings = Field(default_factory=ZoneSettings)
    profile: ProfileSettings = Field(default_factory=ProfileSettings)
    vehicle: VehicleSettings = Field(default_factory=VehicleSettings)
    sign_source: SignSourceSettings = Field(default_factory=SignSourceSettings)
    output: OutputSettings = Field(default_factory=OutputSettings)
    lane_change: LaneChangeSettings = Field(default_factory=LaneChangeSettings)
    study: StudySettings = Field(default_factory=StudySettings)
    warnings: rules.WarningSettings = Field(default_factory=rules.WarningSettings)
    distraction: rules.DistractionSettings = Field(default_factory=rules.DistractionSettings)
    road_center: rules.RoadCenterSettings = Field(default_factory=rules.RoadCenterSettings)
    tunneling: rules.TunnelingSettings = Field(default_factory=rules.TunnelingSettings)
    sleep: rules.SleepSettings = Field(default_factory=rules.SleepSettings)
    unresponsive: rules.UnresponsiveSettings = Field(default_factory=rules.UnresponsiveSettings)
    drowsiness: rules.DrowsinessSettings = Field(default_factory=rules.DrowsinessSettings)
    addw: rules.AddwSettings = Field(default_factory=rules.AddwSettings)
    eyes_off: rules.EyesOffSettings = Field(default_factory=rules.EyesOffSettings)
    attend: rules.AttendSettings = Field(default_factory=rules.AttendSettings)
    signs: rules.SignSettings = Field(default_factory=rules.SignSettings)
    degraded: rules.DegradedSettings = Field(default_factory=rules.DegradedSettings)
    availability: rules.AvailabilitySettings = Field(default_factory=rules.AvailabilitySettings)
    readiness: rules.ReadinessSettings = Field(default_factory=rules.ReadinessSettings)
    handover: rules.HandoverSettings = Field(default_factory=rules.HandoverSettings)
