"""The launched graph under faults, under overload, and over a long run.

python bench/live_graph.py faults | loop | overload | soak [MINUTES]

It needs `ros2 launch` and a built workspace, and keeps discovery to this machine.
"""

from __future__ import annotations

import itertools
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Callable, Iterator

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
if os.environ.get("ROS_DISTRO") == "humble":
    os.environ["ROS_LOCALHOST_ONLY"] = "1"
sys.path.append(str(Path(__file__).parents[1] / "test"))

import cv2
import numpy as np
import rclpy
from mock_camera import MockCamera
from rclpy.qos import QoSProfile

from dms_core.judgements import ReadinessState, Reason
from dms_core.measurements import Frame
from dms_core.resources import resource
from dms_core.settings import Settings
from dms_core.vehicle import VehicleState
from dms_io import from_messages
from dms_io.inputs import open_input
from dms_io.to_messages import Encoder
from dms_ros.messages import make_message, message_type
from dms_ros.session import ros_session
from dms_ros.topics import TOPICS

FAULT_S = 4.0
# As it is before this process picks its own DDS profile, which the nodes must not inherit.
LAUNCH_ENVIRONMENT = {**os.environ, "PYTHONUNBUFFERED": "1"}
NAMESPACE = f"/bench_{os.getpid()}"
ENCODER = Encoder(make_message, "camera")
SETTINGS = "/**: {ros__parameters: {mounting: {yaw_deg: -21.0, pitch_deg: -8.0}}}"


@dataclass(frozen=True)
class Heard:
    at: float
    stamp: float
    valid_for: float
    is_ready: bool
    is_answer: bool  # to a current frame


class Graph:
    def __init__(self, log: Path) -> None:
        self._log, self.node = log, rclpy.create_node("bench", namespace=NAMESPACE)
        self.heard: list[Heard] = []
        self.statuses: dict[str, Any] = {}
        self.sends_speed = True
        self.listen("readiness", self._on_readiness)
        self.listen("/diagnostics", lambda m: self.statuses.update((s.name, s) for s in m.status))
        self._car = self.node.create_publisher(
            message_type(TOPICS["vehicle_state"][0]), "vehicle_state", 5
        )
        self.node.create_timer(0.1, self._send_speed)

    def listen(self, topic: str, callback: Callable[[Any], object], raw: bool = False) -> None:
        kind = message_type(TOPICS[topic][0])
        self.node.create_subscription(kind, topic, callback, QoSProfile(depth=50), raw=raw)

    def _send_speed(self) -> None:
        if self.sends_speed:
            self._car.publish(ENCODER.vehicle_state(VehicleState(time.time_ns(), 20.0)))

    def _on_readiness(self, message: Any) -> None:
        times = (from_messages.stamp_ns(message), from_messages.time_ns(message.valid_for))
        is_answer = {Reason.NO_INPUT, Reason.LATE, Reason.FROZEN, Reason.NO_DRIVER}.isdisjoint(
            message.reasons
        )
        is_ready = message.state == ReadinessState.READY
        self.heard.append(Heard(time.time(), times[0] / 1e9, times[1] / 1e9, is_ready, is_answer))

    def spin(self, seconds: float, until: Callable[[], object] = lambda: False) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end and not until():
            rclpy.spin_once(self.node, timeout_sec=min(0.02, max(0.0, end - time.monotonic())))

    def await_ready(self) -> None:
        self.heard.clear()
        self.spin(60, lambda: len(self.heard) > 30 and all(h.is_ready for h in self.heard[-30:]))
        if not (self.heard and self.heard[-1].is_ready):
            sys.exit(f"The graph is not ready:\n{self._log.read_text()[-3000:]}")

    def pids(self) -> dict[str, int]:
        started = re.findall(
            r"\[(\w+)-\d+\]: process started with pid \[(\d+)", self._log.read_text()
        )
        return {name: int(pid) for name, pid in started}

    def status(self, name: str) -> Any:
        return self.statuses[f"{NAMESPACE}/{name}"]


