"""Says what `dms analyze`, with default settings, makes of the unlabelled clips of a data folder.

Run as `python bench/clips.py DATA`, with `dms` on the path. DATA holds clips/.
"""

from __future__ import annotations

import csv
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Dict, List

Rows = List[Dict[str, str]]

CLIP_SPEED_KMH = {"eyes_closed": 80}


def read(path: Path) -> Rows:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def analyze(*arguments: object) -> tuple[Rows, Rows]:
    """The frames, and the events that the driver was told of."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["dms", "analyze", *map(str, arguments), "--out", folder]
        subprocess.run(command, check=True, capture_output=True)
        frames, events = read(Path(folder, "frames.csv")), read(Path(folder, "events.csv"))
    told = [event for event in events if event["level"] != "log"]
    return frames, told


def share(rows: Rows, column: str, value: str) -> str:
    return f"{statistics.mean(row[column] == value for row in rows):.1%}"


def score_clip(clip: Path) -> None:
    frames, events = analyze(clip, "--speed", CLIP_SPEED_KMH.get(clip.stem, 50))
    raised = ", ".join(f"{event['type']} {event['start']}" for event in events) or "no events"
    first = next((row["t"] for row in frames if row["readiness"] == "not_ready"), "never")
    print(f"{clip.name}: face {share(frames, 'face', '1')}; {raised}; not_ready from {first}")


if __name__ == "__main__":
    for video in sorted(Path(sys.argv[1]).glob("clips/*")):
        if video.suffix in (".mp4", ".avi"):
            score_clip(video)
