"""Subscribes to another program's topic as that program publishes it.

A reliable subscriber cannot hear a best-effort publisher. A best-effort one hears both, but loses
large images, and the small messages that share their buffers.
"""

from __future__ import annotations

from typing import Any, Callable

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

try:
    from rclpy.event_handler import SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks  # type: ignore[no-redef,unused-ignore]

from dms_ros.messages import message_type
from dms_ros.topics import TOPICS


class InputTopic:
    def __init__(self, node: Node, topic: str, callback: Callable[[Any], None]) -> None:
        self._node, self._topic, self._callback = node, topic, callback
        self.name: str = node.resolve_topic_name(topic)
        self._subscribe(ReliabilityPolicy.RELIABLE)

    def _subscribe(self, reliability: Any) -> None:
        kind, qos = TOPICS[self._topic]
        self._reliability = reliability
        self._subscription = self._node.create_subscription(
            message_type(kind),
            self._topic,
            self._callback,
            QoSProfile(depth=qos.depth, reliability=reliability),
            # rclpy's would warn of the mismatch that `match_publishers` is about to mend.
            event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
        )

    def match_publishers(self) -> None:
        publishers = self._node.get_publishers_info_by_topic(self.name)
        offered = {publisher.qos_profile.reliability for publisher in publishers}
        lossy = ReliabilityPolicy.BEST_EFFORT
        wanted = lossy if lossy in offered else ReliabilityPolicy.RELIABLE
        if publishers and wanted != self._reliability:
            self.close()
            self._subscribe(wanted)

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)
