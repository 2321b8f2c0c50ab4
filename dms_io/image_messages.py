"""One decoder for a camera's messages, live and from bags: raw, compressed or video."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any, Iterator, Tuple

from dms_core.errors import InputError
from dms_core.geometry import Array
from dms_core.process import check_size
from dms_core.settings import CameraSettings
from dms_io.pixels import Depth, decode_compressed, decode_raw

IMAGE_TYPES = (
    "sensor_msgs/msg/Image",
    "sensor_msgs/msg/CompressedImage",
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket",
    "foxglove_msgs/msg/CompressedVideo",
)
_TRANSPORTS = ("compressed", "ffmpeg", "foxglove", "h264")
# As a format or an encoder's name spells them: "h264", "libx264", "hevc_nvenc;nv12;bgr8;bgr8".
_CODECS = {"h264": re.compile(r"[hx]\.?264|avc"), "hevc": re.compile(r"[hx]\.?265|hevc")}
Picture = Tuple[int, Array]  # with its stamp


def raw_topic(topic: str) -> str:
    """The topic of which this is the compressed copy, or else itself."""
    parent, slash, last = topic.rpartition("/")
    return parent if slash and last in _TRANSPORTS else topic


def camera_info_topic(image_topic: str) -> str:
    folder, slash, _ = raw_topic(image_topic).rpartition("/")
    return f"{folder}{slash}camera_info"


def _codec(message: Any) -> str | None:
    name = (message.format if hasattr(message, "format") else message.encoding).lower()
    codec = next((codec for codec, spelling in _CODECS.items() if spelling.search(name)), None)
    if codec is None and (hasattr(message, "pts") or hasattr(message, "timestamp")):
        raise InputError(f"the video codec '{name[:40]}' is not supported; use H.264 or H.265")
    return codec


class ImageDecoder:
    """For one topic."""

    def __init__(self, settings: CameraSettings) -> None:
        self._depth = Depth(settings.bit_depth)
        self._video: Any = None
        self._has_begun = False

    def decode(self, message: Any, stamp_ns: int) -> list[Picture]:
        """Video gives nothing before its first key frame, and may hold pictures back."""
        if codec := _codec(message):
            return list(self._pictures(self._feed(codec, message, stamp_ns)))
        decode = decode_raw if hasattr(message, "encoding") else decode_compressed
        return [(stamp_ns, decode(message, self._depth))]

    def skip(self, message: Any, stamp_ns: int) -> None:
        """For a message whose picture is not wanted. Later frames of a video build on it."""
        with suppress(InputError):
            if codec := _codec(message):
                self._feed(codec, message, stamp_ns)

    def finish(self) -> list[Picture]:
        return list(self._pictures(self._video.decode(None))) if self._video else []

    def _feed(self, codec: str, message: Any, stamp_ns: int) -> list[Any]:
        import av  # Slow to import, and most cameras send no video.

        if self._video is None or self._video.name != codec:
            self._video = av.CodecContext.create(codec, "r")
        if not len(message.data):  # To FFmpeg, an empty packet is the end.
            return []
        packet = av.Packet(bytes(message.data))
        packet.pts = stamp_ns
        try:
            frames = self._video.decode(packet)
        except av.FFmpegError:
            if self._has_begun:
                raise InputError("a video packet is damaged") from None
            return []
        self._has_begun |= bool(frames)
        return list(frames)

    @staticmethod
    def _pictures(frames: list[Any]) -> Iterator[Picture]:
        for frame in frames:
            check_size(frame.width, frame.height)
            yield frame.pts, frame.to_ndarray(format="bgr24")
