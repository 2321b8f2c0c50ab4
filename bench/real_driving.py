"""Counts the alarms that real, attentive driving raises, and checks that staged glances are caught.

Run as `python bench/real_driving.py DATA [KEY=VALUE]...`. DATA holds dreyeve/ and on_road_gaze.csv.
"""

from __future__ import annotations

import csv
import itertools
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Dict, List

import numpy as np

from dms_core.configuration import load_settings
from dms_io.results import write_csv
from dms_tools.analysis import Analysis, Job, analyze

Rows = List[Dict[str, str]]

SETTINGS = load_settings(assignments=sys.argv[2:])
GLANCE_S, GLANCE_EVERY_S, TARGETS = 4.0, 30.0, ("lap", "center_stack", "cluster", "glovebox")
NOISE_DEG, SEEDS = 5.0, (0, 1, 2)
OF_THE_DRIVER = {"long_distraction", "short_distraction", "phone_use", "road_center", "attend"}
OF_THE_DRIVER |= {"addw", "eyes_off", "microsleep", "sleep", "drowsy", "unresponsive"}


def read(path: Path) -> Rows:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def run(rows: Rows) -> Analysis:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "gaze.csv")
        write_csv(table, list(rows[0]), (list(row.values()) for row in rows))
        return analyze(Job(table, Path(folder, "out"), SETTINGS))


def alarms(result: Analysis) -> list[str]:
    return [event[3] for event in result.events if event[4] in ("warning", "urgent")]


def score_zones(drives: list[Rows]) -> None:
    raised, logged, hours, impossible, while_lost = Counter(), Counter(), 0.0, 0, 0
    for rows in drives:
        result = run(rows)
        raised.update(alarms(result))
        logged.update(event[3] for event in result.events)
        hours += result.summary["duration_s"] / 3600
        impossible += result.summary["impossible_speeds"]
        lost = {round(float(row["t"]), 3) for row in rows if not row["zone"]}
        while_lost += sum(e[3] in OF_THE_DRIVER and float(e[1]) in lost for e in result.events)
    total = sum(raised.values())
    print(f"dreyeve: {total} alarms in {hours:.2f} h, {total / hours:.2f} an hour: {dict(raised)}")
    print(f"  all events: {dict(logged)}")
    print(f"  raised during tracker loss: {while_lost}; impossible speeds: {impossible}")


def score_spliced(drives: list[Rows]) -> None:
    staged = caught = due_alarm = alarmed = 0
    targets, lags = itertools.cycle(TARGETS), []
    for rows in drives:
        rows, starts = [dict(row) for row in rows], []
        for start in np.arange(GLANCE_EVERY_S / 2, float(rows[-1]["t"]) - 10, GLANCE_EVERY_S):
            glance = [row for row in rows if 0 <= float(row["t"]) - start < GLANCE_S]
            target = next(targets)
            for row in glance:
                row["zone"] = target
            starts.append((start, all(float(row["speed_kmh"]) >= 20 for row in glance)))
        events = [event for event in run(rows).events if event[3] == "long_distraction"]
        for start, fast in starts:
            found = [event for event in events if abs(float(event[1]) - start - 3) <= 1]
            staged, caught, due_alarm = staged + 1, caught + bool(found), due_alarm + fast
            alarmed += fast and any(event[4] != "log" for event in found)
            lags += [float(event[1]) - start - 3 for event in found]
    print(
        f"  spliced glances: {caught} of {staged} within 1 s ({min(lags):+.2f} to {max(lags):+.2f})"
    )
    print(f"  of the {due_alarm} at 20 km/h or more, {alarmed} were alarms")


def score_angles(rows: Rows, seed: int) -> None:
    random, raised = np.random.default_rng(seed), Counter()
    for _, drive in itertools.groupby(rows, lambda row: (row["subject"], row["drive"])):
        noisy = []
        for row in drive:
            angles = ("gaze_yaw_deg", "gaze_pitch_deg")
            moved = {name: f"{random.normal(float(row[name]), NOISE_DEG):.2f}" for name in angles}
            noisy.append({"t": row["t"], **moved, "speed_kmh": "72"})
        raised.update(alarms(run(noisy)))
    print(f"on_road_gaze, seed {seed}: {sum(raised.values())} alarms: {dict(raised)}")


if __name__ == "__main__":
    data = Path(sys.argv[1])
    for seed in SEEDS:
        score_angles(read(data / "on_road_gaze.csv"), seed)
    real = [read(path) for path in sorted(data.glob("dreyeve/*.csv"))]
    score_zones(real)
    score_spliced(real)
