"""Times the study tools as users run them: python bench/study.py DATA [fleet|tables|videos]...

DATA holds dreyeve/. The long tables and videos are made here. It needs Chromium and Playwright.
"""

from __future__ import annotations

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import Iterator

import numpy as np
from playwright.sync_api import sync_playwright

from dms_core.resources import resource
from dms_core.settings import Settings
from dms_core.stamps import to_ns
from dms_decision.cabin import load_cabin
from dms_io.inputs import open_input
from dms_io.results import write_csv
from dms_io.video import VideoWriter

HZ = 30
COLUMNS = ("t", "gaze_yaw_deg", "gaze_pitch_deg", "eye_openness", "speed_kmh", "segment")
QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
QUIET += " --disable-component-update --disable-sync"


def analyze(title: str, out: Path, *arguments: object) -> None:
    command = [
        sys.executable,
        "-m",
        "dms_tools",
        "analyze",
        *map(str, arguments),
        "--out",
        str(out),
    ]
    started_s = time.monotonic()
    _, status, used = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    took_s, page = time.monotonic() - started_s, out / "report.html"
    assert status == 0
    cells = (
        *(f"{took_s:.1f} s", f"{used.ru_maxrss / 1024:.0f} MB"),
        *(f"{page.stat().st_size / 1e6:.1f} MB", f"{opening_s(page):.1f} s"),
    )
    print(f"| {title} | {' | '.join(cells)} |", flush=True)


def opening_s(page: Path) -> float:
    """From asking for the page until every figure is drawn, in a browser that has just started."""
    with sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=QUIET.split(),
            chromium_sandbox=os.geteuid() != 0,
        )
        tab = browser.new_page()
        tab.goto(page.as_uri())
        return float(tab.wait_for_selector("body[data-drawn]").get_attribute("data-drawn")) / 1000


def gaze_rows(hours: float) -> Iterator[tuple[object, ...]]:
    """A fifth of the looks are off the road, and now and then one is long or the gaze is lost."""
    random, centres = np.random.default_rng(0), list(load_cabin(Settings()).centres.values())
    frames = iter(range(round(hours * 3600 * HZ)))
    while True:
        away = random.random() < 0.2
        place = centres[random.integers(len(centres))] if away else random.normal(0, (6, 2))
        seconds, lost = (
            4 if random.random() < 0.02 else random.uniform(0.3, 1.2),
            random.random() < 0.01,
        )
        for frame in itertools.islice(frames, round(seconds * HZ)):
            yaw, pitch = ("", "") if lost else random.normal(place, 0.4).round(2).tolist()
            t, speed = frame / HZ, 70 + 50 * np.sin(frame / 5000)
            label = ("junction", "", "ramp", "", "bend", "")[int(t / 30) % 6]
            yield f"{t:.3f}", yaw, pitch, int(frame % 130 > 4), f"{speed:.1f}", label
        if frame + 1 == round(hours * 3600 * HZ):
            return


def write_video(path: Path, repeats: int) -> None:
    sample = resource("dms_sim/sample/video.mp4")
    frames = (frame for _ in range(repeats) for frame in open_input(sample, Settings()).samples)
    with closing(VideoWriter(path)) as writer:
        for index, frame in enumerate(frames):
            writer.write(to_ns(index / 20), frame.image)


def main(data: Path, parts: list[str], scratch: Path) -> None:
    print("| Input | Time | Largest process | Report | Opens in |\n|---|---|---|---|---|")
    if "fleet" in parts:
        drives = sorted(data.glob("dreyeve/*.csv"))
        analyze(f"{len(drives)} dreyeve drives", scratch / "fleet", *drives)
        analyze("The same again, all skipped", scratch / "fleet", *drives)
    for hours in (1, 10) if "tables" in parts else ():
        write_csv(scratch / "gaze.csv", COLUMNS, gaze_rows(hours))
        analyze(f"A gaze table of {hours} h", scratch / "table", scratch / "gaze.csv")
    for repeats in (1, 10) if "videos" in parts else ():
        write_video(scratch / "video.mp4", repeats)
        for options in ((), ("--hindsight",)):
            title = " ".join((f"A video of {40 * repeats} s", *options))
            analyze(title, scratch / "video", scratch / "video.mp4", *options)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), sys.argv[2:] or ["fleet", "tables", "videos"], Path(folder))
