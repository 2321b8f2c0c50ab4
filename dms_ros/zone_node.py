"""The zone node: each camera's gaze in its own frame in, zones in the cabin out."""

from __future__ import annotations

from functools import partial
from typing import Any

from dms_core.errors import InputError
from dms_core.judgements import Calibration, label
from dms_core.status import Status
from dms_decision import glance_patterns
from dms_decision.profile_keeper import ProfileKeeper
from dms_decision.zone_stage import ZoneStage
from dms_io import from_messages
from dms_io.car.frames import CarFrames, mounting_of
from dms_io.upright import optical_frame_id
from dms_ros.car_topics import VehicleTopics, follow_transforms
from dms_ros.messages import message_type
from dms_ros.stage_node import StageNode

_SAVE_PERIOD_S = 30.0


class ZoneNode(StageNode):
    NAME = "zone"

    def prepare(self) -> None:
        self._stage = ZoneStage(self.settings)
        self._profiles = ProfileKeeper(self._stage, self.settings)
        self._calibration: Calibration | None = None
        self._progress = 0.0
        if self.settings.zone.glance_patterns:
            glance_patterns.load_library()
        if self.settings.profile.name:
            self.get_logger().info(self._profiles.select(self.settings.profile.name))

    def connect(self) -> None:
        self._zones = self.publisher("zone")
        self._frames, self._has_new_frames = CarFrames(self.settings), False
        follow_transforms(self, self._frames, self._note_new_frames)
        VehicleTopics(self, self._stage.add_vehicle)
        for camera, topic in enumerate(self.settings.zone.gaze_topics):
            self.subscribe("gaze", partial(self._on_gaze, camera), named=topic)
        request = message_type("dms_msgs/SelectProfile", "srv")
        service = self.create_service(request, "select_profile", self._select)
        self.while_active.callback(self.destroy_service, service)
        self.every(_SAVE_PERIOD_S, self._profiles.save)
        self.while_active.callback(self._profiles.save, wait=True)

    def _note_new_frames(self) -> None:
        self._has_new_frames = True

    def _mount(self, frame_id: str) -> None:
        self._has_new_frames = False
        placed = self._frames.cabin_from(optical_frame_id(frame_id, self.settings.camera))
        if placed is not None and (mounting := mounting_of(placed, self.settings)):
            self._stage.offer(mounting)

    def _on_gaze(self, camera: int, message: Any) -> None:
        self.catch_up()
        self.meter.heard()
        if self._has_new_frames and camera == 0:
            self._mount(from_messages.frame_id(message))
        for attention in self._stage.step_camera(camera, from_messages.gaze(message)):
            self._zones.publish(self.encoder.zone(attention))
            self.note_output(attention.stamp_ns)
            self._progress = attention.calibration_progress
            if attention.calibration is not self._calibration:
                self._calibration = attention.calibration
                self.get_logger().info(f"Calibration: {label(attention.calibration)}")

    def statuses(self) -> dict[str, Status]:
        state = self._calibration or Calibration.LEARNING
        unsure = state < Calibration.AHEAD and not self.is_starved
        problem = f"finding straight ahead: {self._progress:.0%}" if unsure else ""
        progress = round(self._progress, 2)
        return {
            "status": self.health(problem, calibration=label(state), calibration_progress=progress)
        }

    def _select(self, request: Any, response: Any) -> Any:
        try:
            response.message, response.success = self._profiles.select(request.name), True
        except (InputError, OSError) as error:
            response.message = str(error)
        self.get_logger().info(response.message)
        return response
