"""The zone classifiers on Columbia Gaze's nine classes, for each person: classifiers.py DATA

Each picture is a glance, and is named by a classifier fitted to that person's other pictures.
"""

from __future__ import annotations

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from dms_core.geometry import FACING_FROM_OPTICAL, yaw_pitch
from dms_core.process import prepare_libraries
from dms_core.settings import Settings
from dms_core.workers import workers
from dms_io.tables import Table
from dms_tools.calibration.classifiers import Example
from dms_tools.calibration.guided import Trial, compare
from dms_tools.estimation import Stills
from dms_tools.evaluation.measures import nine_classes


def run(folder: Path, pictures: list[tuple[str, float, float]]) -> list[Trial]:
    stills, examples = Stills(Settings()), []
    for name, *truth in pictures:
        seen = stills.measure(folder / "images" / name)[2]
        if seen.gaze and seen.head:
            vectors = (seen.gaze.vector, seen.head.axes[:, 0])
            angles = np.ravel([yaw_pitch(FACING_FROM_OPTICAL @ vector) for vector in vectors])
            examples.append(Example(str(nine_classes(np.array([truth]))[0]), angles[None]))
    return compare(examples)


def main(folder: Path) -> None:
    people, right = defaultdict(list), defaultdict(int)
    for row in Table(folder / "labels.csv", key="file"):
        truth = (row.required("gaze_yaw_deg"), row.required("gaze_pitch_deg"))
        people[row.text("subject")].append((row.text("file"), *truth))
    with workers() as submit:
        for job in [submit(run, folder, pictures) for pictures in people.values()]:
            for trial in job.result():
                named = np.array(trial.zones)[trial.chances.argmax(1)]
                right[f"{trial.method} on {trial.features}"] += (named == trial.truth).sum()
    total = sum(map(len, people.values()))
    print(f"{len(people)} people, {total} pictures; one with no gaze counts as wrong")
    for name, count in sorted(right.items()):
        print(f"  {name}: {count / total:.1%}")


if __name__ == "__main__":
    prepare_libraries()
    main(Path(sys.argv[1]) / "columbia_gaze")
