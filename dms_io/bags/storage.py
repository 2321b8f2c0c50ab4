"""What the three kinds of bag file share."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Collection, Iterator, Protocol, Tuple

Record = Tuple[str, int, bytes]  # A topic, when it was recorded, and the message.


@dataclass(frozen=True)
class Topic:
    name: str
    type: str  # such as "sensor_msgs/msg/Image"
    count: int
    definition: str = ""  # in the language of .msg files, if the bag holds it
    is_ros1: bool = False


class Storage(Protocol):
    def topics(self) -> list[Topic]:
        """Those of the part that can be read."""

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        """Yields what can be read, and only then raises if the file is damaged."""


def ros2_name(kind: str) -> str:
    package, *_, name = kind.split("/") if "/" in kind else ("", kind)
    return f"{package}/msg/{name}"
