"""The monitor node: zones, vehicle state and signs in; warnings, events and readiness out."""

from __future__ import annotations

import time
from typing import Any

from dms_core.judgements import Decision, DriverWarning, label
from dms_core.stamps import to_seconds
from dms_decision.monitor_stage import TICK_NS, MonitorStage
from dms_io import from_messages
from dms_ros.handover_server import HandoverServer
from dms_ros.messages import message_type
from dms_ros.stage_node import StageNode


class MonitorNode(StageNode):
    NAME = "monitor"

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._handovers = HandoverServer(self)

    def prepare(self) -> None:
        self._stage = MonitorStage(self.settings)
        self._note_time(self.now_ns())

    def connect(self) -> None:
        topics = ("readiness", "warning", "events", "driver_state")
        self._outputs = {topic: self.publisher(topic) for topic in topics}
        self._warning: DriverWarning | None = None
        self._latest = self._stage.stop(self._stamp_ns())  # Nothing is known yet.
        self.subscribe_to_car("vehicle_state", from_messages.vehicle_state, self._stage.add_vehicle)
        self.subscribe_to_car("road_signs", from_messages.road_signs, self._stage.add_signs)
        self.subscribe("zone", self._on_zone)
        self.every(to_seconds(TICK_NS), self._tick)
        question = message_type("dms_msgs/CanTakeOver", "srv")
        service = self.create_service(question, "can_take_over", self._answer)
        self.while_active.callback(self.destroy_service, service)
        self._handovers.begin = self._stage.request_handover
        self.while_active.callback(self._stop)

    def _stop(self) -> None:
        self._handovers.begin = None
        self._handovers.heed_cancel()
        self._publish(self._stage.stop(self._stamp_ns()))

    def _note_time(self, stamp_ns: int) -> None:
        self._offset_ns = stamp_ns - time.monotonic_ns()

    def _stamp_ns(self) -> int:
        """The images' clock, carried on by the steady one: ours may differ, or stop with a bag."""
        return time.monotonic_ns() + self._offset_ns

    def _on_zone(self, message: Any) -> None:
        self._handovers.heed_cancel()
        if decision := self._stage.step(from_messages.zone(message)):
            self._note_time(decision.stamp_ns)
            self._publish(decision)

    def _tick(self) -> None:
        self._handovers.heed_cancel()
        if decision := self._stage.tick(self._stamp_ns()):
            self._publish(decision)

    def _answer(self, request: Any, response: Any) -> Any:
        self._tick()  # so that the answer never rests on a decision that has run out
        reasons = self._latest.readiness.why_not_within(request.within)
        response.can_take_over = not reasons
        response.reasons = [int(reason) for reason in reasons]
        response.detail = ", ".join(map(label, reasons))
        response.readiness = self.encoder.readiness(self._latest)
        return response

    def _publish(self, decision: Decision) -> None:
        outputs, encoder, warning = self._outputs, self.encoder, decision.warning
        self._latest = decision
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
        self._handovers.report(decision)