@contextmanager
def launched(*arguments: str) -> Iterator[Graph]:
    with tempfile.TemporaryDirectory() as name:
        settings, log = Path(name, "settings.yaml"), Path(name, "log")
        settings.write_text(SETTINGS)
        given = (
            f"namespace:={NAMESPACE}",
            f"params_file:={settings}",
            f"record:={name}",
            *arguments,
        )
        with log.open("w") as file:
            launch = subprocess.Popen(
                ["ros2", "launch", "dms", "dms.launch.py", *given],
                stdout=file,
                stderr=file,
                env=LAUNCH_ENVIRONMENT,
            )
        graph = Graph(log)
        try:
            yield graph
        finally:
            launch.send_signal(signal.SIGINT)
            launch.wait(60)
            graph.node.destroy_node()


def sample_frames(count: int) -> list[Frame]:
    samples = open_input(resource("dms_sim/sample/video.mp4"), Settings()).samples
    return list(itertools.islice((each for each in samples if isinstance(each, Frame)), count))


def try_fault(
    graph: Graph, name: str, begin: Callable[[], object], end: Callable[[], object] | None
) -> None:
    """A fault with no `end` is over at once, and the clock for resuming starts then."""
    graph.await_ready()
    began = time.time()
    begin()
    if end:
        graph.spin(FAULT_S)
    ended = time.time() if end else began
    (end or time.time)()
    graph.spin(6)
    heard = graph.heard
    # The first that rests on a picture taken after the fault; a kill lets a few through.
    after = [each for each in heard if each.is_answer and each.stamp > max(ended, began + 0.1)]
    resumed, ready = (next((h.at for h in after if h.is_ready or not n), np.inf) for n in (0, 1))
    until = ended if end else resumed
    # What a consumer believes who keeps to the stamp and valid_for.
    spans = zip(heard, [*(each.at for each in heard[1:]), np.inf])
    trusted = max(min(h.stamp + h.valid_for, at) for h, at in spans if h.is_ready and h.at < until)
    oldest = max(each.at - each.stamp for each in heard if each.is_ready)
    figures = (trusted - began, oldest, resumed - ended, ready - ended)
    print(f"{name:<18}", *(f"{seconds:12.2f}" for seconds in figures), flush=True)


def send_signal(graph: Graph, name: str, number: int) -> Callable[[], None]:
    return lambda: os.kill(graph.pids()[name], number)


def faults() -> None:
    camera = MockCamera([frame.image for frame in sample_frames(75)], fps=30)
    with closing(camera), launched(f"source:={camera.url}") as graph:
        for topic in ("markers", "overlay"):
            graph.listen(topic, lambda _: None, raw=True)
        print("Seconds:              ready for oldest ready      resumed  ready again")
        for name in ("camera", "face", "gaze", "zone", "monitor", "markers", "overlay", "recorder"):
            stop, go, kill = (
                send_signal(graph, name, n)
                for n in (signal.SIGSTOP, signal.SIGCONT, signal.SIGKILL)
            )
            try_fault(graph, f"freeze {name}", stop, go)
            try_fault(graph, f"kill {name}", kill, None)
        for mode in ("unplugged", "hung", "frozen", "black"):
            begin, end = ((lambda to=to: setattr(camera, "mode", to)) for to in (mode, "live"))
            try_fault(graph, f"camera {mode}", begin, end)
        graph.await_ready()
        graph.sends_speed = False
        graph.spin(FAULT_S)
        share = np.mean([each.is_ready for each in graph.heard[-100:]])
        print(f"With no speed, {share:.0%} ready, and: {graph.status('monitor: vehicle').message}")


def loop() -> None:
    """As `ros2 bag play --loop` does it: old stamps, and a pause before each lap."""
    messages = [ENCODER.image(frame) for frame in sample_frames(60)]
    with launched("image_topic:=pictures") as graph:
        publisher = graph.node.create_publisher(type(messages[0]), "pictures", 5)
        graph.spin(60, publisher.get_subscription_count)
        ended = 0.0
        for pause_s in (5.0, 0.0, 1.0, 1.0):
            graph.spin(pause_s)
            stale = [each for each in graph.heard if each.is_ready]
            lapse = next((h.at for h in graph.heard if stale and h.at > stale[-1].at), 0.0)
            told = f"ready for {lapse - ended:.2f} s, " if lapse else ""
            graph.heard.clear()
            began = time.time()
            for message in messages:
                publisher.publish(message)
                ended = time.time()
                graph.spin(0.05)
            first = next(each for each in graph.heard if each.is_answer)
            told += f"resumed in {first.at - began:.2f} s, at once ready: {first.is_ready}"
            print(f"Lap after {pause_s} s: {told}")


