"""The live graph when its parts fail. Stamps judge it here; bench/live_graph.py times it."""

import os
import re
import signal
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from mock_camera import MockCamera
from test_nodes import MOUNTED, STAGES
from test_pitfalls import Driver

from dms_core.judgements import ReadinessState, Reason
from dms_core.stamps import to_ns
from dms_core.vehicle import VehicleState
from dms_io.bags.bag import Bag
from dms_io.from_messages import stamp_ns, time_ns
from dms_io.to_messages import Encoder

OK, WARN, ERROR = range(3)


class Car:
    def __init__(self, graph, camera):
        self.graph, self.camera = graph, camera
        self.readiness = graph.listen("readiness")

    def start(self, *names):
        for name in names:
            self.graph.start(name, f"camera.source:={self.camera.url}", *MOUNTED)

    def now_ns(self):
        return self.graph.node.get_clock().now().nanoseconds

    def await_state(self, state, reason=None):
        """On evidence from now on."""
        since_ns, heard = self.now_ns(), self.readiness
        self.graph.until(
            lambda: (
                heard
                and stamp_ns(heard[-1]) > since_ns
                and heard[-1].state == state
                and reason in (None, *heard[-1].reasons)
            )
        )

    def promised_until_ns(self):
        ready = (each for each in self.readiness if each.state == ReadinessState.READY)
        return max(stamp_ns(each) + time_ns(each.valid_for) for each in ready)


@pytest.fixture
def camera(road_frames):
    with closing(MockCamera([frame.image for frame in road_frames[:35]])) as camera:
        yield camera


@pytest.fixture
def car(graph, camera):
    car = Car(graph, camera)
    car.start("camera", *STAGES)
    car.await_state(ReadinessState.READY)
    return car


@pytest.mark.parametrize("number", [signal.SIGSTOP, signal.SIGKILL])
def test_ready_ends_with_any_node_and_comes_back_with_it(graph, car, number):
    for name in ("camera", *STAGES):
        process = graph.processes[name]
        process.send_signal(number)
        os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        stopped_ns = car.now_ns()
        if name == "monitor":
            graph.until(lambda at_ns=stopped_ns: car.now_ns() > at_ns + to_ns(1))
        else:
            car.await_state(ReadinessState.UNKNOWN, Reason.NO_INPUT)
        assert car.promised_until_ns() <= stopped_ns + to_ns(0.5), name
        if number == signal.SIGKILL:
            process.wait()
            car.start(name)
        else:
            process.send_signal(signal.SIGCONT)
        car.await_state(ReadinessState.READY)


def test_17_a_camera_that_is_unplugged_frozen_or_black_is_reported_and_comes_back(graph, car):
    for mode, reason, node, level, why in [
        ("unplugged", Reason.NO_INPUT, "camera", ERROR, "trying again"),
        ("frozen", Reason.FROZEN, "face", WARN, "frozen"),
        ("black", Reason.NO_DRIVER, "face", WARN, "black"),
    ]:
        car.camera.mode = mode
        car.await_state(ReadinessState.UNKNOWN, reason)
        lapsed = len(car.readiness)
        graph.until(lambda node=node, why=why: why in graph.status(f"{node}: status").message)
        graph.until(lambda node=node, level=level: graph.status(f"{node}: status").level == level)
        assert ReadinessState.READY not in [each.state for each in car.readiness[lapsed:]]
        car.camera.mode = "live"
        car.await_state(ReadinessState.READY)
    graph.until(lambda: graph.status("monitor: driver").level == OK)


def test_frames_that_waited_behind_a_frozen_node_are_not_ready(graph, car):
    graph.processes["zone"].send_signal(signal.SIGSTOP)
    car.await_state(ReadinessState.UNKNOWN, Reason.NO_INPUT)
    car.camera.mode, unplugged_ns = "unplugged", car.now_ns()
    graph.until(
        lambda: (
            graph.status("camera: status").level == ERROR and car.now_ns() > unplugged_ns + to_ns(2)
        )
    )
    car.readiness.clear()
    graph.processes["zone"].send_signal(signal.SIGCONT)
    graph.until(lambda: any(Reason.LATE in each.reasons for each in car.readiness))
    car.await_state(ReadinessState.UNKNOWN, Reason.NO_INPUT)
    assert {each.state for each in car.readiness} == {ReadinessState.UNKNOWN}


def test_a_late_joiner_gets_the_state_and_dds_tells_it_of_a_dead_monitor(graph):
    from dms_ros.input_topic import SubscriptionEventCallbacks
    from dms_ros.messages import message_type
    from dms_ros.topics import TOPICS

    monitor, heard, missed = graph.start("monitor"), [], []
    graph.until(lambda: graph.status("monitor: status").values)
    (kind, qos), events = TOPICS["readiness"], SubscriptionEventCallbacks(deadline=missed.append)
    graph.node.create_subscription(
        message_type(kind), "readiness", heard.append, qos, event_callbacks=events
    )
    warnings = graph.listen("warning")
    graph.until(lambda: heard and warnings)
    monitor.send_signal(signal.SIGSTOP)
    missed.clear()
    graph.until(lambda: missed)


