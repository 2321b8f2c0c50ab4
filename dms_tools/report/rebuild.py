"""`dms report`: finds the results in some folders, and draws or compares them afresh."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Sequence

from dms_core.errors import InputError
from dms_core.settings import Settings
from dms_io.results import REPORT_NAME, SUMMARY_NAME, read_summary
from dms_tools.fleet.comparison import Comparison, Member
from dms_tools.fleet.files import INDEX_NAME, Entry, read_index, write_comparison
from dms_tools.fleet.plan import names_below_common_parent
from dms_tools.report.drive import write_drive_report
from dms_tools.report.fleet import write_fleet_report
from dms_tools.study.stored import open_study


def measured_summary(folder: Path, settings: Settings) -> dict[str, Any]:
    """Older and interrupted results hold no measures, which are then worked out."""
    summary = read_summary(folder)
    if "measures" not in summary:
        summary.update(open_study(folder, summary, settings).summary())
    return summary


def _is_one_drive(folder: Path) -> bool:
    """A folder that was used both ways is what it was last."""
    paths = [path for path in (folder / SUMMARY_NAME, folder / INDEX_NAME) if path.exists()]
    return bool(paths) and max(paths, key=lambda path: path.stat().st_mtime).name == SUMMARY_NAME


def _entries(folder: Path) -> list[Entry]:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    if _is_one_drive(folder):
        return [Entry(folder=".")]
    if (folder / INDEX_NAME).exists():
        return read_index(folder)
    found = sorted(folder.rglob(SUMMARY_NAME))
    if not found:
        raise InputError(f"{folder}: there are no results of 'dms analyze' in it")
    return [Entry(folder=str(path.parent.relative_to(folder))) for path in found]


def _member(name: str, folder: Path, entry: Entry, settings: Settings) -> Member:
    if not entry.has_results:
        return Member(name, folder, entry.problem, entry.participant, entry.group)
    try:
        summary = measured_summary(folder, settings)
    except InputError as error:
        return Member(name, folder, str(error), entry.participant, entry.group)
    participant, group = summary.get("participant"), summary.get("group")
    return Member(name, folder, summary["problem"], participant, group, summary)


def open_fleet(folders: Sequence[Path], settings: Settings) -> Comparison:
    """Each folder holds one drive's results, or many."""
    found = [(folder / entry.folder, entry) for folder in folders for entry in _entries(folder)]
    if not found:
        raise InputError("name a folder of results")
    names = names_below_common_parent([folder for folder, _ in found])
    return Comparison([_member(n.as_posix(), *each, settings) for n, each in zip(names, found)])


def rebuild_report(
    folders: Sequence[Path], out: Path | None, settings: Settings
) -> tuple[Path, list[str]]:
    """The page, and the problem of each drive that could not be counted."""
    if out is None and len(folders) != 1:
        raise InputError("say with --out where the comparison goes")
    out = out or folders[0]
    only_page = out.suffix.lower() in (".html", ".htm") and not out.is_dir()
    page = out if only_page else out / REPORT_NAME
    if len(folders) == 1 and _is_one_drive(folders[0]):
        summary = read_summary(folders[0])
        write_drive_report(open_study(folders[0], summary, settings), summary, folders[0], page)
        return page, []
    comparison = open_fleet(folders, settings)
    if only_page:
        write_fleet_report(comparison, page)
    else:
        write_comparison(comparison, out)
    return page, [member.problem for member in comparison.members if member.problem]
