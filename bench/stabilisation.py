"""Whether stabilising the picture helps the gaze under camera shake: stabilisation.py VIDEO...

The method is that of the CDIDM paper: corners about the picture's centre are followed, and their
jitter is taken out. Each gaze is compared with that of the same frame, unshaken.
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

from dms_core.geometry import angle_deg
from dms_core.measurements import Frame, Gaze
from dms_core.process import prepare_libraries
from dms_core.settings import Settings
from dms_io.inputs import open_input
from dms_perception.patches import to_grey
from dms_tools.chain import Perception

SHAKES_DEG, _FRAMES = (0.3, 1.0), 240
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


def measure(frames: Iterable[Frame]) -> list[Gaze]:
    perception = Perception(Settings())
    return [perception.step(frame)[1] for frame in frames]


def main(videos: list[str]) -> None:
    for sigma_deg in SHAKES_DEG:
        errors, spent_s, count = {"shaken": [], "stabilised": []}, 0.0, 0
        for video in videos:
            frames = list(itertools.islice(open_input(Path(video), Settings()).samples, _FRAMES))
            still, shaking = measure(frames), list(shaken(frames, sigma_deg))
            started_s = time.process_time()
            steadied = list(stabilised(shaking))
            spent_s, count = spent_s + time.process_time() - started_s, count + len(frames)
            for name, version in (("shaken", shaking), ("stabilised", steadied)):
                errors[name] += [
                    angle_deg(a.gaze.vector, b.gaze.vector) if b.gaze and b.lid_gap_m else np.nan
                    for a, b in zip(still, measure(version))
                    if a.gaze and a.lid_gap_m
                ]
        print(f"Shake of {sigma_deg}° an axis; stabilising takes {1000 * spent_s / count:.1f} ms")
        for name, each in errors.items():
            lost = np.isnan(each).mean()
            print(f"  {name}: gaze off by {np.nanmean(each):.2f}°, lost in {lost:.1%}")


if __name__ == "__main__":
    prepare_libraries()
    main(sys.argv[1:])
