"""The cabin: named zones as boxes of yaw and pitch about the driver's eyes."""

import math
from pathlib import Path
from typing import Dict, List, Literal, Optional, Tuple

from pydantic import Field, model_validator

from dms_core.documents import Document, read_yaml, validated
from dms_core.judgements import UNKNOWN_ZONE, ZoneKind
from dms_core.resources import resource
from dms_core.settings import Settings, Side

OTHER_ZONE = "other"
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


class Zone(Document):
    # Names reach spreadsheets, so none may start a formula.
    name: str = Field(pattern=r"^\w[\w .-]*$")
    kind: Literal["road", "driving", "away"]
    yaw_deg: Tuple[float, float]
    pitch_deg: Tuple[float, float]
    centre_deg: Tuple[float, float]
    role: Optional[Role] = None

    @model_validator(mode="after")
    def _is_consistent(self) -> "Zone":
        if self.name in (OTHER_ZONE, UNKNOWN_ZONE):
            raise ValueError(f"the name '{self.name}' is reserved")
        if not self.holds(*self.centre_deg):
            raise ValueError("give each range as [low, high], with centre_deg inside both")
        return self

    def holds(self, yaw: float, pitch: float) -> bool:
        (right, left), (bottom, top) = self.yaw_deg, self.pitch_deg
        return right <= yaw <= left and bottom <= pitch <= top

    def distance_deg(self, yaw: float, pitch: float) -> float:
        (right, left), (bottom, top) = self.yaw_deg, self.pitch_deg
        return math.hypot(max(0, right - yaw, yaw - left), max(0, bottom - pitch, pitch - top))

    def mirrored(self) -> "Zone":
        first, joint, rest = self.name.partition("_")
        return Zone(
            name=_OPPOSITE.get(first, first) + joint + rest,
            kind=self.kind,
            role=self.role,
            yaw_deg=(-self.yaw_deg[1], -self.yaw_deg[0]),
            pitch_deg=self.pitch_deg,
            centre_deg=(-self.centre_deg[0], self.centre_deg[1]),
        )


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
        self.centres = {zone.name: zone.centre_deg for zone in zones}
        self.roles = {
            zone.name: zone.role or _USUAL_ROLES.get(zone.name.rpartition("_")[2], "none")
            for zone in zones
        }
        self.kinds = {zone.name: ZoneKind[zone.kind.upper()] for zone in zones}
        self.kinds.update({OTHER_ZONE: ZoneKind.AWAY, UNKNOWN_ZONE: ZoneKind.UNKNOWN})

    def zone_at(self, yaw: float, pitch: float) -> str:
        return next((zone.name for zone in self.zones if zone.holds(yaw, pitch)), OTHER_ZONE)

    def off_road_deg(self, yaw: float, pitch: float) -> float:
        return min(zone.distance_deg(yaw, pitch) for zone in self.zones if zone.kind == "road")


def load_cabin(settings: Settings) -> Cabin:
    own = settings.zone.cabin_file
    path = Path(own).expanduser() if own else resource("config/cabins/saloon.yaml")
    file = validated(_CabinFile, read_yaml(path), f"{path}:")
    as_written = file.side == settings.driver.side
    return Cabin(file.zones if as_written else [zone.mirrored() for zone in file.zones])
