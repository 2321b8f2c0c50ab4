"""Random people, poses, lights and camera places, over all that a cabin camera may meet."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from dms_core.geometry import Array, direction, rotation
from dms_sim.lighting import KINDS, Light
from dms_sim.person import Figure, Outfit, Person, Pose
from dms_sim.surfaces import log_uniform
from dms_sim.view import CAMERA_PLACES

_LIGHT_SHARES = (0.45, 0.14, 0.11, 0.3)
_AWKWARD_PLACES = ["mirror", "mirror", "a_pillar", "a_pillar", "centre", "dashboard"]
_FACE_CENTRE = np.array([0.0, 0.0, -0.028])


@dataclass(frozen=True)
class Scene:
    outfit: Outfit
    pose: Pose
    figure: Figure
    camera_position: Array
    light: Light
    awkward: bool = False  # From above or the side, with the head and eyes turned further.

    @classmethod
    def draw(cls, random: np.random.Generator, awkward: bool = False) -> Scene:
        outfit = _outfit(random)
        person = Person(int(random.integers(2**32, 2**63)), outfit)  # Scripts use small seeds.
        return cls.of(person, outfit, random, awkward)

    @classmethod
    def of(
        cls, person: Person, outfit: Outfit, random: np.random.Generator, awkward: bool = False
    ) -> Scene:
        pose, position = _pose(random, awkward), _camera_position(random, awkward)
        return cls(outfit, pose, person.posed(pose), position, _light(position, random), awkward)

    def later(self, random: np.random.Generator) -> Scene:
        """The head has stayed, but the eyes and the light have changed."""
        pose = _with_eyes_moved(self.pose, random, self.awkward)
        light = _light(self.camera_position, random)
        return replace(self, pose=pose, figure=self.figure.person.posed(pose), light=light)

    @property
    def face_centre(self) -> Array:
        return self.figure.origin_m + self.figure.axes @ _FACE_CENTRE

    def focal_px(self, mm_per_pixel: float) -> float:
        return 1000 * float(np.linalg.norm(self.camera_position - self.face_centre)) / mm_per_pixel


def _light(camera_position: Array, random: np.random.Generator) -> Light:
    return Light.draw(random.choice(KINDS, p=_LIGHT_SHARES), camera_position, random)


def _outfit(random: np.random.Generator) -> Outfit:
    glasses = random.choice(("none", "clear", "dark"), p=(0.53, 0.41, 0.06))
    return Outfit(glasses, mask=random.random() < 0.05, fringe=random.random() < 0.15)


def _camera_position(random: np.random.Generator, awkward: bool) -> Array:
    """Half stand where cabin cameras do, and half before the face, as a webcam does."""
    if not awkward and random.random() < 0.5:
        return direction(0, random.normal(0, 6)) * log_uniform(random, 0.45, 2.5)
    names = _AWKWARD_PLACES if awkward else list(CAMERA_PLACES)
    place, _ = CAMERA_PLACES[names[random.integers(len(names))]]
    return random.normal(place, 0.05) * (1, random.choice((-1, 1)), 1)


def _pose(random: np.random.Generator, awkward: bool) -> Pose:
    chance, uniform = random.random(4), random.uniform
    yaw, pitch, roll = random.normal((0, -3 - 3 * awkward, 0), (20, 10 + 4 * awkward, 6)).tolist()
    pose = Pose(
        (yaw, pitch, roll),
        direction(yaw, pitch),
        mouth=uniform(0, 1) * (chance[0] < 0.12),
        smile=uniform(0, 1) * (chance[1] < 0.12),
        brows=uniform(-1, 1) * (chance[2] < 0.25),
        hand=(uniform(-70, 70), uniform(-70, 30), uniform(-100, 100)) if chance[3] < 0.06 else None,
    )
    return _with_eyes_moved(pose, random, awkward)


def _with_eyes_moved(pose: Pose, random: np.random.Generator, awkward: bool) -> Pose:
    chance = random.random(3)
    # Nearly even over all that an eye can reach, or the network would lean towards straight ahead.
    while True:
        yaw, pitch = random.normal(*(((0, -16), (29, 34)) if awkward else ((0, -3), (29, 24))))
        if (yaw / 50) ** 2 + ((pitch + 7) / 40) ** 2 < 1:
            break
    openness = random.normal(1, 0.05)
    shut = chance[0] < 0.18
    if shut:
        openness, pitch = max(0.0, random.uniform(-0.4, 0.2)), random.normal(-3, 10)
    elif chance[0] < 0.24:
        openness = random.uniform(0, 0.9)
    return replace(
        pose,
        gaze=rotation(*pose.head_deg) @ direction(yaw, pitch),
        openness=openness,
        focus_m=log_uniform(random, 0.5, 20),
        wink=random.uniform(0.5, 1) * (chance[1] < 0.01),
        squint=random.random() ** 1.5 * (chance[2] < (0.45 if shut else 0.13)),
    )
