"""The gaze node: landmarks and eye crops in; head pose, gaze and lids out."""

from __future__ import annotations

from typing import Any

from dms_io import from_messages
from dms_perception.gaze_stage import GazeStage
from dms_ros.back_pressure import IN_FLIGHT
from dms_ros.stage_node import StageNode


class GazeNode(StageNode):
    NAME = "gaze"

    def prepare(self) -> None:
        self._stage = GazeStage(self.settings)
        self.report_devices(self._stage.devices)

    def connect(self) -> None:
        self._gazes = self.publisher("gaze")
        self.subscribe_to_newest("face", self._on_face, IN_FLIGHT)

    def _on_face(self, message: Any) -> None:
        gaze = self._stage.step(from_messages.face(message))
        self._gazes.publish(self.encoder.gaze(gaze, message.header.frame_id))
        self.note_output(gaze.stamp_ns)