def flood(
    graph: Graph, publisher: Any, messages: Iterator[Any], fps: float, seconds: float
) -> float:
    """Prints how the graph bears this rate, and returns the rate that it keeps up."""
    graph.spin(2)
    graph.heard.clear()
    nodes = ("face", "gaze")

    def dropped() -> int:
        values = (each for node in nodes for each in graph.status(f"{node}: status").values)
        return sum(int(each.value) for each in values if each.key == "dropped")

    before, began, sent = dropped(), time.monotonic(), 0
    while (elapsed := time.monotonic() - began) < seconds:
        if sent <= elapsed * fps:
            message, last_ns = next(messages), time.time_ns()
            message.header.stamp = ENCODER.time(last_ns)
            publisher.publish(message)
            sent += 1
        if sent > (time.monotonic() - began) * fps or sent % 2:
            rclpy.spin_once(
                graph.node, timeout_sec=max(0.0, sent / fps - (time.monotonic() - began))
            )
    graph.spin(2.5)
    answers = [each for each in graph.heard if each.is_answer]
    halves = np.array_split([1000 * (each.at - each.stamp) for each in answers], 2)
    latency = ", then ".join(
        "/".join(f"{ms:.0f}" for ms in np.percentile(h, (50, 95, 100))) for h in halves
    )
    print(
        f"{sent / seconds:.0f} in, {len(answers) / seconds:.0f} out a second; "
        f"{sent - len(answers)} lost, "
        f"{dropped() - before} counted; latency 50/95/100 % {latency} ms; "
        f"the newest was answered: {abs(answers[-1].stamp - last_ns / 1e9) < 1e-5}",
        flush=True,
    )
    return len(answers) / seconds


def overload() -> None:
    frames = sample_frames(75)
    frames += frames[-2:0:-1]
    raw = [
        ENCODER.image(replace(f, image=cv2.cvtColor(f.image, cv2.COLOR_BGR2GRAY))) for f in frames
    ]
    jpegs = [cv2.imencode(".jpg", frame.image)[1].ravel() for frame in frames]
    packed = [
        make_message("sensor_msgs/CompressedImage", format="jpeg", data=each) for each in jpegs
    ]
    for messages in (raw, packed):
        print(type(messages[0]).__name__)
        with launched("image_topic:=pictures") as graph:
            publisher = graph.node.create_publisher(type(messages[0]), "pictures", 5)
            graph.spin(60, publisher.get_subscription_count)
            graph.spin(5)
            kept_up = [
                flood(graph, publisher, itertools.cycle(messages), fps, 5)
                for fps in (30, 100, 150, 200, 300)
            ]
            flood(graph, publisher, itertools.cycle(messages), 3 * max(kept_up), 20)


def usage(pid: int) -> tuple[float, float]:
    """Resident megabytes, and seconds of CPU."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    ticks = int(fields[11]) + int(fields[12])
    return int(fields[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6, ticks / os.sysconf("SC_CLK_TCK")


def soak(minutes: str = "30") -> None:
    camera = MockCamera([frame.image for frame in sample_frames(800)], fps=30)
    with closing(camera), launched(f"source:={camera.url}") as graph:
        for topic in ("markers", "overlay"):
            graph.listen(topic, lambda _: None, raw=True)
        graph.await_ready()
        pids = graph.pids()
        print("minute answers  50 %  95 % ms  core ", *(f"{name:>8}" for name in pids), "MB")
        for minute in range(1, int(minutes) + 1):
            graph.heard.clear()
            cpu_s = sum(usage(pid)[1] for pid in pids.values())
            graph.spin(60)
            latencies = [1000 * (each.at - each.stamp) for each in graph.heard if each.is_answer]
            sizes, cpus = zip(*map(usage, pids.values()))
            median, slow = np.percentile(latencies, (50, 95))
            share = (sum(cpus) - cpu_s) / 60
            start = f"{minute:6} {len(latencies):7} {median:5.1f} {slow:5.1f} {share:8.0%} "
            print(start, *(f"{size:8.1f}" for size in sizes), flush=True)


if __name__ == "__main__":
    with ros_session([], sends_images=True):
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        {"faults": faults, "loop": loop, "overload": overload, "soak": soak}[sys.argv[1]](
            *sys.argv[2:]
        )
