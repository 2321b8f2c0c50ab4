"""Live cameras: V4L2 devices, GStreamer pipelines and network streams."""

from __future__ import annotations

import re
import time
from contextlib import suppress
from typing import Any, Iterator

import av
import cv2

from dms_core.errors import InputError
from dms_core.geometry import Array
from dms_io.video import upright_picture

_DEVICE = re.compile(r"\d{1,2}|/dev/(?!shm/).+")
_PIPELINE = re.compile(r"[\w-]+\s(.*\s)?!\s.+", re.DOTALL)
_URL = re.compile(r"[a-z][a-z0-9+]*://.+", re.IGNORECASE)
_STREAM_TIMEOUT_S = 3.0


def is_live(source: str) -> bool:
    return any(kind.fullmatch(source) for kind in (_DEVICE, _PIPELINE, _URL))


def printable(source: str) -> str:
    """Without what may be a password or a token."""
    if _PIPELINE.fullmatch(source):
        return f"the GStreamer pipeline '{source.split()[0]} ...'"
    if _URL.fullmatch(source):
        scheme, _, rest = source.partition("://")
        return f"{scheme}://{re.split('[/?]', rest.rpartition('@')[2])[0]}"
    return source


def check_supported(source: str) -> None:
    has_gstreamer = re.search(r"GStreamer:\s+YES", cv2.getBuildInformation())
    if _PIPELINE.fullmatch(source) and not has_gstreamer:
        raise InputError(
            "this OpenCV was built without GStreamer; use JetPack's or your system's "
            "python3-opencv in place of the opencv-python-headless wheel"
        )


def live_pictures(source: str) -> Iterator[Array]:
    """Yields each picture as it arrives, and raises InputError when they stop."""
    if _URL.fullmatch(source):
        yield from _stream(source)
    elif _DEVICE.fullmatch(source):
        device = f"/dev/video{source}" if source.isdigit() else source
        yield from _capture(device, cv2.CAP_V4L2)
    else:
        sink = " ! videoconvert ! video/x-raw,format=BGR ! appsink drop=true max-buffers=1"
        yield from _capture(source if "appsink" in source else source + sink, cv2.CAP_GSTREAMER)
    raise InputError(f"{printable(source)} stopped giving pictures")


def _capture(source: str, backend: int) -> Iterator[Array]:
    capture = cv2.VideoCapture(source, backend)
    try:
        if not capture.isOpened():
            raise InputError(f"cannot open {printable(source)}")
        while (result := capture.read())[0]:
            yield result[1]
    finally:
        capture.release()


def _decoded(container: Any, stream: Any) -> Iterator[Any]:
    for packet in container.demux(stream):
        # A stream is joined between key frames, and loses packets on the way.
        with suppress(av.InvalidDataError):
            yield from packet.decode()


def _stream(url: str) -> Iterator[Array]:
    # FFmpeg holds frames back while it studies a stream, and those are stamped late.
    options = {"analyzeduration": "300000"}
    try:
        with av.open(url, options=options, timeout=_STREAM_TIMEOUT_S) as container:
            for stream in container.streams.video[:1]:
                started = time.monotonic()
                for frame in _decoded(container, stream):
                    if container.duration:  # A file behind a URL comes faster than it was filmed.
                        time.sleep(max(0.0, started + (frame.time or 0.0) - time.monotonic()))
                    yield upright_picture(frame, stream)
    except (av.FFmpegError, OSError) as error:
        # The error's own text would repeat the URL.
        raise InputError(f"cannot read {printable(url)}: {error.strerror}") from None
