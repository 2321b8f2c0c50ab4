"""The zone node with two cameras and its profiles."""

import json
import signal

import pytest
from helpers import ROAD
from rig import Rig


class Cameras:
    """Sends what a rig's cameras see, no faster than the node answers."""

    def __init__(self, graph, topics):
        from dms_io.to_messages import Encoder
        from dms_ros.messages import make_message, message_type

        self.graph, self.zones = graph, graph.listen("zone")
        self.rig, self.encoder = Rig("a_pillar", "mirror"), Encoder(make_message, "camera")
        kind = message_type("dms_msgs/Gaze")
        self.publishers = [graph.node.create_publisher(kind, topic, 100) for topic in topics]
        graph.until(lambda: all(each.get_subscription_count() for each in self.publishers))
        graph.until(self.send_until_answered)

    def send(self, at):
        self.rig.seen.clear()
        self.rig.look(0.1, at)
        for camera, seen in self.rig.seen:
            self.publishers[camera].publish(self.encoder.gaze(seen, "camera"))

    def send_until_answered(self):
        self.send(ROAD)
        return self.zones

    def look(self, seconds, at):
        for _ in range(round(10 * seconds)):
            self.send(at)
            self.graph.until(lambda: self.latest_s > self.rig.t - 0.15)
        return self.zones[-1]

    @property
    def latest_s(self):
        stamp = self.zones[-1].header.stamp
        return stamp.sec + stamp.nanosec / 1e9


def select(graph, name):
    from dms_msgs.srv import SelectProfile

    client = graph.node.create_client(SelectProfile, "select_profile")
    graph.until(client.service_is_ready)
    answer = client.call_async(SelectProfile.Request(name=name))
    graph.until(answer.done)
    return answer.result()


def test_two_cameras_are_fused_and_profiles_are_chosen_and_saved(graph, tmp_path):
    folder = tmp_path / "profiles" / "car"
    folder.mkdir(parents=True)
    (folder / "ben.json").write_text('{"format_version": 1, "si')
    settings = ("profile.name:=anna", f"profile.folder:={folder.parent}")
    node = graph.start("zone", "zone.gaze_topics:=[gaze, camera2/gaze]", *settings)
    cameras = Cameras(graph, ["gaze", "camera2/gaze"])
    seen = cameras.look(10, ROAD)
    assert (seen.zone, seen.calibration) == ("road", seen.CALIBRATION_AHEAD)
    assert dict(zip(seen.zones, seen.probabilities))["road"] == pytest.approx(1, abs=0.01)

    cameras.rig.dead = {0}
    assert cameras.look(1, "left_mirror").zone == "left_mirror"

    assert not select(graph, "../ben").success
    answer = select(graph, "ben")
    assert (answer.success, "damaged" in answer.message) == (True, True)
    assert len(json.loads((folder / "anna.json").read_text())["cameras"]) == 2
    assert not cameras.look(1, ROAD).calibrated
    assert cameras.look(9, ROAD).calibrated

    node.send_signal(signal.SIGINT)
    assert graph.wait_for(node) == 0
    assert sorted(path.name for path in folder.iterdir()) == [
        "anna.json",
        "ben.json",
        "ben.json.damaged-1",
    ]
