"""Runs the installed executables as processes, and listens to them from a node of its own."""

import collections
import importlib.util
import json
import os
import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path

import pytest

# Only a hang takes this long; no test depends on how fast anything is.
PATIENCE_S = 120
Diagnostic = collections.namedtuple("Diagnostic", "level message values")


class Graph:
    def __init__(self, rclpy, prefix, logs):
        self._rclpy, self.prefix, self._logs = rclpy, prefix, logs
        self.namespace = f"/car_{uuid.uuid4().hex[:8]}/cabin"
        self.node = rclpy.create_node("test", namespace=self.namespace)
        self.processes, self._diagnostics = {}, None

    def run(self, name, *command, **options):
        with (self._logs / f"{name}.log").open("w") as log:
            command = [str(part) for part in command]
            self.processes[name] = subprocess.Popen(command, stdout=log, stderr=log, **options)
        return self.processes[name]

    def start(self, name, *parameters, remap=(), name_as=None, **options):
        config = self.prefix / "share" / "dms" / "config" / "dms.yaml"
        arguments = ["--ros-args", "-r", f"__ns:={self.namespace}", "--params-file", config]
        arguments += [part for parameter in parameters for part in ("-p", parameter)]
        arguments += [part for rule in remap for part in ("-r", rule)]
        return self.run(name_as or name, self.prefix / "lib" / "dms" / name, *arguments, **options)

    def publisher(self, topic, named=None):
        from dms_ros.messages import message_type
        from dms_ros.topics import TOPICS

        kind, qos = TOPICS[topic]
        return self.node.create_publisher(message_type(kind), named or topic, qos)

    def status(self, name):
        """The latest diagnostic of such a name as "face: status"."""
        self._diagnostics = (
            self.listen("/diagnostics") if self._diagnostics is None else self._diagnostics
        )
        statuses = (status for array in reversed(self._diagnostics) for status in array.status)
        found = next((each for each in statuses if each.name == f"{self.namespace}/{name}"), None)
        values = {each.key: each.value for each in found.values} if found else {}
        return Diagnostic(found and found.level[0], found.message if found else "", values)

    def log(self, name):
        return (self._logs / f"{name}.log").read_text()

    def listen(self, topic):
        from rclpy.qos import QoSProfile

        from dms_ros.messages import message_type
        from dms_ros.topics import TOPICS

        heard, (kind, qos) = [], TOPICS[topic]
        deep = QoSProfile(depth=5000, durability=qos.durability)
        self.node.create_subscription(message_type(kind), topic, heard.append, deep)
        return heard

    def until(self, condition, meanwhile=lambda: None):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            assert time.monotonic() < deadline, {name: self.log(name) for name in self.processes}
            meanwhile()
            self._rclpy.spin_once(self.node, timeout_sec=0.05)

    def wait_for(self, process):
        self.until(lambda: process.poll() is not None)
        return process.returncode

    def close(self):
        for process in self.processes.values():
            process.send_signal(signal.SIGCONT)
            process.send_signal(signal.SIGINT)
        for process in self.processes.values():
            try:
                process.wait(20)
            except subprocess.TimeoutExpired:
                process.kill()
        self.node.destroy_node()


@pytest.fixture
def graph(tmp_path):
    prefixes = map(Path, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    prefix = next((path for path in prefixes if (path / "lib" / "dms" / "face").exists()), None)
    if prefix is None or importlib.util.find_spec("rclpy") is None:
        pytest.skip("needs ROS 2 and a built workspace; 'make test' provides both")
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    graph = Graph(rclpy, prefix, tmp_path)
    yield graph
    graph.close()
    rclpy.shutdown()


@pytest.fixture
def with_autoware(graph, pytestconfig):
    """An environment in which Autoware's, vision_msgs' and tf2's messages can be imported."""
    import interfaces

    setup = interfaces.build(pytestconfig.cache.mkdir("interfaces"))
    dump = "import json, os; print(json.dumps(dict(os.environ)))"
    command = ["bash", "-c", 'source "$0" && "$1" -c "$2"', setup, sys.executable, dump]
    return json.loads(subprocess.check_output(command))
