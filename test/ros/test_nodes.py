import itertools
import signal
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace

import pytest
from helpers import SAMPLE, read_rows, write_video

from dms_core.judgements import ReadinessState, Reason, label
from dms_core.stamps import to_ns, to_seconds
from dms_core.vehicle import RoadSign, RoadSigns, SignType, VehicleState
from dms_io import from_messages
from dms_io.bags.writer import BagWriter
from dms_io.to_messages import Encoder

STAGES = ("face", "gaze", "zone", "monitor")
PRIMING_NS = to_ns(2e9)
MOUNTED = ("mounting.yaw_deg:=-21", "mounting.pitch_deg:=-8")


def answers(readiness):
    """Those that answer a frame of the drive, and not a silence."""
    heard = (message for message in readiness if from_messages.stamp_ns(message) < PRIMING_NS)
    return [message for message in heard if Reason.NO_INPUT not in message.reasons]


def prime(graph, frame, condition):
    """Sends a picture until it has shown every link to be up. What follows is a rewind."""
    from sensor_msgs.msg import Image

    from dms_ros.messages import make_message

    camera = graph.node.create_publisher(Image, "image_raw", 1)
    small, encoder = frame.image[::2, ::2, 1].copy(), Encoder(make_message, "test")
    stamps = itertools.count(PRIMING_NS, to_ns(0.01))

    def send():
        time.sleep(0.02)
        camera.publish(encoder.image(replace(frame, stamp_ns=next(stamps), image=small)))

    graph.until(condition, send)


@pytest.fixture
def short_bag(road_frames, tmp_path):
    sign = RoadSign("1", SignType.SPEED_LIMIT, (30, -7, 2), 25.0)
    with closing(BagWriter(tmp_path / "bag", "camera")) as writer:
        for frame in road_frames:
            stamp_ns = frame.stamp_ns + to_ns(1.7e9)
            writer.write(VehicleState(stamp_ns, 20.0))
            writer.write(RoadSigns(stamp_ns, (sign,)))
            writer.write(replace(frame, stamp_ns=stamp_ns))
    return tmp_path / "bag"


def test_the_five_nodes_decide_as_analyze_does(graph, demo_results, road_frames):
    readiness, events = graph.listen("readiness"), graph.listen("events")
    for name in STAGES:
        graph.start(name, "use_sim_time:=true")
    prime(graph, road_frames[0], lambda: readiness and Reason.NO_INPUT not in readiness[-1].reasons)
    tables = [f"replay.{name}_csv:={SAMPLE / name}.csv" for name in ("vehicle", "signs")]
    source = f"camera.source:={SAMPLE / 'video.mp4'}"
    camera = graph.start("camera", "use_sim_time:=true", "replay.rate:=3", source, *tables)
    assert graph.wait_for(camera) == 0
    graph.until(lambda: Reason.NO_INPUT in readiness[-1].reasons)

    frames = read_rows(demo_results / "frames.csv")
    stamps = [from_messages.stamp_ns(message) for message in answers(readiness)]
    assert stamps == [int(row["stamp_ns"]) for row in frames]
    states = [label(ReadinessState(message.state)) for message in answers(readiness)]
    assert sum(state != row["readiness"] for state, row in zip(states, frames)) <= 10
    assert readiness[-1].state == ReadinessState.UNKNOWN

    # The monitor may rightly report having no frames before and after the drive.
    ended = [from_messages.event(m) for m in events if m.ended and m.detail != "no frames"]
    expected = read_rows(demo_results / "events.csv")
    assert len(ended) == len(expected) == 6
    for event, row in zip(sorted(ended, key=lambda event: event.id), expected):
        assert (label(event.type), label(event.level)) == (row["type"], row["level"])
        times = [to_seconds(ns) for ns in (event.onset_ns, event.start_ns, event.end_ns)]
        assert times == pytest.approx([float(row[k]) for k in ("onset", "start", "end")], abs=0.15)

    for name, number in zip(STAGES, (signal.SIGINT, signal.SIGTERM) * 2):
        graph.processes[name].send_signal(number)
        graph.processes[name].send_signal(signal.SIGINT)
        assert graph.wait_for(graph.processes[name]) == 0
        assert "Traceback" not in graph.log(name)


