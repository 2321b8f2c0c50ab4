"""Renders the examples that the eye network learns from, and keeps them in a folder."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path
from typing import Callable, Mapping

import cv2
import numpy as np

from dms_core.geometry import Array
from dms_core.resources import written_atomically
from dms_core.workers import workers
from dms_perception import eye_crops
from dms_perception.face_shape import FaceShape
from dms_perception.mesh import MARGIN, FaceMesh
from dms_perception.patches import Region, to_grey
from dms_sim import lids, portraits
from dms_sim.renderer import Renderer
from dms_sim.scenes import Scene
from dms_sim.sensor import Sensor

SHARD_SIZE = 500
PER_PERSON = 4  # in a row: two places of the head, with two looks from each
# A patch is the product's crop with a border, so that training can shift and turn it.
PATCH_WIDTH, PATCH_HEIGHT, PATCH_ZOOM = 100, 72, 1.25
KEYPOINTS = 6
# Directions are in the crops' axes. Keypoints are in the crop's pixels, from its centre.
EXAMPLE = np.dtype(
    [
        ("patches", np.uint8, (2, PATCH_HEIGHT, PATCH_WIDTH)),
        ("mesh_head", np.float32, 3),
        ("head", np.float32, 3),
        ("gaze", np.float32, 3),
        ("keypoints", np.float32, (2, KEYPOINTS, 2)),
        ("gap_mm", np.float32, 2),
        ("clearness", np.float32, 2),
    ]
)
_FACE_HEIGHT_MM = 165.0


def _find_landmarks(
    portrait: portraits.Portrait, mesh: FaceMesh, random: np.random.Generator
) -> Array | None:
    """What the product's mesh makes of this face through a real camera, in the eyes' picture."""
    centre = (portraits.SIZE - 1) / 2
    width = MARGIN * _FACE_HEIGHT_MM / portraits.MM_PER_PIXEL
    across, down = np.diff(portrait.close_ups[0].keypoints[:, 0], axis=0)[0]
    x, y = random.normal(centre, 2, 2).tolist()
    region = Region(x, y, width, float(np.arctan2(down, across)))
    fit = mesh.fit(Sensor.draw(0.5 * random.random(), random).record(portrait.face, random), region)
    if fit is None:
        return None
    close = portrait.close_view.camera
    return (fit.landmarks - (centre, centre, 0)) * portraits.ENLARGEMENT + (close.cx, close.cy, 0)


def _example(
    portrait: portraits.Portrait, seen: portraits.CloseUp, landmarks: Array
) -> tuple[object, ...]:
    shape = FaceShape(landmarks, portrait.close_view.camera)
    axes = eye_crops.crop_axes(shape)
    from_cabin = portrait.close_view.cabin_from_optical @ axes
    grey, patches, keypoints = to_grey(seen.eyes), [], []
    for region, pixels in zip(eye_crops.eye_regions(landmarks), seen.keypoints):
        step = region.width / eye_crops.WIDTH
        wider = Region(region.x, region.y, PATCH_WIDTH * step / PATCH_ZOOM, region.angle_rad)
        mapping = wider.to_image(PATCH_WIDTH, PATCH_HEIGHT)
        # Cubic, because training resamples the patch again, and the product does so only once.
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        size = (PATCH_WIDTH, PATCH_HEIGHT)
        patches.append(cv2.warpAffine(grey, mapping, size, None, flags, cv2.BORDER_REFLECT))
        offsets = (pixels - (region.x, region.y)).T
        keypoints.append(np.linalg.solve(mapping[:, :2], offsets).T / PATCH_ZOOM)
    figure = seen.scene.figure
    return (
        patches,
        shape.view @ shape.axes[:, 0] @ axes,
        figure.axes[:, 0] @ from_cabin,
        seen.scene.pose.gaze @ from_cabin,
        keypoints,
        [lids.gap_mm(eye.lids) for eye in figure.eyes],
        seen.clearness,
    )


def render_examples(
    models: Mapping[str, bytes], seed: int, count: int, awkward: bool = False
) -> Array:
    """Faces that the mesh cannot find are left out: the product would not see their eyes either."""
    mesh, random = FaceMesh(models), np.random.default_rng(seed)
    examples: list[tuple[object, ...]] = []
    with closing(Renderer(*portraits.LARGEST_PX)) as renderer:
        while len(examples) < count:
            first, theirs = Scene.draw(random, awkward), []
            for scene in (first, Scene.of(first.figure.person, first.outfit, random, awkward)):
                portrait = portraits.draw_portrait(renderer, scene, random)
                if (landmarks := _find_landmarks(portrait, mesh, random)) is None:
                    break
                theirs += [_example(portrait, seen, landmarks) for seen in portrait.close_ups]
            else:
                examples += theirs
    return np.array(examples[:count], EXAMPLE)


def _write_shard(
    path: Path, models: Mapping[str, bytes], seed: int, count: int, awkward: bool
) -> None:
    with written_atomically(path) as partial:
        np.save(partial, render_examples(models, seed, count, awkward))


def gather_examples(
    folder: Path,
    models: Mapping[str, bytes],
    seed: int,
    count: int,
    progress: Callable[[int, int], None],
    awkward: bool = False,
) -> Array:
    """Renders whatever the folder lacks, on every core."""
    starts = range(0, count, SHARD_SIZE)
    sizes = {start: min(SHARD_SIZE, count - start) for start in starts}
    kind, first_seed = "awkward" if awkward else "eyes", seed * 2**32 + awkward * 2**31
    paths = {start: folder / f"{kind}-{seed}-{start:07}-{sizes[start]}.npy" for start in starts}
    examples = np.empty(count, EXAMPLE)
    with workers() as submit:
        jobs = {
            start: submit(_write_shard, path, models, first_seed + start, sizes[start], awkward)
            for start, path in paths.items()
            if not path.exists()
        }
        for start, path in paths.items():
            if start in jobs:
                jobs[start].result()
            examples[start : start + SHARD_SIZE] = np.load(path)
            progress(start + sizes[start], count)
    return examples
