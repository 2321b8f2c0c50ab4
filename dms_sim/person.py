"""One simulated person: a seeded head and shoulders that can be posed."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from dms_core.geometry import Array, rotation, yaw_pitch
from dms_core.measurements import NECK_M
from dms_sim import accessories, lids
from dms_sim.complexion import Complexion
from dms_sim.eyeball import Eyeball
from dms_sim.head import SIDES, common_head
from dms_sim.surfaces import normals, smoothstep

_NECK_PIVOT = 1000 * np.array(NECK_M)
# From the centre of MakeHuman's socket, which is made for a larger ball, to that of our eye.
_EYE_IN_SOCKET, _EYE_SPREAD = (1.7, 1.9, -0.6), (1.5, 0.7, 0.8)


def eye_point(head_axes: Array, seat: Array) -> Array:
    """Midway between the eyes, in the cabin frame."""
    return seat + (_NECK_PIVOT - head_axes @ _NECK_PIVOT) / 1000


@dataclass(frozen=True)
class Pose:
    """Angles are in the cabin frame. With the head at rest, the eyes are at `seat`, in metres."""

    head_deg: tuple[float, float, float]  # yaw, pitch, roll
    gaze: Array
    openness: float = 1.0
    mouth: float = 0.0
    seat: Array = field(default_factory=lambda: np.zeros(3))
    focus_m: float = 20.0
    wink: float = 0.0  # closes the left eye
    squint: float = 0.0
    smile: float = 0.0
    brows: float = 0.0  # -1 is a frown, 1 is surprise
    # A hand before the face: millimetres to the left and up from between the eyes, and its roll.
    hand: tuple[float, float, float] | None = None


@dataclass(frozen=True)
class Outfit:
    glasses: str = "none"  # or "clear", or "dark"
    mask: bool = False
    fringe: bool = False


@dataclass(frozen=True)
class PosedEye:
    centre: Array
    axes: Array  # The first is the optical axis.
    lids: Array  # (rows, columns, 3)
    lashes: Array


@dataclass(frozen=True)
class Figure:
    """A posed person, in millimetres in the head's frame."""

    person: Person
    axes: Array  # the head's, in the cabin frame
    origin_m: Array  # midway between the eyes, in the cabin frame
    skin: Array
    eyes: tuple[PosedEye, ...]
    hand: Array | None

    @cached_property
    def normals(self) -> Array:
        return normals(self.skin, self.person.head.triangles)


class Person:
    def __init__(self, seed: int, outfit: Outfit | None = None) -> None:
        outfit = outfit or Outfit()
        self.head, random = common_head(), np.random.default_rng(seed)
        ancestry = random.dirichlet([0.3, 0.35, 0.4])
        male, old = random.beta(0.2, 0.2), random.random() ** 1.5
        vertices, sockets = self.head.individual(ancestry, male, old, random)
        centres = sockets + SIDES * random.normal(_EYE_IN_SOCKET, _EYE_SPREAD)
        # Faces differ in how they slope when they are held level.
        stretched = rotation(0, random.normal(0, 2.5)).T * random.normal(1, 0.025, 3)
        self._face: Array = (vertices - centres.mean(0)) @ stretched
        self._eye_centres = (centres - centres.mean(0)) @ stretched
        self._eye_centres += SIDES * random.normal(0, 0.3, (2, 3))
        # The neck blends from the head to the still shoulders, along a line that clears the chin.
        self._stays = smoothstep(self._face[:, 2] + 0.5 * self._face[:, 0], -135, -215)[:, None]

        self.ball = Eyeball.draw(random)
        self.lids = lids.Lids(self.ball, ancestry[1], old, random)
        self._lopsided = 1 + random.normal(0, 0.035, 2)
        self._drift_deg = random.normal(0, 0.6, (2, 2))  # No two eyes aim quite alike.
        self.complexion = Complexion(ancestry, male, old, random)
        self._lashes = lids.Lashes(self.complexion.mascara, ancestry[1], random)
        self.paint = self.complexion.paint(self.head, self._face, random)

        self.glasses = None
        if outfit.glasses != "none":
            self.glasses = accessories.Glasses(self._eye_centres, outfit.glasses == "dark", random)
        self.bending = self.glasses.bending if self.glasses else 1.0
        self.fringe = accessories.fringe(random) if outfit.fringe else None
        self.mask_top = random.uniform(-22, -9) if outfit.mask else None
        self.rest = self.posed(Pose((0, 0, 0), np.array([1.0, 0, 0]))).skin

    def posed(self, pose: Pose) -> Figure:
        axes = rotation(*pose.head_deg)
        face = self._face
        amounts = {"jaw": pose.mouth, "smile": pose.smile}
        amounts["surprise" if pose.brows > 0 else "frown"] = abs(pose.brows)
        for name, amount in amounts.items():
            if amount:
                face = face + amount * self.head.expressions[name]
        if self.mask_top is not None:
            face = accessories.masked(face, self._face, self.mask_top)
        face = face + self._stays * ((face - _NECK_PIVOT) @ (axes - np.eye(3)))

        target = 1000 * pose.focus_m * (pose.gaze @ axes)
        eyes = tuple(self._eye(side, target, pose, face) for side in range(2))
        skin = np.vstack([face, *(eye.lids.reshape(-1, 3) for eye in eyes)])
        hand = None
        if pose.hand:
            left, up, roll = pose.hand
            hand = accessories.hand()[0] @ rotation(0, 0, roll).T + (85, left, up)
        return Figure(self, axes, eye_point(axes, pose.seat), skin, eyes, hand)

    def _eye(self, side: int, target: Array, pose: Pose, face: Array) -> PosedEye:
        centre, flip = self._eye_centres[side], SIDES[side]
        outwards, up = (
            yaw_pitch(flip * (target - centre) / (self.bending, 1, 1)) + self._drift_deg[side]
        )
        outwards, up = outwards + self.ball.kappa_deg[0], up + self.ball.kappa_deg[1]
        axes = rotation(flip[1] * outwards, up)
        openness = pose.openness * self._lopsided[side] * (1 - side * pose.wink)
        squint = min(1.0, math.hypot(pose.squint, 0.7 * pose.smile))
        lid_pose = lids.LidPose(flip * axes[:, 0], openness, squint)
        surface = self.lids.surface(lid_pose, flip * (face[self.head.rims[side]] - centre))
        lashes = self._lashes.strands(surface)
        lashes[..., :3] = centre + flip * lashes[..., :3]
        return PosedEye(centre, axes, centre + flip * surface, lashes)