def test_a_bag_plays_with_its_clock_speed_and_signs_and_is_drawn(graph, short_bag, road_frames):
    states, clock, drawn = (graph.listen(topic) for topic in ("driver_state", "/clock", "markers"))
    for name in (*STAGES, "markers"):
        graph.start(name, "use_sim_time:=true", *MOUNTED)
    prime(graph, road_frames[0], lambda: drawn and "head" in {m.ns for m in drawn[-1].markers})
    source = f"camera.source:={short_bag}"
    camera = graph.start("camera", "use_sim_time:=true", "replay.rate:=0.3", source)
    assert graph.wait_for(camera) == 0
    graph.until(lambda: "no_input" in drawn[-1].markers[0].text)

    seen = [state for state in states if state.attention.head.valid]
    assert sum(from_messages.stamp_ns(state) < PRIMING_NS for state in seen) == 40
    assert (seen[-1].speed, seen[-1].speed_assumed, seen[-1].attention.zone) == (20, False, "road")
    assert from_messages.time_ns(clock[-1].clock) == from_messages.stamp_ns(seen[-1])
    markers = [marker for message in drawn for marker in message.markers]
    assert {"zones", "current_zone", "head", "gaze", "signs", "state"} <= {m.ns for m in markers}
    assert {marker.header.frame_id for marker in markers} == {"dms_cabin"}


def test_the_face_node_hears_a_best_effort_camera_and_survives_reactivation(graph, road_frames):
    from lifecycle_msgs.msg import Transition
    from lifecycle_msgs.srv import ChangeState
    from rclpy.qos import qos_profile_sensor_data
    from sensor_msgs.msg import Image

    from dms_ros.messages import make_message

    frame = road_frames[0]
    small = replace(frame, image=frame.image[::2, ::2, 1].copy())
    good = Encoder(make_message, "theirs").image(small)
    camera = graph.node.create_publisher(Image, "image_raw", qos_profile_sensor_data)
    faces = graph.listen("face")
    graph.start("face")
    graph.until(lambda: "'odd'" in graph.log("face"), lambda: camera.publish(Image(encoding="odd")))
    graph.until(lambda: len(faces) > 2, lambda: camera.publish(good))
    assert (faces[-1].header.frame_id, len(faces[-1].landmarks)) == ("theirs", 468 * 3)
    assert faces[-1].header.stamp.sec > 0

    client = graph.node.create_client(ChangeState, "face/change_state")
    graph.until(client.service_is_ready)
    for step in (Transition.TRANSITION_DEACTIVATE, Transition.TRANSITION_ACTIVATE):
        reply = client.call_async(ChangeState.Request(transition=Transition(id=step)))
        graph.until(reply.done)
        assert reply.result().success
    faces.clear()
    graph.until(lambda: len(faces) > 25, lambda: camera.publish(good))


@pytest.mark.parametrize(
    ("name", "parameter", "message"),
    [
        ("monitor", "sleep.slep_s:=2", "did you mean 'sleep.sleep_s'"),
        ("zone", "zone.cabin_file:=/no/such.yaml", "/no/such.yaml"),
        ("camera", "camera.source:=/no/such.mp4", "no such file"),
    ],
)
def test_a_node_refuses_bad_settings_in_one_line(graph, name, parameter, message):
    assert graph.wait_for(graph.start(name, parameter)) == 2
    (line,) = graph.log(name).splitlines()
    assert message in line


def test_dms_run_prints_readiness_and_ends_with_the_recording(graph, road_frames, tmp_path):
    video = write_video(tmp_path / "a.mp4", [frame.image for frame in road_frames])
    options = [part for value in MOUNTED for part in ("--set", value.replace(":=", "="))]
    command = (graph.prefix / "bin" / "dms", "run", video, "--namespace", graph.namespace)
    assert graph.wait_for(graph.run("run", *command, *options)) == 0
    lines = [line for line in graph.log("run").splitlines() if " s  readiness" in line]
    assert any(line.endswith("  ready") for line in lines)
    assert lines[-1].endswith("unknown (no_input)")


def test_replay_launch_runs_a_bag_to_its_end(graph, short_bag):
    pytest.importorskip("launch_ros", reason="launch_ros is not among the ROS wheels")
    readiness = graph.listen("readiness")
    arguments = (f"bag:={short_bag}", f"namespace:={graph.namespace}")
    launch = graph.run("launch", "ros2", "launch", "dms", "replay.launch.py", *arguments)
    assert graph.wait_for(launch) == 0
    assert answers(readiness)[-1].header.stamp.sec == 1.7e9 + 1
    assert graph.log("launch").count("finished cleanly") == 7


@pytest.mark.parametrize("name", ["zone", "monitor"])
def test_the_deciding_nodes_load_no_library_for_pictures(name):
    program = f"import sys, dms_ros.session, dms_ros.{name}_node; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"cv2", "av", "onnxruntime"}.isdisjoint(loaded)
