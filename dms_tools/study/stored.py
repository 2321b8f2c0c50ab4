"""Opens a folder of results, whichever release wrote it."""

from __future__ import annotations

import itertools
import sys
from pathlib import Path
from typing import Any, Mapping

import numpy as np

from dms_core.configuration import FIELDS, settings_from
from dms_core.documents import validated
from dms_core.errors import InputError
from dms_core.geometry import Array
from dms_core.settings import Settings
from dms_decision.cabin import Cabin, Zone, load_cabin
from dms_io.results import SEGMENTS_NAME, SUMMARY_NAME
from dms_io.segments import read_spans
from dms_io.tables import Table
from dms_tools.study.study import Study

_MEASURED_WITH = ("study", "tunneling", "vehicle")
# A participant named 007 is not the number 7.
_TEXT_COLUMNS = {
    *("drive", "participant", "group", "problem", "label", "measure", "first", "second", "test"),
    *("zone", "from_zone", "from", "to", "kind", "id", "class", "type", "level", "detail"),
    *("readiness", "readiness_reasons", "warning", "policy", "sleepiness", "turn_signal", "gear"),
    *("calibration", "glance", "glance_pattern", "lane_change", "transition_counts"),
}
_CHUNK_ROWS = 2000


def open_study(folder: Path, summary: Mapping[str, Any], settings: Settings) -> Study:
    """`settings` stand in for what older results do not record."""
    if made_from := summary.get("provenance"):
        recorded = made_from["settings"].items()
        kept = {n: v for n, v in recorded if n in FIELDS and n.split(".")[0] in _MEASURED_WITH}
        settings, origin = settings_from(kept), f"{folder / SUMMARY_NAME}: cabin"
        cabin = Cabin([validated(Zone, zone, origin) for zone in made_from["cabin"]])
    else:
        cabin = load_cabin(settings)
    spans = read_spans(folder / SEGMENTS_NAME) if (folder / SEGMENTS_NAME).exists() else []
    filmed = summary.get("has_images", Path(summary["input"]).suffix.lower() != ".csv")
    return Study(folder, settings, cabin, spans, filmed)


def read_columns(folder: Path, name: str) -> dict[str, Array]:
    """Numbers are floats with NaN for unknown, but for `stamp_ns`. Text is empty for unknown."""
    path = (folder / name).with_suffix(".csv")
    if not path.is_file():
        names = ", ".join(sorted(each.stem for each in folder.glob("*.csv")))
        raise InputError(f"{folder} has no table '{name}'; there are {names or 'none'}")
    table = Table(path, "t", "onset", "start", "zone", "label", "drive", "id")
    chunks: dict[str, list[Array]] = {column: [] for column in table.columns}
    lines, is_done = iter(table), False
    while not is_done:
        rows = list(itertools.islice(lines, _CHUNK_ROWS))
        for column, parts in chunks.items():
            if column in _TEXT_COLUMNS:
                parts.append(np.array([sys.intern(row.name(column)) for row in rows], object))
            elif column == "stamp_ns":  # A float would lose its last digits.
                parts.append(np.array([int(row.name(column)) for row in rows], np.int64))
            else:
                parts.append(np.array([row.number(column) for row in rows], float))
        is_done = len(rows) < _CHUNK_ROWS
    return {column: np.concatenate(parts) for column, parts in chunks.items()}
