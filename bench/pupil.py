"""How often and how well the pupil is measured on rendered drivers: pupil.py [DRIVERS]

Each row has DRIVERS people, 20 by default, with pupils of 2 to 8 mm, before a 60° camera in one of
four places. A fifth wear clear glasses, a fifth dark ones, and two fifths have a harsh camera. Each
takes four looks about the road, in an H.264 video that goes through the whole chain.
"""

from __future__ import annotations

import itertools
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from dms_core.process import prepare_libraries
from dms_core.settings import Settings
from dms_io.inputs import open_input
from dms_io.video import VideoWriter
from dms_sim.drive import simulate
from dms_sim.script import Script
from dms_tools.chain import Chain, Perception

SIZES = ((640, 480), (1280, 720), (1920, 1080))
CAMERAS = ("column", "dashboard", "mirror", "a_pillar")
GLASSES_AND_HARSHNESS = (("none", 0.0), ("clear", 0.0), ("dark", 0.0), ("none", 0.3), ("none", 0.8))
_FIRST_SEED = 7000  # The method was not developed on these people.


def script_of(seed: int, **conditions: Any) -> Script:
    random = np.random.default_rng(seed)
    looks = random.normal((0, -5), (15, 7), (4, 2)).tolist()
    glasses, harshness = GLASSES_AND_HARSHNESS[seed % len(GLASSES_AND_HARSHNESS)]
    return Script(
        fps=10,
        driver=seed,
        camera=CAMERAS[seed % len(CAMERAS)],
        glasses=glasses,
        harshness=harshness,
        pupil_mm=random.uniform(2, 8),
        steps=[{"for_s": 0.6, "look": look} for look in looks],
        **conditions,
    )


def errors_mm(script: Script) -> list[float]:
    """Each frame's; NaN if it is not measured."""
    with tempfile.TemporaryDirectory() as folder:
        video = Path(folder, "video.mp4")
        with closing(VideoWriter(video, crf=20)) as writer:
            for frame, _ in simulate(script, {}):
                writer.write(frame.stamp_ns, frame.image)
        steps = Chain(Settings(), perception=Perception(Settings(), with_pupil=True)).run(
            open_input(video, Settings()).samples
        )
        return [(step.pupil_mm or np.nan) - script.pupil_mm for step in steps]


def figures(errors: np.ndarray) -> str:
    found = errors[~np.isnan(errors)]
    share = f"{len(found) / len(errors):.0%} ({len(found)})"
    if not len(found):
        return f"{share} | | | |"
    usual, worst = np.percentile(abs(found), (95, 100))
    return f"{share} | {abs(found).mean():.2f} | {found.mean():+.2f} | {usual:.2f} | {worst:.2f}"


def main(drivers: int) -> None:
    print("| Picture | Light | Measured | Mean, mm | Bias | 95% | Worst |")
    print("|---" * 7 + "|")
    seeds = itertools.count(_FIRST_SEED)
    for (width, height), light in itertools.product(SIZES, ("infrared", "day")):
        camera = {"width": width, "height": height, "infrared": light == "infrared"}
        errors = [errors_mm(script_of(next(seeds), **camera)) for _ in range(drivers)]
        print(f"| {width}x{height} | {light} | {figures(np.concatenate(errors))} |", flush=True)


if __name__ == "__main__":
    prepare_libraries()
    main(int(sys.argv[1]) if sys.argv[1:] else 20)
