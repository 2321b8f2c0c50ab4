"""What the zone and monitor stages pass on. Directions are in the cabin frame."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from dms_core.measurements import Direction, Estimate, HeadPose, Sighting
from dms_core.vehicle import VehicleState

UNKNOWN_ZONE = "unknown"


@lru_cache(maxsize=None, typed=True)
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


class Calibration(IntEnum):
    LEARNING = 0  # Straight ahead is not known yet,
    RECOVERING = 1  # or no longer, since the camera was knocked.
    AHEAD = 2
    PLACES = 3  # So is where some mirrors or instruments are.
    GUIDED = 4  # A guided calibration is in force.


class GlanceKind(IntEnum):
    NONE = 0
    DRIVING = 1  # Like this driver's usual checks.
    INATTENTION = 2


@dataclass(frozen=True)
class GlanceVerdict:
    """On a glance that has just ended, or that is already too long to be a check."""

    kind: GlanceKind
    pattern: str = ""  # The zone whose usual glances it is like.
    excused_s: float = 0.0  # Time off the road that short distraction need not count.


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
    calibration: Calibration = Calibration.LEARNING
    calibration_progress: float = 0.0
    chances: tuple[tuple[str, float], ...] = ()  # each zone's, if the gaze is known
    glance: GlanceVerdict | None = None


class EventType(IntEnum):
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
    HANDOVER = 17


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
    """Reported when it is raised, when its level or stage rises, and when it ends."""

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
    stage: int = 0  # How often it has been escalated.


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
    DROWSY = 11
    POSTURE = 12
    UNBELTED = 13
    OUT_OF_SEAT = 14
    UNAVAILABLE = 15
    TOO_SLOW = 16  # Only in answer to a question that names a time.
    FROZEN = 17
    LATE = 18


@dataclass(frozen=True)
class Readiness:
    state: ReadinessState
    reasons: tuple[Reason, ...]
    score: float
    takeover_time_s: float | None
    takeover_bound_s: float  # Infinite where no time can be promised.
    available: bool
    valid_for_s: float

    def why_not_within(self, seconds: float) -> tuple[Reason, ...]:
        """Empty if the driver can take over in that time."""
        if math.isinf(self.takeover_bound_s):
            return self.reasons
        return () if self.takeover_bound_s <= seconds else (*self.reasons, Reason.TOO_SLOW)


class Sleepiness(IntEnum):
    """Bands of the Karolinska Sleepiness Scale, as estimated from the lids and the mouth."""

    UNKNOWN = 0
    ALERT = 1  # 1 to 5
    FIRST_SIGNS = 2  # 6
    SLEEPY = 3  # 7
    VERY_SLEEPY = 4  # 8 and 9


@dataclass(frozen=True)
class Drowsiness:
    """Over the last few minutes, and only the time in which the lids were seen."""

    sleepiness: Sleepiness = Sleepiness.UNKNOWN
    perclos: float | None = None
    blinks_per_minute: float | None = None
    blink_s: float | None = None
    yawns: int = 0


class Verdict(IntEnum):
    """Whether the gaze met a sign."""

    CANNOT_TELL = 0
    SEEN = 1
    MISSED = 2


class HandoverStage(IntEnum):
    FAILED = 0  # Zero, so that an empty message asks for a minimum-risk manoeuvre.
    ASKING = 1
    ESCALATED = 2
    ACCEPTED = 3
    CANCELLED = 4

    @property
    def is_running(self) -> bool:
        return self in (HandoverStage.ASKING, HandoverStage.ESCALATED)


@dataclass(frozen=True)
class HandoverStatus:
    stage: HandoverStage
    elapsed_s: float
    remaining_s: float
    eyes_on_road: bool = False
    in_control: bool = False  # Hands on, a pedal pressed, or the mode turned manual.


class LaneChange(IntEnum):
    UNKNOWN = 0
    KEEP = 1
    LEFT = 2
    RIGHT = 3


@dataclass(frozen=True)
class Intent:
    """What the last seconds of glances are most like, with the chance of a change to each side."""

    change: LaneChange = LaneChange.UNKNOWN
    left: float = 0.0
    right: float = 0.0


@dataclass(frozen=True)
class DriverState:
    attention: Attention
    vehicle: VehicleState  # What was fresh at this frame.
    speed_mps: float
    speed_assumed: bool
    impossible_speeds: int
    policy: str
    handover_unanswered: bool  # One has failed, and the driver has still not taken over.
    off_road_s: float
    eyes_closed_s: float
    blinks: int
    drowsiness: Drowsiness
    attend_buffer_s: float
    road_center_share: float | None
    speed_limit_mps: float | None
    signs: tuple[int, ...]  # How many have had each verdict.
    ended_blink_s: float | None  # The length of a blink that ends with this frame.
    intent: Intent


@dataclass(frozen=True)
class Decision:
    """The monitor's output for one frame, or for one tick of silence."""

    stamp_ns: int
    driver: DriverState
    warning: DriverWarning
    readiness: Readiness
    events: tuple[Event, ...]  # Only those that changed.
