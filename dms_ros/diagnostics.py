"""Publishes a node's statuses on /diagnostics."""

from __future__ import annotations

from typing import Any, Mapping

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from dms_core.status import Status


class Diagnostics:
    def __init__(self, node: Node, publisher: Any) -> None:
        self._node, self._publisher = node, publisher

    def publish(self, statuses: Mapping[str, Status]) -> None:
        """Each is named "node: name", by which Autoware's graph finds it."""
        array, node = DiagnosticArray(), self._node.get_fully_qualified_name()
        array.header.stamp = self._node.get_clock().now().to_msg()
        array.status = [
            DiagnosticStatus(
                level=bytes([status.severity]),
                name=f"{node}: {name}",
                message=status.text,
                hardware_id="dms",
                values=[
                    KeyValue(key=key, value=str(value)) for key, value in status.values.items()
                ],
            )
            for name, status in statuses.items()
        ]
        self._publisher.publish(array)
