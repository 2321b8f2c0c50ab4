"""Renders the Euro NCAP matrix, runs the whole product on it, and sums up each case."""

from __future__ import annotations

import statistics
from pathlib import Path
from typing import Sequence

from dms_core.settings import Settings
from dms_core.workers import workers
from dms_io.results import write_csv
from dms_tools.evaluation.drives import score_drive
from dms_tools.evaluation.measures import Figures, mean
from dms_tools.evaluation.ncap_cases import CAMERAS, CASES, FORWARD_VIEW, drive_of
from dms_tools.evaluation.systems import PRODUCT
from dms_tools.progress import Progress, unwatched
from dms_tools.simulation import render_once


def _run_drive(folder: Path, driver: int, camera: str, settings: Settings) -> Figures:
    script, starts = drive_of(driver, camera)
    render_once(script, folder, Settings())
    rows = ((start_s, start_s + case.due_s, case.type, case.name) for start_s, case in starts)
    write_csv(folder / "staged.csv", ("onset", "due", "type", "target"), rows)
    return score_drive(folder, settings, None, unwatched)[PRODUCT]


def sum_up(drives: Sequence[Figures]) -> Figures:
    """Each drive's figures hold one lag for each case, in order."""
    lags = [[lag for name, lag in drive.items() if name.startswith("lag_s")] for drive in drives]
    by_case = dict(zip((f"{case.type}: {case.name}" for case in CASES), zip(*lags)))
    groups = {f" [{name}]": [name] for name in by_case}
    for kind in dict.fromkeys(case.type for case in CASES):
        groups[f" [all {kind}]"] = [name for name in by_case if name.startswith(f"{kind}:")]
    groups[" [all but forward phones]"] = [n for n in by_case if not n.endswith(FORWARD_VIEW)]
    groups[" [all]"] = list(by_case)
    figures: Figures = {
        f"in_time_share{group}": mean(lag is not None for name in names for lag in by_case[name])
        for group, names in groups.items()
    }
    in_time = [lag for row in lags for lag in row if lag is not None]
    figures["median_lag_s"] = statistics.median(in_time) if in_time else None
    for count in ("alarms_elsewhere", "ready_when_due"):
        figures[count] = sum(int(drive[count] or 0) for drive in drives)
    figures["drives"] = len(drives)
    return figures


def score_matrix(
    folder: Path, drivers: int, settings: Settings, progress: Progress
) -> dict[str, Figures]:
    """The figures of each camera place, and of all together. It works on every core."""
    drives: dict[str, list[Figures]] = {name: [] for name in (*CAMERAS, "all")}
    with workers() as submit:
        jobs = [
            (camera, submit(_run_drive, folder / f"{camera}_{driver}", driver, camera, settings))
            for driver in range(drivers)
            for camera in CAMERAS
        ]
        for done, (camera, job) in enumerate(jobs):
            progress(done, len(jobs))
            for name in (camera, "all"):
                drives[name].append(job.result())
    return {name: sum_up(scored) for name, scored in drives.items()}
