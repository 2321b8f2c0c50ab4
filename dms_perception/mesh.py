"""Fits Google's face mesh to one face."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Mapping

from dms_core.geometry import Array
from dms_core.settings import InferenceSettings
from dms_perception import landmarks as points
from dms_perception.model_store import FORMER_MESH
from dms_perception.network import ImageNetwork
from dms_perception.patches import Region
from dms_perception.providers import ON_CPU, Model, load
from dms_perception.reference_check import probe_mesh

MARGIN = 1.5  # The mesh was trained on patches this many times the size of the face.
_MIN_CONFIDENCE = 0.5
# A fit is trusted when the face lay this near, in region widths, to where it was looked for.
SETTLED = 0.06
_MAX_PASSES = 3


@dataclass(frozen=True)
class MeshFit:
    landmarks: Array
    confidence: float
    region: Region  # Where to look for this face next.


class FaceMesh:
    def __init__(self, models: Mapping[str, bytes], inference: InferenceSettings = ON_CPU) -> None:
        name = "mesh" if "mesh" in models else FORMER_MESH
        loaded = load(Model(name, models[name], probe_mesh, is_ours=name == "mesh"), inference)
        self._network = ImageNetwork(loaded, 0.0, ["mesh", "presence"])
        self.devices = {"mesh": loaded.device}

    def fit(self, image: Array, region: Region) -> MeshFit | None:
        """Looks again if the face was off centre, as it is after a detection or a quick turn."""
        for _ in range(_MAX_PASSES):
            found = self._fit_once(image, region)
            if found is None:
                return None
            resized = abs(found.region.width / region.width - 1)
            turned = abs(found.region.angle_rad - region.angle_rad)
            if max(region.distance_to(found.region), resized / 2, turned / 2) < SETTLED:
                break
            region = found.region
        return found

    def _fit_once(self, image: Array, region: Region) -> MeshFit | None:
        size = self._network.size
        mesh, presence = self._network.run(region.cut(image, size, size))
        confidence = 0.5 + 0.5 * math.tanh(presence.item() / 2)
        if confidence < _MIN_CONFIDENCE:
            return None
        found = mesh.reshape(points.COUNT, 3)
        mapping = region.to_image(size, size)
        found[:, :2] = found[:, :2] @ mapping[:, :2].T + mapping[:, 2]
        found[:, 2] *= region.width / size
        return MeshFit(found, confidence, _region_around(found))


def _region_around(landmarks: Array) -> Region:
    right, left = landmarks[points.OUTER_CORNERS, :2].tolist()
    xs, ys = landmarks[:, 0], landmarks[:, 1]
    x0, x1, y0, y1 = float(xs.min()), float(xs.max()), float(ys.min()), float(ys.max())
    angle = math.atan2(left[1] - right[1], left[0] - right[0])
    return Region((x0 + x1) / 2, (y0 + y1) / 2, MARGIN * max(x1 - x0, y1 - y0), angle)
