"""Scores `dms analyze`, with default settings, on the clips and drives of a data folder.

Run as `python bench/recorded.py DATA`, with `dms` on the path. DATA holds clips/ and drives/; each
drive has video.mp4, vehicle.csv, signs.csv, truth.csv and staged.csv (due, type, target).
"""

from __future__ import annotations

import csv
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Dict, List

from dms_core.geometry import angle_deg, direction

Rows = List[Dict[str, str]]

IN_TIME_S = 1.0
# A staged episode, about its due time: the longest behaviour, and a margin either side.
EPISODE_S = (-4.0, 3.0)
RECOVERY_S = 5.0
CLIP_SPEED_KMH = {"eyes_closed": 80}


def read(path: Path) -> Rows:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def analyze(*arguments: object) -> tuple[Rows, Rows, float]:
    """The frames, the events that the driver was told of, and the speed against real time."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        command = ["dms", "analyze", *map(str, arguments), "--out", folder]
        subprocess.run(command, check=True, capture_output=True)
        elapsed = time.perf_counter() - started
        frames, events = read(Path(folder, "frames.csv")), read(Path(folder, "events.csv"))
    told = [event for event in events if event["level"] != "log"]
    return frames, told, float(frames[-1]["t"]) / elapsed


def share(rows: Rows, column: str, value: str) -> str:
    return f"{statistics.mean(row[column] == value for row in rows):.1%}"


def score_clip(clip: Path) -> None:
    frames, events, _ = analyze(clip, "--speed", CLIP_SPEED_KMH.get(clip.stem, 50))
    raised = ", ".join(f"{event['type']} {event['start']}" for event in events) or "no events"
    first = next((row["t"] for row in frames if row["readiness"] == "not_ready"), "never")
    print(f"{clip.name}: face {share(frames, 'face', '1')}; {raised}; not_ready from {first}")


def gaze_error_deg(measured: dict[str, str], truth: dict[str, str]) -> float:
    angles = ((float(r["gaze_yaw_deg"]), float(r["gaze_pitch_deg"])) for r in (measured, truth))
    return angle_deg(*(direction(*pair) for pair in angles))


def score_drive(drive: Path) -> None:
    tables = ("--vehicle", drive / "vehicle.csv", "--signs", drive / "signs.csv")
    frames, events, speed = analyze(drive / "video.mp4", *tables)
    staged = read(drive / "staged.csv")
    print(f"{drive.name}: face {share(frames, 'face', '1')}; {speed:.0f} times real time")
    for episode in staged:
        starts = [float(event["start"]) for event in events if event["type"] == episode["type"]]
        lags = [start - float(episode["due"]) for start in starts]
        verdict = next((f"{lag:+.2f} s" for lag in lags if abs(lag) <= IN_TIME_S), "MISSED")
        print(f"  {episode['type']} ({episode['target']}): {verdict}")

    def is_staged(t: str, after_s: float) -> bool:
        return any(EPISODE_S[0] <= float(t) - float(row["due"]) <= after_s for row in staged)

    alarms = [event for event in events if event["level"] != "info"]
    print(f"  alarms elsewhere: {sum(not is_staged(a['start'], EPISODE_S[1]) for a in alarms)}")
    pairs = list(zip(frames, read(drive / "truth.csv")))
    attentive = [row for row, _ in pairs if not is_staged(row["t"], RECOVERY_S)]
    print(f"  ready outside the episodes: {share(attentive, 'readiness', 'ready')}")
    errors = [
        gaze_error_deg(row, truth)
        for row, truth in pairs
        if row["calibrated"] == "1" and row["gaze_yaw_deg"] and truth["zone"]
    ]
    print(f"  mean gaze error once calibrated: {statistics.mean(errors):.1f} degrees")


if __name__ == "__main__":
    data = Path(sys.argv[1])
    for video in sorted(path for path in data.glob("clips/*") if path.suffix in (".mp4", ".avi")):
        score_clip(video)
    for path in sorted(data.glob("drives/*")):
        score_drive(path)
