"""The cabin: named zones, each a patch of yaw and pitch at some distance from the seated eyes."""

import math
from functools import lru_cache
from pathlib import Path
from typing import Dict, List, Literal, Mapping, Optional, Tuple

from pydantic import Field, model_validator

from dms_core.documents import Document, read_yaml, validated
from dms_core.geometry import Array, direction, yaw_pitch
from dms_core.judgements import UNKNOWN_ZONE, ZoneKind
from dms_core.resources import resource
from dms_core.settings import Settings, Side

OTHER_ZONE = "other"
SHIPPED = ("saloon", "lorry", "zones_4", "zones_7", "zones_9", "zones_17")
Angles = Tuple[float, float]
Box = Tuple[float, float, float, float]  # right, left, bottom, top
_OPPOSITE = {"left": "right", "right": "left"}
Role = Literal["mirror", "window", "instruments", "phone", "none"]
# For a zone that states no role, by the last word of its name.
_USUAL_ROLES: Dict[str, Role] = {
    "mirror": "mirror",
    "window": "window",
    "cluster": "instruments",
    "lap": "phone",
    "wheel": "phone",
}
_PLACE_REACH_DEG = (8.0, 6.0)  # What a zone claims about a place where it was found to be.
_TOUCHING_DEG = 3.0


class Zone(Document):
    # Names reach spreadsheets, so none may start a formula.
    name: str = Field(pattern=r"^\w[\w .-]*$")
    kind: Literal["road", "driving", "away"]
    yaw_deg: Angles
    pitch_deg: Angles
    centre_deg: Angles
    distance_m: Optional[float] = Field(None, ge=0.3, le=1000)  # None for what lies outside.
    role: Optional[Role] = None

    @model_validator(mode="after")
    def _is_consistent(self) -> "Zone":
        if self.name in (OTHER_ZONE, UNKNOWN_ZONE):
            raise ValueError(f"the name '{self.name}' is reserved")
        if not holds(self.box(), *self.centre_deg):
            raise ValueError("give each range as [low, high], with centre_deg inside both")
        return self

    def seen_from(self, eye: Array, yaw: float, pitch: float) -> Angles:
        """Where its point at these angles lies for eyes that have moved to `eye`."""
        if self.distance_m is None:
            return yaw, pitch
        return yaw_pitch(self.distance_m * direction(yaw, pitch) - eye)

    def met_by(self, eye: Array, gaze: Array) -> Angles:
        """The inverse of `seen_from`."""
        if self.distance_m is None:
            return yaw_pitch(gaze)
        along = float(eye @ gaze)
        reach = math.sqrt(max(along**2, along**2 + self.distance_m**2 - eye @ eye)) - along
        return yaw_pitch(eye + reach * gaze) if reach > 0 else yaw_pitch(gaze)

    def box(self, eye: Optional[Array] = None) -> Box:
        if eye is None:
            return (*self.yaw_deg, *self.pitch_deg)
        yaw, pitch = self.centre_deg
        right, left = sorted(self.seen_from(eye, side, pitch)[0] for side in self.yaw_deg)
        bottom, top = sorted(self.seen_from(eye, yaw, edge)[1] for edge in self.pitch_deg)
        return right, left, bottom, top

    def distance_deg(self, yaw: float, pitch: float) -> float:
        (right, left), (bottom, top) = self.yaw_deg, self.pitch_deg
        return math.hypot(max(0, right - yaw, yaw - left), max(0, bottom - pitch, pitch - top))

    def touches(self, other: "Zone") -> bool:
        spans = ((self.yaw_deg, other.yaw_deg), (self.pitch_deg, other.pitch_deg))
        return all(max(a[0], b[0]) - min(a[1], b[1]) <= _TOUCHING_DEG for a, b in spans)

    def about(self, centre: Angles, may_rise: bool) -> "Zone":
        yaw, pitch = ((at - reach, at + reach) for at, reach in zip(centre, _PLACE_REACH_DEG))
        if not may_rise:
            pitch = (min(pitch[0], self.pitch_deg[1]), min(pitch[1], self.pitch_deg[1]))
        return self.model_copy(update={"yaw_deg": yaw, "pitch_deg": pitch, "centre_deg": centre})

    def mirrored(self) -> "Zone":
        first, joint, rest = self.name.partition("_")
        changed = {
            "name": _OPPOSITE.get(first, first) + joint + rest,
            "yaw_deg": (-self.yaw_deg[1], -self.yaw_deg[0]),
            "centre_deg": (-self.centre_deg[0], self.centre_deg[1]),
        }
        return self.model_copy(update=changed)


def holds(box: Box, yaw: float, pitch: float) -> bool:
    right, left, bottom, top = box
    return right <= yaw <= left and bottom <= pitch <= top


class _CabinFile(Document):
    format_version: Literal[1]
    side: Side
    zones: List[Zone] = Field(max_length=200)

    @model_validator(mode="after")
    def _is_usable(self) -> "_CabinFile":
        if not any(zone.kind == "road" for zone in self.zones):
            raise ValueError("no zone is of kind 'road'")
        if len({zone.name for zone in self.zones}) < len(self.zones):
            raise ValueError("two zones have the same name")
        return self


class Cabin:
    def __init__(self, zones: List[Zone]) -> None:
        self.zones = zones
        self.named = {zone.name: zone for zone in zones}
        self.centres = {zone.name: zone.centre_deg for zone in zones}
        self.distances_m = {zone.name: zone.distance_m for zone in zones if zone.distance_m}
        self.roles = {
            zone.name: zone.role or _USUAL_ROLES.get(zone.name.rpartition("_")[2], "none")
            for zone in zones
        }
        self.kinds = {zone.name: ZoneKind[zone.kind.upper()] for zone in zones}
        self.kinds.update({OTHER_ZONE: ZoneKind.AWAY, UNKNOWN_ZONE: ZoneKind.UNKNOWN})
        self._roads = [zone for zone in zones if zone.kind == "road"]
        self.ahead = min(self._roads, key=lambda zone: math.hypot(*zone.centre_deg))

    def zone_at(self, yaw: float, pitch: float, eye: Optional[Array] = None) -> str:
        found = (zone.name for zone in self.zones if holds(zone.box(eye), yaw, pitch))
        return next(found, OTHER_ZONE)

    def off_road_deg(self, yaw: float, pitch: float) -> float:
        return min(zone.distance_deg(yaw, pitch) for zone in self._roads)

    def are_neighbours(self, first: str, second: str) -> bool:
        """A zone is its own neighbour too."""
        named = self.named
        return first in named and second in named and named[first].touches(named[second])

    def patches(self, places: Mapping[str, Angles]) -> List[Zone]:
        """The zones, after a patch for each place where one was found to be."""
        found = (zone for zone in self.zones if zone.name in places and zone.kind != "road")
        # Only a mirror may take from the road: the dashboard's edge is where the road ends.
        return [
            *(z.about(places[z.name], self.roles[z.name] == "mirror") for z in found),
            *self.zones,
        ]


def _read(path: Path) -> _CabinFile:
    return validated(_CabinFile, read_yaml(path), f"{path}:")


@lru_cache(maxsize=None)  # Each stage of each drive asks.
def _shipped(name: str) -> _CabinFile:
    return _read(resource(f"config/cabins/{name}.yaml"))


def load_cabin(settings: Settings) -> Cabin:
    own = settings.zone.cabin_file or SHIPPED[0]
    file = _shipped(own) if own in SHIPPED else _read(Path(own).expanduser())
    as_written = file.side == settings.driver.side
    return Cabin(file.zones if as_written else [zone.mirrored() for zone in file.zones])
