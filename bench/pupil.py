"""How often and how well the pupil is measured on rendered drivers: pupil.py [DRIVERS]

Each row has DRIVERS people, 24 by default, with pupils of 2 to 8 mm. Each takes four looks about
the road with open eyes, before a 60° camera in one of four places.
"""

from __future__ import annotations

import itertools
import sys
import time
from typing import Any, Iterator

import numpy as np

from dms_core.process import prepare_libraries
from dms_core.settings import Settings
from dms_perception.face_stage import FaceStage
from dms_perception.gaze_stage import GazeStage
from dms_perception.pupil import pupil_diameter_mm
from dms_sim.drive import simulate
from dms_sim.script import Script

SIZES = ((640, 480), (1280, 720), (1920, 1080))
CAMERAS = ("column", "dashboard", "mirror", "a_pillar")
GLASSES_AND_HARSHNESS = (("none", 0.0), ("clear", 0.0), ("dark", 0.0), ("none", 0.3), ("none", 0.8))
_FIRST_SEED = 7000  # The method was not developed on these people.


def script_of(seed: int, **conditions: Any) -> Script:
    random = np.random.default_rng(seed)
    looks = random.normal((0, -5), (15, 7), (4, 2)).tolist()
    return Script(
        fps=2,  # The drive ends before the first blink.
        driver=seed,
        camera=CAMERAS[seed % len(CAMERAS)],
        pupil_mm=random.uniform(2, 8),
        steps=[{"for_s": 0.5, "look": look} for look in looks],
        **conditions,
    )


def trials(script: Script, faces: FaceStage, gazes: GazeStage) -> Iterator[tuple[float, float]]:
    """Each frame's error in millimetres, NaN if it is not measured, and cost in milliseconds."""
    for frame, truth in simulate(script, {}):
        face = faces.still(frame)
        gaze = gazes.step(face)
        started_s = time.thread_time()
        size_mm = pupil_diameter_mm(frame, face, gaze)
        cost_ms = 1000 * (time.thread_time() - started_s)
        yield np.nan if size_mm is None else size_mm - truth.pupil_mm, cost_ms


def figures(errors: np.ndarray) -> str:
    found = errors[~np.isnan(errors)]
    share = f"{len(found) / len(errors):.0%} ({len(found)})"
    if not len(found):
        return f"{share} | | | |"
    usual, worst = np.percentile(abs(found), (95, 100))
    return f"{share} | {abs(found).mean():.2f} | {found.mean():+.2f} | {usual:.2f} | {worst:.2f}"


def main(drivers: int) -> None:
    stages = FaceStage(Settings()), GazeStage(Settings())
    print("| Picture | Light | Glasses | Harshness | Measured | Mean, mm | Bias | 95% | Worst |")
    print("|---" * 9 + "|")
    costs = []
    for width, height in SIZES:
        rows: list[tuple[float, float]] = []
        cases = itertools.product(("infrared", "day"), GLASSES_AND_HARSHNESS)
        for number, (light, (glasses, harshness)) in enumerate(cases):
            camera = {"width": width, "height": height, "harshness": harshness}
            scripts = (
                script_of(seed, infrared=light == "infrared", glasses=glasses, **camera)
                for seed in (_FIRST_SEED + number * drivers + np.arange(drivers)).tolist()
            )
            row = [trial for script in scripts for trial in trials(script, *stages)]
            shown = figures(np.array(row)[:, 0])
            print(f"| {width}x{height} | {light} | {glasses} | {harshness} | {shown} |", flush=True)
            rows += row
        errors, cost_ms = np.array(rows).T
        print(f"| {width}x{height} | all | | | {figures(errors)} |")
        for name, chosen in (("measured", ~np.isnan(errors)), ("not measured", np.isnan(errors))):
            if chosen.any():
                costs.append(f"{width}x{height}, {name}: {np.median(cost_ms[chosen]):.3f} ms")
    print("\nMedian cost of a frame", *costs, sep="\n")


if __name__ == "__main__":
    prepare_libraries()
    main(int(sys.argv[1]) if sys.argv[1:] else 24)
