"""Writes a drive's measures as tables."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any, Iterable, Iterator, Mapping, Sequence

import numpy as np

from dms_core.judgements import label
from dms_io import results
from dms_io.tables import as_text
from dms_tools.study.fixations import SACCADE_TIMING_HZ
from dms_tools.study.study import Study, flat

_TRANSITION_COLUMNS = ("label", "from", "to", "count", "probability", "mean_s", "mean_deg")
_SEQUENCE_COLUMNS = (
    *("start", "end", "duration_s", "zone", "from_zone", "transition_s", "transition_deg"),
    *("bridged_s", "cut"),
)
_FIXATION_COLUMNS = (
    *("start", "end", "duration_s", "yaw_deg", "pitch_deg", "zone", "saccade_deg", "saccade_s"),
)


def _cell(value: Any) -> object:
    if isinstance(value, str):
        return as_text(value)
    if isinstance(value, float):
        return "" if math.isnan(value) else results.cell(value, 4).rstrip("0").rstrip(".")
    return int(value) if isinstance(value, bool) else value


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """Text stays text in a spreadsheet, and None and NaN are empty."""
    results.write_csv(path, columns, (list(map(_cell, row)) for row in rows))


def write_records(
    path: Path, records: Sequence[Mapping[str, Any]], first: Sequence[str] = ()
) -> None:
    columns = list(dict.fromkeys([*first, *(name for record in records for name in record)]))
    write_table(path, columns, (map(record.get, columns) for record in records))


def zone_records(study: Study) -> list[dict[str, Any]]:
    """A row for each zone, and then for the rest of the drive's time."""
    figures, kinds = study.whole["measures"], study.cabin.kinds
    off_road = {
        "glances": figures["off_road_glances"],
        "per_minute": figures["off_road_per_minute"],
        **{name: figures[f"off_road_{name}"] for name in ("min_s", "mean_s", "max_s")},
        "total_s": figures["eyes_off_road_s"],
        "share": figures["eyes_off_road_share"],
    }
    return [
        *({"zone": n, "kind": label(kinds[n]), **own} for n, own in study.whole["zones"].items()),
        {"zone": "(off the road)", **off_road},
        {"zone": "(eyes closed)", "total_s": figures["closed_s"]},
        {"zone": "(lost)", "total_s": figures["lost_s"]},
    ]


def _glance_rows(study: Study) -> Iterator[tuple[Any, ...]]:
    measures, glances = study.glances, study.glances.glances
    zones = np.array(study.track.zones, object)[glances.zone]
    columns = (
        *(glances.start, glances.end, glances.end - glances.start, zones),
        *(np.where(glances.follows, np.roll(zones, 1), ""), measures.transition_s),
        *(measures.transition_deg.round(1), glances.bridged_s, measures.is_cut),
    )
    return zip(*(column.tolist() for column in columns))


def _fixation_rows(study: Study) -> Iterable[tuple[Any, ...]]:
    found = study.fixations
    if found is None:
        return ()
    zones = np.array([*study.track.zones, "", ""], object)[found.zone]  # LOST counts from the end.
    timed = study.track.reaches_hz(SACCADE_TIMING_HZ)
    columns = (
        *(
            found.start,
            found.end,
            found.end - found.start,
            found.yaw.round(2),
            found.pitch.round(2),
        ),
        *(zones, found.saccade_deg.round(2), found.saccade_s * (1 if timed else np.nan)),
    )
    return zip(*(column.tolist() for column in columns))


def _span_rows(study: Study) -> Iterator[list[Any]]:
    for span in study.spans:
        measures = study.measure([(span.start_s, span.end_s)])
        moves = "; ".join(f"{t['from']}>{t['to']} {t['count']}" for t in measures["transitions"])
        yield [span.label, span.start_s, span.end_s, *flat(measures).values(), moves]


def write_tables(study: Study, folder: Path) -> None:
    write_records(folder / results.GLANCES_NAME, zone_records(study))
    write_table(folder / results.SEQUENCE_NAME, _SEQUENCE_COLUMNS, _glance_rows(study))
    write_table(folder / results.FIXATIONS_NAME, _FIXATION_COLUMNS, _fixation_rows(study))
    parts = {"": {"spans": 1, **study.whole}, **study.by_label}
    moves = [{"label": name, **row} for name, own in parts.items() for row in own["transitions"]]
    write_records(folder / results.TRANSITIONS_NAME, moves, _TRANSITION_COLUMNS)
    rows = [{"label": name, "spans": own["spans"], **flat(own)} for name, own in parts.items()]
    write_records(folder / results.MEASURES_NAME, rows)
    columns = ("label", "start", "end", *flat(study.whole), "transition_counts")
    write_table(folder / results.SEGMENTS_NAME, columns, _span_rows(study))
