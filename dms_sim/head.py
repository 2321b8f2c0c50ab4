"""The head that every person is made from: MakeHuman's, with its eyes cut out for our own.

Lengths are millimetres, in the head's frame. Pairs list the right side first.
"""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from dms_core.geometry import Array, rotation
from dms_sim import lids
from dms_sim.assets import BaseMesh, base_mesh
from dms_sim.surfaces import ring_quads, triangulated

SIDES = np.array([[1.0, -1.0, 1.0], [1.0, 1.0, 1.0]])  # Turn y into "towards the temple".
ANCESTRIES = ("african", "asian", "caucasian")
EXPRESSIONS = {
    "jaw": ("jawOpen",),
    "smile": ("mouthSmileLeft", "mouthSmileRight", "cheekSquintLeft", "cheekSquintRight"),
    "frown": ("browDownLeft", "browDownRight"),
    "surprise": ("browInnerUp", "browOuterUpLeft", "browOuterUpRight"),
}
# The mesh rests with its chin lowered.
_LEVELLED = rotation(0, 6.0).T
_SOCKET_RINGS = 14  # from the eyeball's equator to the orbit's rim
_FEATURES = (
    *("eyes/{side}-eye-trans-in/out", "eyes/{side}-eye-trans-down/up"),
    *("eyebrows/eyebrows-trans-down/up", "eyebrows/eyebrows-trans-backward/forward"),
    *("forehead/forehead-trans-backward/forward", "forehead/forehead-temple-decr/incr"),
    *(f"nose/nose-scale-{way}-decr/incr" for way in ("horiz", "vert", "depth")),
    *(f"nose/nose-{part}-decr/incr" for part in ("hump", "greek", "width1", "width2")),
    *(f"head/head-{part}-decr/incr" for part in ("fat", "age")),
    *(f"cheek/{{side}}-cheek-{part}-decr/incr" for part in ("bones", "inner", "volume")),
    *(f"chin/chin-{part}-decr/incr" for part in ("width", "height", "prominent")),
    "mouth/mouth-scale-horiz-decr/incr",
)


def _socket(mesh: BaseMesh, side: str) -> tuple[Array, Array]:
    """The vertices of one eye's socket and lids, and the loop around them, from the nose, up."""
    quads = mesh.quads["body"]
    local = (mesh.vertices - mesh.centre(f"helper-{side}-eye")) @ _LEVELLED
    skin = np.unique(quads)
    within = skin[(np.linalg.norm(local[skin], axis=1) < 18) & (local[skin, 0] < 0)]
    for _ in range(_SOCKET_RINGS + 1):
        inner, within = within, np.unique(quads[np.isin(quads, within).any(1)])
    rim = np.setdiff1d(within, inner)
    outward, up = local[rim, 1] * (1 if side == "l" else -1), local[rim, 2] + 1.5
    around = np.arctan2(up, -outward)
    order = around.argsort()
    return inner, np.roll(rim[order], -abs(around[order]).argmin())


def _feature(mesh: BaseMesh, name: str) -> list[Array]:
    stem, _, ends = name.rpartition("-")
    stems = sorted({stem.format(side=side) for side in "rl"})
    return [np.sum([mesh.shape(f"{s}-{end}") for s in stems], axis=0) for end in ends.split("/")]


class Head:
    """Its vertices are the skin's and the teeth's. Those of the lids are numbered after them."""

    def __init__(self, mesh: BaseMesh) -> None:
        sockets, rims = zip(*(_socket(mesh, side) for side in "rl"))
        quads = mesh.quads["body"]
        corners = mesh.vertices[quads] - (0, 0, mesh.centre("helper-l-eye")[2])
        bust = (corners[..., 2].min(1) > -420) & (abs(corners[..., 1]).max(1) < 300)
        teeth = np.vstack([mesh.quads[f"helper-{row}-teeth"] for row in ("upper", "lower")])
        quads = np.vstack([quads[bust & ~np.isin(quads, np.concatenate(sockets)).any(1)], teeth])
        used = np.unique(quads)
        self.rims: Array = used.searchsorted(rims)
        self.lips, self.mouth = mesh.mask("lips")[used], mesh.mask("inside-mouth")[used]
        self.teeth: Array = np.isin(used, teeth)

        patches = len(used) + np.arange(2 * lids.ROWS * lids.COLUMNS).reshape(2, lids.ROWS, -1)
        right, left = (
            ring_quads(np.vstack([patch, rim.repeat(lids.COLUMNS // len(rim))]))
            for patch, rim in zip(patches, self.rims)
        )
        self.triangles = triangulated(np.vstack([used.searchsorted(quads), right, left[:, ::-1]]))

        balls = [np.unique(mesh.quads[f"helper-{side}-eye"]) for side in "rl"]

        def kept(shape: Array) -> Array:
            """With the centres of the mesh's own eyeballs as two last rows."""
            rows = np.vstack([shape[used], *(shape[ball].mean(0) for ball in balls)])
            return (rows @ _LEVELLED).astype(np.float32)

        self._neutral = kept(mesh.vertices)
        kinds = [
            mesh.shape(f"macrodetails/{ancestry}-{sex}-{age}")
            for ancestry in ANCESTRIES
            for sex in ("female", "male")
            for age in ("young", "old")
        ]
        features = [end for name in _FEATURES for end in _feature(mesh, name)]
        self._targets = np.array([kept(shape) for shape in kinds + features])
        self.expressions = {
            name: kept(np.sum([mesh.expression(unit) for unit in units], axis=0))[:-2]
            for name, units in EXPRESSIONS.items()
        }

    def individual(
        self, ancestry: Array, male: float, old: float, random: np.random.Generator
    ) -> tuple[Array, Array]:
        """The vertices, and the centres of the sockets."""
        kinds = np.einsum("i,j,k->ijk", ancestry, (1 - male, male), (1 - old, old))
        amounts = random.uniform(-0.7, 0.7, len(_FEATURES))
        features = np.maximum(0, np.outer(amounts, (-1, 1)))
        weights = np.append(kinds, features).astype(np.float32)
        shape = self._neutral + np.einsum("t,tvx->vx", weights, self._targets)
        return shape[:-2], shape[-2:]


@lru_cache(maxsize=None)
def common_head() -> Head:
    return Head(base_mesh())
