"""The face node: images in, the driver's landmarks and eye crops out."""

from __future__ import annotations

import time
from typing import Any

from rclpy.qos import ReliabilityPolicy

from dms_core.errors import InputError
from dms_io import from_messages
from dms_io.optics import Optics
from dms_io.pixels import decode_image
from dms_perception.face_stage import FaceStage
from dms_ros.stage_node import StageNode
from dms_ros.topics import best_effort

_SILENCE_S = 5.0


class FaceNode(StageNode):
    NAME = "face"

    def prepare(self) -> None:
        self._optics = Optics(self.settings.camera)
        self._stage = FaceStage(self.settings)
        self._entrance = from_messages.Entrance()

    def connect(self) -> None:
        self._faces = self.publisher("face")
        self.subscribe("camera_info", self._on_camera_info, best_effort("camera_info"))
        self._images: Any = None
        self._reliable = False
        self._heard = time.monotonic()
        self.every(0.25, self._find_camera)

    def _find_camera(self) -> None:
        """Subscribes as the camera publishes.

        A reliable subscriber cannot hear a best-effort camera, and a best-effort one loses most
        large images even from a reliable camera.
        """
        silent_s = time.monotonic() - self._heard
        if self._images and silent_s < 1.0:
            return
        topic = self.resolve_topic_name("image_raw")
        cameras = self.get_publishers_info_by_topic(topic)
        reliable = all(c.qos_profile.reliability == ReliabilityPolicy.RELIABLE for c in cameras)
        if cameras and (self._images is None or reliable != self._reliable):
            if self._images:
                self.destroy_subscription(self._images)
            qos = None if reliable else best_effort("image_raw")
            self._images, self._reliable = self.subscribe("image_raw", self._on_image, qos), reliable
        if silent_s > _SILENCE_S:
            self.warn_now_and_then(f"No images on {topic}, which has {len(cameras)} publishers")

    def _on_camera_info(self, message: Any) -> None:
        self._optics.reported = from_messages.camera_info(message)
        if self._optics.reported is None:
            self.get_logger().warning("CameraInfo is no calibration; using camera.fov_deg", once=True)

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
