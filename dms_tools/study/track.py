"""A drive's frames.csv, as one array for each column."""

from __future__ import annotations

import itertools
import math
from pathlib import Path
from typing import Callable

import numpy as np

from dms_core.errors import InputError
from dms_core.geometry import Array
from dms_core.judgements import UNKNOWN_ZONE, ReadinessState, ZoneKind
from dms_core.vehicle import Gear, TurnSignal
from dms_decision.cabin import OTHER_ZONE, Cabin
from dms_decision.zone_finder import NOT_TRACKED_DEG
from dms_decision.zone_glances import CLOSED, LOST
from dms_decision.zone_stage import ZONE_CENTRE_SIGMA_DEG
from dms_io.tables import Row, Table

_NUMBERS = (
    *("speed_kmh", "face", "calibrated", "head_yaw_deg", "eye_openness", "eyes_open"),
    *("gaze_yaw_deg", "gaze_pitch_deg", "gaze_sigma_deg", "ended_blink_s", "pupil_mm"),
    *("yaw_rate_dps", "steering_deg", "brake", "automated"),
)
_CONSTANTS = {"readiness": ReadinessState, "turn_signal": TurnSignal, "gear": Gear}
_CHUNK_ROWS = 2000
_LONGEST_FRAME_S, _LONGEST_FRAME_PERIODS = 0.25, 2.5  # Beyond both, frames are missing.
_SHUT_OPENNESS = 0.2  # For the results of release 0.1, which do not say whether the eyes are open.


def _read(path: Path, zones: dict[str, int]) -> dict[str, Array]:
    def zone(row: Row, column: str) -> int:
        if (name := row.text(column) or UNKNOWN_ZONE) not in zones:
            raise row.error(f"the cabin has no zone '{name}'; check zone.cabin_file")
        return zones[name]

    def constant(row: Row, column: str) -> int:
        return row.constant(column, _CONSTANTS[column])

    table = Table(path)
    table.require("zone")
    readers: dict[str, Callable[[Row, str], float | None]] = {
        "t": Row.required,
        "zone": zone,
        **dict.fromkeys(_CONSTANTS, constant),
        **dict.fromkeys(_NUMBERS, Row.number),
    }
    chunks: dict[str, list[Array]] = {name: [] for name in readers if name in table.columns}
    lines = iter(table)
    while rows := list(itertools.islice(lines, _CHUNK_ROWS)):
        columns = list(zip(*(row.cells for row in rows)))
        for name, parts in chunks.items():
            # Most columns repeat a few values, each of which is read once.
            cells, read = columns[table.columns[name]], readers[name]
            values = {text: read(row, name) for text, row in dict(zip(cells, rows)).items()}
            values = {text: math.nan if v is None else v for text, v in values.items()}
            kind = np.float64 if name == "t" else np.float32
            parts.append(np.fromiter(map(values.__getitem__, cells), kind, len(cells)))
    if not chunks["t"]:
        raise InputError(f"{path}: the table has no rows")
    return {name: np.concatenate(chunks.pop(name)) for name in list(chunks)}


class Track:
    """Each frame stands for the time until the next. NaN means unknown."""

    def __init__(self, path: Path, cabin: Cabin) -> None:
        self.zones = (*cabin.named, OTHER_ZONE)
        self.is_road = np.array([cabin.kinds[name] is ZoneKind.ROAD for name in self.zones])
        numbers = {UNKNOWN_ZONE: LOST, **{name: index for index, name in enumerate(self.zones)}}
        columns = _read(path, numbers)
        self._present, absent = set(columns), np.broadcast_to(np.float32("nan"), len(columns["t"]))
        self._columns = columns = {**dict.fromkeys((*_NUMBERS, *_CONSTANTS), absent), **columns}

        self.start = columns["t"]
        steps = np.diff(self.start)
        if (steps < 0).any():
            raise InputError(f"{path}: its rows are no longer in the order of t")
        self.period_s = max(1e-4, float(np.median(steps))) if len(steps) else 0.0
        longest_s = max(_LONGEST_FRAME_S, _LONGEST_FRAME_PERIODS * self.period_s)
        self.seconds = np.append(np.where(steps > longest_s, self.period_s, steps), self.period_s)
        self.end = self.start + self.seconds
        self.duration_s = float(self.end[-1])

        unsaid = np.isnan(columns["eyes_open"])
        closed = (columns["eyes_open"] == 0) | unsaid & (columns["eye_openness"] <= _SHUT_OPENNESS)
        self.zone = np.where(closed, CLOSED, columns.pop("zone")).astype(np.int16)
        self.calibrated = columns["calibrated"] != 0
        yaw, pitch, sigma = (columns[f"gaze_{part}_deg"] for part in ("yaw", "pitch", "sigma"))
        centres = np.array([cabin.centres.get(name, (math.nan,) * 2) for name in self.zones])
        at_centre = sigma == ZONE_CENTRE_SIGMA_DEG
        for angle, centre in zip((yaw, pitch), centres.T):
            at_centre &= (self.zone >= 0) & (abs(angle - centre[np.maximum(self.zone, 0)]) < 0.01)
        # Whether the angles were measured, and do not merely stand for a zone's name.
        self.has_angles = self.calibrated & ~closed & ~at_centre & ~np.isnan(yaw + pitch)
        self.eyes_tracked = self.has_angles & (sigma < NOT_TRACKED_DEG)

    def __getitem__(self, column: str) -> Array:
        return self._columns[column]

    def has(self, column: str) -> bool:
        return column in self._present

    def reaches_hz(self, rate: float) -> bool:
        """With some slack, since cameras and rounded times miss their nominal rate."""
        return 0 < self.period_s * rate <= 1.05

    def unseen_s(self) -> dict[str, float]:
        """The time of the frames with no zone, and of missing frames, by its cause."""
        lost, no_face = self.zone == LOST, self["face"] == 0
        causes = {
            "no_frames": self.duration_s - self.seconds.sum(),
            "not_tracked": self.seconds[lost & no_face].sum(),
            "not_calibrated": self.seconds[lost & ~no_face & ~self.calibrated].sum(),
            "gaze_unclear": self.seconds[lost & ~no_face & self.calibrated].sum(),
        }
        return {cause: max(0.0, round(float(seconds), 3)) for cause, seconds in causes.items()}
