"""`--hindsight`: goes through a recording once to calibrate, and keeps what the networks saw."""

from __future__ import annotations

import math
import struct
from contextlib import suppress
from typing import IO, Any, Iterable, Iterator

import numpy as np

from dms_core.errors import InputError
from dms_core.measurements import CabinGaze, Direction, Estimate, Frame, Gaze, HeadPose, Sighting
from dms_core.vehicle import VehicleState
from dms_decision.hindsight import FirstPass
from dms_io.recording import Recording, Sample
from dms_tools.chain import Perceived, Perception
from dms_tools.progress import Progress

# The sighting and the driver; then the head, the gaze, the lids, the mouth and the pupil.
_RECORD = struct.Struct("<2q23d")


def _packed(seen: Perceived) -> bytes:
    gaze, unknown = seen.gaze, [math.nan]
    head, aim = gaze.head, gaze.gaze
    numbers = [
        *(
            [*head.axes.flat, *head.position, head.sigma_deg, head.sigma_m]
            if head
            else unknown * 14
        ),
        *([*aim.vector, aim.sigma_deg] if aim else unknown * 4),
    ]
    for part in (gaze.lid_gap_m, gaze.mouth_opening):
        numbers += [part.value, part.sigma] if part else unknown * 2
    return _RECORD.pack(gaze.sighting, gaze.driver_id, *numbers, seen.pupil_mm or 0.0)


def _unpacked(record: bytes, frame: Frame) -> Perceived:
    sighting, driver_id, *numbers = _RECORD.unpack(record)
    values = np.array(numbers)
    parts = (
        HeadPose(values[:9].reshape(3, 3), values[9:12], *numbers[12:14]),
        Direction(values[14:17], numbers[17]),
        Estimate(*numbers[18:20]),
        Estimate(*numbers[20:22]),
    )
    sound: list[Any] = [part if part.is_sound else None for part in parts]
    gaze = Gaze(frame.stamp_ns, Sighting(sighting), driver_id, *sound)
    return Perceived(frame.source, gaze, numbers[22] or None)


def calibrate(
    zones: FirstPass, perception: Perception, recording: Recording, spool: IO[bytes], told: Progress
) -> None:
    """Where the input is damaged it stops, and leaves that for the second pass to report."""
    frames = 0
    with suppress(InputError):
        for sample in recording.samples:
            if isinstance(sample, VehicleState):
                zones.add_vehicle(sample)
                continue
            if isinstance(sample, CabinGaze):
                zones.step_table(sample)
            elif isinstance(sample, Frame):
                seen = perception.perceived(sample, *perception.step(sample))
                spool.write(_packed(seen))
                zones.step_camera(sample.source, seen.gaze)
                if sample.source:
                    continue
            else:
                continue
            frames += 1
            told(frames, recording.frame_count)
    zones.flush()


def as_perceived(samples: Iterable[Sample], spool: IO[bytes]) -> Iterator[Sample | Perceived]:
    """Replaces each frame with what the first pass saw in it."""
    spool.seek(0)
    for sample in samples:
        record = spool.read(_RECORD.size) if isinstance(sample, Frame) else b""
        yield _unpacked(record, sample) if isinstance(sample, Frame) and record else sample
