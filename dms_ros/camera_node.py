"""The camera node: publishes a live camera, or plays a recording."""

from __future__ import annotations

import itertools
import threading
import time
from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import Any, Iterator

from dms_core.configuration import changed
from dms_core.errors import InputError
from dms_core.geometry import Array
from dms_core.judgements import Reason
from dms_core.measurements import CabinGaze, Frame
from dms_core.stamps import to_ns, to_seconds
from dms_core.status import Severity, Status
from dms_core.vehicle import KMH, RoadSigns, VehicleState
from dms_io import from_messages, live
from dms_io.inputs import is_table, open_input
from dms_io.optics import Optics
from dms_io.recording import Sample
from dms_io.source_names import is_live, printable
from dms_ros.back_pressure import IN_FLIGHT, BackPressure
from dms_ros.messages import make_message
from dms_ros.stage_node import StageNode

_STAGES_WAIT_S = 5.0
_DISCOVERY_S = 0.5
_DRAIN_S = 1.0  # Lets the last frames through, and readiness lapse, before the node exits.
_STOP_WAIT_S = 5.0
_LONGEST_WAIT_NS = to_ns(10.0)
_LEADING_SAMPLES = 50  # Fewer than the topics' queues hold.


def _from_first_frame(samples: Iterator[Sample]) -> tuple[Frame, Iterator[Sample]]:
    """That frame, and the samples from just before it."""
    leading: deque[Sample] = deque(maxlen=_LEADING_SAMPLES)
    while not isinstance(first := next(samples), Frame):
        leading.append(first)
    return first, itertools.chain(leading, [first], samples)


class CameraNode(StageNode):
    NAME = "camera"

    def prepare(self) -> None:
        # Like any driver, it publishes pictures as they are. The face node sets them upright.
        settings = changed(self.settings, "camera", rotate_deg=0, mirrored=False)
        self._source, self._problem = settings.camera.source, ""
        self.is_live = is_live(self._source)
        if self.is_live:
            live.check_supported(self._source)
            if self.settings.replay.vehicle_csv or self.settings.replay.signs_csv:
                raise InputError("vehicle and signs tables go with a recording, not a live camera")
            self._optics = Optics(settings.camera)
        elif is_table(Path(self._source)):
            raise InputError(f"{self._source}: a gaze table has no pictures; use 'dms analyze'")
        else:
            self._recording = open_input(Path(self._source).expanduser(), settings)

    def connect(self) -> None:
        topics = ["image_raw", "camera_info"]
        # A publisher with nothing to say would hide that the car's own is missing.
        if self.settings.replay.speed_kmh is not None or (
            not self.is_live and self._recording.sources.vehicle
        ):
            topics.append("vehicle_state")
        if not self.is_live and self._recording.sources.signs:
            topics.append("road_signs")
        # A second /clock would upset a running car, so there is one only on simulated time.
        if self.get_parameter("use_sim_time").value and not self.is_live:
            topics.append("/clock")
        self._outputs = {topic: self.publisher(topic) for topic in topics}
        self._pressures = {"face": BackPressure(1), "readiness": BackPressure(IN_FLIGHT)}
        if not self.is_live:
            self.subscribe("face", self._on_face)
            self.subscribe("readiness", self._on_readiness)
            if (placed := self._recording.cabin_from_optical) is not None:
                self.publisher("camera_mounting").publish(self.encoder.mounting(placed))
        stop = threading.Event()
        # Reading blocks, which the executor's thread must not.
        worker = threading.Thread(target=self._work, args=(stop,), daemon=True)
        worker.start()
        self.while_active.callback(worker.join, _STOP_WAIT_S)
        self.while_active.callback(stop.set)

    def _on_face(self, message: Any) -> None:
        self._pressures["face"].answer(from_messages.stamp_ns(message))

    def _on_readiness(self, message: Any) -> None:
        if Reason.NO_INPUT not in message.reasons:
            self._pressures["readiness"].answer(from_messages.stamp_ns(message))

    def statuses(self) -> dict[str, Status]:
        status = self.health(self._problem, source=printable(self._source))
        is_lost = self.is_live and self.is_starved
        return {"status": replace(status, severity=Severity.ERROR) if is_lost else status}

    def _work(self, stop: threading.Event) -> None:
        try:
            (self._watch if self.is_live else self._play)(stop)
        except Exception as error:
            if not stop.wait(_DRAIN_S):
                self.failure = error

    def _publish(self, sample: Frame | VehicleState | RoadSigns) -> None:
        for topic, message in self.encoder.inputs(sample):
            self._outputs[topic].publish(message)
        if isinstance(sample, Frame):
            self.meter.heard()
            self.note_output(sample.stamp_ns)

    def _watch(self, stop: threading.Event) -> None:
        live.keep_watching(self.settings.camera, stop, self._on_picture, self._on_loss)

    def _on_picture(self, image: Array) -> None:
        self._problem, stamp_ns = "", self.now_ns()
        if (speed_kmh := self.settings.replay.speed_kmh) is not None:
            self._publish(VehicleState(stamp_ns, speed_kmh * KMH))
        self._publish(self._optics.frame(stamp_ns, image))

    def _on_loss(self, error: InputError) -> None:
        self._problem = f"{error}; trying again"
        self.warn_now_and_then(self._problem)

    def _wait_for_listeners(self, stop: threading.Event) -> None:
        """A recording played before the other nodes are up would lose its start."""
        while not self._outputs["image_raw"].get_subscription_count() and not stop.wait(0.05):
            self.get_logger().info("Waiting for a subscriber to the images", once=True)
        deadline = time.monotonic() + _STAGES_WAIT_S
        while time.monotonic() < deadline and not stop.wait(0.05):
            if all(map(self.count_publishers, ("face", "gaze", "zone", "readiness"))):
                break
        stop.wait(_DISCOVERY_S)

    def _play(self, stop: threading.Event) -> None:
        self._wait_for_listeners(stop)
        clock = self._outputs.get("/clock")
        pressures = [
            each for topic, each in self._pressures.items() if self.count_publishers(topic)
        ]
        first, samples = _from_first_frame(self._recording.samples)
        # On the wall clock, a recording keeps its intervals but starts now.
        shift_ns = 0 if clock else self.now_ns() - first.stamp_ns
        started, frame_ns = time.monotonic(), first.stamp_ns
        for sample in samples:
            assert not isinstance(sample, CabinGaze)
            frame_ns = sample.stamp_ns if isinstance(sample, Frame) else frame_ns
            # A report may have been latched hours ago, or be on another clock. None is waited for.
            at_ns = min(max(sample.stamp_ns, frame_ns), frame_ns + _LONGEST_WAIT_NS)
            due = started + to_seconds(at_ns - first.stamp_ns) / self.settings.replay.rate
            if stop.wait(max(0.0, due - time.monotonic())):
                return
            for pressure in pressures if isinstance(sample, Frame) else ():
                pressure.make_room_for(sample.stamp_ns + shift_ns)
            if clock:
                clock.publish(
                    make_message("rosgraph_msgs/Clock", clock=self.encoder.time(max(0, at_ns)))
                )
            self._publish(replace(sample, stamp_ns=sample.stamp_ns + shift_ns))
        self.get_logger().info("The recording has ended")
        self.finished = not stop.wait(_DRAIN_S)
