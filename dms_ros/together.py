"""`dms run`: every node in one process, and one more that prints what they decide."""

from __future__ import annotations

import importlib.util
from pathlib import Path
from typing import Any, Callable

from rclpy.exceptions import InvalidNamespaceException
from rclpy.logging import LoggingSeverity
from rclpy.parameter import Parameter
from rclpy.validate_namespace import validate_namespace

from dms_core.errors import InputError
from dms_core.judgements import ReadinessState, Reason, label
from dms_core.settings import Settings
from dms_core.stamps import to_seconds
from dms_io import from_messages
from dms_io.bags.names import is_bag
from dms_io.source_names import is_live
from dms_ros.camera_node import CameraNode
from dms_ros.chime_node import ChimeNode
from dms_ros.face_node import FaceNode
from dms_ros.gaze_node import GazeNode
from dms_ros.markers_node import MarkersNode
from dms_ros.monitor_node import MonitorNode
from dms_ros.parameters import as_parameters
from dms_ros.session import log_through, ros_session, spin
from dms_ros.stage_node import StageNode
from dms_ros.zone_node import ZoneNode


class _ConsoleNode(StageNode):
    NAME = "console"
    show: Callable[[str], None]

    def connect(self) -> None:
        self._first_ns: int | None = None
        self._state: tuple[ReadinessState, bool] | None = None
        self._warned = False
        self.subscribe("readiness", self._on_readiness)
        self.subscribe("warning", self._on_warning)

    def _say(self, message: Any, text: str) -> None:
        stamp_ns = from_messages.stamp_ns(message)
        elapsed_ns = 0 if self._first_ns is None else stamp_ns - self._first_ns
        self.show(f"{to_seconds(elapsed_ns):7.1f} s  {text}")

    def _on_readiness(self, message: Any) -> None:
        self.meter.heard()
        silent = Reason.NO_INPUT in message.reasons
        if self._first_ns is None and not silent:
            self._first_ns = from_messages.stamp_ns(message)
        state = ReadinessState(message.state)
        if (state, silent) != self._state:
            self._state = (state, silent)
            reasons = ", ".join(label(Reason(reason)) for reason in message.reasons)
            self._say(message, f"readiness  {label(state)}{f' ({reasons})' if reasons else ''}")

    def _on_warning(self, message: Any) -> None:
        warning = from_messages.warning(message)
        if kind := warning.type:
            self._say(message, f"{warning.level.name:<9}  {label(kind)}: {warning.detail}")
        elif self._warned:
            self._say(message, "cleared")
        self._warned = bool(kind)


def _extra_nodes(settings: Settings, chime: bool) -> list[type[StageNode]]:
    kinds: list[type[StageNode]] = [ChimeNode] if chime else []
    if settings.output.record:
        from dms_ros.recorder_node import RecorderNode  # Slow to import.

        kinds.append(RecorderNode)
    if importlib.util.find_spec("message_filters"):  # The ROS wheels lack it.
        from dms_ros.overlay_node import OverlayNode

        kinds.append(OverlayNode)
    return kinds


def run_together(
    settings: Settings, namespace: str, chime: bool, show: Callable[[str], None]
) -> None:
    try:
        validate_namespace(f"/{namespace.lstrip('/')}")
    except InvalidNamespaceException as error:
        raise InputError(f"'{namespace}' is not a valid ROS namespace") from error
    source = settings.camera.source
    plays_bag = not is_live(source) and is_bag(Path(source).expanduser())
    parameters = [*as_parameters(settings), Parameter("use_sim_time", value=plays_bag)]
    with ros_session([], sends_images=True) as interrupted:
        stages = (FaceNode, GazeNode, ZoneNode, MarkersNode, *_extra_nodes(settings, chime))
        kinds: tuple[Any, ...] = (*stages, CameraNode, MonitorNode)
        *nodes, monitor = (kind(namespace, parameter_overrides=parameters) for kind in kinds)
        monitor.get_logger().set_level(LoggingSeverity.WARN)  # The console shows its warnings.
        console = _ConsoleNode(namespace)
        console.show = show
        log_through(console)
        spin([*nodes, monitor, console], interrupted)
