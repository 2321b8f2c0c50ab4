"""Checks the camera, and its view of the driver."""

from __future__ import annotations

import math
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from time import monotonic_ns
from typing import Generator, Iterator

from dms_core.configuration import changed
from dms_core.errors import InputError
from dms_core.measurements import CameraModel, Frame
from dms_core.settings import Settings
from dms_core.stamps import to_ns
from dms_core.status import Severity
from dms_io import live
from dms_io.inputs import open_input
from dms_io.optics import Optics
from dms_io.source_names import is_live, printable
from dms_io.strobe import Strobe
from dms_io.upright import turned
from dms_perception.face_stage import FaceStage
from dms_perception.gaze_stage import GazeStage
from dms_tools.aiming import Aim
from dms_tools.chain import Perception
from dms_tools.doctor.finding import Finding

_WATCH_NS = to_ns(3.0)
_LEAST_UPRIGHT = math.cos(math.radians(50))


def _frames(settings: Settings) -> Generator[Frame, None, None]:
    camera = settings.camera
    if not is_live(camera.source):
        samples = open_input(Path(camera.source).expanduser(), settings).samples
        yield from (sample for sample in samples if isinstance(sample, Frame) and not sample.source)
        return
    live.check_supported(camera.source)
    optics, strobe = Optics(camera), Strobe()
    for image in live.live_pictures(camera):
        if not strobe.is_unlit(monotonic_ns(), image):
            yield optics.frame(monotonic_ns(), image)


def _quarters_to_upright(frame: Frame, settings: Settings) -> int:
    """The mesh finds a face of sorts either way up, but only the right way does it have eyes."""
    faces, gazes, sigmas = FaceStage(settings), GazeStage(settings), {0: math.inf}
    for quarters in range(4):
        image = turned(frame.image, quarters)
        camera = CameraModel.from_fov(image.shape[1], image.shape[0], settings.camera.fov_deg)
        seen = gazes.step(faces.still(replace(frame, image=image, camera=camera)))
        if seen.head and seen.lid_gap_m and -seen.head.axes[1, 2] > _LEAST_UPRIGHT:
            sigmas[quarters] = seen.gaze.sigma_deg if seen.gaze else 90.0
    return min(sigmas, key=sigmas.__getitem__)


def check_camera(settings: Settings) -> Iterator[Finding]:
    perception, aim, name = Perception(settings), Aim(), printable(settings.camera.source)
    perception.prepare()
    first = None
    try:
        with closing(_frames(settings)) as frames:
            for frame in frames:
                first = first or frame
                aim.add(frame, *perception.step(frame), perception.faces[0].choice.why_not)
                if frame.stamp_ns - first.stamp_ns > _WATCH_NS:
                    break
        if first is None:
            raise InputError(f"{name} has no pictures")
    except InputError as error:
        yield Finding("Camera", f"{error}. Name another as 'dms doctor DEVICE'.", Severity.ERROR)
        return
    size = f"{frame.camera.width}x{frame.camera.height}"
    yield Finding("Camera", f"{name} gives {size} at {aim.fps:.0f} frames a second")
    advice = aim.advice()
    is_usable = aim.sees_driver
    if quarters := _quarters_to_upright(frame, changed(settings, "driver", seat_region=None)):
        degrees = (settings.camera.rotate_deg + 90 * quarters) % 360
        advice, is_usable = [f"The picture is turned. Set camera.rotate_deg={degrees}."], False
    for text in advice:
        yield Finding("View", text, Severity.WARN if is_usable else Severity.ERROR)
    if not advice:
        yield Finding("View", "the driver's face and eyes show well")
