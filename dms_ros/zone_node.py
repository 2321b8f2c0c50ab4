"""The zone node: gaze in the camera's frame in, zones in the cabin out."""

from __future__ import annotations

from typing import Any

from dms_decision.zone_stage import ZoneStage
from dms_io import from_messages
from dms_ros.stage_node import StageNode


class ZoneNode(StageNode):
    NAME = "zone"

    def prepare(self) -> None:
        self._stage = ZoneStage(self.settings)

    def connect(self) -> None:
        self._zones = self.publisher("zone")
        self.subscribe_to_car("vehicle_state", from_messages.vehicle_state, self._stage.add_vehicle)
        self.subscribe("gaze", self._on_gaze)

    def _on_gaze(self, message: Any) -> None:
        self._zones.publish(self.encoder.zone(self._stage.step(from_messages.gaze(message))))
