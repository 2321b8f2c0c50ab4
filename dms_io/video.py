"""Video files, with their own timestamps and rotation."""

from __future__ import annotations

from fractions import Fraction
from pathlib import Path
from typing import Any, Iterator

import av

from dms_core.errors import InputError
from dms_core.geometry import Array
from dms_core.measurements import Frame
from dms_core.process import check_size
from dms_core.stamps import NS_PER_S, to_seconds
from dms_io.optics import Optics
from dms_io.recording import Recording
from dms_io.upright import turned

# Cameras write tags that are not UTF-8. PyAV before 19 has to be told to pass over them.
LENIENT: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__ < "19" else {}
_CUT_SHORT_S = 0.3
_TICKS_PER_S = 90_000


def upright_picture(frame: Any, stream: Any) -> Array:
    check_size(frame.width, frame.height)
    # PyAV moved the rotation from the stream to the frame after the last release for Python 3.8.
    has_own = hasattr(frame, "rotation")
    degrees = frame.rotation if has_own else stream.side_data.get("DISPLAYMATRIX", 0)
    return turned(frame.to_ndarray(format="bgr24"), -round(degrees / 90))


def _promised_s(stream: Any, period_s: float) -> float:
    """The length that the file's header gives; 0 if it gives none."""
    if "DURATION" in stream.metadata:  # Matroska
        hours, minutes, seconds = (float(part) for part in stream.metadata["DURATION"].split(":"))
        start_s = float((stream.start_time or 0) * stream.time_base)
        return 3600 * hours + 60 * minutes + seconds - start_s
    return float(stream.frames * period_s)


def _frames(path: Path, container: Any, optics: Optics) -> Iterator[Frame]:
    stream = container.streams.video[0]
    check_size(stream.codec_context.width, stream.codec_context.height)
    stream.codec_context.thread_type = "AUTO"
    # A bare H.264 or H.265 stream has no stamps, and its average rate is a made-up 25.
    measured = stream.average_rate if stream.start_time is not None else None
    period_s = 1 / float(measured or stream.guessed_rate or 30)
    stamps: tuple[int, int] | None = None  # the first and the latest
    packets = damaged = 0
    with container:
        for packet in container.demux(stream):
            packets += packet.size > 0
            try:
                frames = packet.decode()
            except av.FFmpegError:
                damaged += stamps is not None  # A file may well start between key frames.
                continue
            for frame in frames:
                # AVI stores no presentation times: its frames are shown in step with decoding.
                ticks = frame.dts if container.format.name == "avi" else frame.pts
                if ticks is not None:
                    stamp_ns = round(ticks * stream.time_base * NS_PER_S)
                else:
                    stamp_ns = stamps[1] + round(period_s * NS_PER_S) if stamps else 0
                stamps = (stamps[0] if stamps else stamp_ns, stamp_ns)
                yield optics.frame(stamp_ns, upright_picture(frame, stream))
        promised_s, all_there = _promised_s(stream, period_s), 0 < stream.frames <= packets
    if stamps is None:
        raise InputError(f"{path}: the video has no readable frames")
    read_s = to_seconds(stamps[1] - stamps[0]) + period_s
    if not all_there and read_s < promised_s - max(_CUT_SHORT_S, 2 * period_s):
        raise InputError(f"{path}: the video is cut short, at {read_s:.1f} s of {promised_s:.1f} s")
    if damaged:
        raise InputError(f"{path}: the video is damaged: {damaged} frames could not be decoded")


def open_video(path: Path, optics: Optics) -> Recording:
    try:
        container = av.open(str(path.absolute()), **LENIENT)
    except av.FFmpegError as error:
        raise InputError(f"{path}: not a video, or one that was cut short") from error
    if not container.streams.video:
        container.close()
        raise InputError(f"{path}: the file has no video in it")

    def frames() -> Iterator[Frame]:
        try:
            yield from _frames(path, container, optics)
        except av.FFmpegError as error:
            raise InputError(f"{path}: the video is damaged: {error.strerror}") from error

    return Recording(frames(), container.streams.video[0].frames or None)


class VideoWriter:
    """Writes H.264 that keeps each frame's time. The first frame sets the size."""

    def __init__(self, path: Path, crf: int = 23, nominal_fps: float = 30.0) -> None:
        self._path, self._crf = path, crf
        self._rate = Fraction(nominal_fps).limit_denominator(1001)
        self._container: Any = None
        self._stream: Any = None
        self._first_ns = 0
        self._last_ticks = -1

    def write(self, stamp_ns: int, image: Array) -> None:
        if self._container is None:
            self._open(stamp_ns, *image.shape[:2])
        stream, codec = self._stream, self._stream.codec_context
        frame = av.VideoFrame.from_ndarray(image, format="bgr24" if image.ndim == 3 else "gray")
        frame = frame.reformat(codec.width, codec.height, "yuv420p")
        ticks = round(to_seconds(stamp_ns - self._first_ns) * _TICKS_PER_S)
        frame.pts = self._last_ticks = max(ticks, self._last_ticks + 1)
        frame.time_base = codec.time_base
        self._container.mux(stream.encode(frame))

    def _open(self, first_ns: int, height: int, width: int) -> None:
        self._first_ns = first_ns
        self._container = av.open(str(self._path.absolute()), "w", "mp4", {"movflags": "faststart"})
        options = {"crf": str(self._crf), "preset": "veryfast", "bf": "0"}
        self._stream = stream = self._container.add_stream("libx264", self._rate, options=options)
        # 4:2:0, the only kind that every player opens, needs even sides.
        codec = stream.codec_context
        codec.width, codec.height = width + width % 2, height + height % 2
        codec.pix_fmt = "yuv420p"
        stream.time_base = codec.time_base = Fraction(1, _TICKS_PER_S)

    def close(self) -> None:
        if self._container is not None:
            self._container.mux(self._stream.encode())
            self._container.close()
