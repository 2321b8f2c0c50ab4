"""Each command and kind of input, as a whole process: its time, its rate and its memory."""

from __future__ import annotations

import subprocess
import sys
import time
from pathlib import Path

import inputs
import numpy as np

_TABLE_HOURS = 0.25


def timed(*arguments: object) -> tuple[float, float]:
    """Its seconds, and the most megabytes that the command's own process held."""
    command, peak_kb = [sys.executable, "-m", "dms_tools", *map(str, arguments)], 0
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:  # getrusage would count what this process held too.
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak_kb = max(peak_kb, int((status.partition("VmHWM:")[2] or "0").split()[0]))
            time.sleep(0.01)
    assert process.returncode == 0, command
    return time.perf_counter() - began, peak_kb * 1024 / 1e6


def measure(title: str, *arguments: object, work: float = 0, rate: str = "", runs: int = 3) -> None:
    """The median of the runs. `rate` formats `work` over the time."""
    seconds, peak_mb = np.median([timed(*arguments) for _ in range(runs)], 0)
    said = rate.format(work / seconds)
    print(f"| {title} | {seconds:.2f} s | {said} | {peak_mb:.0f} MB |", flush=True)


def run(clip: Path, scratch: Path) -> None:
    out = scratch / "results"

    def film(title: str, source: Path, seconds: int, *options: str, runs: int = 1) -> None:
        given = ("analyze", source, "--speed", 72, "--force", "--out", out, *options)
        measure(title, *given, work=seconds, rate="{:.1f}x real time", runs=runs)

    def table(title: str, source: Path, *options: str) -> None:
        given = ("analyze", source, "--force", "--out", out, *options)
        rows = _TABLE_HOURS * 3600 * inputs.TABLE_HZ
        measure(title, *given, work=rows, rate="{:,.0f} rows a second", runs=1)

    print("\n| Command | Time | Rate | Memory |\n|---|---|---|---|")
    measure("`dms --help`", "--help")
    measure("`dms demo`", "demo", "--out", out, runs=1)
    for seconds in (2, 30, 120):
        source = inputs.video(clip, scratch, 640, 480, 30, seconds)
        film(f"`dms analyze`: {seconds} s of 640x480 H.264 at 30 fps", source, seconds, runs=3)
    source = inputs.video(clip, scratch, 640, 480, 30, 30)
    for option in ("--hindsight", "--bag", "--video"):
        film(f"30 s with `{option}`", source, 30, option)
    for width, height in ((1280, 720), (1920, 1080)):
        film(f"30 s at {width}x{height}", inputs.video(clip, scratch, width, height, 30, 30), 30)
    film("30 s as a bag of raw images", inputs.bag(source, scratch), 30)
    pictures = inputs.folder(source, scratch)
    film("30 s as a folder of JPEGs", pictures, 30)
    given = ("estimate", pictures, "--out", scratch / "stills.csv")
    measure("`dms estimate` on those", *given, work=900, rate="{:.0f} a second", runs=1)
    table("A table of zones and speed, 15 min", inputs.gaze_table(scratch, _TABLE_HOURS, False))
    table("The same with `--bag`", scratch / "gaze.csv", "--bag")
    table("A table of angles, lids and speed", inputs.gaze_table(scratch, _TABLE_HOURS))
    measure("`dms report` on its results", "report", out)
