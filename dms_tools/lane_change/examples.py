"""The five seconds before each lane change of a drive, and stretches of keeping the lane."""

from __future__ import annotations

import itertools
import re
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Sequence

from dms_core.errors import InputError
from dms_core.geometry import Array
from dms_core.judgements import LaneChange
from dms_core.measurements import CabinGaze
from dms_core.settings import Settings
from dms_core.stamps import to_ns, to_seconds
from dms_core.vehicle import VehicleState
from dms_decision.lane_change import WINDOW_S, RecentGlances
from dms_decision.zone_stage import ZoneStage
from dms_io.drive_tables import open_gaze_table
from dms_io.inputs import is_table
from dms_io.results import SEGMENTS_NAME
from dms_io.segments import Span, own_spans, read_spans

_LANE_CHANGE = re.compile(r"(?=.*lane.?change|.*change.?lane).*(left|right)")


@dataclass(frozen=True)
class Example:
    truth: LaneChange
    inputs: dict[str, Array] | None  # None if the gaze was mostly lost.
    mirrors: tuple[str, ...]  # Those that any frame was on, in order.


def find_drives(folder: Path) -> list[Path]:
    """The results of `dms analyze` at any depth, or else the gaze tables."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    tables = (path for path in folder.rglob("[!.]*") if is_table(path) and path.suffix != ".txt")
    drives = sorted(folder.rglob("frames.csv")) or sorted(tables)
    if len(drives) < 2:
        raise InputError(f"{folder}: it takes at least two gaze tables, or folders of results")
    return drives


def _labelled_spans(table: Path) -> list[Span]:
    analysed = table.with_name(SEGMENTS_NAME)
    if table.name == "frames.csv" and analysed.exists():
        return read_spans(analysed)
    spans = own_spans(table)
    if spans is None:
        raise InputError(f"{table}: no column named maneuver, which says when the lane is changed")
    return spans


def _changes(spans: Sequence[Span]) -> Iterator[tuple[int, LaneChange]]:
    for span in spans:
        if (side := _LANE_CHANGE.match(span.label.lower())) and span.start_s > 0:
            yield to_ns(span.start_s), LaneChange[side[1].upper()]


def _is_manoeuvre(span: Span) -> bool:
    return bool(re.search("lane.?change|change.?lane|turn|overtak|merg", span.label.lower()))


def read_examples(table: Path, settings: Settings) -> list[Example]:
    """The rows go through the zone stage, so that a model learns from what it will be given."""
    spans, zones = _labelled_spans(table), ZoneStage(settings)
    changes = deque(sorted(_changes(spans)))
    busy = [span for span in spans if _is_manoeuvre(span)]
    recent, window_ns = RecentGlances(zones.cabin), to_ns(WINDOW_S)
    mirrors: deque[tuple[int, str]] = deque()
    examples, first_ns, keep_ns = [], None, window_ns

    def note(at_ns: int, truth: LaneChange) -> None:
        while mirrors and mirrors[0][0] < at_ns - window_ns:
            mirrors.popleft()
        seen = tuple(zone for zone, _ in itertools.groupby(zone for _, zone in mirrors))
        examples.append(Example(truth, recent.inputs(at_ns), seen))

    for row in open_gaze_table(table, zones.cabin.kinds).samples:
        if isinstance(row, VehicleState):
            zones.add_vehicle(row)
            continue
        assert isinstance(row, CabinGaze)
        first_ns = row.stamp_ns if first_ns is None else first_ns
        if row.stamp_ns - first_ns >= keep_ns:
            # Clear of any manoeuvre, and of the glances that lead up to one.
            t, keep_ns = to_seconds(row.stamp_ns - first_ns), row.stamp_ns - first_ns + window_ns
            if not any(s.start_s - WINDOW_S < t < s.end_s + 2 * WINDOW_S for s in busy):
                note(row.stamp_ns, LaneChange.KEEP)
        while changes and changes[0][0] <= row.stamp_ns - first_ns:
            note(row.stamp_ns, changes.popleft()[1])
        attention = zones.step_table(row)
        recent.add(attention)
        if zones.cabin.roles.get(attention.zone) == "mirror":
            mirrors.append((row.stamp_ns, attention.zone))
    return examples