def test_a_lost_speed_shows_in_diagnostics_and_stops_nothing(graph, car):
    from dms_ros.messages import make_message

    speed, encoder = graph.publisher("vehicle_state"), Encoder(make_message, "test")
    graph.until(
        lambda: graph.status("monitor: vehicle").level == OK,
        lambda: speed.publish(encoder.vehicle_state(VehicleState(car.now_ns(), 20.0))),
    )
    graph.until(lambda: "assumed: nothing comes" in graph.status("monitor: vehicle").message)
    car.await_state(ReadinessState.READY)
    assert graph.status("monitor: driver").level == OK
    assert {"input_age_s", "input_rate_hz", "dropped", "latency_ms", "calibration"} <= set(
        graph.status("zone: status").values
    )


def test_of_a_backlog_the_newest_frame_wins_and_the_rest_are_counted(graph, road_frames):
    from sensor_msgs.msg import Image

    driver, camera = Driver(graph, road_frames), graph.node.create_publisher(Image, "image_raw", 50)
    graph.until(lambda: camera.get_subscription_count() and graph.status("face: status").values)
    graph.until(lambda: graph.node.count_publishers("face"))
    small = [
        replace(frame, image=frame.image[::4, ::4, 1].copy())
        for frame in (driver.frame() for _ in range(25))
    ]
    graph.processes["face"].send_signal(signal.SIGSTOP)
    for frame in small:
        camera.publish(driver.encoder.image(frame))
    graph.processes["face"].send_signal(signal.SIGCONT)
    graph.until(lambda: driver.faces and stamp_ns(driver.faces[-1]) == small[-1].stamp_ns)
    graph.until(
        lambda: int(graph.status("face: status").values["dropped"]) == 25 - len(driver.faces)
    )
    assert len(driver.faces) < 25


def test_a_frozen_subscriber_does_not_starve_the_face_node(graph, car):
    """Complaint 22."""
    viewer = graph.start("face", remap=["__node:=viewer", "face:=unused"], name_as="viewer")
    graph.until(lambda: graph.status("viewer: status").values.get("sighting") == "driver")
    viewer.send_signal(signal.SIGSTOP)
    car.readiness.clear()
    graph.until(lambda: sum(each.state == ReadinessState.READY for each in car.readiness) > 100)


def test_the_recorder_keeps_results_and_no_picture_even_if_it_is_killed(graph, car, tmp_path):
    recorder = graph.start("recorder", f"output.record:={tmp_path / 'bags'}")

    def recorded():
        bags = [Bag(folder) for folder in tmp_path.glob("bags/*")]
        return bags and f"{graph.namespace}/zone" in bags[0].topics and bags[0]

    graph.until(recorded)
    recorder.kill()
    bag = recorded()
    assert {topic.type.rpartition("/")[2] for topic in bag.topics.values()}.isdisjoint(
        {"Image", "Face"}
    )
    assert "road" in {zone.zone for _, _, zone in bag.messages([f"{graph.namespace}/zone"])}


def test_the_chime_sounds_a_warning_and_then_that_the_monitor_has_died(graph, tmp_path):
    from helpers import LAP
    from test_takeover import Stack

    from dms_io.chime import MONITOR_LOST, TUNES

    heard = tmp_path / "heard"
    heard.touch()
    graph.start("chime", f"output.player:=tee -a {heard}")
    stack = Stack(graph)
    stack.until(lambda: graph.status("chime: status").values)
    assert not heard.read_bytes()
    stack.doing = LAP
    stack.until(lambda: any(tune.wav() in heard.read_bytes() for tune in TUNES.values()))
    graph.processes["monitor"].kill()
    graph.until(lambda: heard.read_bytes().endswith(MONITOR_LOST.wav()))


@pytest.mark.parametrize("name", ["markers", "overlay"])
def test_a_display_subscribes_to_nothing_unless_it_is_watched(graph, car, name):
    if name == "overlay":
        pytest.importorskip("message_filters", reason="message_filters is not among the ROS wheels")

    def inputs():
        topics = graph.node.get_subscriber_names_and_types_by_node(name, graph.namespace)
        return [topic for topic, _ in topics if topic.startswith(graph.namespace)]

    car.start(name)
    graph.until(lambda: graph.status(f"{name}: status").message == "idle")
    assert inputs() == []
    drawn = graph.listen(name)
    graph.until(lambda: len(drawn) > 20 and inputs())
    if name == "overlay":
        pixels = np.frombuffer(drawn[-1].data, np.uint8).reshape(480, 640, 3)
        assert (pixels == (60, 230, 255)).all(2).any()  # the gaze's arrows
    graph.node.destroy_subscription(next(s for s in graph.node.subscriptions if s.topic == name))
    graph.until(lambda: not inputs())


def test_launch_respawns_a_node(graph, camera, tmp_path):
    pytest.importorskip("launch_ros", reason="launch_ros is not among the ROS wheels")
    (tmp_path / "a.yaml").write_text(
        "/**: {ros__parameters: {mounting: {yaw_deg: -21, pitch_deg: -8}}}"
    )
    car, given = (
        Car(graph, camera),
        (f"source:={camera.url}", f"params_file:={tmp_path / 'a.yaml'}"),
    )
    command = ("ros2", "launch", "dms", "dms.launch.py", f"namespace:={graph.namespace}", *given)
    graph.run("launch", *command, env={**os.environ, "PYTHONUNBUFFERED": "1"})
    car.await_state(ReadinessState.READY)
    os.kill(
        int(re.search(r"\[face-\d+\]: process started with pid \[(\d+)", graph.log("launch"))[1]),
        signal.SIGKILL,
    )
    car.await_state(ReadinessState.UNKNOWN)
    car.await_state(ReadinessState.READY)
