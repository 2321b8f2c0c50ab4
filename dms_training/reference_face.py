"""Rebuilds the reference face: the mean landmarks of rendered people who face the camera.

Run as `python -m dms_training.reference_face OUT.json`.
"""

from __future__ import annotations

import json
import sys
from contextlib import closing
from pathlib import Path

import numpy as np

from dms_core.geometry import FACING_FROM_OPTICAL, Array, direction
from dms_core.measurements import CameraModel
from dms_core.settings import ModelSettings
from dms_perception import landmarks as points
from dms_perception.detector import FaceDetector
from dms_perception.face_shape import centred_view
from dms_perception.mesh import FaceMesh
from dms_perception.model_store import load_models, model_folder
from dms_sim.lighting import Light
from dms_sim.person import Person, Pose
from dms_sim.renderer import Renderer
from dms_sim.view import View

_DISTANCE_M = 0.65
_CORNERS_AHEAD_M = 0.008  # of the eyeballs' centres, from which the simulator measures
_SEEDS = range(1000, 1100)


def reference_face() -> Array:
    """The rigid landmarks in the head's frame, in metres from their mean."""
    models = load_models(model_folder(ModelSettings()))
    detector, mesh = FaceDetector(models), FaceMesh(models)
    camera = CameraModel.from_fov(640, 480, 45.0)
    position = np.array([_DISTANCE_M + _CORNERS_AHEAD_M, 0.0, 0.0])
    shapes = []
    random = np.random.default_rng(0)
    with closing(Renderer(camera.width, camera.height)) as renderer:
        for seed in _SEEDS:
            figure = Person(seed).posed(Pose((0, 0, 0), direction(0, 0)))
            light = Light.draw("day", position, random)
            image, _ = renderer.render(View(camera, position, np.zeros(3)), light, [figure])
            for picture in (image, np.ascontiguousarray(image[:, ::-1])):  # Evens out the light.
                fit = mesh.fit(picture, detector.find(picture, thorough=True)[0])
                assert fit is not None
                view, shape = centred_view(fit.landmarks, camera)
                shapes.append(_DISTANCE_M * shape[points.RIGID] @ (FACING_FROM_OPTICAL @ view).T)
    mean = np.mean(shapes, axis=0)
    return np.asarray(mean - mean.mean(0))


if __name__ == "__main__":
    document = {"format_version": 1, "points_m": reference_face().round(5).tolist()}
    Path(sys.argv[1]).write_text(json.dumps(document) + "\n")
