"""`dms analyze`, for one drive or for many, with what it shows."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Sequence

from dms_core.errors import InputError
from dms_core.settings import Settings
from dms_io.results import REPORT_NAME
from dms_tools import terminal
from dms_tools.analysis import Analysis, Job, Options, analyze

if TYPE_CHECKING:
    from dms_tools.fleet.comparison import Member

_CRASHED, _BAD_INPUT = 1, 2


def analyze_one(job: Job, scheduler: str | None = None) -> None:
    if scheduler:
        from dms_tools.fleet.workers import on_cluster

        ((_, outcome),) = on_cluster([job], scheduler)
        if not outcome.has_results:
            raise InputError(outcome.problem)
        result = Analysis.in_folder(job.folder, outcome.skipped)
    else:
        with terminal.progress_bar(job.source.name) as progress:
            result = analyze(job, progress)
    result.check()
    terminal.show_analysis(result)


def analyze_many(
    inputs: Sequence[Path],
    manifest: Path | None,
    out: Path,
    settings: Settings,
    options: Options,
    processes: int | None,
    scheduler: str | None,
) -> int:
    """Returns the exit status."""
    from dms_tools.fleet import plan, run
    from dms_tools.report.findings import of_fleet

    if manifest and inputs:
        raise InputError("give INPUTs or a --manifest, not both")
    if manifest:
        jobs = plan.manifest_jobs(manifest, out, settings, options)
    else:
        jobs = plan.listed_jobs(inputs, out, settings, options)
    done: list[Member] = []
    with terminal.progress_bar("drives") as progress:

        def on_drive(member: Member) -> None:
            done.append(member)
            progress(len(done), len(jobs))
            terminal.show_member(member)

        progress(0, len(jobs))
        comparison = run.analyze_fleet(jobs, out, manifest, processes, scheduler, on_drive)
    terminal.out.print()
    for finding in of_fleet(comparison):
        terminal.say(finding)
    terminal.say(f"The comparison is in {out / REPORT_NAME}")
    if any(member.crashed for member in done):
        return _CRASHED
    return _BAD_INPUT if any(member.problem for member in done) else 0
