"""Subscribes to another program's topic as that program publishes it: in type, and in QoS.

A reliable subscriber cannot hear a best-effort publisher. A best-effort one hears both, but loses
large images, and the small messages that share their buffers.
"""

from __future__ import annotations

import time
from typing import Any, Callable, Collection, Tuple

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

try:
    from rclpy.event_handler import SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks  # type: ignore[no-redef,unused-ignore]

from dms_ros.messages import message_type
from dms_ros.topics import TOPICS

_Terms = Tuple[str, Any, Any]  # type, reliability, durability


def waiting(subscription: Any) -> list[Any]:
    """All the messages in its queue. An executor would hand over one at a time."""
    messages = []
    with subscription.handle:
        for _ in range(subscription.qos_profile.depth):
            taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
            if taken is None:
                break
            messages.append(taken[0])
    return messages


class InputTopic:
    """`callback` gets all the messages that are waiting.

    A `latched` topic tells the state of things, which matters only when a frame comes. So it does
    not wake the node at once, and the node calls `catch_up` before each frame.
    """

    def __init__(
        self,
        node: Node,
        topic: str,
        kinds: Collection[str],
        callback: Callable[[list[Any]], None],
        depth: int,
        latched: bool,
    ) -> None:
        self._node, self._topic, self._kinds, self._callback = node, topic, kinds, callback
        self._depth, self._latched = depth, latched
        self.name: str = node.resolve_topic_name(topic)
        self.publishers: list[Any] = []
        self.problem = ""
        self.heard_at: float | None = None  # on the steady clock
        self._subscription: Any = None
        self._terms: _Terms | None = None
        # On a name of ours, be ready for the first message. On another's, a guess at its type
        # would show to every tool as a second type.
        if topic in TOPICS and self.name == f"{node.get_namespace().rstrip('/')}/{topic}":
            kind, qos = TOPICS[topic]
            self._subscribe((kind.replace("/", "/msg/"), qos.reliability, qos.durability))

    def _subscribe(self, terms: _Terms) -> None:
        self.catch_up()
        self.close()
        kind, reliability, durability = terms
        try:
            self._subscription = self._node.create_subscription(
                message_type(kind.replace("/msg/", "/")),
                self._topic,
                self._receive,
                QoSProfile(depth=self._depth, reliability=reliability, durability=durability),
                # rclpy's would warn of the mismatch that `match_publishers` is about to mend.
                event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
            )
        except ImportError:
            self.problem = f"{self.name} is a {kind}, and that package is not sourced here"
        except RuntimeError:  # Another node of this process holds the former type, for now.
            self.problem = f"{self.name} is in use with another type than {kind}"
        else:
            self._terms, self._subscription.is_chore = terms, self._latched

    def _receive(self, message: Any) -> None:
        self._deliver([message, *waiting(self._subscription)])

    def catch_up(self) -> None:
        if self._latched and self._subscription and (messages := waiting(self._subscription)):
            self._deliver(messages)

    def _deliver(self, messages: list[Any]) -> None:
        self.heard_at = time.monotonic()
        self._callback(messages)

    def match_publishers(self) -> None:
        found = self._node.get_publishers_info_by_topic(self.name)
        kinds = [kind for kind in self._kinds if any(each.topic_type == kind for each in found)]
        self.publishers = [each for each in found if each.topic_type in kinds[:1]]
        self.problem = ""
        if not kinds:
            if found:
                self.problem = f"{self.name} is a {found[0].topic_type}, which cannot be used here"
            return
        offers = [publisher.qos_profile for publisher in self.publishers]
        lossy, kept = ReliabilityPolicy.BEST_EFFORT, DurabilityPolicy.TRANSIENT_LOCAL
        is_lossy = any(offer.reliability == lossy for offer in offers)
        is_kept = self._latched and all(offer.durability == kept for offer in offers)
        reliability = lossy if is_lossy else ReliabilityPolicy.RELIABLE
        terms = (kinds[0], reliability, kept if is_kept else DurabilityPolicy.VOLATILE)
        if terms != self._terms:
            self._subscribe(terms)

    def close(self) -> None:
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        self._subscription = self._terms = None
