"""Measures the driver through a calibration, from a recording or from a camera with prompts."""

from __future__ import annotations

from collections import deque
from pathlib import Path
from time import monotonic_ns
from typing import Callable, Sequence

from dms_core.errors import InputError
from dms_core.measurements import Frame
from dms_core.settings import Settings
from dms_core.stamps import to_seconds
from dms_io.inputs import open_input
from dms_io.live import check_supported, live_pictures
from dms_io.optics import Optics
from dms_io.strobe import Strobe
from dms_tools.calibration.examples import Seen
from dms_tools.calibration.prompts import PROMPT_S, Prompt
from dms_tools.chain import Perception
from dms_tools.progress import Progress

MAX_RECORDING_S = 3600.0
_PATIENCE_S = 20.0


def watch_recording(path: Path, settings: Settings, progress: Progress) -> Seen:
    recording = open_input(path, settings)
    if not recording.has_images:
        raise InputError(f"{path}: a calibration needs pictures of the driver, not a gaze table")
    perception = Perception(settings)
    seen: Seen = []
    for frame in recording.samples:
        if isinstance(frame, Frame):
            seen.append((frame.source, perception.step(frame)[1]))
            if to_seconds(frame.stamp_ns - seen[0][1].stamp_ns) > MAX_RECORDING_S:
                raise InputError(f"{path}: longer than the limit of {MAX_RECORDING_S:g} s")
            progress(len(seen), recording.frame_count)
    return seen


def watch_camera(
    settings: Settings, prompts: Sequence[Prompt], tell: Callable[[Prompt, Prompt | None], None]
) -> Seen:
    """The prompts' time starts when the driver is first seen. `tell` gets the next one too."""
    check_supported(settings.camera.source)
    perception, optics, waiting = Perception(settings), Optics(settings.camera), deque(prompts)
    seen: Seen = []
    opened_ns, strobe = None, Strobe()
    for image in live_pictures(settings.camera):
        stamp_ns = monotonic_ns()
        if strobe.is_unlit(stamp_ns, image):
            continue
        opened_ns = opened_ns or stamp_ns
        _, gaze = perception.step(optics.frame(stamp_ns, image))
        if not (seen or gaze.head):
            if to_seconds(stamp_ns - opened_ns) > _PATIENCE_S:
                raise InputError(f"no driver is in view: {perception.faces[0].choice.why_not}")
            continue
        seen.append((0, gaze))
        elapsed_s = to_seconds(stamp_ns - seen[0][1].stamp_ns)
        if waiting and elapsed_s >= waiting[0].at_s:
            tell(waiting.popleft(), waiting[0] if waiting else None)
        if elapsed_s > prompts[-1].at_s + PROMPT_S:
            break
    return seen
