"""Runs the installed executables as processes, and listens to them from a node of its own."""

import importlib.util
import os
import signal
import subprocess
import time
import uuid
from pathlib import Path

import pytest

# Only a hang takes this long; no test depends on how fast anything is.
PATIENCE_S = 120


class Graph:
    def __init__(self, rclpy, prefix, logs):
        self._rclpy, self.prefix, self._logs = rclpy, prefix, logs
        self.namespace = f"/car_{uuid.uuid4().hex[:8]}/cabin"
        self.node = rclpy.create_node("test", namespace=self.namespace)
        self.processes = {}

    def run(self, name, *command):
        with (self._logs / f"{name}.log").open("w") as log:
            command = [str(part) for part in command]
            self.processes[name] = subprocess.Popen(command, stdout=log, stderr=subprocess.STDOUT)
        return self.processes[name]

    def start(self, name, *parameters):
        config = self.prefix / "share" / "dms" / "config" / "dms.yaml"
        arguments = ["--ros-args", "-r", f"__ns:={self.namespace}", "--params-file", config]
        arguments += [part for parameter in parameters for part in ("-p", parameter)]
        return self.run(name, self.prefix / "lib" / "dms" / name, *arguments)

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
