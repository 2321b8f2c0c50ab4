"""Writes a drive as a ROS 2 bag, on the topics that the nodes read."""

from __future__ import annotations

import inspect
from pathlib import Path
from typing import Any

from rosbags.rosbag2 import Writer

from dms_core.errors import InputError
from dms_core.measurements import Frame
from dms_core.vehicle import RoadSigns, VehicleState
from dms_io.bags.types import make_message, typestore
from dms_io.to_messages import Encoder

_BAG_VERSION = 8  # The oldest that rosbags writes.


class BagWriter:
    def __init__(self, path: Path, camera_frame: str) -> None:
        if path.exists():
            raise InputError(f"{path} exists already, and a bag is never overwritten")
        # The last rosbags for Python 3.8 has no such argument; later ones require it.
        versioned = "version" in inspect.signature(Writer).parameters
        options: dict[str, Any] = {"version": _BAG_VERSION} if versioned else {}
        self._writer = Writer(path, **options)
        self._writer.open()
        self._encoder = Encoder(make_message, camera_frame)
        self._connections: dict[str, Any] = {}

    def write(self, sample: Frame | VehicleState | RoadSigns) -> None:
        for topic, message in self._encoder.inputs(sample):
            self.write_message(f"/dms/{topic}", sample.stamp_ns, message)

    def write_message(self, topic: str, stamp_ns: int, message: Any) -> None:
        kind, store = message.__msgtype__, typestore()
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(topic, kind, typestore=store)
        self._writer.write(self._connections[topic], stamp_ns, store.serialize_cdr(message, kind))

    def close(self) -> None:
        self._writer.close()
