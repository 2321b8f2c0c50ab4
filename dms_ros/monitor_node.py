"""The monitor node: zones, vehicle state and signs in; warnings, events and readiness out."""

from __future__ import annotations

import time
from typing import Any

from dms_core.judgements import Decision, label
from dms_core.stamps import to_seconds
from dms_core.status import Severity, Status
from dms_decision.monitor_stage import TICK_NS, MonitorStage
from dms_decision.stack_status import StackStatus
from dms_io import from_messages
from dms_io.to_messages import Outputs
from dms_ros.car_topics import SignTopics, VehicleTopics
from dms_ros.handover_server import HandoverServer
from dms_ros.image_clock import LATE_NS, ImageClock
from dms_ros.messages import message_type
from dms_ros.stage_node import StageNode

_STATUS_PERIOD_S = 0.2  # Autoware takes a status for stale after a second.


class MonitorNode(StageNode):
    NAME = "monitor"

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._handovers = HandoverServer(self)

    def prepare(self) -> None:
        self._stage = MonitorStage(self.settings)
        self._image_clock = ImageClock(self.now_ns(), time.monotonic_ns())

    def connect(self) -> None:
        topics = ("readiness", "warning", "events", "driver_state")
        self._outputs = {topic: self.publisher(topic) for topic in topics}
        self._messages, self._stack = Outputs(self.encoder), StackStatus(self.settings.degraded)
        self._status, self._status_due = Status(), 0.0
        self._latest = self._stage.stop(self._stamp_ns())  # Nothing is known yet.
        self._vehicle = VehicleTopics(self, self._stage.add_vehicle)
        self._signs = SignTopics(self, self._stage.add_signs)
        self.subscribe("zone", self._on_zone)
        self._ticker = self.every(to_seconds(TICK_NS), self._tick)
        question = message_type("dms_msgs/CanTakeOver", "srv")
        service = self.create_service(question, "can_take_over", self._answer)
        self.while_active.callback(self.destroy_service, service)
        self._handovers.begin = self._stage.request_handover
        self.while_active.callback(self._stop)

    def _stop(self) -> None:
        self._handovers.begin = None
        self._handovers.heed_cancel()
        self._publish(self._stage.stop(self._stamp_ns()))

    def _stamp_ns(self) -> int:
        return self._image_clock.now_ns(time.monotonic_ns())

    def _on_zone(self, message: Any) -> None:
        self.catch_up()
        self.meter.heard()
        self._handovers.heed_cancel()
        attention, steady_ns = from_messages.zone(message), time.monotonic_ns()
        stamp_ns = attention.stamp_ns
        is_current = abs(self.now_ns() - stamp_ns) <= LATE_NS  # as after a pause of simulated time
        late = not is_current and self._image_clock.is_late(stamp_ns, steady_ns)
        decision = self._stage.step(attention, late)
        if decision is None:
            self.meter.dropped += 1
            return
        self._image_clock.note(stamp_ns, steady_ns, late)
        self._ticker.reset()  # so that a tick comes just as this frame runs out
        self._publish(decision)
        self.note_output(stamp_ns)

    def _tick(self) -> None:
        self.catch_up()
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
        warning = decision.warning
        if warning.level and warning != self._latest.warning:
            self.get_logger().info(
                f"{label(warning.level)}: {label(warning.type)}: {warning.detail}"
            )
        self._latest = decision
        for topic, message in self._messages.messages(decision):
            self._outputs[topic].publish(message)
        self._handovers.report(decision)
        self._tell_stack(self._stack.step(decision))

    def _tell_stack(self, status: Status) -> None:
        if status.severity is Severity.ERROR and self._status.severity is not Severity.ERROR:
            self.get_logger().error(f"A minimum-risk manoeuvre is called for: {status.text}")
        if status != self._status or time.monotonic() >= self._status_due:
            self._status, self._status_due = status, time.monotonic() + _STATUS_PERIOD_S
            self.diagnostics.publish({"driver": status})

    def statuses(self) -> dict[str, Status]:
        driver, state = self._latest.driver, label(self._latest.readiness.state)
        return {
            "status": self.health(readiness=state, calibration=label(driver.attention.calibration)),
            "vehicle": self._vehicle.status(driver.speed_assumed),
            "signs": self._signs.status(),
        }
