"""Renders random faces into a labelled folder that `dms evaluate` reads."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from dms_core.errors import InputError
from dms_core.geometry import FACING_FROM_OPTICAL, yaw_pitch
from dms_core.measurements import CameraModel
from dms_io.results import cell, write_csv
from dms_sim.renderer import Renderer
from dms_sim.scenes import Scene
from dms_sim.sensor import Sensor
from dms_sim.surfaces import log_uniform
from dms_sim.view import View
from dms_tools.progress import Progress

_COLUMNS = (
    *("file", "gaze_yaw_deg", "gaze_pitch_deg", "head_yaw_deg", "head_pitch_deg"),
    *("glasses", "skin_tone", "light"),
)
_SIZE = 400
_MM_PER_PIXEL = (0.65, 1.8)  # faces from about 220 pixels wide to 80
_SKIN_TONES = ("1_pale", "2_medium", "3_dark")


def _scene_with_a_gaze(random: np.random.Generator) -> Scene:
    while True:
        scene = Scene.draw(random)
        if scene.pose.openness > 0.7 and scene.pose.hand is None:
            return scene


def _labels(scene: Scene, view: View) -> list[str]:
    to_camera = FACING_FROM_OPTICAL @ view.cabin_from_optical.T
    gaze, head = (yaw_pitch(to_camera @ v) for v in (scene.pose.gaze, scene.figure.axes[:, 0]))
    tone = _SKIN_TONES[min(2, int(3 * scene.figure.person.complexion.darkness))]
    glasses = scene.outfit.glasses.replace("none", "no")  # Tables read "none" as an empty cell.
    return [*map(cell, gaze + head), glasses, tone, scene.light.kind]


def write_pictures(folder: Path, count: int, seed: int, progress: Progress) -> None:
    if (folder / "labels.csv").exists() or (folder / "images").exists():
        raise InputError(f"{folder} already holds labels or images; choose another --out")
    random, rows, centre = np.random.default_rng([seed, 2]), [], (_SIZE - 1) / 2
    with closing(Renderer(_SIZE, _SIZE)) as renderer:
        (folder / "images").mkdir(parents=True)
        try:
            for index in range(count):
                scene = _scene_with_a_gaze(random)
                focal = scene.focal_px(log_uniform(random, *_MM_PER_PIXEL))
                camera = CameraModel(_SIZE, _SIZE, focal, focal, centre, centre)
                view = View(camera, scene.camera_position, scene.figure.origin_m)
                clean, _ = renderer.render(view, scene.light, [scene.figure])
                image = Sensor.draw(0.6 * random.random(), random).record(clean, random)
                name = f"{index:06}.png"
                (folder / "images" / name).write_bytes(cv2.imencode(".png", image)[1].tobytes())
                rows.append([name, *_labels(scene, view)])
                progress(index + 1, count)
        finally:
            write_csv(folder / "labels.csv", _COLUMNS, rows)
