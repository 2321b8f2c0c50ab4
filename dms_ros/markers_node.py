"""The markers node: draws the monitor's topics for RViz, while someone is watching."""

from __future__ import annotations

import time
from typing import Any

from visualization_msgs.msg import MarkerArray

from dms_core.judgements import EventType, ReadinessState, Reason, label
from dms_core.vehicle import RoadSigns, SignType
from dms_decision.cabin import load_cabin
from dms_io import from_messages
from dms_ros.car_topics import SignTopics
from dms_ros.display_node import DisplayNode
from dms_ros.scene import Scene

_PERIOD_S = 0.1
_CABIN_PERIOD_S = 1.0  # The cabin is large and still, and is sent again only for late joiners.


class MarkersNode(DisplayNode):
    NAME = "markers"
    SHOWN = ("zone", "readiness", "warning")

    def prepare(self) -> None:
        self._scene = Scene(load_cabin(self.settings), self.encoder)
        self._cabin = list(self._scene.cabin())

    def begin_showing(self) -> None:
        self._cabin_due = 0.0
        SignTopics(self, self._on_signs, with_map=False)
        self.every(_PERIOD_S, self._draw)

    def _on_signs(self, sample: RoadSigns) -> None:
        if signs := [sign for sign in sample.signs if sign.type is not SignType.MAP_LIMIT]:
            self.keep("signs", signs)

    def _draw(self) -> None:
        self.catch_up()
        markers = [self._state()]
        if zone := self.fresh("zone"):
            markers += self._scene.driver(from_messages.zone(zone))
            self.meter.heard()
        markers += self._scene.signs(self.fresh("signs") or ())
        if time.monotonic() >= self._cabin_due:
            self._cabin_due = time.monotonic() + _CABIN_PERIOD_S
            markers += self._cabin
        self.output.publish(MarkerArray(markers=markers))
        if zone:
            self.note_output(from_messages.stamp_ns(zone))

    def _state(self) -> Any:
        readiness, warning = self.fresh("readiness"), self.latest("warning")
        if readiness is None:
            return self._scene.state(ReadinessState.UNKNOWN, ["monitor_silent"])
        lines = [label(Reason(reason)) for reason in readiness.reasons]
        if warning and warning.type.value:
            lines.append(f"{EventType(warning.type.value).name}!")
        return self._scene.state(ReadinessState(readiness.state), lines)
