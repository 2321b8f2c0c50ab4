"""Labelled spans of a drive, such as junctions, ramps or tasks."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass
from pathlib import Path

from dms_core.errors import InputError
from dms_core.stamps import to_seconds
from dms_io.tables import Row, Table, TimeReader, plain_name
from dms_io.times import Timebase

MAX_SPANS, _MAX_LABELS, MAX_NAME_LENGTH = 100_000, 1000, 200
_OF_ROWS = ("maneuver", "manoeuvre", "segment")  # These label a gaze table's own rows, too.
_LABELS = ("label", *_OF_ROWS, "task", "name")


@dataclass(frozen=True)
class Span:
    label: str
    start_s: float  # from the first frame
    end_s: float


class Spellings:
    """`Novice` and `novice ` are one name, which is written as it first was."""

    def __init__(self) -> None:
        self.known: dict[str, str] = {}

    def __call__(self, name: str) -> str:
        return self.known.setdefault(plain_name(name), name)


def read_spans(path: Path, timebase: Timebase | None = None) -> list[Span]:
    """Spans with `start` and `end` or `duration_s`; or moments `t`, each lasting until the next."""
    table, times = Table(path, "start", "start_s", "t"), TimeReader(timebase)
    column = next((name for name in _LABELS if name in table.columns), None)
    if column is None:
        raise InputError(f"{path}: no column named label")
    start = next((name for name in ("start", "start_s") if name in table.columns), None)
    if start is None:
        spans = _from_moments(table, column, times, from_first_row=False)
    else:
        end = next((n for n in ("end", "end_s", "duration_s") if n in table.columns), "end")
        table.require(end)
        rows = itertools.islice(table, MAX_SPANS + 1)
        spans = [_span(row, column, start, end, times) for row in rows]
    return _checked(path, spans)


def own_spans(gaze_table: Path) -> list[Span] | None:
    """None if the table has no column for them."""
    table = Table(gaze_table)
    column = next((name for name in _OF_ROWS if name in table.columns), None)
    if column is None:
        return None
    return _checked(gaze_table, _from_moments(table, column, TimeReader(), from_first_row=True))


def _span(row: Row, column: str, start: str, end: str, times: TimeReader) -> Span:
    start_s = to_seconds(times.stamp_ns(row, start))
    if end == "duration_s":
        end_s = start_s + row.required(end)
    else:
        end_s = to_seconds(times.stamp_ns(row, end))
    if end_s <= start_s:
        raise row.error("a span must end after its start")
    if not row.name(column):
        raise row.error("a span needs its label")
    return Span(row.name(column), start_s, end_s)


def _from_moments(table: Table, column: str, times: TimeReader, from_first_row: bool) -> list[Span]:
    moments: list[tuple[int, str]] = []
    index = table.columns[column]
    for _, alike in itertools.groupby(table, lambda row: row.cells[index]):
        row = next(alike)
        name = row.name(column) if row.text(column) else ""
        if not moments or name != moments[-1][1]:
            moments.append((times.stamp_ns(row), name))
            if len(moments) > 1 and moments[-1][0] < moments[-2][0]:
                raise row.error(f"t must increase, but {row.text('t')} does not")
            if len(moments) > 2 * MAX_SPANS + 2:
                break
    zero_ns = moments[0][0] if moments and from_first_row else 0
    edges = [*(to_seconds(at_ns - zero_ns) for at_ns, _ in moments), math.inf]
    spans = zip(moments, edges, edges[1:])
    return [Span(name, start, end) for (_, name), start, end in spans if name and end > start]


def _checked(path: Path, spans: list[Span]) -> list[Span]:
    spelt = Spellings()
    spans = [Span(spelt(each.label), each.start_s, each.end_s) for each in spans]
    if len(spans) > MAX_SPANS or len(spelt.known) > _MAX_LABELS:
        raise InputError(f"{path}: past the limit of {MAX_SPANS:,} spans or {_MAX_LABELS:,} labels")
    if any(len(name) > MAX_NAME_LENGTH for name in spelt.known):
        raise InputError(f"{path}: a label is past the limit of {MAX_NAME_LENGTH} letters")
    return sorted(spans, key=lambda span: span.start_s)
