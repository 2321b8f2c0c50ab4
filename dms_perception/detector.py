"""Finds faces in a whole picture with Google's two BlazeFace detectors."""

from __future__ import annotations

import math
from typing import Mapping, Sequence

import cv2
import numpy as np

from dms_core.geometry import Array
from dms_core.settings import InferenceSettings
from dms_perception.mesh import MARGIN
from dms_perception.network import ImageNetwork
from dms_perception.patches import Region
from dms_perception.providers import ON_CPU, Loaded, Model, load
from dms_perception.reference_check import probe_detector

# Below Google's 0.5: the mesh checks every proposal, so a doubtful one costs only time.
_MIN_LOGIT = math.log(0.35 / 0.65)
_SAME_FACE = 0.3  # region widths
_MAX_FACES = 5


class _Detector:
    def __init__(self, loaded: Loaded, grids: Sequence[tuple[int, int]]) -> None:
        """`grids` gives each output grid's side and its anchors per cell."""
        self._network = ImageNetwork(loaded, -1.0, ["boxes", "scores"])
        centres = [
            (np.indices((side, side))[::-1].reshape(2, -1).T.repeat(per_cell, 0) + 0.5) / side
            for side, per_cell in grids
        ]
        self._anchors = np.concatenate(centres) * self._network.size

    def propose(self, image: Array) -> list[tuple[float, Region]]:
        size = self._network.size
        height, width = image.shape[:2]
        scale = max(height, width) / size
        columns, rows = max(1, round(width / scale)), max(1, round(height / scale))
        left, top = (size - columns) // 2, (size - rows) // 2
        patch = np.zeros((size, size, *image.shape[2:]), np.uint8)
        patch[top : top + rows, left : left + columns] = cv2.resize(image, (columns, rows))
        boxes, scores = self._network.run(patch)
        proposals = []
        for index in np.flatnonzero(scores.ravel() > _MIN_LOGIT):
            centre, extent, right_eye, left_eye = boxes[0, index].reshape(-1, 2)[:4]
            x, y = ((self._anchors[index] + centre - (left, top)) * scale).tolist()
            across, down = (left_eye - right_eye).tolist()
            region = Region(x, y, MARGIN * scale * float(extent.max()), math.atan2(down, across))
            if region.width > 0:
                proposals.append((float(scores[0, index, 0]), region))
        return proposals


class FaceDetector:
    def __init__(self, models: Mapping[str, bytes], inference: InferenceSettings = ON_CPU) -> None:
        near, far = (
            load(Model(name, models[name], probe_detector), inference)
            for name in ("detector_near", "detector_far")
        )
        self._near, self._far = _Detector(near, [(16, 2), (8, 6)]), _Detector(far, [(48, 1)])
        self.devices = {"detector_near": near.device, "detector_far": far.device}

    def find(self, image: Array, thorough: bool) -> list[Region]:
        """One region for each face. `thorough` adds the second detector, for profiles."""
        proposals = self._far.propose(image) + (self._near.propose(image) if thorough else [])
        faces: list[Region] = []
        for _, region in sorted(proposals, key=lambda proposal: -proposal[0]):
            if all(face.distance_to(region) > _SAME_FACE for face in faces):
                faces.append(region)
        return faces[:_MAX_FACES]
