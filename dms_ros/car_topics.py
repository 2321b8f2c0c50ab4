"""The car's topics, live: its state, its static transforms and its signs."""

from __future__ import annotations

import time
from functools import partial
from typing import Any, Callable, Collection, Sequence

from dms_core.configuration import changed
from dms_core.status import Status, warning_if
from dms_core.vehicle import RoadSigns, VehicleState
from dms_io.car.frames import TF_TOPIC, TF_TYPE, CarFrames
from dms_io.car.sign_sources import CAMERA_INFO_TYPE, SIGN_TYPES, SignSources
from dms_io.car.vehicle_reports import (
    AUTOWARE_ODOMETRY,
    AUTOWARE_TOPICS,
    VEHICLE_TYPES,
    VehicleReports,
)
from dms_io.from_messages import Entrance
from dms_ros.input_topic import InputTopic
from dms_ros.stage_node import StageNode

_CHECK_PERIOD_S = 0.5
_LATELY_S = 2.0


def _listen(
    node: StageNode,
    names: Sequence[str],
    kinds: Collection[str],
    take: Callable[[str, Any, int], None],
) -> dict[str, InputTopic]:
    def receive(name: str, entrance: Entrance, messages: list[Any]) -> None:
        for message in messages:
            take(name, message, entrance.stamp_ns(message, node.now_ns()))

    each_once = {node.resolve_topic_name(name): name for name in reversed(names)}
    return {
        name: node.subscribe_to_input(name, kinds, partial(receive, name, Entrance()), latched=True)
        for name in reversed(list(each_once.values()))
    }


def _heard_lately(topics: Collection[InputTopic]) -> list[str]:
    now = time.monotonic()
    return [each.name for each in topics if each.heard_at and now - each.heard_at < _LATELY_S]


def _problem(topics: Collection[InputTopic]) -> str:
    return next((topic.problem for topic in topics if topic.problem), "")


def follow_transforms(node: StageNode, frames: CarFrames, tell: Callable[[], None]) -> None:
    def receive(messages: list[Any]) -> None:
        for message in messages:
            frames.add(message)
        tell()

    node.subscribe_to_input(TF_TOPIC, [TF_TYPE], receive, latched=True)
    kinds = ["geometry_msgs/msg/TransformStamped"]
    node.subscribe_to_input("camera_mounting", kinds, receive, latched=True)


class VehicleTopics:
    def __init__(self, node: StageNode, deliver: Callable[[VehicleState], None]) -> None:
        settings = node.settings.vehicle
        self._reports = VehicleReports(settings)
        names = ["vehicle_state", *(settings.topics or AUTOWARE_TOPICS.values())]
        self._topics = _listen(
            node, names, VEHICLE_TYPES, lambda *heard: deliver(self._reports.read(*heard))
        )
        node.every(_CHECK_PERIOD_S, self._forget_the_departed)

    def _forget_the_departed(self) -> None:
        lately = _heard_lately(self._topics.values())
        for name, topic in self._topics.items():
            if not topic.publishers and topic.name not in lately:
                self._reports.forget(name)

    def status(self, speed_assumed: bool) -> Status:
        topics = self._topics.values()
        heard, problem = _heard_lately(topics), _problem(topics)
        if speed_assumed:
            cause = f"nothing comes on {' or '.join(each.name for each in list(topics)[:2])}"
            if heard:
                cause = f"{heard[0]} gives none, or is on another clock than the images"
            problem = f"the speed is assumed: {problem or cause}"
        return warning_if(problem, {"topics": ", ".join(heard), "speed_assumed": speed_assumed})


class SignTopics:
    def __init__(
        self, node: StageNode, deliver: Callable[[RoadSigns], None], with_map: bool = True
    ) -> None:
        self._node, self._deliver = node, deliver
        settings = node.settings if with_map else changed(node.settings, "sign_source", map_file="")
        frames = CarFrames(settings)
        self._sources = SignSources(settings, frames)
        names = ["road_signs", *(settings.sign_source.topics or ())]
        names += [AUTOWARE_ODOMETRY] * bool(settings.sign_source.map_file)
        self._topics = _listen(node, names, SIGN_TYPES, self._take)
        self._cameras: dict[str, InputTopic] = {}
        follow_transforms(node, frames, lambda: None)
        if self._sources.camera_topic:
            self._hear_camera(self._sources.camera_topic)
        else:
            node.every(_CHECK_PERIOD_S, self._search_for_camera)

    def _take(self, topic: str, message: Any, at_ns: int) -> None:
        if signs := self._sources.read(topic, message, at_ns):
            self._deliver(signs)

    def _hear_camera(self, name: str) -> None:
        self._cameras[name] = self._node.subscribe_to_input(
            name,
            [CAMERA_INFO_TYPE],
            lambda heard: self._sources.add_camera(heard[-1]),
            latched=True,
        )

    def _search_for_camera(self) -> None:
        """Listens to every camera's calibration, but only until the detector's is among them."""
        if not self._sources.lacks_camera:
            while self._cameras:
                self._node.drop_input(self._cameras.popitem()[1])
            return
        for name, kinds in self._node.get_topic_names_and_types():
            if CAMERA_INFO_TYPE in kinds and name not in self._cameras:
                self._hear_camera(name)

    def status(self) -> Status:
        topics = self._topics.values()
        heard, offered = _heard_lately(topics), [each.name for each in topics if each.publishers]
        problem = _problem(topics) or self._sources.problem
        if not (problem or heard or offered):
            problem = f"no sign source: nothing publishes {', '.join(t.name for t in topics)}"
        return warning_if(problem, {"topics": ", ".join(offered), "heard": ", ".join(heard)})
