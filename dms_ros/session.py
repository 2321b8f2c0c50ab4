"""Starts nodes, spins them until a signal or their end, and shuts down cleanly."""

from __future__ import annotations

import logging
import os
import signal
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Callable, Iterator, Sequence

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.signals import SignalHandlerOptions

from dms_core.process import release_spare_memory, send_log_to
from dms_core.resources import resource
from dms_ros.executor import CHORE_PERIOD_S, LeanExecutor
from dms_ros.parameters import changes_in

if TYPE_CHECKING:
    from dms_ros.stage_node import StageNode

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_LAST_TURNS = 10  # in which a handover that was running gets its result


class _ToRos(logging.Handler):
    """The stages know nothing of ROS, and log through Python."""

    def __init__(self, node: StageNode) -> None:
        super().__init__()
        self._logger = node.get_logger()

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            self._logger.warning(record.getMessage())
        else:
            self._logger.info(record.getMessage())


def log_through(node: StageNode) -> None:
    send_log_to(_ToRos(node))


@contextmanager
def ros_session(arguments: Sequence[str], sends_images: bool) -> Iterator[Callable[[], bool]]:
    """Yields a function that tells whether Ctrl-C or SIGTERM has come."""
    if "FASTDDS_DEFAULT_PROFILES_FILE" not in os.environ:
        profile = resource(f"config/fastdds_{'camera' if sends_images else 'nodes'}.xml")
        os.environ.setdefault("FASTRTPS_DEFAULT_PROFILES_FILE", str(profile))
    os.environ.setdefault("CYCLONEDDS_URI", f"file://{resource('config/cyclonedds.xml')}")
    received: list[int] = []  # No lock, which a second signal could find taken by the first.
    for number in _SIGNALS:
        signal.signal(number, lambda caught, _: received.append(caught))
    rclpy.init(args=list(arguments), signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield lambda: bool(received)
    finally:
        rclpy.try_shutdown()
        for number in _SIGNALS:  # Under launch, a second Ctrl-C may come as Python exits.
            signal.signal(number, signal.SIG_IGN)


def spin(nodes: Sequence[StageNode], interrupted: Callable[[], bool]) -> None:
    """Raises what made a node fail."""
    executor = LeanExecutor()
    with ExitStack() as cleanup:
        for node in nodes:
            cleanup.callback(node.destroy_node)
            cleanup.callback(node.while_active.close)
            node.start()
            executor.add_node(node)
        nodes[0].get_logger().info(f"Settings: {changes_in(nodes[0].settings)}")
        release_spare_memory()
        # A timeout would make and destroy a timer in every turn.
        nodes[0].create_timer(
            CHORE_PERIOD_S, lambda: None, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )
        while not interrupted() and not any(node.finished or node.failure for node in nodes):
            executor.spin_once()
        for node in nodes:
            node.while_active.close()
        for _ in range(_LAST_TURNS):
            executor.spin_once(timeout_sec=0.0)
    for node in nodes:
        if node.failure:
            raise node.failure
