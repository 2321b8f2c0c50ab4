"""The script of a simulated drive."""

from pathlib import Path
from typing import List, Literal, Optional, Tuple, Union

from pydantic import Field, field_validator, model_validator
from typing_extensions import Annotated

from dms_core.documents import Document, read_yaml, validated
from dms_core.settings import Side

MAX_DURATION_S = 3600
_Lean = Annotated[float, Field(ge=-0.4, le=0.4)]
_Ahead = Annotated[float, Field(ge=0.3, le=2)]
_Aside = Annotated[float, Field(ge=-2, le=2)]
_Place = Literal["column", "dashboard", "a_pillar", "mirror", "centre"]


class Sign(Document):
    type: Literal["speed_limit", "end_of_limit", "stop", "yield", "other"] = "speed_limit"
    speed_limit_kmh: Optional[float] = Field(None, gt=0, le=400)

    @model_validator(mode="after")
    def _has_its_limit(self) -> "Sign":
        if self.type == "speed_limit" and self.speed_limit_kmh is None:
            raise ValueError("a speed limit needs speed_limit_kmh")
        return self


class Step(Document):
    for_s: float = Field(gt=0)
    look: Union[str, Tuple[float, float]] = "road"  # A zone, "sign", or [yaw, pitch] in degrees.
    head_share: float = Field(0.6, ge=0, le=1)  # How much of the turn the head makes.
    lean_m: Tuple[_Lean, _Lean, _Lean] = (0.0, 0.0, 0.0)  # forward, left, up
    eyes: Literal["open", "closed"] = "open"
    yawn: bool = False
    expression: Literal["calm", "squint", "laugh"] = "calm"
    hand: bool = False  # Held over the eyes.
    hidden: bool = False
    speed_kmh: Optional[float] = Field(None, ge=0, le=400)  # Holds until a later step sets it.
    sign: Optional[Sign] = None  # In sight for the length of this step.

    @model_validator(mode="after")
    def _has_its_sign(self) -> "Step":
        if self.look == "sign" and self.sign is None:
            raise ValueError("'look: sign' needs a sign in the same step")
        return self


class Script(Document):
    format_version: Literal[1] = 1
    fps: float = Field(20.0, ge=1, le=240)
    width: int = Field(640, ge=64, le=2048, multiple_of=2)
    height: int = Field(480, ge=64, le=2048, multiple_of=2)
    fov_deg: float = Field(60.0, ge=10, le=140)
    # A usual place, or metres forward, left and up from the eyes in left-hand drive.
    camera: Union[_Place, Tuple[_Ahead, _Aside, _Aside]] = "column"
    infrared: bool = False
    light: Literal["day", "side", "dusk"] = "day"  # Without infrared.
    harshness: float = Field(0.0, ge=0, le=1)  # Of the camera's blur, noise and exposure.
    side: Side = "left"
    driver: int = Field(0, ge=0)  # The seed of the person and of their small movements.
    glasses: Literal["none", "clear", "dark"] = "none"
    mask: bool = False
    fringe: bool = False
    # The diameter as it looks through the cornea. Without it, the light sets one.
    pupil_mm: Optional[float] = Field(None, ge=1.5, le=9)
    passenger: Optional[int] = Field(None, ge=0)
    speed_kmh: float = Field(72.0, ge=0, le=400)
    reuse_frames: bool = False  # A step that was acted lately is shown again, not rendered anew.
    steps: List[Step] = Field(min_length=1)

    @property
    def duration_s(self) -> float:
        return sum(step.for_s for step in self.steps)

    @property
    def frame_count(self) -> int:
        return max(1, round(self.duration_s * self.fps))

    @field_validator("camera", mode="before")
    @classmethod
    def _in_any_case(cls, camera: object) -> object:
        return camera.lower() if isinstance(camera, str) else camera

    @model_validator(mode="after")
    def _is_not_endless(self) -> "Script":
        if self.duration_s > MAX_DURATION_S:
            raise ValueError(f"the steps last longer than the limit of {MAX_DURATION_S} s")
        return self


def read_script(path: Path) -> Script:
    return validated(Script, read_yaml(path), f"{path}:")
