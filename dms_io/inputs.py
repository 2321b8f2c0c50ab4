"""Opens any recorded input, and joins it with its vehicle and signs tables."""

from __future__ import annotations

import heapq
import itertools
from dataclasses import replace
from pathlib import Path
from typing import Collection, Iterator, Sequence

from dms_core.errors import InputError
from dms_core.measurements import CabinGaze, Frame
from dms_core.settings import ReplaySettings, Settings
from dms_core.stamps import Order, StampOrder, to_seconds
from dms_core.vehicle import KMH, RoadSigns, VehicleState
from dms_io.bags.names import is_bag
from dms_io.drive_tables import open_gaze_table, read_signs_table, read_vehicle_table
from dms_io.optics import Optics
from dms_io.pictures import open_folder
from dms_io.pixels import Depth
from dms_io.recording import Recording, Sample, stamp_order
from dms_io.strobe import Strobe
from dms_io.times import Timebase

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")


def is_table(path: Path) -> bool:
    return path.suffix.lower() in _TABLE_SUFFIXES


def open_input(path: Path, settings: Settings, zone_names: Collection[str] = ()) -> Recording:
    """`zone_names` are those that a gaze table may use."""
    replay = settings.replay
    if replay.vehicle_csv and replay.speed_kmh is not None:
        raise InputError("give a vehicle table or a constant speed, not both")
    recording = _open(path, replay.image_topic, settings, zone_names)
    samples = _with_tables(path, recording, replay)
    if replay.speed_kmh is not None:
        samples = _at_speed(samples, replay.speed_kmh * KMH)
    if replay.other_cameras:
        if not recording.has_images:
            raise InputError(f"{path}: a gaze table cannot be joined with other cameras")
        samples = _with_other_cameras(path, samples, replay.other_cameras, settings)
    own = recording.sources
    vehicle, signs = Path(replay.vehicle_csv).name or own.vehicle, Path(replay.signs_csv).name
    sources = replace(own, vehicle=vehicle, signs=signs or own.signs)
    return replace(recording, samples=samples, sources=sources)


def _with_other_cameras(
    path: Path, samples: Iterator[Sample], others: Sequence[str], settings: Settings
) -> Iterator[Sample]:
    """Bags keep their stamps. Anything else is taken to start with the first camera."""
    for first in samples:
        if isinstance(first, Frame):
            break
        yield first
    assert isinstance(first, Frame)

    def frames(source: int, name: str, start_ns: int) -> Iterator[Frame]:
        own = Path(name).expanduser()
        is_topic = is_bag(path) and name.startswith("/") and not own.exists()
        recording = _open(*((path, name) if is_topic else (own, "")), settings, alone=True)
        if not recording.has_images:
            raise InputError(f"{name}: another camera must be a recording of pictures")
        shift_ns = 0 if is_topic or (is_bag(path) and is_bag(own)) else None
        for frame in recording.samples:
            if isinstance(frame, Frame):
                shift_ns = start_ns - frame.stamp_ns if shift_ns is None else shift_ns
                yield replace(frame, stamp_ns=frame.stamp_ns + shift_ns, source=source)

    streams = (frames(number, name, first.stamp_ns) for number, name in enumerate(others, 1))
    yield from heapq.merge(itertools.chain([first], samples), *streams, key=stamp_order)


def _open(
    path: Path,
    image_topic: str,
    settings: Settings,
    zone_names: Collection[str] = (),
    alone: bool = False,
) -> Recording:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path.is_file() and not path.stat().st_size:
        raise InputError(f"{path}: the file is empty")
    optics = Optics(settings.camera)
    # rosbags and PyAV are slow to import, so each is loaded only for its own kind of input.
    if is_bag(path):
        from dms_io.bags.reader import open_bag

        recording = open_bag(path, image_topic, settings, alone)
    elif path.is_dir():
        recording = open_folder(
            path, settings.replay.folder_fps, optics, Depth(settings.camera.bit_depth)
        )
    elif is_table(path):
        return open_gaze_table(path, zone_names)
    else:
        from dms_io.video import open_video

        recording = open_video(path, optics)
    return replace(recording, samples=_in_time(path, recording.samples))


def _in_time(path: Path, samples: Iterator[Sample]) -> Iterator[Sample]:
    """Drops frames that repeat a stamp or slightly precede one, and a strobe's dark ones."""
    order, first_ns, strobe = StampOrder(), None, Strobe()
    for sample in samples:
        if isinstance(sample, Frame):
            first_ns = sample.stamp_ns if first_ns is None else first_ns
            reached_ns = order.latest_ns or first_ns
            place = order.place(sample.stamp_ns)
            if place is Order.REWIND:
                reached_s = to_seconds(reached_ns - first_ns)
                raise InputError(f"{path}: the stamps jump back in time after {reached_s:.1f} s")
            if place is Order.REPEAT or strobe.is_unlit(sample.stamp_ns, sample.image):
                continue
        yield sample


def _from_first_frame(path: Path, samples: Iterator[Sample]) -> tuple[int, Iterator[Sample]]:
    """The first frame's stamp, and all the samples."""
    leading = []
    for sample in samples:
        leading.append(sample)
        if isinstance(sample, (Frame, CabinGaze)):
            return sample.stamp_ns, itertools.chain(leading, samples)
    raise InputError(f"{path}: there are no frames or rows in it")


def _not_empty(path: Path, samples: Iterator[Sample]) -> Iterator[Sample]:
    yield from _from_first_frame(path, samples)[1]


def _with_tables(path: Path, recording: Recording, replay: ReplaySettings) -> Iterator[Sample]:
    """A table replaces the same kind of sample in the recording."""
    if not (replay.vehicle_csv or replay.signs_csv):
        return _not_empty(path, recording.samples)
    replaced = (
        *((VehicleState,) if replay.vehicle_csv else ()),
        *((RoadSigns,) if replay.signs_csv else ()),
    )
    kept = (sample for sample in recording.samples if not isinstance(sample, replaced))
    first_ns, samples = _from_first_frame(path, kept)
    timebase = Timebase.of(replay, first_ns, recording.clock)
    rows: list[Sample] = []
    if replay.vehicle_csv:
        rows += read_vehicle_table(Path(replay.vehicle_csv).expanduser(), timebase)
    if replay.signs_csv:
        rows += read_signs_table(Path(replay.signs_csv).expanduser(), timebase)
    rows.sort(key=stamp_order)
    shifted = (replace(row, stamp_ns=row.stamp_ns + first_ns) for row in rows)
    return iter(heapq.merge(samples, shifted, key=stamp_order))


def _at_speed(samples: Iterator[Sample], speed_mps: float) -> Iterator[Sample]:
    """It replaces only the speed."""
    for sample in samples:
        if isinstance(sample, (Frame, CabinGaze)):
            yield VehicleState(sample.stamp_ns, speed_mps)
        elif isinstance(sample, VehicleState):
            sample = replace(sample, speed_mps=None)
        yield sample
