"""Zones after a guided calibration, on other glances of rendered drivers: guided.py FOLDER

FOLDER keeps the renders between runs.
"""

from __future__ import annotations

import sys
from collections import Counter
from pathlib import Path

from simulated_drivers import GLANCE_S, ROUNDS, render_guided

from dms_core.configuration import changed, settings_from
from dms_core.process import prepare_libraries
from dms_core.workers import workers
from dms_decision.cabin import load_cabin
from dms_io.inputs import open_input
from dms_io.tables import Table
from dms_sim.script import read_script
from dms_tools.calibration.guided import calibrate
from dms_tools.calibration.prompts import schedule
from dms_tools.calibration.scores import ZoneScores
from dms_tools.calibration.watching import watch_recording
from dms_tools.chain import Chain
from dms_tools.progress import unwatched

LAYOUTS, DRIVERS = ("zones_4", "zones_9", "zones_17"), 8
_TRANSITION_S, _OPEN = 0.25, 0.9


def run(folder: Path, layout: str, driver: int) -> tuple[list[str], list[str], str]:
    """The target and the named zone of each frame with open eyes at rest, and the classifier."""
    parked, later, settings = render_guided(folder, layout, driver)
    labels = [prompt.label for prompt in schedule(list(load_cabin(settings).named), ROUNDS)]
    outcome = calibrate(
        watch_recording(parked / "video.mp4", settings, unwatched), labels, settings
    )
    settings = changed(settings, "replay", vehicle_csv=str(later / "vehicle.csv"))
    chain = Chain(settings, profile=None if outcome.problem else outcome.profile)
    steps = chain.run(open_input(later / "video.mp4", settings).samples)
    targets = [step.look for step in read_script(later / "script.yaml").steps]
    pairs = [
        (targets[int(t // GLANCE_S)], step.decision.driver.attention.zone)
        for row, step in zip(Table(later / "truth.csv"), steps)
        if (t := row.required("t") + 1e-6) % GLANCE_S > _TRANSITION_S
        and row.required("eye_openness") > _OPEN
    ]
    best = outcome.trials[0]
    return (
        [real for real, _ in pairs],
        [got for _, got in pairs],
        f"{best.method} on {best.features}",
    )


def main(folder: Path) -> None:
    with workers() as submit:
        jobs = {name: [submit(run, folder, name, d) for d in range(DRIVERS)] for name in LAYOUTS}
        for layout, each in jobs.items():
            cabin = load_cabin(settings_from({"zone.cabin_file": layout}))
            results = [job.result() for job in each]
            truth, named = ([zone for result in results for zone in result[i]] for i in (0, 1))
            scores = ZoneScores(cabin, truth, named)
            print(
                f"{layout}: {len(truth)} frames; strictly {scores.strict:.2%}, loosely "
                f"{scores.loose:.2%}, road or not {scores.two_class:.2%}"
            )
            print("  by driver:", *(f"{ZoneScores(cabin, *r[:2]).strict:.1%}" for r in results))
            print("  chosen:", dict(Counter(result[2] for result in results)))


if __name__ == "__main__":
    prepare_libraries()
    main(Path(sys.argv[1]))
