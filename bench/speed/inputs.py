"""Recordings of any size, rate and length, made from one clip; and long gaze tables."""

from __future__ import annotations

import itertools
from contextlib import closing
from pathlib import Path
from typing import Any, Iterator

import cv2
import numpy as np

from dms_core.measurements import Frame
from dms_core.settings import Settings
from dms_core.stamps import to_ns
from dms_decision.cabin import load_cabin
from dms_io.bags.writer import BagWriter
from dms_io.inputs import open_input
from dms_io.results import write_csv
from dms_io.video import VideoWriter

TABLE_HZ = 30
_COLUMNS = ("t", "gaze_yaw_deg", "gaze_pitch_deg", "eye_openness", "speed_kmh", "segment")


def frames_of(clip: Path) -> Iterator[Frame]:
    return (each for each in open_input(clip, Settings()).samples if isinstance(each, Frame))


def pictures(clip: Path, width: int, height: int, count: int) -> Iterator[np.ndarray]:
    """The clip forwards and backwards, so that the head never jumps."""
    fitted = []
    for frame in itertools.islice(frames_of(clip), count):
        scale = height / frame.image.shape[0]
        image = cv2.resize(frame.image, None, fx=scale, fy=scale)[:height, :width]
        left, odd = divmod(width - image.shape[1], 2)
        fitted.append(np.pad(image, ((0, 0), (left, left + odd), (0, 0)), "edge"))
    return itertools.islice(itertools.cycle(fitted + fitted[-2:0:-1]), count)


def video(clip: Path, scratch: Path, width: int, height: int, fps: int, seconds: int) -> Path:
    path = scratch / f"{width}x{height}_{fps}_{seconds}.mp4"
    if not path.exists():
        with closing(VideoWriter(path, nominal_fps=fps)) as writer:
            for index, image in enumerate(pictures(clip, width, height, fps * seconds)):
                writer.write(to_ns(index / fps), image)
    return path


def folder(source: Path, scratch: Path) -> Path:
    (scratch / "pictures").mkdir()
    for index, frame in enumerate(frames_of(source)):
        cv2.imwrite(str(scratch / "pictures" / f"{index}.jpg"), frame.image)
    return scratch / "pictures"


def bag(source: Path, scratch: Path) -> Path:
    with closing(BagWriter(scratch / "bag", "camera")) as writer:
        for frame in frames_of(source):
            writer.write(frame)
    return scratch / "bag"


def gaze_table(scratch: Path, hours: float, angles: bool = True) -> Path:
    path, cabin = scratch / "gaze.csv", load_cabin(Settings())
    rows = _gaze_rows(hours)
    if angles:
        write_csv(path, _COLUMNS, rows)
    else:
        zones = ((r[0], "" if r[1] == "" else cabin.zone_at(r[1], r[2]), r[4]) for r in rows)
        write_csv(path, ("t", "zone", "speed_kmh"), zones)
    return path


def _gaze_rows(hours: float) -> Iterator[tuple[Any, ...]]:
    """A fifth of the looks are off the road, and now and then one is long or the gaze is lost."""
    random, centres = np.random.default_rng(0), list(load_cabin(Settings()).centres.values())
    frames = iter(range(round(hours * 3600 * TABLE_HZ)))
    while True:
        away = random.random() < 0.2
        place = centres[random.integers(len(centres))] if away else random.normal(0, (6, 2))
        seconds, lost = (
            4 if random.random() < 0.02 else random.uniform(0.3, 1.2),
            random.random() < 0.01,
        )
        for frame in itertools.islice(frames, round(seconds * TABLE_HZ)):
            yaw, pitch = ("", "") if lost else random.normal(place, 0.4).round(2).tolist()
            t, speed = frame / TABLE_HZ, 70 + 50 * np.sin(frame / 5000)
            label = ("junction", "", "ramp", "", "bend", "")[int(t / 30) % 6]
            yield f"{t:.3f}", yaw, pitch, int(frame % 130 > 4), f"{speed:.1f}", label
        if frame + 1 == round(hours * 3600 * TABLE_HZ):
            return
