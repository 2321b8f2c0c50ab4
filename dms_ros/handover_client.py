"""An example for a stack: asks the driver to take over, or else has Autoware stop the car.

    ros2 run dms handover_client [SECONDS]

It uses nothing of dms but its messages. The exit status is 0 if the driver took over, 1 if Autoware
accepted the request for a minimum-risk manoeuvre, and 3 if that failed too.
"""

from __future__ import annotations

import argparse
import sys
from typing import Any

import rclpy
from autoware_adapi_v1_msgs.msg import MrmRequest
from autoware_adapi_v1_msgs.srv import SendMrmRequest
from dms_msgs.action import Handover
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.utilities import remove_ros_args

_DISCOVERY_S = 5.0
_ANSWER_S = 2.0


class HandoverClient(Node):
    def __init__(self) -> None:
        super().__init__("handover_client", namespace="dms")
        self._handover = ActionClient(self, Handover, "handover")
        self._mrm = self.create_client(SendMrmRequest, "/api/fail_safe/mrm_request/send")

    def _wait(self, future: Any, seconds: float) -> Any:
        """None if it takes longer."""
        rclpy.spin_until_future_complete(self, future, timeout_sec=seconds)
        return future.result()

    def hand_over(self, budget_s: float) -> str:
        """Why the driver does not have the car; empty if they do. Silence is a failure too."""
        if not self._handover.wait_for_server(_DISCOVERY_S):
            return "the monitor is not running"
        sent = self._handover.send_goal_async(Handover.Goal(time_budget=budget_s))
        goal = self._wait(sent, _ANSWER_S)
        if goal is None or not goal.accepted:
            return "the monitor did not take the request"
        answer = self._wait(goal.get_result_async(), budget_s + _ANSWER_S)
        if answer is None:
            return "the monitor has fallen silent"
        if answer.result.outcome != Handover.Result.ACCEPTED:
            return answer.result.detail or "the request was withdrawn"
        return ""

    def request_manoeuvre(self) -> bool:
        if not self._mrm.wait_for_service(_DISCOVERY_S):
            return False
        request = MrmRequest(sender="dms", strategy=MrmRequest.DELEGATE)
        reply = self._wait(self._mrm.call_async(SendMrmRequest.Request(request=request)), _ANSWER_S)
        return reply is not None and bool(reply.status.success)


def main() -> int:
    parser = argparse.ArgumentParser(description="Hands the car to the driver, or has it stopped.")
    parser.add_argument("seconds", nargs="?", type=float, default=10.0, help="the driver's time")
    budget_s = parser.parse_args(remove_ros_args(sys.argv)[1:]).seconds
    if not 0 < budget_s <= 600:
        parser.error("give the driver more than 0 and at most 600 seconds")
    rclpy.init(args=sys.argv)
    client = HandoverClient()
    try:
        failure = client.hand_over(budget_s)
        if not failure:
            client.get_logger().info("The driver has taken over")
            return 0
        client.get_logger().warning(f"Asking for a minimum-risk manoeuvre: {failure}")
        if client.request_manoeuvre():
            return 1
        client.get_logger().error("Autoware did not accept the request")
        return 3
    finally:
        rclpy.try_shutdown()
