"""What the zone and monitor stages pass on. Directions are in the cabin frame."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

from dms_core.measurements import Direction, Estimate, HeadPose, Sighting

UNKNOWN_ZONE = "unknown"


def label(member: IntEnum) -> str:
    """The word that files and logs use for a constant."""
    return member.name.lower()


class ZoneKind(IntEnum):
    UNKNOWN = 0
    ROAD = 1
    DRIVING = 2  # Mirrors, side windows and instruments.
    AWAY = 3


class Eyes(IntEnum):
    UNKNOWN = 0
    OPEN = 1
    CLOSED = 2


@dataclass(frozen=True)
class Attention:
    """The zone stage's message: all that the monitor knows of the driver."""

    stamp_ns: int
    sighting: Sighting = Sighting.NO_FACE
    calibrated: bool = False
    zone: str = UNKNOWN_ZONE
    zone_kind: ZoneKind = ZoneKind.UNKNOWN
    eyes: Eyes = Eyes.UNKNOWN
    head: HeadPose | None = None
    gaze: Direction | None = None
    eye_openness: Estimate | None = None  # 0 shut, 1 as open as this driver's eyes usually are
    mouth_opening: Estimate | None = None


class EventType(IntEnum):
    """Among warnings of one level, the earlier in this list is the more urgent."""

    NONE = 0
    UNRESPONSIVE = 1
    SLEEP = 2
    MICROSLEEP = 3
    LONG_DISTRACTION = 4
    PHONE_USE = 5
    SHORT_DISTRACTION = 6
    ROAD_CENTER = 7
    EYES_OFF = 8
    ADDW = 9
    ATTEND = 10
    MISSED_SIGN = 11
    DROWSY = 12
    SPEEDING = 13
    GAZE_TUNNELING = 14
    YAWN = 15
    DEGRADED = 16


class Level(IntEnum):
    LOG = 0
    INFO = 1
    WARNING = 2
    URGENT = 3

    @property
    def is_alarm(self) -> bool:
        return self >= Level.WARNING


@dataclass(frozen=True)
class Event:
    """Reported when it is raised, when its level rises, and when it ends."""

    id: int
    type: EventType
    level: Level
    onset_ns: int
    start_ns: int
    end_ns: int | None
    detail: str


@dataclass(frozen=True)
class DriverWarning:
    """The one thing to tell the driver now."""

    type: EventType = EventType.NONE
    level: Level = Level.LOG
    detail: str = ""


class ReadinessState(IntEnum):
    UNKNOWN = 0
    NOT_READY = 1
    READY = 2


class Reason(IntEnum):
    """Why the driver is not known to be ready."""

    NO_INPUT = 1
    NO_DRIVER = 2
    AMBIGUOUS_DRIVER = 3
    EYES_HIDDEN = 4
    NOT_CALIBRATED = 5
    GAZE_UNKNOWN = 6
    EYES_CLOSED = 7
    LOOKING_AWAY = 8
    ALARM = 9
    RECOVERING = 10


@dataclass(frozen=True)
class Readiness:
    state: ReadinessState
    reasons: tuple[Reason, ...]
    takeover_time_s: float | None
    valid_for_s: float


@dataclass(frozen=True)
class DriverState:
    attention: Attention
    speed_mps: float
    speed_assumed: bool
    off_road_s: float
    eyes_closed_s: float
    blinks: int


@dataclass(frozen=True)
class Decision:
    """The monitor's output for one frame, or for one tick of silence."""

    stamp_ns: int
    driver: DriverState
    warning: DriverWarning
    readiness: Readiness
    events: tuple[Event, ...]  # Only those that changed.
