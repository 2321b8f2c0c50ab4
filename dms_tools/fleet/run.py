"""Analyses many drives, and compares them."""

from __future__ import annotations

from contextlib import closing, suppress
from pathlib import Path
from typing import Callable, Sequence

from dms_core.errors import InputError
from dms_io.inputs import is_table
from dms_io.results import read_summary
from dms_tools.analysis import Job, protect
from dms_tools.fleet import workers
from dms_tools.fleet.comparison import Comparison, Member
from dms_tools.fleet.files import FLEET_FILES, write_comparison, write_index
from dms_tools.provenance import named_files


def analyze_fleet(
    jobs: Sequence[Job],
    out: Path,
    manifest: Path | None = None,
    processes: int | None = None,
    scheduler: str | None = None,
    on_drive: Callable[[Member], None] | None = None,
) -> Comparison:
    if processes and scheduler:
        raise InputError("--jobs is for this machine's cores, and does not go with --scheduler")
    used = [path for j in jobs for path in (j.source, j.folder, *named_files(j.settings).values())]
    protect(used + [manifest] if manifest else used, (out / name for name in FLEET_FILES))
    out.mkdir(parents=True, exist_ok=True)
    if not scheduler:
        _fetch_models_once(jobs)
    found = {}
    run = workers.on_cluster(jobs, scheduler) if scheduler else workers.on_cores(jobs, processes)
    with closing(run) as outcomes:
        for index, outcome in outcomes:
            job = jobs[index]
            found[index] = Member(
                *(job.folder.relative_to(out).as_posix(), job.folder, outcome.problem),
                *(job.participant, job.group),
                read_summary(job.folder) if outcome.has_results else {},
                *(outcome.skipped, outcome.crashed),
            )
            if on_drive:
                on_drive(found[index])
    comparison = Comparison([found[index] for index in range(len(jobs))])
    write_index(comparison.members, out)
    write_comparison(comparison, out)
    return comparison


def _fetch_models_once(jobs: Sequence[Job]) -> None:
    filmed = next((job for job in jobs if job.source.exists() and not is_table(job.source)), None)
    if filmed:
        from dms_perception.model_store import load_models, model_folder

        with suppress(InputError):  # Each drive that needs them will say so.
            load_models(model_folder(filmed.settings.models))
