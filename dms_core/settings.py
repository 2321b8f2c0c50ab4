"""Every setting, defined once, here or in `rule_settings`. A name's suffix gives its unit."""

import re
from typing import List, Literal, Optional

from pydantic import Field, field_validator, model_validator

from dms_core import rule_settings as rules
from dms_core.documents import Document, number

Side = Literal["left", "right"]
_TOPIC = r"/?[A-Za-z_][A-Za-z0-9_]*(/[A-Za-z_][A-Za-z0-9_]*)*"


class CameraSettings(Document):
    source: str = Field(
        default="/dev/video0",
        description="A V4L2 device, GStreamer pipeline, stream URL, video, frame folder or bag",
    )
    info_file: str = Field(default="", description="A ROS camera calibration file")
    fov_deg: float = number(60.0, 10, 170, "Field of view of the longer side, with no calibration")
    frame_id: str = Field(default="dms_camera_optical", description="The camera's optical frame")


class ReplaySettings(Document):
    vehicle_csv: str = Field(default="", description="The vehicle table that goes with a recording")
    signs_csv: str = Field(default="", description="The signs table that goes with a recording")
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
        named = {topic for topic in topics if re.fullmatch(_TOPIC, topic)}
        if not topics or len(named) < len(topics):
            raise ValueError("expected the names of ROS topics, each once")
        return topics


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
    timeout_s: float = number(2.0, 0.1, 3600, "How long a reported value stays fresh")
    assumed_speed_kmh: float = number(60.0, 20, 200, "The speed assumed when none is fresh")
    steering_ratio: float = number(15.0, 1, 50, "The steering wheel's angle over the tyres'")
    wheelbase_m: float = number(2.7, 1, 15, "With it, gives the yaw rate where none is reported")


class Settings(Document):
    camera: CameraSettings = Field(default_factory=CameraSettings)
    replay: ReplaySettings = Field(default_factory=ReplaySettings)
    models: ModelSettings = Field(default_factory=ModelSettings)
    gaze: GazeSettings = Field(default_factory=GazeSettings)
    driver: DriverSettings = Field(default_factory=DriverSettings)
    mounting: MountingSettings = Field(default_factory=MountingSettings)
    zone: ZoneSettings = Field(default_factory=ZoneSettings)
    profile: ProfileSettings = Field(default_factory=ProfileSettings)
    vehicle: VehicleSettings = Field(default_factory=VehicleSettings)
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
