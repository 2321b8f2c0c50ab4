"""A fleet's own files: which drives it holds, the tables that sum them up, and its report."""

from pathlib import Path
from typing import List, Literal, Optional, Sequence

from dms_core.documents import Document, validated
from dms_io.results import REPORT_NAME, read_json, write_json
from dms_tools.fleet.comparison import Comparison, Member
from dms_tools.report.fleet import write_fleet_report
from dms_tools.study.tables import write_records

INDEX_NAME = "fleet.json"
_DRIVES, _SEGMENTS = "summary.csv", "summary_by_label.csv"
_GROUPS, _DIFFERENCES = "groups.csv", "group_differences.csv"
FLEET_FILES = (INDEX_NAME, REPORT_NAME, _DRIVES, _SEGMENTS, _GROUPS, _DIFFERENCES)
_DIFFERENCE_COLUMNS = (
    *("label", "measure", "first", "second", "test", "n_first", "n_second"),
    *("difference", "low", "high", "p", "p_holm"),
)


class Entry(Document):
    folder: str
    participant: Optional[str] = None
    group: Optional[str] = None
    problem: Optional[str] = None
    has_results: bool = True


class _Index(Document):
    format_version: Literal[1]
    drives: List[Entry]


def write_index(members: Sequence[Member], out: Path) -> None:
    """Without it, an older run's results would pass for those of a drive that failed or left."""
    drives = [
        {
            **{"folder": m.name, "participant": m.participant, "group": m.group},
            **{"problem": m.problem, "has_results": bool(m.summary)},
        }
        for m in members
    ]
    write_json(out / INDEX_NAME, {"format_version": 1, "drives": drives})


def read_index(folder: Path) -> List[Entry]:
    return validated(_Index, read_json(folder / INDEX_NAME), f"{folder / INDEX_NAME}:").drives


def write_comparison(comparison: Comparison, out: Path) -> None:
    write_records(out / _DRIVES, comparison.drive_records())
    write_records(out / _SEGMENTS, comparison.segment_records(), ("drive", "label"))
    write_records(out / _GROUPS, comparison.group_records, ("label", "measure", "group"))
    differences = [  # A small chance would round to none.
        {**each, **{name: f"{each[name]:.3g}" for name in ("p", "p_holm") if name in each}}
        for each in comparison.differences
    ]
    write_records(out / _DIFFERENCES, differences, _DIFFERENCE_COLUMNS)
    write_fleet_report(comparison, out / REPORT_NAME)
