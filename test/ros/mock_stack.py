"""Stands in for Autoware: (play BAG | mrm accept | mrm refuse) NAMESPACE. A bag loops."""

import itertools
import sys
import time
from contextlib import suppress
from pathlib import Path

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.qos import DurabilityPolicy, QoSProfile

from dms_io.bags.bag import Bag
from dms_ros.messages import message_type

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
SENT_ONCE = ("/tf_static", "/vehicle/status/gear_status")


def play(node, path):
    bag, publishers = Bag(Path(path)), {}
    for name, topic in bag.topics.items():
        kind = message_type(topic.type.replace("/msg/", "/"))
        publishers[name] = node.create_publisher(kind, name, LATCHED if name in SENT_ONCE else 10)
    for lap in itertools.count():
        for name, _, content in bag._records(bag.topics):
            if not (lap and name in SENT_ONCE):
                publishers[name].publish(content)
                time.sleep(0.05 * name.endswith("compressed"))


def mrm(node, answer):
    def serve(request, response):
        print("request", request.request.sender, request.request.strategy, flush=True)
        response.status.success = answer == "accept"
        return response

    kind = message_type("autoware_adapi_v1_msgs/SendMrmRequest", "srv")
    node.create_service(kind, "mrm_request", serve)
    rclpy.spin(node)


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        node = rclpy.create_node("stack", namespace=sys.argv[3])
        {"play": play, "mrm": mrm}[sys.argv[1]](node, sys.argv[2])
