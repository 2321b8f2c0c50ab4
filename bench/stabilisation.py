"""Whether stabilising the picture helps the gaze under camera shake: stabilisation.py DRIVE...

The method is that of the CDIDM paper: corners about the picture's centre are followed, and their
jitter is taken out. A DRIVE is a folder with video.mp4 and truth.csv.
"""

from __future__ import annotations

import itertools
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import Iterable, Iterator

import cv2
import numpy as np

from dms_core.geometry import angle_deg, direction
from dms_core.measurements import Frame
from dms_core.process import prepare_libraries
from dms_core.settings import Settings
from dms_io.inputs import open_input
from dms_io.tables import Row, Table
from dms_perception.patches import to_grey
from dms_tools.chain import Chain

SHAKES_DEG, _FRAMES, _FROM_S = (0.3, 1.0), 1100, 10.0
_FOLLOW = 0.2  # of the remaining shift, in each frame: slow movement is the driver's own


def _warped(frame: Frame, matrix: np.ndarray) -> Frame:
    size = frame.image.shape[1::-1]
    image = cv2.warpPerspective(frame.image, matrix, size, borderMode=cv2.BORDER_REPLICATE)
    return replace(frame, image=image)


def shaken(frames: Iterable[Frame], sigma_deg: float) -> Iterator[Frame]:
    random = np.random.default_rng(0)
    for frame in frames:
        lens = np.reshape(frame.camera.matrix, (3, 3))
        turn = cv2.Rodrigues(np.radians(random.normal(0, sigma_deg, 3)))[0]
        yield _warped(frame, lens @ turn @ np.linalg.inv(lens))


def stabilised(frames: Iterable[Frame]) -> Iterator[Frame]:
    before, drift = None, np.zeros((2, 3))
    for frame in frames:
        grey = to_grey(frame.image)
        if before is not None:
            centre, (height, width) = np.zeros_like(grey), grey.shape
            centre[height // 6 : -height // 6, width // 6 : -width // 6] = 1
            corners = cv2.goodFeaturesToTrack(before, 100, 0.01, 8, mask=centre)
            moved, found, _ = cv2.calcOpticalFlowPyrLK(before, grey, corners, None)
            step, _ = cv2.estimateAffinePartial2D(corners[found == 1], moved[found == 1])
            drift = (1 - _FOLLOW) * (drift + (0 if step is None else step - np.eye(2, 3)))
        before = grey
        yield _warped(frame, np.linalg.inv(np.eye(3) + np.vstack([drift, np.zeros(3)])))


def report(name: str, frames: Iterable[Frame], truth: list[Row]) -> None:
    started_s, errors, right = time.process_time(), [], []
    for row, step in zip(truth, Chain(Settings()).run(frames)):
        seen = step.decision.driver.attention
        if row.text("zone") and row.required("t") >= _FROM_S:
            real = direction(row.required("gaze_yaw_deg"), row.required("gaze_pitch_deg"))
            errors += [angle_deg(seen.gaze.vector, real)] if seen.gaze else []
            right.append(seen.zone == row.text("zone"))
    each_ms = 1000 * (time.process_time() - started_s) / len(truth)
    print(f"  {name}: error {np.mean(errors):.2f}°, zone {np.mean(right):.1%}, {each_ms:.1f} ms")


def main(drive: Path) -> None:
    def frames() -> Iterator[Frame]:
        return open_input(drive / "video.mp4", Settings()).samples

    truth = list(itertools.islice(Table(drive / "truth.csv"), _FRAMES))
    print(drive.name)
    report("still", frames(), truth)
    for sigma_deg in SHAKES_DEG:
        report(f"shaken by {sigma_deg}°", shaken(frames(), sigma_deg), truth)
        report("and stabilised", stabilised(shaken(frames(), sigma_deg)), truth)


if __name__ == "__main__":
    prepare_libraries()
    for folder in sys.argv[1:]:
        main(Path(folder))
