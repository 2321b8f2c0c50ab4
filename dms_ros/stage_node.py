"""What nodes share: settings, the lifecycle, diagnostics, and the topics of an active node."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any, Callable, ClassVar, Collection, Mapping

from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn

from dms_core.status import Status, warning_if
from dms_io.to_messages import Encoder
from dms_ros.diagnostics import Diagnostics
from dms_ros.input_topic import InputTopic, waiting
from dms_ros.messages import make_message, message_type
from dms_ros.meter import Meter
from dms_ros.parameters import declare_settings
from dms_ros.topics import TOPICS, reading_qos

_MATCH_PERIOD_S, _REPORT_PERIOD_S = 0.25, 1.0
_OTHER_CLOCK_S = 1.0


class StageNode(LifecycleNode):
    NAME: ClassVar[str]
    STARVED_S = 1.0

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
        self.scope = self.while_active  # New subscriptions and timers last as long as this.
        self.meter = Meter()
        self._inputs: list[InputTopic] = []
        self._devices: dict[str, str] = {}
        self.finished = False  # Set when the node has nothing more to do.
        self.failure: Exception | None = None

    def prepare(self) -> None:
        """Builds the stage."""

    def connect(self) -> None:
        """Makes the node's publishers, subscriptions and timers."""

    def statuses(self) -> dict[str, Status]:
        """Its diagnostics, by name."""
        return {"status": self.health()}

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
        return self._attempt(self._activate)

    def _activate(self) -> None:
        self.diagnostics = Diagnostics(self, self.publisher("/diagnostics"))
        self.every(_MATCH_PERIOD_S, self._match_inputs)
        self.every(_REPORT_PERIOD_S, lambda: self.diagnostics.publish(self.statuses()))
        self.meter = Meter()
        self.connect()

    def on_deactivate(self, state: Any) -> TransitionCallbackReturn:
        return self._attempt(self.while_active.close)

    on_shutdown = on_deactivate

    def publisher(self, topic: str) -> Any:
        kind, qos = TOPICS[topic]
        publisher = self.create_publisher(message_type(kind), topic, qos)
        self.while_active.callback(self.destroy_publisher, publisher)
        return publisher

    def subscribe(
        self, topic: str, callback: Callable[[Any], None], named: str = "", raw: bool = False
    ) -> Any:
        kind, qos = message_type(TOPICS[topic][0]), reading_qos(topic)
        subscription = self.create_subscription(kind, named or topic, callback, qos, raw=raw)
        self.scope.callback(self.destroy_subscription, subscription)
        return subscription

    def subscribe_to_newest(self, topic: str, callback: Callable[[Any], None], most: int) -> None:
        """Of a longer queue, the older messages are dropped."""

        def receive(first: Any) -> None:
            messages = [first, *waiting(subscription)]
            self.meter.heard(len(messages))
            self.meter.dropped += len(messages[:-most])
            for message in messages[-most:]:
                callback(message)

        subscription = self.subscribe(topic, receive)

    def subscribe_to_input(
        self,
        topic: str,
        kinds: Collection[str],
        callback: Callable[[list[Any]], None],
        depth: int = 100,
        latched: bool = False,
    ) -> InputTopic:
        """For a topic that another program may publish. If `latched`, its last word still holds."""
        subscription = InputTopic(self, topic, kinds, callback, depth, latched)
        self._inputs.append(subscription)
        self.scope.callback(self.drop_input, subscription)
        return subscription

    def drop_input(self, subscription: InputTopic) -> None:
        subscription.close()
        self._inputs = [each for each in self._inputs if each is not subscription]

    def catch_up(self) -> None:
        """Reads what has come on the latched inputs."""
        for subscription in self._inputs:
            subscription.catch_up()

    def _match_inputs(self) -> None:
        for subscription in self._inputs:
            subscription.match_publishers()

    def every(self, period_s: float, callback: Callable[[], None]) -> Any:
        """On the steady clock, which runs on when simulated time stops."""
        timer = self.create_timer(period_s, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self.scope.callback(self.destroy_timer, timer)
        return timer

    def note_output(self, stamp_ns: int) -> None:
        self.meter.finished(self.now_ns() - stamp_ns)

    def report_devices(self, devices: Mapping[str, str]) -> None:
        """`devices` says what runs each network."""
        self._devices = {"device": ", ".join(sorted(set(devices.values())))}
        self._devices.update((f"device_{name}", device) for name, device in devices.items())
        self.get_logger().info(f"Inference on {self._devices['device']}")

    @property
    def is_starved(self) -> bool:
        return self.meter.age_s > self.STARVED_S

    def health(self, problem: str = "", **more: object) -> Status:
        values = {**self.meter.read(), **self._devices, **more}
        if self.is_starved:
            problem = problem or f"no input for {self.meter.age_s:.0f} s"
        return warning_if(problem or self._clock_problem(), values)

    def _clock_problem(self) -> str:
        if self.get_parameter("use_sim_time").value and not self.now_ns():
            return "use_sim_time is set, but there is no /clock; play the bag with --clock"
        if abs(self.meter.latency_s) > _OTHER_CLOCK_S:
            offset = f"the stamps are {self.meter.latency_s:.1f} s behind this node's clock"
            return f"{offset}; for a bag, set use_sim_time and play it with --clock"
        return ""

    def now_ns(self) -> int:
        return int(self.get_clock().now().nanoseconds)

    def warn_now_and_then(self, problem: str) -> None:
        self.get_logger().warning(problem, throttle_duration_sec=10.0)
