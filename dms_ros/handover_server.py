"""The Handover action, on the monitor node's one thread."""

from __future__ import annotations

from typing import Any, Callable

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.task import Future

from dms_core.judgements import Decision, HandoverStage, HandoverStatus
from dms_decision.handover import MAX_BUDGET_S, Handover
from dms_ros.messages import message_type
from dms_ros.stage_node import StageNode

_FEEDBACK_S = 0.1


def _detail(status: HandoverStatus) -> str:
    if status.stage is not HandoverStage.FAILED:
        return ""
    if status.remaining_s:
        return "the monitor stopped"
    lacking = {
        "the eyes were not seen on the road": status.eyes_on_road,
        "no hand, pedal or change of mode was reported": status.in_control,
    }
    return ", and ".join(text for text, met in lacking.items() if not met) or "the answer came late"


class HandoverServer:
    """It outlasts deactivation, so that a request that was running still gets its result."""

    def __init__(self, node: StageNode) -> None:
        self._node, self._type = node, message_type("dms_msgs/Handover", "action")
        self.begin: Callable[[float], Handover] | None = None  # Set while the node is active.
        self._running: tuple[Any, Handover] | None = None
        self._results: dict[bytes, Future] = {}
        self._told: HandoverStatus | None = None
        self._server = ActionServer(
            node,
            self._type,
            "handover",
            self._await_result,
            goal_callback=self._consider,
            handle_accepted_callback=self._start,
            cancel_callback=lambda goal: CancelResponse.ACCEPT,
            result_timeout=60,
        )

    def _consider(self, request: Any) -> GoalResponse:
        problem = None
        if self.begin is None:
            problem = "the monitor is not active"
        elif self._running:
            problem = "another is running"
        elif not 0 <= request.time_budget <= MAX_BUDGET_S:
            problem = f"time_budget must be 0 to {MAX_BUDGET_S:g} s"
        if problem:
            self._node.get_logger().warning(f"A handover was rejected: {problem}")
        return GoalResponse.REJECT if problem else GoalResponse.ACCEPT

    def _start(self, goal: Any) -> None:
        assert self.begin
        self._running, self._told = (goal, self.begin(goal.request.time_budget)), None
        self._results[bytes(goal.goal_id.uuid)] = Future(executor=self._node.executor)
        goal.execute()

    async def _await_result(self, goal: Any) -> Any:
        key = bytes(goal.goal_id.uuid)
        result = await self._results[key]
        del self._results[key]
        return result

    def heed_cancel(self) -> None:
        """Call it before each decision."""
        if self._running and self._running[0].is_cancel_requested:
            self._running[1].end(HandoverStage.CANCELLED)

    def report(self, decision: Decision) -> None:
        if self._running is None:
            return
        goal, status, told = self._running[0], self._running[1].status, self._told
        if not status.stage.is_running:
            self._running = None
            self._finish(goal, status, decision)
        elif (
            not told
            or told.stage != status.stage
            or status.elapsed_s >= told.elapsed_s + _FEEDBACK_S
        ):
            self._told = status
            feedback = self._type.Feedback(
                stage=int(status.stage),
                elapsed=status.elapsed_s,
                remaining=float(status.remaining_s),
                eyes_on_road=status.eyes_on_road,
                in_control=status.in_control,
            )
            goal.publish_feedback(feedback)

    def _finish(self, goal: Any, status: HandoverStatus, decision: Decision) -> None:
        endings = {HandoverStage.ACCEPTED: goal.succeed, HandoverStage.CANCELLED: goal.canceled}
        endings.get(status.stage, goal.abort)()
        result = self._type.Result(
            outcome=int(status.stage),
            minimum_risk_manoeuvre=status.stage is HandoverStage.FAILED,
            elapsed=status.elapsed_s,
            detail=_detail(status),
            readiness=self._node.encoder.readiness(decision),
        )
        self._results[bytes(goal.goal_id.uuid)].set_result(result)
