"""The monitor node's service and action, with this test as the zone node and the car."""

import itertools
import signal

import pytest
from helpers import CLOSED, LAP, ROAD, gaze_row

from dms_core.judgements import EventType, Level, ReadinessState, Reason
from dms_core.settings import Settings
from dms_core.stamps import to_ns
from dms_core.vehicle import VehicleState
from dms_decision.zone_stage import ZoneStage
from dms_io.to_messages import Encoder


class Stack:
    def __init__(self, graph):
        from dms_msgs.action import Handover
        from dms_msgs.msg import VehicleState as VehicleMessage
        from dms_msgs.msg import Zone
        from dms_msgs.srv import CanTakeOver
        from rclpy.action import ActionClient

        from dms_ros.messages import make_message
        from dms_ros.topics import TOPICS

        self.graph, node = graph, graph.node
        self.doing, self.hands_on = ROAD, False
        self.readiness, self.warnings = graph.listen("readiness"), graph.listen("warning")
        self._states = graph.listen("driver_state")
        self._zone = node.create_publisher(Zone, "zone", TOPICS["zone"][1])
        self._car = node.create_publisher(VehicleMessage, "vehicle_state", 10)
        self._zones, self._encoder = ZoneStage(Settings()), Encoder(make_message, "test")
        self._stamps = itertools.count(to_ns(1000), to_ns(0.05))
        self._question, self.Handover = CanTakeOver.Request, Handover
        self._service = node.create_client(CanTakeOver, "can_take_over")
        self.action = ActionClient(node, Handover, "handover")
        graph.start("monitor")
        self.until(lambda: self._service.service_is_ready() and self.action.server_is_ready())
        self.until(lambda: self.warnings and self._states and not self._states[-1].speed_assumed)
        self.until(lambda: self.readiness and self.readiness[-1].state == ReadinessState.READY)

    def _send_a_frame(self):
        # One frame for each answer, so that the story keeps its pace on any machine.
        answered, self._states[:-1] = len(self._states) != 1, []
        if self.doing is not None and answered:
            stamp_ns = next(self._stamps)
            car = VehicleState(stamp_ns, 20.0, hands_on=self.hands_on, automated=True)
            self._car.publish(self._encoder.vehicle_state(car))
            attention = self._zones.step_table(gaze_row(stamp_ns, self.doing))
            self._zone.publish(self._encoder.zone(attention))

    def until(self, condition):
        self.graph.until(condition, self._send_a_frame)

    def wait(self, future):
        self.until(future.done)
        return future.result()

    def ask(self, within):
        return self.wait(self._service.call_async(self._question(within=within)))

    def request(self, budget_s):
        feedback, goal = [], self.Handover.Goal(time_budget=budget_s)
        sent = self.action.send_goal_async(goal, lambda told: feedback.append(told.feedback))
        return self.wait(sent), feedback

    def outcome(self, goal):
        return self.wait(goal.get_result_async())


@pytest.fixture
def stack(graph):
    stack = Stack(graph)
    yield stack
    stack.action.destroy()
    assert "Traceback" not in graph.log("monitor")


def test_the_service_says_whether_and_why_not(stack):
    stack.until(lambda: stack.readiness[-1].available)
    answer = stack.ask(10.0)
    assert (answer.can_take_over, list(answer.reasons)) == (True, [])
    assert 3 < answer.readiness.takeover_time < answer.readiness.takeover_time_bound < 10
    for within in (3.0, float("nan")):
        answer = stack.ask(within)
        assert (answer.can_take_over, list(answer.reasons)) == (False, [Reason.TOO_SLOW])
    for stack.doing, reason in [(CLOSED, Reason.EYES_CLOSED), (None, Reason.NO_INPUT)]:
        stack.until(lambda reason=reason: reason in stack.readiness[-1].reasons)
        answer = stack.ask(600.0)
        assert (answer.can_take_over, reason in answer.reasons) == (False, True)


def test_a_handover_escalates_and_is_accepted_with_eyes_and_hands(stack):
    from action_msgs.msg import GoalStatus

    stack.doing = LAP
    goal, feedback = stack.request(600.0)
    assert (goal.accepted, stack.request(5.0)[0].accepted) == (True, False)
    stack.until(lambda: feedback and feedback[-1].stage == stack.Handover.Feedback.ESCALATED)
    stack.doing = ROAD
    stack.until(lambda: feedback[-1].eyes_on_road)
    stack.hands_on = True
    ending = stack.outcome(goal)
    assert (ending.status, ending.result.outcome, ending.result.minimum_risk_manoeuvre) == (
        GoalStatus.STATUS_SUCCEEDED,
        stack.Handover.Result.ACCEPTED,
        False,
    )
    stack.until(lambda: not stack.warnings[-1].type.value)
    levels = [w.level.value for w in stack.warnings if w.type.value == EventType.HANDOVER]
    assert levels == [Level.WARNING, Level.URGENT]


def test_a_handover_fails_on_time_though_the_camera_has_died(stack):
    from action_msgs.msg import GoalStatus

    assert not any(stack.request(budget_s)[0].accepted for budget_s in (-1.0, 601.0, float("nan")))
    stack.doing = None
    stack.until(lambda: Reason.NO_INPUT in stack.readiness[-1].reasons)
    ending = stack.outcome(stack.request(1.0)[0])
    assert (ending.status, ending.result.minimum_risk_manoeuvre) == (
        GoalStatus.STATUS_ABORTED,
        True,
    )
    assert ending.result.detail.startswith("the eyes were not seen on the road, and no hand")
    assert ending.result.elapsed >= 1


def test_a_handover_can_be_cancelled_and_fails_if_the_monitor_is_deactivated(stack):
    from action_msgs.msg import GoalStatus
    from lifecycle_msgs.msg import Transition
    from lifecycle_msgs.srv import ChangeState

    goal, feedback = stack.request(600.0)
    stack.until(lambda: feedback and stack.warnings[-1].type.value)
    assert stack.wait(goal.cancel_goal_async()).goals_canceling
    ending = stack.outcome(goal)
    assert (ending.status, ending.result.minimum_risk_manoeuvre) == (
        GoalStatus.STATUS_CANCELED,
        False,
    )
    stack.until(lambda: not stack.warnings[-1].type.value)

    goal, _ = stack.request(600.0)
    client = stack.graph.node.create_client(ChangeState, "monitor/change_state")
    stack.until(client.service_is_ready)
    transition = Transition(id=Transition.TRANSITION_DEACTIVATE)
    assert stack.wait(client.call_async(ChangeState.Request(transition=transition))).success
    result = stack.outcome(goal).result
    assert (result.minimum_risk_manoeuvre, result.detail) == (True, "the monitor stopped")
    assert not stack.request(5.0)[0].accepted


def test_a_handover_fails_if_the_monitor_is_shut_down(stack):
    goal, feedback = stack.request(600.0)
    ending = goal.get_result_async()
    stack.until(lambda: len(feedback) > 10)
    stack.graph.processes["monitor"].send_signal(signal.SIGINT)
    assert stack.wait(ending).result.minimum_risk_manoeuvre
