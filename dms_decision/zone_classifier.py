"""Runs the classifier that `dms calibrate` fitted."""

from __future__ import annotations

import math

import numpy as np

from dms_core.geometry import Array, yaw_pitch
from dms_core.measurements import Direction, HeadPose
from dms_decision.profile import Features, Guided

FEATURES: dict[Features, list[int]] = {"gaze": [0, 1], "head": [2, 3], "both": [0, 1, 2, 3]}
INPUT, OUTPUT = "angles", "probabilities"
# It knows nothing of what lies between the places that it was shown.
_REACH_DEG = 10.0
SAME_SEAT_M = 0.06  # nor of a driver who sits elsewhere


def angles_of(gaze: Direction, head: HeadPose) -> tuple[float, ...]:
    return (*yaw_pitch(gaze.vector), *yaw_pitch(head.axes[:, 0]))


class ZoneClassifier:
    def __init__(self, guided: Guided, names: tuple[str, ...]) -> None:
        from dms_core.onnx_session import open_session  # Most drives have no classifier.

        self._session = open_session(guided.model)
        self._columns = FEATURES[guided.features]
        self._indices = [names.index(zone) for zone in guided.aims]
        self._aims, self._count = list(guided.aims.values()), len(names)
        self._run((0.0,) * 4)  # A model that cannot run fails now, and not on the road.

    def chances(self, gaze: Direction, head: HeadPose) -> Array | None:
        angles = angles_of(gaze, head)
        if all(math.dist(angles[:2], aim) > _REACH_DEG for aim in self._aims):
            return None
        return self._run(angles)

    def _run(self, angles: tuple[float, ...]) -> Array:
        features = np.array([angles], np.float32)[:, self._columns]
        chances = np.zeros(self._count)
        chances[self._indices] = self._session.run([OUTPUT], {INPUT: features})[0][0]
        return chances
