"""What a sign detector's classes mean."""

import re
from pathlib import Path
from typing import Any, Dict, Literal, Optional, Tuple, Union

from pydantic import Field, model_validator
from typing_extensions import Annotated

from dms_core.documents import Document, read_yaml, validated
from dms_core.resources import resource
from dms_core.vehicle import KMH, MPH, SignType
from dms_io.tables import plain_name

Meaning = Tuple[SignType, Optional[float]]  # with the limit, in metres a second
_Limit = Union[Annotated[float, Field(gt=0, le=400, strict=True)], Literal["*"], None]
_NUMBERED = re.compile(r"(.*\D)([1-9]\d{0,2})")


class _Class(Document):
    type: Literal[
        "speed_limit",
        "end_of_limit",
        "stop",
        "yield",
        "other",
        "vehicle",
        "pedestrian",
        "billboard",
    ] = "speed_limit"
    speed_limit_kmh: _Limit = None
    speed_limit_mph: _Limit = None

    @model_validator(mode="before")
    @classmethod
    def _may_be_a_word(cls, given: Any) -> Any:
        return given if isinstance(given, dict) else {"type": given}

    @model_validator(mode="after")
    def _has_its_limit(self) -> "_Class":
        limits = (self.speed_limit_kmh is not None) + (self.speed_limit_mph is not None)
        if limits != (self.type == "speed_limit"):
            raise ValueError("a speed limit, and nothing else, has speed_limit_kmh or _mph")
        return self


class _ClassFile(Document):
    format_version: Literal[1] = 1
    classes: Dict[str, _Class] = Field(min_length=1)

    @model_validator(mode="after")
    def _names_are_usable(self) -> "_ClassFile":
        seen = set()
        for name, each in self.classes.items():
            if "*" in (each.speed_limit_kmh, each.speed_limit_mph) and not name.endswith("*"):
                raise ValueError(f"the limit of '{name}' is *, so its name must end in *")
            if _plain(name) in seen:
                raise ValueError(f"the class '{name}' is given twice")
            seen.add(_plain(name))
        return self


def _plain(name: str) -> str:
    name = plain_name(name)
    return (name.lstrip("0") or "0") if name.isdigit() else name


class SignClasses:
    def __init__(self, file: str) -> None:
        path = Path(file).expanduser() if file else resource("config/sign_classes.yaml")
        classes = validated(_ClassFile, read_yaml(path), f"{path}:").classes
        self._classes = {_plain(name): each for name, each in classes.items()}

    def meaning(self, class_id: str) -> Optional[Meaning]:
        """None for a class that is not listed."""
        name, number = _plain(class_id), 0.0
        if name not in self._classes and (parts := _NUMBERED.fullmatch(name)):
            name, number = f"{parts[1]}*", float(parts[2])
        known = self._classes.get(name)
        if known is None:
            return None
        limit = known.speed_limit_kmh or known.speed_limit_mph or 0.0
        unit = KMH if known.speed_limit_kmh else MPH
        return SignType[known.type.upper()], (number if limit == "*" else limit) * unit or None
