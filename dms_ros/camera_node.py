"""The camera node: publishes a live camera, or plays a recording."""

from __future__ import annotations

import threading
import time
from dataclasses import replace
from pathlib import Path

from dms_core.errors import InputError
from dms_core.measurements import CabinGaze, Frame
from dms_core.stamps import to_seconds
from dms_core.vehicle import KMH, RoadSigns, VehicleState
from dms_io import live
from dms_io.inputs import is_table, open_input
from dms_io.optics import Optics
from dms_ros.back_pressure import BackPressure
from dms_ros.messages import make_message
from dms_ros.stage_node import StageNode

_FIRST_RETRY_S, _LAST_RETRY_S = 0.25, 2.0
_STAGES_WAIT_S = 5.0
_DISCOVERY_S = 0.5
_DRAIN_S = 1.0  # Lets the last frames through, and readiness lapse, before the node exits.
_STOP_WAIT_S = 5.0


class CameraNode(StageNode):
    NAME = "camera"

    def prepare(self) -> None:
        self._source = self.settings.camera.source
        self.is_live = live.is_live(self._source)
        if self.is_live:
            live.check_supported(self._source)
            if self.settings.replay.vehicle_csv or self.settings.replay.signs_csv:
                raise InputError("vehicle and signs tables go with a recording, not a live camera")
            self._optics = Optics(self.settings.camera)
        elif is_table(Path(self._source)):
            raise InputError(f"{self._source}: a gaze table has no pictures; use 'dms analyze'")
        else:
            self._recording = open_input(Path(self._source).expanduser(), self.settings)

    def connect(self) -> None:
        topics = ["image_raw", "camera_info", "vehicle_state", "road_signs"]
        # A second /clock would upset a running car, so there is one only on simulated time.
        if self.get_parameter("use_sim_time").value and not self.is_live:
            topics.append("/clock")
        self._outputs = {topic: self.publisher(topic) for topic in topics}
        self._pressure = BackPressure()
        if not self.is_live:
            self.subscribe("readiness", self._pressure.on_readiness)
        stop = threading.Event()
        # Reading blocks, which the executor's thread must not.
        worker = threading.Thread(target=self._work, args=(stop,), daemon=True)
        worker.start()
        self.while_active.callback(worker.join, _STOP_WAIT_S)
        self.while_active.callback(stop.set)

    def _work(self, stop: threading.Event) -> None:
        try:
            (self._watch if self.is_live else self._play)(stop)
        except Exception as error:
            if not stop.wait(_DRAIN_S):
                self.failure = error

    def _publish(self, sample: Frame | VehicleState | RoadSigns) -> None:
        for topic, message in self.encoder.inputs(sample):
            self._outputs[topic].publish(message)

    def _watch(self, stop: threading.Event) -> None:
        retry_s, speed_kmh = _FIRST_RETRY_S, self.settings.replay.speed_kmh
        while not stop.is_set():
            try:
                for image in live.live_pictures(self._source):
                    if stop.is_set():
                        return
                    retry_s, stamp_ns = _FIRST_RETRY_S, self.now_ns()
                    if speed_kmh is not None:
                        self._publish(VehicleState(stamp_ns, speed_kmh * KMH))
                    self._publish(self._optics.frame(stamp_ns, image))
            except InputError as error:
                self.warn_now_and_then(f"{error}; trying again")
            stop.wait(retry_s)
            retry_s = min(2 * retry_s, _LAST_RETRY_S)

    def _wait_for_listeners(self, stop: threading.Event) -> None:
        """A recording played before the other nodes are up would lose its start."""
        while not self._outputs["image_raw"].get_subscription_count() and not stop.wait(0.05):
            self.get_logger().info("Waiting for a subscriber to the images", once=True)
        deadline = time.monotonic() + _STAGES_WAIT_S
        while time.monotonic() < deadline and not stop.wait(0.05):
            if all(self.count_subscribers(topic) for topic in ("face", "gaze", "zone")):
                break
        stop.wait(_DISCOVERY_S)

    def _play(self, stop: threading.Event) -> None:
        self._wait_for_listeners(stop)
        clock, monitored = self._outputs.get("/clock"), self.count_publishers("readiness") > 0
        start: tuple[float, int, int] | None = None
        for sample in self._recording.samples:
            assert not isinstance(sample, CabinGaze)
            if start is None:
                # On the wall clock, a recording keeps its intervals but starts now.
                shift_ns = 0 if clock else self.now_ns() - sample.stamp_ns
                start = (time.monotonic(), sample.stamp_ns, shift_ns)
            started, first_ns, shift_ns = start
            due = started + to_seconds(sample.stamp_ns - first_ns) / self.settings.replay.rate
            if stop.wait(max(0.0, due - time.monotonic())):
                return
            if isinstance(sample, Frame) and monitored:
                self._pressure.make_room_for(sample.stamp_ns + shift_ns)
            if clock:
                now = self.encoder.time(max(0, sample.stamp_ns))
                clock.publish(make_message("rosgraph_msgs/Clock", clock=now))
            self._publish(replace(sample, stamp_ns=sample.stamp_ns + shift_ns))
        self.get_logger().info("The recording has ended")
        self.finished = not stop.wait(_DRAIN_S)
