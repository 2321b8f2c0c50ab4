"""The pictures that the eye network learns from: a face, and close-ups of its eyes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dms_core.geometry import Array, direction, unit
from dms_core.measurements import CameraModel
from dms_sim import lids
from dms_sim.accessories import EYE_PLANE_MM
from dms_sim.person import Figure
from dms_sim.renderer import Renderer
from dms_sim.scenes import Scene
from dms_sim.view import View

# Drawing costs by the pixel, so only the eyes are drawn finely.
SIZE, MM_PER_PIXEL, ENLARGEMENT = 176, 1.4, 2.14
LARGEST_PX = (224, 176)
_AROUND_EYES_PX = (48, 36)
_PROBES = slice(7, lids.HALF - 5, 2)


@dataclass(frozen=True)
class CloseUp:
    scene: Scene
    eyes: Array
    # For each eye: how much shows, and the pixels of its centre, iris, corners and lids.
    clearness: Array
    keypoints: Array


@dataclass(frozen=True)
class Portrait:
    face: Array
    close_view: View
    close_ups: list[CloseUp]  # The first is of the same instant as the face.


def _apparent_pixels(view: View, figure: Figure, points: Array) -> Array:
    """Where points of each eye show, through any glasses."""
    glasses, plane = figure.person.glasses, (EYE_PLANE_MM, 0, 0)
    if glasses is None:
        return view.pixels(figure, points)
    pixels = view.pixels(figure, (points - plane) * (glasses.bending, 1, 1) + plane)
    centres = view.pixels(figure, glasses.centres)[:, None]
    return centres + glasses.magnification * (pixels - centres)


def _keypoints(view: View, figure: Figure) -> Array:
    depth = figure.person.ball.iris_depth
    points = [
        [eye.centre, eye.centre + depth * eye.axes[:, 0], *eye.lids[lids.MARGIN, :: lids.HALF // 2]]
        for eye in figure.eyes
    ]
    return _apparent_pixels(view, figure, np.array(points))


def _clearness(view: View, figure: Figure, showing: Array) -> Array:
    margins = np.array([eye.lids[lids.MARGIN] for eye in figure.eyes])
    probes = (margins[:, _PROBES] + margins[:, ::-1][:, _PROBES]) / 2
    x, y = _apparent_pixels(view, figure, probes).round().astype(int).T
    # An eye that is turned away is hidden by its own lids.
    facing = np.array([direction(-20, 0), direction(20, 0)]) @ unit(view.position_from(figure))
    return showing[y, x].mean(0) / 255 * np.clip(facing / 0.2, 0, 1)


def _views(scene: Scene) -> tuple[View, View]:
    """The whole face, and the same camera's enlargement of the eyes."""
    figure, position, target = scene.figure, scene.camera_position, scene.face_centre
    focal, centre = scene.focal_px(MM_PER_PIXEL), (SIZE - 1) / 2
    whole = View(CameraModel(SIZE, SIZE, focal, focal, centre, centre), position, target)
    eyes = _apparent_pixels(
        whole, figure, np.array([[eye.centre + (9, 0, 0)] for eye in figure.eyes])
    )
    eyes = ENLARGEMENT * (eyes[:, 0] - centre)
    low, high = eyes.min(0) - _AROUND_EYES_PX, eyes.max(0) + _AROUND_EYES_PX
    width, height = np.minimum(high - low, LARGEST_PX).astype(int).tolist()
    focal *= ENLARGEMENT
    return whole, View(CameraModel(width, height, focal, focal, *-low), position, target)


def draw_portrait(renderer: Renderer, first: Scene, random: np.random.Generator) -> Portrait:
    """The renderer must have room for LARGEST_PX."""
    whole, close = _views(first)
    face, _ = renderer.render(whole, first.light, [first.figure], smooth=False)
    close_ups = []
    for scene in (first, first.later(random)):
        eyes, showing = renderer.render(close, scene.light, [scene.figure])
        truth = (_clearness(close, scene.figure, showing), _keypoints(close, scene.figure))
        close_ups.append(CloseUp(scene, eyes, *truth))
    return Portrait(face, close, close_ups)
