"""Every setting, defined once. A name's suffix gives its unit."""

from typing import Any, List, Literal, Optional

from pydantic import Field, field_validator, model_validator

from dms_core.documents import Document

Side = Literal["left", "right"]


def _number(default: Optional[float], low: float, high: float, description: str) -> Any:
    return Field(default, ge=low, le=high, description=description)


class CameraSettings(Document):
    source: str = Field(
        default="/dev/video0",
        description="A V4L2 device, GStreamer pipeline, stream URL, video, frame folder or bag",
    )
    info_file: str = Field(default="", description="A ROS camera calibration file")
    fov_deg: float = _number(60.0, 10, 170, "Field of view of the longer side, with no calibration")
    frame_id: str = Field(default="dms_camera_optical", description="The camera's optical frame")


class ReplaySettings(Document):
    vehicle_csv: str = Field(default="", description="The vehicle table that goes with a recording")
    signs_csv: str = Field(default="", description="The signs table that goes with a recording")
    speed_kmh: Optional[float] = _number(None, 0, 400, "A constant speed, for want of a table")
    image_topic: str = Field(
        default="", description="The cabin camera's topic, in a bag with several"
    )
    folder_fps: float = _number(30.0, 1, 1000, "Frame rate of pictures not named by their stamps")
    rate: float = _number(1.0, 0.01, 100, "How fast the camera node plays a recording, at most")


class ModelSettings(Document):
    folder: str = Field(
        default="", description="Where the face models are kept; empty for your cache"
    )


class GazeSettings(Document):
    model: str = Field(default="", description="A network from `dms train`; empty for our own")


class DriverSettings(Document):
    side: Side = Field(default="left", description="The side of the car that the driver sits on")
    seat_region: Optional[List[float]] = Field(
        default=None,
        description="Where the driver's face can be: [left, top, right, bottom], each 0 to 1",
    )
    max_distance_m: float = _number(1.4, 0.3, 10, "A face further from the camera is a passenger")

    @field_validator("seat_region")
    @classmethod
    def _is_a_box(cls, box: Optional[List[float]]) -> Optional[List[float]]:
        if box is None or (
            len(box) == 4 and 0 <= box[0] < box[2] <= 1 and 0 <= box[1] < box[3] <= 1
        ):
            return box
        raise ValueError("expected [left, top, right, bottom] as shares of the image, 0 to 1")


class MountingSettings(Document):
    yaw_deg: Optional[float] = _number(
        None, -90, 90, "Where the camera's back points, left of straight ahead; unset to learn it"
    )
    pitch_deg: Optional[float] = _number(
        None, -80, 80, "Where the camera's back points, above level; unset to learn it"
    )
    roll_deg: float = _number(0.0, -180, 180, "The camera's tilt, clockwise as the driver sees it")

    @model_validator(mode="after")
    def _is_whole(self) -> "MountingSettings":
        if (self.yaw_deg is None) != (self.pitch_deg is None):
            raise ValueError("give both yaw_deg and pitch_deg, or neither")
        return self


class ZoneSettings(Document):
    cabin_file: str = Field(default="", description="A cabin file; empty for the default saloon")
    max_sigma_deg: float = _number(15.0, 1, 25, "A gaze less certain than this has no zone")
    calibration_s: float = _number(8.0, 1, 600, "Driving needed to find straight ahead")
    calibration_min_speed_kmh: float = _number(15.0, 0, 200, "Slower driving teaches nothing")
    closed_below: float = _number(0.2, 0.05, 0.9, "Eye openness at or under which eyes are shut")


class VehicleSettings(Document):
    timeout_s: float = _number(2.0, 0.1, 3600, "How long a reported speed stays fresh")
    assumed_speed_kmh: float = _number(60.0, 20, 200, "The speed assumed when none is fresh")


class DistractionSettings(Document):
    long_s: float = _number(3.0, 0.5, 30, "One glance off the road that is a long distraction")
    min_speed_kmh: float = _number(20.0, 0, 200, "Below this, distraction is only logged")


class RoadCenterSettings(Document):
    distance_m: float = _number(60.0, 5, 1000, "Travel allowed with the gaze off the road")
    min_s: float = _number(2.0, 0.5, 30, "The least time allowed, however fast the car")
    max_s: float = _number(6.0, 0.5, 60, "The most time allowed, however slow the car")

    @model_validator(mode="after")
    def _is_ordered(self) -> "RoadCenterSettings":
        if self.min_s > self.max_s:
            raise ValueError("min_s is greater than max_s")
        return self


class SleepSettings(Document):
    microsleep_s: float = _number(1.0, 0.5, 10, "An eye closure that is a microsleep")
    sleep_s: float = _number(3.0, 1, 30, "An eye closure that is sleep")
    min_speed_kmh: float = _number(3.0, 0, 200, "Below this, closures are only logged")


class SignSettings(Document):
    yaw_tolerance_deg: float = _number(7.5, 1, 45, "How near, sideways, a gaze must come to a sign")
    pitch_tolerance_deg: float = _number(6.6, 1, 45, "How near, vertically, it must come")
    dwell_s: float = _number(0.2, 0, 2, "How long it must stay there")
    max_sigma_deg: float = _number(10.0, 1, 25, "A gaze less certain than this sees no sign")
    speed_margin_kmh: float = _number(5.0, 0, 50, "Excess speed that still complies")


class DegradedSettings(Document):
    after_s: float = _number(5.0, 1, 10, "Time without sight of the eyes before the driver is told")


class ReadinessSettings(Document):
    max_driving_glance_s: float = _number(2.0, 0.2, 5, "Longest mirror or instrument check")
    max_away_glance_s: float = _number(1.0, 0.2, 5, "Longest glance at anything else")
    recovery_s: float = _number(1.0, 0, 30, "Time on the road, eyes open, to become ready again")


class Settings(Document):
    camera: CameraSettings = Field(default_factory=CameraSettings)
    replay: ReplaySettings = Field(default_factory=ReplaySettings)
    models: ModelSettings = Field(default_factory=ModelSettings)
    gaze: GazeSettings = Field(default_factory=GazeSettings)
    driver: DriverSettings = Field(default_factory=DriverSettings)
    mounting: MountingSettings = Field(default_factory=MountingSettings)
    zone: ZoneSettings = Field(default_factory=ZoneSettings)
    vehicle: VehicleSettings = Field(default_factory=VehicleSettings)
    distraction: DistractionSettings = Field(default_factory=DistractionSettings)
    road_center: RoadCenterSettings = Field(default_factory=RoadCenterSettings)
    sleep: SleepSettings = Field(default_factory=SleepSettings)
    signs: SignSettings = Field(default_factory=SignSettings)
    degraded: DegradedSettings = Field(default_factory=DegradedSettings)
    readiness: ReadinessSettings = Field(default_factory=ReadinessSettings)
