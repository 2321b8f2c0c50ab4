"""The live nodes: their CPU time, memory, latency, lost frames and time to start."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
if os.environ.get("ROS_DISTRO") == "humble":
    os.environ["ROS_LOCALHOST_ONLY"] = "1"

import numpy as np
import psutil
import rclpy
from inputs import video

from dms_core.judgements import Reason
from dms_io import from_messages
from dms_ros.messages import message_type
from dms_ros.session import ros_session

NODES = ("camera", "face", "gaze", "zone", "monitor")
# As it is before this process picks its own DDS profile, which the nodes must not inherit.
ENVIRONMENT = dict(os.environ)
_SETTLE_S, _MEASURED_S = 5, 15
_LOADS = ((640, 480, 30), (1280, 720, 30), (640, 480, 60))


def commands(together: bool, namespace: str, source: str) -> list[list[str]]:
    """The video stands in for a camera: it is stamped as it comes, and waits for nobody."""
    if together:
        given = [source, "--speed", "72", "--namespace", namespace]
        return [[sys.executable, "-m", "dms_tools", "run", *given]]
    prefixes = map(Path, os.environ["AMENT_PREFIX_PATH"].split(os.pathsep))
    folder = next(each / "lib/dms" for each in prefixes if (each / "lib/dms").is_dir())
    given = [
        "-r",
        f"__ns:=/{namespace}",
        "-p",
        f"camera.source:={source}",
        "-p",
        "replay.speed_kmh:=72.0",
    ]
    return [[str(folder / name), "--ros-args", *given] for name in NODES]


@contextmanager
def started(lines: list[list[str]]) -> Iterator[list[Any]]:
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    processes = [psutil.Popen(line, env=ENVIRONMENT, **quiet) for line in lines]
    try:
        yield processes
    finally:
        for process in processes:
            process.send_signal(signal.SIGINT)
        for process in psutil.wait_procs(processes, 15)[1]:
            process.kill()


def measure(title: str, source: Path, together: bool, fps: int) -> None:
    namespace, heard = f"bench_{os.getpid()}_{time.monotonic_ns()}", []
    node = rclpy.create_node("bench", namespace=namespace)
    executor = rclpy.executors.SingleThreadedExecutor()
    executor.add_node(node)

    def on_readiness(message: Any) -> None:
        is_answer = Reason.NO_INPUT not in message.reasons
        heard.append((time.time(), from_messages.stamp_ns(message) / 1e9, is_answer))

    def spin(seconds: float, until_answered: bool = False) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end and not (until_answered and heard and heard[-1][2]):
            executor.spin_once(0.1)

    node.create_subscription(message_type("dms_msgs/Readiness"), "readiness", on_readiness, 100)
    began = time.time()
    with started(commands(together, namespace, source.as_uri())) as processes:
        spin(30, until_answered=True)
        first_s, answer_s = heard[0][0] - began, heard[-1][0] - began
        spin(_SETTLE_S)
        heard.clear()
        before, began = [sum(each.cpu_times()[:2]) for each in processes], time.time()
        spin(_MEASURED_S)
        shares = (np.array([sum(p.cpu_times()[:2]) for p in processes]) - before) / (
            time.time() - began
        )
        memory = [each.memory_full_info() for each in processes]
    node.destroy_node()
    arrivals, stamps = np.array([each[:2] for each in heard if each[2]]).T
    lost = round((stamps[-1] - stamps[0]) * fps) + 1 - len(stamps)
    each_share = "" if together else f" ({', '.join(f'{100 * share:.0f}' for share in shares)})"
    cells = (
        f"{100 * shares.sum():.0f} %{each_share}",
        ", ".join(f"{sum(getattr(m, kind) for m in memory) / 1e6:.0f}" for kind in ("rss", "pss"))
        + " MB",
        ", ".join(f"{ms:.1f}" for ms in np.percentile(1000 * (arrivals - stamps), (50, 95, 99)))
        + " ms",
        f"{lost} of {lost + len(stamps)}",
        f"{first_s:.1f}, {answer_s:.1f} s",
    )
    print(f"| {title} | {' | '.join(cells)} |", flush=True)


def run(clip: Path, scratch: Path) -> None:
    columns = "One core | Memory: RSS, PSS | Latency: median, p95, p99 | Frames lost"
    print(f"\n| Live | {columns} | First message, first answer |\n" + "|---" * 6 + "|")
    with ros_session([], sends_images=False):
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for width, height, fps in _LOADS:
            source = video(clip, scratch, width, height, fps, 30)
            for together, title in ((False, "Five nodes"), (True, "`dms run`")):
                measure(f"{title}, {width}x{height} at {fps}", source, together, fps)
