"""What the `dms` command shows. Users' text is never read as markup."""

from __future__ import annotations

import logging
from contextlib import contextmanager
from typing import TYPE_CHECKING, Iterator, Mapping

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeRemainingColumn
from rich.progress import Progress as ProgressBar
from rich.table import Table
from rich.text import Text

from dms_core.process import send_log_to

if TYPE_CHECKING:
    from dms_tools.analysis import Analysis
    from dms_tools.evaluation.measures import Figures
    from dms_tools.fleet.comparison import Member
    from dms_tools.progress import Progress

_LISTED_EVENTS = 15
_LEVEL_STYLES = {"info": "cyan", "warning": "yellow", "urgent": "bold red"}

out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def _printable(words: str) -> str:
    """A name from a table must not send the terminal its control codes."""
    return "".join(filter(str.isprintable, words))


def say(words: str) -> None:
    out.print(_printable(words))


def complain(problem: object) -> None:
    err.print(f"dms: {problem}", style="red")


class _EachOnce(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if record.getMessage() not in self._shown:
            self._shown.add(record.getMessage())
            err.print(record.getMessage(), style="dim")


def show_log() -> None:
    send_log_to(_EachOnce())


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    name = TextColumn("{task.description}", markup=False)
    columns = (name, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with ProgressBar(*columns, console=err, transient=True, disable=not err.is_terminal) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _shares(seconds: dict[str, float]) -> str:
    total = sum(seconds.values()) or 1.0
    shown = [(name, part / total) for name, part in seconds.items() if part / total >= 0.005]
    return ", ".join(f"{name} {share:.0%}" for name, share in shown)


def _figure(name: str, value: float | None) -> str:
    if value is None or isinstance(value, int):
        return "-" if value is None else str(value)
    measure = name.partition(" ")[0]
    return (
        f"{value:.1%}" if measure.endswith("_share") else f"{value:.{3 if measure == 'f1' else 2}f}"
    )


def show_scores(title: str, scores: Mapping[str, Figures]) -> None:
    table = Table("", box=None, pad_edge=False)
    for system in scores:
        table.add_column(Text(system), justify="right", overflow="fold")
    for name in next(iter(scores.values())):
        table.add_row(
            Text(_printable(name)),
            *(_figure(name, each.get(name)) for each in scores.values()),
        )
    out.print(title, style="bold")
    out.print(table)
    out.print()


def show_analysis(analysis: Analysis) -> None:
    summary = analysis.summary
    out.print(
        f"{summary['input']}: {summary['duration_s']:.1f} s, {summary['frames']} frames, "
        f"driver seen in {summary['frames_with_face'] / summary['frames']:.0%}",
        style="bold",
    )
    out.print(f"  Zones:     {_shares(summary['zone_s'])}")
    out.print(f"  Readiness: {_shares(summary['readiness_s'])}")
    if summary["speed_assumed_s"]:
        out.print(f"  Speed:     assumed for {summary['speed_assumed_s']:.1f} s, as none was fresh")
    if summary["impossible_speeds"]:
        out.print(f"  Speed:     {summary['impossible_speeds']} impossible, and ignored")
    if summary["image_topic"]:
        topics = (summary[key] for key in ("image_topic", "vehicle_source", "sign_source"))
        out.print(f"  Read:      {', '.join(filter(None, topics))}")
    if summary["sign_problem"]:
        out.print(f"  Signs:     {summary['sign_problem']}")
    out.print(f"  Alarms:    {summary['alarms']}")
    told = [row for row in analysis.events if row[4] != "log"]
    for _, start, _, kind, level, detail in told[:_LISTED_EVENTS]:
        out.print(
            f"  {float(start):7.1f} s  {level:<8}{kind:<18}{detail}", style=_LEVEL_STYLES[level]
        )
    if len(told) > _LISTED_EVENTS:
        out.print(f"  ... and {len(told) - _LISTED_EVENTS} more in events.csv")
    kept = "; they still hold, so they were kept (--force makes them anew)" * analysis.skipped
    out.print(f"  Results:   {analysis.folder}{kept}")
    out.print(f"  Report:    {analysis.folder / 'report.html'}")


def show_member(member: Member) -> None:
    summary = member.summary
    if member.problem:
        kept = summary and f" (results for {summary['duration_s']:.1f} s are in {member.folder})"
        complain(f"{member.problem}{kept or ''}")
    else:
        skipped = "; skipped, as its results still hold" * member.skipped
        say(f"{member.name}: {summary['duration_s']:.1f} s, alarms: {summary['alarms']}{skipped}")
