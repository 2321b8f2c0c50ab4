"""Checks that the nodes can run here. Everything else works without ROS, so nothing here fails."""

from __future__ import annotations

import importlib
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Iterator

from dms_core.status import Status, warning_if

# Each module, a name in it, and what needs it.
_PACKAGES = (
    ("sensor_msgs.msg", "Image", "the nodes need"),
    ("diagnostic_msgs.msg", "DiagnosticArray", "the nodes need"),
    ("launch_ros", "actions", "the launch files need"),
    ("message_filters", "TimeSynchronizer", "the overlay node needs"),
    ("tf2_msgs.msg", "TFMessage", "/tf_static needs"),
)
_RECEIVE_BUFFER = Path("/proc/sys/net/core/rmem_max")
_ONE_IMAGE_BYTES = 8 * 2**20


def _has(module: str, name: str) -> bool:
    """In a checkout, the unbuilt dms_msgs/ imports as empty."""
    try:
        return hasattr(importlib.import_module(module), name)
    except ImportError:
        return False


def check_ros() -> Iterator[Status]:
    if not _has("rclpy", "init"):
        yield warning_if(
            f"{sys.executable} has no rclpy, which only the nodes need. Source ROS 2's setup.bash, "
            "and make any virtual environment with --system-site-packages."
        )
        return
    middleware = os.environ.get("RMW_IMPLEMENTATION", "the default middleware")
    domain, release = os.environ.get("ROS_DOMAIN_ID", "0"), os.environ.get("ROS_DISTRO", "rclpy")
    yield Status(text=f"{release}, {middleware}, domain {domain}")
    if not _has("dms_msgs.msg", "Readiness"):
        yield warning_if(
            "dms_msgs is not built. Run 'colcon build', and source install/setup.bash."
        )
    for module, name, user in _PACKAGES:
        if not _has(module, name):
            package = module.partition(".")[0]
            apt_name = f"ros-{os.environ.get('ROS_DISTRO', 'DISTRO')}-{package.replace('_', '-')}"
            yield warning_if(f"There is no {package}, which {user}. Install {apt_name}.")
    reach = os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE", "")
    if reach in ("LOCALHOST", "OFF") or os.environ.get("ROS_LOCALHOST_ONLY") == "1":
        yield warning_if(
            "Other machines cannot see the nodes. If the stack runs on one, unset "
            "ROS_AUTOMATIC_DISCOVERY_RANGE and ROS_LOCALHOST_ONLY."
        )
    with suppress(OSError):
        if "cyclone" in middleware and int(_RECEIVE_BUFFER.read_text()) < _ONE_IMAGE_BYTES:
            yield warning_if(
                "Images overflow the sockets. Run 'sysctl -w net.core.rmem_max=33554432'."
            )
