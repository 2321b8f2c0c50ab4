"""One simulated person: a seeded head and shoulders that can be posed."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from dms_core.geometry import Array, rotation, unit, yaw_pitch
from dms_sim.assets import BaseMesh, base_mesh

# The mesh rests with its chin lowered by this much.
_REST_PITCH_DEG = -6.0
_NECK_PIVOT = np.array([-0.085, 0.0, -0.075])  # from between the eyes
_IRIS_ORBIT_M = 0.011
_FEATURES = (
    "eyes/{side}-eye-height2",
    "eyes/{side}-eye-bag",
    "nose/nose-scale-horiz",
    "nose/nose-scale-vert",
    "nose/nose-hump",
    "head/head-fat",
    "chin/chin-width",
    "chin/chin-height",
    "mouth/mouth-scale-horiz",
)
_IRIS_COLOURS = ((0.16, 0.09, 0.05), (0.28, 0.17, 0.08), (0.24, 0.28, 0.17), (0.25, 0.34, 0.44))


@dataclass(frozen=True)
class Pose:
    """Angles are in the cabin frame. With the head at rest, the eyes are at `seat`."""

    head_deg: tuple[float, float, float]  # yaw, pitch, roll
    gaze: Array
    openness: float = 1.0
    mouth: float = 0.0
    seat: Array = field(default_factory=lambda: np.zeros(3))


def _smoothstep(values: Array, low: float, high: float) -> Array:
    share = np.clip((values - low) / (high - low), 0, 1)
    return share * share * (3 - 2 * share)


def _individual(mesh: BaseMesh, ancestry: Array, random: np.random.Generator) -> Array:
    sex, old = random.choice(["female", "male"]), random.uniform(0, 0.7)
    vertices = mesh.vertices.copy()
    for name, share in zip(("african", "asian", "caucasian"), ancestry):
        for age, weight in (("young", 1 - old), ("old", old)):
            vertices += share * weight * mesh.shape(f"macrodetails/{name}-{sex}-{age}")
    for feature in _FEATURES:
        amount = random.uniform(-0.5, 0.5)
        for name in sorted({feature.format(side=side) for side in "lr"}):
            vertices += abs(amount) * mesh.shape(f"{name}-{'incr' if amount > 0 else 'decr'}")
    return vertices


class Person:
    def __init__(self, seed: int) -> None:
        mesh, random = base_mesh(), np.random.default_rng(seed)
        ancestry = random.dirichlet([0.4, 0.4, 0.4])
        vertices = _individual(mesh, ancestry, random)
        balls = [vertices[np.unique(mesh.triangles(f"helper-{side}-eye"))] for side in "rl"]
        centres = np.array([ball.mean(0) for ball in balls])
        vertices -= centres.mean(0)
        self._eye_centres = centres - centres.mean(0)
        self.eye_radius = 0.97 * float(np.linalg.norm(balls[0] - centres[0], axis=1).mean())

        skin = mesh.triangles("body")
        skin = skin[(vertices[skin, 2].min(1) > -0.42) & (abs(vertices[skin, 1]).max(1) < 0.3)]
        lashes = np.vstack([mesh.triangles(f"helper-{side}-eyelashes-2") for side in "rl"])
        teeth = np.vstack([mesh.triangles(f"helper-{row}-teeth") for row in ("upper", "lower")])
        used, triangles = np.unique(np.vstack([skin, teeth, lashes]), return_inverse=True)
        self.triangles: Array = triangles.reshape(-1, 3)
        self.rest: Array = vertices[used]
        # What each vertex is part of: the lips, the mouth's inside, the teeth, the lashes.
        parts = [mesh.mask("lips")[used], mesh.mask("inside-mouth")[used]]
        self.parts: Array = np.column_stack([*parts, np.isin(used, teeth), np.isin(used, lashes)])
        self._blink, self._look_down, self._look_up = (
            (mesh.expression(f"{name}Left") + mesh.expression(f"{name}Right"))[used]
            for name in ("eyeBlink", "eyeLookDown", "eyeLookUp")
        )
        self._jaw = mesh.expression("jawOpen")[used]
        # The neck blends from the still shoulders to the head, along a line that clears the chin.
        self._follows_head = _smoothstep(self.rest[:, 2] + 0.6 * self.rest[:, 0], -0.22, -0.14)

        dark = np.clip(ancestry @ (0.8, 0.3, 0.05) + random.normal(0, 0.08), 0, 1)
        self.colours: dict[str, Array] = {
            "skin": (1 - dark) * np.array([0.87, 0.68, 0.58]) + dark * np.array([0.36, 0.23, 0.17]),
            "hair": np.array([0.2, 0.14, 0.1]) * random.uniform(0.4, 1.4),
            "iris": np.array(_IRIS_COLOURS[random.integers(4 if dark < 0.25 else 2)]),
            "shirt": random.uniform(0.15, 0.3) + random.uniform(0, 0.12, 3),
        }

    def posed(self, pose: Pose) -> tuple[Array, Array, Array]:
        """The vertices, the eyeballs' centres and the way to each iris, in the cabin frame."""
        axes = rotation(*pose.head_deg) @ rotation(0, -_REST_PITCH_DEG)
        _, eye_pitch = yaw_pitch(axes.T @ pose.gaze)
        # The lids follow the gaze, and a blink takes over from wherever they are.
        following = self._look_down if eye_pitch < 0 else self._look_up
        lids = pose.openness * min(abs(eye_pitch) / 35, 1.2) * following
        shape = self.rest + lids + (1 - pose.openness) * 1.08 * self._blink + pose.mouth * self._jaw

        def turned(points: Array) -> Array:
            return (points - _NECK_PIVOT) @ axes.T + _NECK_PIVOT

        vertices = shape + self._follows_head[:, None] * (turned(shape) - shape)
        # The mesh's sockets need a larger ball than a real eye, so the iris turns about a point
        # in front of its centre, and travels as far as a real one.
        to_iris = unit((self.eye_radius - _IRIS_ORBIT_M) * axes[:, 0] + _IRIS_ORBIT_M * pose.gaze)
        return vertices + pose.seat, turned(self._eye_centres) + pose.seat, to_iris
