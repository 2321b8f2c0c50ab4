"""The monitor node: zones, vehicle state and signs in; warnings, events and readiness out."""

from __future__ import annotations

import time
from typing import Any

from dms_core.judgements import Decision, DriverWarning, label
from dms_core.stamps import to_seconds
from dms_decision.monitor_stage import TICK_NS, MonitorStage
from dms_io import from_messages
from dms_ros.stage_node import StageNode


class MonitorNode(StageNode):
    NAME = "monitor"

    def prepare(self) -> None:
        self._stage = MonitorStage(self.settings)
        self._note_time(self.now_ns())

    def connect(self) -> None:
        topics = ("readiness", "warning", "events", "driver_state")
        self._outputs = {topic: self.publisher(topic) for topic in topics}
        self._warning: DriverWarning | None = None
        self.subscribe_to_car("vehicle_state", from_messages.vehicle_state, self._stage.add_vehicle)
        self.subscribe_to_car("road_signs", from_messages.road_signs, self._stage.add_signs)
        self.subscribe("zone", self._on_zone)
        self.every(to_seconds(TICK_NS), lambda: self._publish(self._stage.tick(self._stamp_ns())))
        self.while_active.callback(lambda: self._publish(self._stage.stop(self._stamp_ns())))

    def _note_time(self, stamp_ns: int) -> None:
        self._offset_ns = stamp_ns - time.monotonic_ns()

    def _stamp_ns(self) -> int:
        """The images' clock, carried on by the steady one: ours may differ, or stop with a bag."""
        return time.monotonic_ns() + self._offset_ns

    def _on_zone(self, message: Any) -> None:
        if decision := self._stage.step(from_messages.zone(message)):
            self._note_time(decision.stamp_ns)
            self._publish(decision)

    def _publish(self, decision: Decision | None) -> None:
        if decision is None:
            return
        outputs, encoder, warning = self._outputs, self.encoder, decision.warning
        outputs["readiness"].publish(encoder.readiness(decision))
        if warning != self._warning:
            self._warning = warning
            outputs["warning"].publish(encoder.warning(decision))
            if warning.level:
                text = f"{label(warning.level)}: {label(warning.type)}: {warning.detail}"
                self.get_logger().info(text)
        for event in decision.events:
            outputs["events"].publish(encoder.event(event, decision.stamp_ns))
        outputs["driver_state"].publish(encoder.driver_state(decision))
