"""Fleets and long drives, with the size of each report and the time that it takes to open."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

import inputs
from commands import timed
from playwright.sync_api import sync_playwright

QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
QUIET += " --disable-component-update --disable-sync"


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


def analyze(title: str, out: Path, *arguments: object) -> None:
    (seconds, peak_mb), page = timed("analyze", *arguments, "--out", out), out / "report.html"
    report = f"{page.stat().st_size / 1e6:.1f} MB | {opening_s(page):.1f} s"
    print(f"| {title} | {seconds:.1f} s | {peak_mb:.0f} MB | {report} |", flush=True)


def run(clip: Path, drives: list[Path], scratch: Path) -> None:
    print("\n| Input | Time | Memory | Report | Opens in |\n|---|---|---|---|---|")
    if drives:
        analyze(f"{len(drives)} drives", scratch / "fleet", *drives)
        analyze("The same again, all skipped", scratch / "fleet", *drives)
    for hours in (1, 10):
        analyze(f"A gaze table of {hours} h", scratch / "table", inputs.gaze_table(scratch, hours))
    for seconds in (30, 600):
        source = inputs.video(clip, scratch, 640, 480, 30, seconds)
        analyze(f"A video of {seconds} s", scratch / "video", source, "--hindsight")
