"""How a part of the monitor is doing."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Mapping


class Severity(IntEnum):
    """Numbered as the levels of a ROS diagnostic."""

    OK = 0
    WARN = 1
    ERROR = 2


@dataclass(frozen=True)
class Status:
    severity: Severity = Severity.OK
    text: str = "ok"
    values: Mapping[str, object] = field(default_factory=dict)


def warning_if(problem: str, values: Mapping[str, object] | None = None) -> Status:
    return Status(Severity.WARN if problem else Severity.OK, problem or "ok", values or {})
