"""The recorder node: keeps a drive's results, and no picture."""

from __future__ import annotations

import itertools
import time
from functools import partial
from pathlib import Path
from typing import Callable

from dms_core.errors import InputError
from dms_core.status import Status, warning_if
from dms_io.bags.mcap_writer import McapWriter
from dms_ros.stage_node import StageNode
from dms_ros.topics import TOPICS

# Not `face`, which holds pictures of the eyes.
_RECORDED = (
    *("readiness", "driver_state", "warning", "events"),
    *("gaze", "zone", "vehicle_state", "road_signs", "/diagnostics"),
)
_FLUSH_PERIOD_S = 2.0


def _new_folder(parent: Path) -> Path:
    """A car with no battery clock starts at the same time every day."""
    name = time.strftime("dms_%Y_%m_%d-%H_%M_%S")
    for number in itertools.count(1):
        folder = parent / (name if number == 1 else f"{name}_{number}")
        if not folder.exists():
            break
    return folder


class RecorderNode(StageNode):
    NAME = "recorder"

    def prepare(self) -> None:
        if not self.settings.output.record:
            raise InputError("set output.record to the folder to record into")

    def connect(self) -> None:
        self._folder = _new_folder(Path(self.settings.output.record).expanduser())
        self._writer, self._problem = McapWriter(self._folder), ""
        self.get_logger().info(f"Recording results into {self._folder}")
        self.while_active.callback(self._attempt_to, self._writer.close)
        for topic in _RECORDED:
            described = (self.resolve_topic_name(topic), TOPICS[topic][0].replace("/", "/msg/"))
            self.subscribe(topic, partial(self._write, *described), raw=True)
        self.every(_FLUSH_PERIOD_S, partial(self._attempt_to, self._writer.flush))

    def _write(self, topic: str, kind: str, content: bytes) -> None:
        self.meter.heard()
        # By the wall clock, as rosbag2 does: simulated time starts at zero, and then leaps.
        self._attempt_to(lambda: self._writer.write(topic, kind, time.time_ns(), content))

    def _attempt_to(self, work: Callable[[], None]) -> None:
        """A full disk must not stop the monitor, which may share this process."""
        try:
            if not self._problem:
                work()
        except OSError as error:
            self._problem = f"recording has stopped: {error.strerror}"
            self.get_logger().warning(self._problem)

    def statuses(self) -> dict[str, Status]:
        return {"status": warning_if(self._problem, {**self.meter.read(), "bag": self._folder})}
