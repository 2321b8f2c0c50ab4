"""The face node: images in, the driver's landmarks and eye crops out."""

from __future__ import annotations

import time
from typing import Any

from dms_core.errors import InputError
from dms_io import from_messages
from dms_io.optics import Optics
from dms_io.pixels import decode_image
from dms_perception.face_stage import FaceStage
from dms_ros.stage_node import StageNode

_SILENCE_S = 5.0


class FaceNode(StageNode):
    NAME = "face"

    def prepare(self) -> None:
        self._optics = Optics(self.settings.camera)
        self._stage = FaceStage(self.settings)
        self._entrance = from_messages.Entrance()

    def connect(self) -> None:
        self._faces = self.publisher("face")
        self.subscribe_to_input("camera_info", self._on_camera_info)
        self._images = self.subscribe_to_input("image_raw", self._on_image)
        self._heard = time.monotonic()
        self.every(1.0, self._report_silence)

    def _report_silence(self) -> None:
        if time.monotonic() - self._heard > _SILENCE_S:
            topic = self._images.name
            publishers = self.count_publishers(topic)
            self.warn_now_and_then(f"No images on {topic} (publishers: {publishers})")

    def _on_camera_info(self, message: Any) -> None:
        self._optics.reported = from_messages.camera_info(message)
        if self._optics.reported is None:
            self.get_logger().warning(
                "CameraInfo is no calibration; using camera.fov_deg", once=True
            )

    def _on_image(self, message: Any) -> None:
        self._heard = time.monotonic()
        stamp_ns = self._entrance.stamp_ns(message, self.now_ns())
        if self._entrance.restamping:
            self.get_logger().warning("The images have no stamps; using their arrival", once=True)
        try:
            frame = self._optics.frame(stamp_ns, decode_image(message))
        except InputError as error:
            self.warn_now_and_then(f"Dropping images: {error}")
            return
        self._faces.publish(self.encoder.face(self._stage.step(frame), message.header.frame_id))
