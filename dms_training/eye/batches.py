"""Turns clean examples into what the running product sees, afresh for every batch."""

from __future__ import annotations

from typing import Dict

import cv2
import numpy as np

from dms_core.geometry import Array
from dms_perception.eye_crops import HEIGHT, WIDTH
from dms_sim.sensor import Sensor
from dms_sim.surfaces import log_uniform, smoothstep
from dms_training.eye.examples import PATCH_HEIGHT, PATCH_WIDTH, PATCH_ZOOM, PER_PERSON

Batch = Dict[str, Array]

_PER_SENSOR = 4  # Faces share a camera in groups, which saves most of its cost.
_COARSEST = 0.38  # the resolution, against the crop's, of a face 80 pixels wide
_PX_PER_RADIAN = 130.0  # how far the eyes move in the crop as the head turns on the neck
_TURN_PER_FRAME = np.radians(0.5)


def choose_pairs(examples: int, pairs: int, random: np.random.Generator) -> Array:
    """Indices of examples, in which each is followed by another of the same person."""
    first = random.integers(examples // PER_PERSON * PER_PERSON, size=pairs)
    place = first % PER_PERSON
    second = first - place + (place + random.integers(1, PER_PERSON, pairs)) % PER_PERSON
    return np.column_stack([first, second]).ravel()


def _staleness(count: int, random: np.random.Generator) -> Array:
    """How far the head has turned, left and up, since the landmarks of up to two frames ago."""
    frames = random.choice(3, (count, 1), p=(0.6, 0.25, 0.15))
    return (frames * random.laplace(0, _TURN_PER_FRAME, (count, 2))).clip(-0.05, 0.05)


def _cut(
    patches: Array, stale: Array, random: np.random.Generator
) -> tuple[Array, Array, Array, Array]:
    """The crops; the matrices and shifts that take their pixels to the clean crop's; their roll."""
    count = len(patches)
    # The mesh errs more on real faces than on renders, and now and then by far more.
    spread = np.where(random.random((count, 1, 1)) < 0.2, 2.6, 1.0)
    roll = spread[:, 0, 0] * random.normal(0, 0.035, count)
    cos, sin = np.cos(roll), np.sin(roll)
    stretch = np.exp(
        spread * random.normal(-0.015, 0.065, (count, 1, 1))
        + random.normal(0, 0.025, (count, 1, 2))
    )
    matrices = np.moveaxis(np.array([[cos, -sin], [sin, cos]]), 2, 0) * stretch
    shifts = (
        spread * random.normal(0, (1.1, 1.4), (count, 2, 2))
        + (_PX_PER_RADIAN * stale * (-1, 1))[:, None]
    )

    centre, patch_centre = (
        np.array(size) / 2 - 0.5 for size in ((WIDTH, HEIGHT), (PATCH_WIDTH, PATCH_HEIGHT))
    )
    mappings = np.empty((count, 2, 2, 3))
    mappings[..., :2] = PATCH_ZOOM * matrices[:, None]
    mappings[..., 2] = patch_centre + PATCH_ZOOM * (shifts - (matrices @ centre)[:, None])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    crops = [
        cv2.warpAffine(patch, mapping, (WIDTH, HEIGHT), None, flags, cv2.BORDER_REFLECT)
        for patch, mapping in zip(
            patches.reshape(-1, PATCH_HEIGHT, PATCH_WIDTH), mappings.reshape(-1, 2, 3)
        )
    ]
    return np.array(crops), matrices, shifts, roll


def _cover_some(crops: Array, clearness: Array, random: np.random.Generator) -> None:
    """Hides an eye, or crosses it, with things of no particular kind. Changes both arrays."""
    for eye in np.flatnonzero(random.random(len(crops)) < 0.1):
        crop, whole = crops[eye], random.random() < 0.4
        level = (
            crop.mean() * random.uniform(0.7, 1.3)
            if random.random() < 0.6
            else 255 * random.random() ** 2
        )
        cover = np.zeros((HEIGHT, WIDTH), np.uint8)
        x, y = random.normal((WIDTH / 2, HEIGHT / 2), (4, 2) if whole else (20, 14))
        size = random.uniform((55, 30), (130, 70)) if whole else random.uniform((4, 1), (70, 9))
        cv2.ellipse(
            cover, ((x, y), size.tolist(), random.normal(0, 10 if whole else 60)), (255,), -1
        )
        share = cv2.blur(cover, (3, 3)) / 255
        # Something glossy, such as a dark lens, shows streaks and patches of its surroundings.
        patches = random.normal(0, 0.7 * random.random() ** 2, random.integers(1, (5, 14)))
        surface = level * np.exp(cv2.resize(patches, (WIDTH, HEIGHT)))
        crops[eye] = crop + share * (np.minimum(surface, 255) - crop)
        clearness[eye] *= 1 - share[16:23, 22:42].mean()
    for eye in np.flatnonzero(random.random(len(crops)) < 0.01):
        crops[eye], clearness[eye] = 255 * random.random() ** 3, 0


def _mottled(strip: Array, random: np.random.Generator) -> Array:
    """Adds light, shade and marks that the renderer knows nothing of."""
    height, width = strip.shape
    coarse = random.normal(0, random.uniform(0, 0.22), (height // 20, width // 20))
    fine = random.normal(0, 0.12 * random.random() ** 2, (height // 5, width // 5))
    field = np.exp(fine + cv2.resize(coarse, fine.shape[::-1], interpolation=cv2.INTER_CUBIC))
    field = cv2.resize(field.astype(np.float32), (width, height), interpolation=cv2.INTER_CUBIC)
    return np.where(strip == 255, strip, cv2.multiply(strip, field, dtype=cv2.CV_8U))


def _filmed(strip: Array, random: np.random.Generator) -> Array:
    sensor = Sensor.draw(random.random() ** 1.5, random)
    if random.random() < 0.45:
        return sensor.record(strip, random)
    scale = log_uniform(random, _COARSEST, 0.9)
    small = cv2.resize(cv2.GaussianBlur(strip, (5, 5), 0.3 / scale), None, fx=scale, fy=scale)
    return cv2.resize(sensor.record(small, random), strip.shape[::-1])


def _survives(crops: Array) -> Array:
    """0 where the camera has left next to no contrast about the eye, as behind a dark lens."""
    blocks = crops[:, 8:-8, 12:-12].reshape(len(crops), -1, 4, (WIDTH - 24) // 4, 4).mean((2, 4))
    return smoothstep(blocks.std((1, 2)), 1.0, 2.5)


def _rolled(vectors: Array, roll: Array) -> Array:
    x, y, z = vectors.T
    return np.column_stack(
        [x, np.cos(roll) * y - np.sin(roll) * z, np.sin(roll) * y + np.cos(roll) * z]
    )


def make_batch(examples: Array, random: np.random.Generator) -> Batch:
    count = len(examples)
    stale = _staleness(count, random)
    crops, matrices, shifts, roll = _cut(examples["patches"], stale, random)
    clearness = examples["clearness"].copy()
    _cover_some(crops, clearness.reshape(-1), random)
    for first in range(0, 2 * count, 2 * _PER_SENSOR):
        strip = crops[first : first + 2 * _PER_SENSOR].reshape(-1, WIDTH)
        strip[:] = _filmed(_mottled(strip, random), random)
    clearness *= _survives(crops).reshape(count, 2)

    doubt = np.where(random.random((count, 1)) < 0.2, 0.2, 0.08)
    mesh_head = _rolled(examples["mesh_head"], roll)[:, 1:] - stale
    keypoints = examples["keypoints"] - shifts[:, :, None]
    keypoints = keypoints @ np.linalg.inv(matrices).swapaxes(1, 2)[:, None]
    clearness *= (abs(keypoints[:, :, 2:].mean(2)) < (WIDTH / 2 - 6, HEIGHT / 2 - 2)).all(2)
    batch = {
        "eyes": crops.reshape(count, 2, HEIGHT, WIDTH),
        "mesh_head": mesh_head + doubt * random.standard_normal((count, 2)),
        "head": _rolled(examples["head"], roll),
        "gaze": _rolled(examples["gaze"], roll),
        "keypoints": keypoints,
        "gap_mm": examples["gap_mm"],
        "clearness": clearness,
    }
    return {name: values.astype(np.float32) for name, values in batch.items()}
