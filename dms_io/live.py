"""Live cameras: V4L2 devices, GStreamer pipelines and network streams."""

from __future__ import annotations

import logging
import os
import re
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Callable, Iterator

import cv2

from dms_core.errors import InputError
from dms_core.geometry import Array
from dms_core.settings import CameraSettings
from dms_io.source_names import DEVICE, PIPELINE, URL, is_live, printable

_STREAM_TIMEOUT_S = 3.0
_FIRST_RETRY_S, _LAST_RETRY_S = 0.25, 1.0
_STALL_S, _STARTING_PICTURES = 1.0, 10  # Some cameras pause as they start.
_MANUAL_EXPOSURE, _EXPOSURE_UNITS_PER_MS = 1, 10  # as V4L2 defines them


def as_live(camera: CameraSettings) -> CameraSettings:
    """A video stands in for a camera, at its own pace."""
    if is_live(camera.source):
        check_supported(camera.source)
        return camera
    path = Path(camera.source).expanduser()
    if not path.is_file():
        raise InputError(f"{path}: not a camera, a stream or a video file")
    return camera.model_copy(update={"source": f"file://{path.absolute()}"})


def check_supported(source: str) -> None:
    has_gstreamer = re.search(r"GStreamer:\s+YES", cv2.getBuildInformation())
    if PIPELINE.fullmatch(source) and not has_gstreamer:
        raise InputError(
            "this OpenCV was built without GStreamer; use JetPack's or your system's "
            "python3-opencv in place of the opencv-python-headless wheel"
        )


def live_pictures(camera: CameraSettings) -> Iterator[Array]:
    """Yields each picture as it arrives, and raises InputError when they stop."""
    source = camera.source
    if URL.fullmatch(source):
        yield from _stream(source)
    elif DEVICE.fullmatch(source):
        backend = cv2.CAP_V4L2 if sys.platform == "linux" else cv2.CAP_ANY
        yield from _capture(int(source) if source.isdigit() else source, backend, _wishes(camera))
    else:
        sink = " ! videoconvert ! video/x-raw,format=BGR ! appsink drop=true max-buffers=1"
        yield from _capture(source if "appsink" in source else source + sink, cv2.CAP_GSTREAMER, [])
    raise InputError(f"{printable(source)} stopped giving pictures")


def _unbroken(pictures: Iterator[Array]) -> Iterator[Array]:
    """After a stall, the pictures that have queued up would be stamped as new."""
    latest = 0.0
    for count, image in enumerate(pictures):
        stalled_s, latest = time.monotonic() - latest, time.monotonic()
        if count > _STARTING_PICTURES and stalled_s > _STALL_S:
            raise InputError(f"the camera stalled for {stalled_s:.1f} s")
        yield image


def keep_watching(
    camera: CameraSettings,
    stop: threading.Event,
    deliver: Callable[[Array], None],
    complain: Callable[[InputError], None],
) -> None:
    """Reopens a lost camera until told to stop."""
    retry_s = _FIRST_RETRY_S
    while not stop.is_set():
        try:
            for image in _unbroken(live_pictures(camera)):
                if stop.is_set():
                    return
                deliver(image)
                retry_s = _FIRST_RETRY_S
        except InputError as error:
            complain(error)
        stop.wait(retry_s)
        retry_s = min(2 * retry_s, _LAST_RETRY_S)


def _wishes(camera: CameraSettings) -> list[tuple[str, int, float]]:
    """Each setting, with its property and value. The format limits the rest, so it is first."""
    code, exposure_ms = camera.pixel_format.ljust(4).encode(), camera.exposure_ms or 0
    wishes = [
        ("pixel_format", cv2.CAP_PROP_FOURCC, int.from_bytes(code, "little")),
        ("width", cv2.CAP_PROP_FRAME_WIDTH, camera.width or 0),
        ("height", cv2.CAP_PROP_FRAME_HEIGHT, camera.height or 0),
        ("fps", cv2.CAP_PROP_FPS, camera.fps or 0),
        ("exposure_ms", cv2.CAP_PROP_AUTO_EXPOSURE, _MANUAL_EXPOSURE),
        ("exposure_ms", cv2.CAP_PROP_EXPOSURE, round(exposure_ms * _EXPOSURE_UNITS_PER_MS)),
    ]
    return [wish for wish in wishes if getattr(camera, wish[0])]


def _why_closed(source: str | int) -> str:
    """The camera's name, with the cause and its remedy."""
    if not DEVICE.fullmatch(str(source)):
        return f"{printable(str(source))}; try it in gst-launch-1.0"
    device = Path(f"/dev/video{source}" if isinstance(source, int) else source)
    if not device.exists():
        others = ", ".join(sorted(map(str, Path("/dev").glob("video*"))))
        return f"{device}: no such device; {f'try {others}' if others else 'plug a camera in'}"
    if not os.access(device, os.R_OK | os.W_OK):
        return f"{device}: permission denied; join the group 'video', and log in again"
    return f"{device}: another program has it, or it gives no video; see 'v4l2-ctl --list-devices'"


def _capture(
    source: str | int, backend: int, wishes: list[tuple[str, int, float]]
) -> Iterator[Array]:
    capture = cv2.VideoCapture(source, backend)
    try:
        if not capture.isOpened():
            raise InputError(f"cannot open {_why_closed(source)}")
        for _, key, value in wishes:
            capture.set(key, value)
        # A device takes the nearest thing that it has, and says nothing.
        refused = {name for name, key, value in wishes if abs(capture.get(key) - value) > 0.5}
        for name in sorted(refused):
            logging.getLogger("dms").warning(
                "The camera did not take camera.%s; see 'v4l2-ctl --list-formats-ext -L'", name
            )
        while (result := capture.read())[0]:
            yield result[1]
    finally:
        capture.release()


def _stream(url: str) -> Iterator[Array]:
    import av  # Slow to import, and of no use to a device.

    from dms_io.video import upright_picture

    def decoded(container: Any, stream: Any) -> Iterator[Any]:
        for packet in container.demux(stream):
            # A stream is joined between key frames, and loses packets on the way.
            with suppress(av.InvalidDataError):
                yield from packet.decode()

    # FFmpeg holds frames back while it studies a stream, and those are stamped late.
    options = {"analyzeduration": "300000"}
    try:
        with av.open(url, options=options, timeout=_STREAM_TIMEOUT_S) as container:
            for stream in container.streams.video[:1]:
                started = time.monotonic()
                for frame in decoded(container, stream):
                    if container.duration:  # A file behind a URL comes faster than it was filmed.
                        time.sleep(max(0.0, started + (frame.time or 0.0) - time.monotonic()))
                    yield upright_picture(frame, stream)
    except (av.FFmpegError, OSError) as error:
        # The error's own text would repeat the URL.
        raise InputError(f"cannot read {printable(url)}: {error.strerror}") from None
