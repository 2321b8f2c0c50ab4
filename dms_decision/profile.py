"""All that is learned of one driver in one car."""

from typing import Dict, List, Literal, Optional, Tuple

import numpy as np
from pydantic import ConfigDict, Field, field_validator, model_validator

from dms_core.documents import Document
from dms_core.settings import Side

FORMAT_VERSION = 1
Features = Literal["gaze", "head", "both"]
_Angles = Tuple[float, float]
_Vector = Tuple[float, float, float]


class CameraProfile(Document):
    posture: Tuple[_Vector, _Vector, _Vector, _Vector]  # the rows of a `Posture`
    guided: bool
    lid_gap_m: float = Field(ge=0.001, le=0.02)
    lids_seen_s: float = Field(ge=0)

    @field_validator("posture")
    @classmethod
    def _is_possible(cls, rows: Tuple[_Vector, ...]) -> Tuple[_Vector, ...]:
        gaze, forward, left, eyes = np.array(rows)
        sizes = np.linalg.norm([np.cross(gaze, left), np.cross(forward, left), eyes], axis=1)
        if sizes.min() < 0.05 or sizes.max() > 20:
            raise ValueError("no driver sits so")
        return rows


class StoredGlance(Document):
    aim: _Angles
    seconds: float = Field(gt=0)
    series: List[float] = Field(min_length=2, max_length=200)


class GuidedGlance(Document):
    zone: str
    angles: List[Tuple[float, float, float, float]] = Field(min_length=1)


class Guided(Document):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    method: str
    features: Features
    aims: Dict[str, _Angles]  # The usual gaze at each of the model's zones, in its order.
    places: Dict[str, _Angles]  # The same, from where the eyes rest.
    camera_m: _Vector  # The first camera from the eyes, which tells if the seat has moved since.
    glances: List[GuidedGlance]  # Kept so that single zones can be repeated.
    model: bytes  # ONNX


class Profile(Document):
    format_version: Literal[1] = 1
    side: Side
    zones: List[str]
    cameras: List[Optional[CameraProfile]] = Field(default_factory=list)
    checks: Dict[str, List[_Angles]] = Field(default_factory=dict)
    glances: Dict[str, List[StoredGlance]] = Field(default_factory=dict)
    guided: Optional[Guided] = None

    @model_validator(mode="after")
    def _keeps_to_its_zones(self) -> "Profile":
        named = {*self.checks, *self.glances}
        if guided := self.guided:
            named.update(guided.aims, guided.places, (glance.zone for glance in guided.glances))
        if strange := sorted(named.difference(self.zones)):
            raise ValueError(f"{strange[0]!r} is not one of its zones")
        return self
