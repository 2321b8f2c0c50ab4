"""What our nodes share: settings, the lifecycle, and topics that exist while a node is active."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any, Callable, ClassVar

from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn

from dms_io import from_messages
from dms_io.to_messages import Encoder
from dms_ros.input_topic import InputTopic
from dms_ros.messages import make_message, message_type
from dms_ros.parameters import declare_settings
from dms_ros.topics import TOPICS

_MATCH_PERIOD_S = 0.5


class StageNode(LifecycleNode):
    NAME: ClassVar[str]

    def __init__(self, namespace: str = "dms", **options: Any) -> None:
        super().__init__(
            self.NAME,
            namespace=namespace,
            automatically_declare_parameters_from_overrides=True,
            **options,
        )
        self.settings = declare_settings(self)
        self.encoder = Encoder(make_message, self.settings.camera.frame_id)
        self.while_active = ExitStack()
        self.finished = False  # Set when the node has nothing more to do.
        self.failure: Exception | None = None

    def prepare(self) -> None:
        """Builds the stage."""

    def connect(self) -> None:
        """Makes the node's publishers, subscriptions and timers."""

    def start(self) -> None:
        """Goes straight to the active state."""
        for transition in (self.trigger_configure, self.trigger_activate):
            transition()
            if self.failure:
                raise self.failure

    def _attempt(self, work: Callable[[], object]) -> TransitionCallbackReturn:
        try:
            work()
        except Exception as error:  # rclpy would swallow it.
            self.failure = error
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def on_configure(self, state: Any) -> TransitionCallbackReturn:
        return self._attempt(self.prepare)

    def on_activate(self, state: Any) -> TransitionCallbackReturn:
        return self._attempt(self.connect)

    def on_deactivate(self, state: Any) -> TransitionCallbackReturn:
        return self._attempt(self.while_active.close)

    on_shutdown = on_deactivate

    def publisher(self, topic: str) -> Any:
        kind, qos = TOPICS[topic]
        publisher = self.create_publisher(message_type(kind), topic, qos)
        self.while_active.callback(self.destroy_publisher, publisher)
        return publisher

    def subscribe(self, topic: str, callback: Callable[[Any], None], named: str = "") -> None:
        kind, qos = TOPICS[topic]
        subscription = self.create_subscription(message_type(kind), named or topic, callback, qos)
        self.while_active.callback(self.destroy_subscription, subscription)

    def subscribe_to_input(self, topic: str, callback: Callable[[Any], None]) -> InputTopic:
        """For a topic that another program may publish."""
        subscription = InputTopic(self, topic, callback)
        self.while_active.callback(subscription.close)
        self.every(_MATCH_PERIOD_S, subscription.match_publishers)
        return subscription

    def subscribe_to_car(
        self, topic: str, decode: Callable[[Any, int], Any], deliver: Callable[[Any], None]
    ) -> None:
        entrance = from_messages.Entrance()

        def receive(message: Any) -> None:
            deliver(decode(message, entrance.stamp_ns(message, self.now_ns())))

        self.subscribe_to_input(topic, receive)

    def every(self, period_s: float, callback: Callable[[], None]) -> None:
        """On the steady clock, which runs on when simulated time stops."""
        timer = self.create_timer(period_s, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self.while_active.callback(self.destroy_timer, timer)

    def now_ns(self) -> int:
        return int(self.get_clock().now().nanoseconds)

    def warn_now_and_then(self, problem: str) -> None:
        self.get_logger().warning(problem, throttle_duration_sec=10.0)
