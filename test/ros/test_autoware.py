"""The nodes beside a mock of Autoware, with its own types on its own topics."""

import os
import signal
import sys
from pathlib import Path

import car_messages as car
import pytest
import yaml
from helpers import LAP, ROAD, ROOT
from test_takeover import Stack

from dms_core.judgements import EventType, Level, ReadinessState, Reason
from dms_core.stamps import to_ns
from dms_io.bags.bag import Bag
from dms_io.from_messages import stamp_ns

MOCK = Path(__file__).with_name("mock_stack.py")
OK, WARN, ERROR = range(3)


def test_9_a_looping_autoware_bag_decides_alike_on_every_lap(
    graph, with_autoware, road_frames, tmp_path
):
    bag = car.write_bag(tmp_path / "bag", car.autoware_drive(road_frames))
    states, readiness, events = map(graph.listen, ("driver_state", "readiness", "events"))
    graph.run("stack", sys.executable, MOCK, "play", bag, graph.namespace, env=with_autoware)
    remap = ["image_raw:=/cabin/image_raw/compressed"]
    for name in ("face", "gaze", "zone", "monitor"):
        graph.start(name, "sign_source.topics:=[/road/signs]", remap=remap, env=with_autoware)

    def missed():
        return [
            e
            for e in events
            if (e.type.value, e.level.value) == (EventType.MISSED_SIGN, Level.WARNING) and e.ended
        ]

    graph.until(lambda: len(missed()) >= 2 and graph.status("monitor: signs").level == OK)
    assert missed()[0].id != missed()[1].id
    assert "speed_limit 50 km/h" in missed()[-1].detail
    # The mounting is from /tf_static: two seconds are too short to learn one.
    assert any(each.state == ReadinessState.READY for each in readiness)
    assert {each.speed for each in states if not each.speed_assumed} == {25}
    graph.until(lambda: "velocity_status" in graph.status("monitor: vehicle").values["topics"])
    answers = [each for each in readiness if Reason.NO_INPUT not in each.reasons]
    firsts = [b for a, b in zip(answers, answers[1:]) if stamp_ns(b) < stamp_ns(a) - to_ns(1)]
    assert {each.state for each in firsts} == {ReadinessState.UNKNOWN}


def test_dms_run_replays_an_autoware_bag_with_its_mounting_and_records_the_results(
    graph, road_frames, tmp_path
):
    bag = car.write_bag(tmp_path / "bag", car.autoware_drive(road_frames))
    command = (graph.prefix / "bin" / "dms", "run", bag, "--namespace", graph.namespace)
    assert graph.wait_for(graph.run("run", *command, "--record", tmp_path / "kept")) == 0
    assert ("readiness  ready" in graph.log("run"), "missed_sign" in graph.log("run")) == (
        True,
        True,
    )
    (kept,) = map(Bag, (tmp_path / "kept").iterdir())
    assert len(list(kept.messages([f"{graph.namespace}/zone"]))) == len(road_frames)
    assert not kept.damage


def test_a_type_that_cannot_be_loaded_is_named(graph, with_autoware, road_frames, tmp_path):
    if (
        "autoware_vehicle_msgs" in sys.modules
        or with_autoware["PYTHONPATH"] == os.environ["PYTHONPATH"]
    ):
        pytest.skip("Autoware's messages are installed here")
    bag = car.write_bag(tmp_path / "bag", car.autoware_drive(road_frames[:2]))
    graph.run("stack", sys.executable, MOCK, "play", bag, graph.namespace, env=with_autoware)
    graph.start("monitor")
    graph.until(lambda: "package is not sourced" in graph.status("monitor: vehicle").message)


def start_client(graph, env, seconds, answer="accept"):
    graph.run("stack", sys.executable, MOCK, "mrm", answer, graph.namespace, env=env)
    graph.until(
        lambda: any(
            name.startswith(f"{graph.namespace}/mrm")
            for name, _ in graph.node.get_service_names_and_types()
        )
    )
    rules = (f"__ns:={graph.namespace}", "/api/fail_safe/mrm_request/send:=mrm_request")
    arguments = [seconds, "--ros-args", *(part for rule in rules for part in ("-r", rule))]
    return graph.run(
        "client", graph.prefix / "lib" / "dms" / "handover_client", *arguments, env=env
    )


def test_the_example_client_leaves_autoware_alone_when_the_driver_takes_over(graph, with_autoware):
    stack = Stack(graph)
    stack.hands_on = True
    client = start_client(graph, with_autoware, 600)
    stack.until(lambda: client.poll() is not None)
    assert (client.returncode, graph.log("stack")) == (0, "")
    stack.until(lambda: graph.status("monitor: driver").level == OK)


@pytest.mark.parametrize(("answer", "status"), [("accept", 1), ("refuse", 3)])
def test_a_failed_handover_calls_for_a_manoeuvre_by_both_ways(graph, with_autoware, answer, status):
    stack = Stack(graph)
    stack.doing = LAP
    client = start_client(graph, with_autoware, 1, answer)
    stack.until(
        lambda: client.poll() is not None and graph.status("monitor: driver").level == ERROR
    )
    assert (client.returncode, graph.log("stack")) == (status, "request dms 2\n")
    assert graph.status("monitor: driver").message == "a handover has failed"
    stack.doing, stack.hands_on = ROAD, True
    stack.until(lambda: graph.status("monitor: driver").level == OK)


def test_the_example_client_calls_for_a_manoeuvre_if_the_monitor_is_frozen(graph, with_autoware):
    Stack(graph)
    graph.processes["monitor"].send_signal(signal.SIGSTOP)
    assert graph.wait_for(start_client(graph, with_autoware, 1)) == 1
    assert graph.log("stack") == "request dms 2\n"


def test_the_example_graph_names_the_status_of_a_default_monitor(graph):
    (unit,) = yaml.safe_load((ROOT / "config" / "autoware_diagnostics.yaml").read_text())["units"]
    graph.start("monitor")
    name = f"{unit['node']}: {unit['name']}".replace("/dms/", "")
    graph.until(lambda: graph.status(name).level == WARN)
    graph.until(lambda: graph.status(name) == (ERROR, "monitoring is lost: no frames", {}))
    assert "no sign source" in graph.status("monitor: signs").message
