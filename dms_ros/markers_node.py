"""The markers node: draws the monitor's topics for RViz, while someone is watching."""

from __future__ import annotations

import time
from functools import partial
from typing import Any

from visualization_msgs.msg import MarkerArray

from dms_core.judgements import EventType, ReadinessState, Reason, label
from dms_decision.cabin import load_cabin
from dms_decision.readiness import VALID_FOR_S
from dms_io import from_messages
from dms_ros.scene import Scene
from dms_ros.stage_node import StageNode

_PERIOD_S = 0.1
_CABIN_PERIOD_S = 1.0  # The cabin is large and still, and is sent again only for late joiners.


class MarkersNode(StageNode):
    NAME = "markers"

    def prepare(self) -> None:
        self._scene = Scene(load_cabin(self.settings), self.encoder)
        self._cabin = list(self._scene.cabin())

    def connect(self) -> None:
        self._markers = self.publisher("markers")
        self._latest: dict[str, tuple[float, Any]] = {}
        self._listening = False
        self._cabin_due = 0.0
        self.every(_PERIOD_S, self._draw)

    def _keep(self, topic: str, message: Any) -> None:
        self._latest[topic] = (time.monotonic(), message)

    def _fresh(self, topic: str) -> Any:
        heard, message = self._latest.get(topic, (0.0, None))
        return message if time.monotonic() - heard < VALID_FOR_S else None

    def _draw(self) -> None:
        if not self._markers.get_subscription_count():
            return
        if not self._listening:  # Until RViz first opens, the node costs nearly nothing.
            self._listening = True
            for topic in ("zone", "readiness", "warning"):
                self.subscribe(topic, partial(self._keep, topic))
            self.subscribe_to_input("road_signs", partial(self._keep, "road_signs"))
        markers = [self._state()]
        if zone := self._fresh("zone"):
            markers += self._scene.driver(from_messages.zone(zone))
        if signs := self._fresh("road_signs"):
            markers += self._scene.signs(from_messages.road_signs(signs, 0).signs)
        if time.monotonic() >= self._cabin_due:
            self._cabin_due = time.monotonic() + _CABIN_PERIOD_S
            markers += self._cabin
        self._markers.publish(MarkerArray(markers=markers))

    def _state(self) -> Any:
        readiness = self._fresh("readiness")
        if readiness is None:
            return self._scene.state(ReadinessState.UNKNOWN, ["monitor_silent"])
        lines = [label(Reason(reason)) for reason in readiness.reasons]
        _, warning = self._latest.get("warning", (0.0, None))
        if warning and warning.type.value:
            lines.append(f"{EventType(warning.type.value).name}!")
        return self._scene.state(ReadinessState(readiness.state), lines)
