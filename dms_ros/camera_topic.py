"""A camera driver's topics, as frames."""

from __future__ import annotations

from typing import Any, Callable

from dms_core.errors import InputError
from dms_core.measurements import Frame
from dms_io import from_messages
from dms_io.car.sign_sources import CAMERA_INFO_TYPE
from dms_io.image_messages import IMAGE_TYPES, ImageDecoder, raw_topic
from dms_io.optics import Optics
from dms_io.strobe import Strobe
from dms_ros.stage_node import StageNode

_DEPTH = 30  # Deep, so that what is dropped is counted, and so that a video loses no packet.
_LISTED = 5


class CameraTopic:
    """Of the images that are waiting, `deliver` gets the newest, with its frame_id."""

    def __init__(
        self, node: StageNode, optics: Optics, deliver: Callable[[Frame, str], None]
    ) -> None:
        self._node, self._optics, self._deliver = node, optics, deliver
        self._decoder, self._strobe = ImageDecoder(node.settings.camera), Strobe()
        self._entrance = from_messages.Entrance()
        self._fault = ""
        self.unlit = self.malformed = 0
        node.subscribe_to_input("camera_info", [CAMERA_INFO_TYPE], self._on_infos, latched=True)
        self._images = node.subscribe_to_input("image_raw", IMAGE_TYPES, self._on_images, _DEPTH)

    def _on_infos(self, messages: list[Any]) -> None:
        self._optics.reported = from_messages.camera_info(messages[-1])
        if self._optics.reported is None:
            self._node.get_logger().warning(
                "CameraInfo is no calibration; using camera.fov_deg", once=True
            )

    def _on_images(self, messages: list[Any]) -> None:
        node, frame = self._node, None
        node.catch_up()
        node.meter.heard(len(messages))
        for behind, message in zip(range(len(messages))[::-1], messages):
            stamp_ns = self._entrance.stamp_ns(message, node.now_ns())
            if behind > 1:  # The last but one may be wanted, should the last be unlit.
                self._decoder.skip(message, stamp_ns)
                node.meter.dropped += 1
                continue
            for newer in self._frames(message, stamp_ns):
                node.meter.dropped += frame is not None
                frame = newer
        if self._entrance.restamping:
            node.get_logger().warning("The images have no stamps; using their arrival", once=True)
        if frame:
            self._deliver(frame, from_messages.frame_id(messages[-1]))

    def _frames(self, message: Any, stamp_ns: int) -> list[Frame]:
        try:
            pictures = self._decoder.decode(message, stamp_ns)
            frames = [
                self._optics.frame(*each) for each in pictures if not self._strobe.is_unlit(*each)
            ]
        except InputError as error:
            self._fault, self.malformed = f"dropping images: {error}", self.malformed + 1
            self._node.warn_now_and_then(f"Dropping images: {error}")
            return []
        self._fault = "" if pictures else "the video has had no key frame yet"
        self.unlit += len(pictures) - len(frames)
        return frames

    @property
    def problem(self) -> str:
        if not self._node.is_starved:
            return self._fault
        topic = self._images
        if topic.problem:
            return f"no images: {topic.problem}"
        if topic.publishers:
            offer = topic.publishers[0]
            reliability = offer.qos_profile.reliability.name.lower()
            return (
                f"no images on {topic.name}, though {offer.node_name} offers it ({reliability} "
                "QoS, matched): its camera has stopped, or DDS loses large messages; "
                "see docs/cameras.md"
            )
        known = self._node.get_topic_names_and_types()
        images = (name for name, kinds in known if not set(kinds).isdisjoint(IMAGE_TYPES))
        offered = [name for name in images if self._node.count_publishers(name)]
        hint = "nor any other images; check the driver, and ROS_DOMAIN_ID"
        if siblings := [name for name in offered if raw_topic(name) == topic.name]:
            hint = f"but there is a compressed copy: launch with image_topic:={siblings[0]}"
        elif others := [name for name in offered if not name.endswith("/overlay")]:
            hint = f"so set image_topic to one of {', '.join(others[:_LISTED])}"
        return f"no images: nothing publishes {topic.name}, {hint}"
