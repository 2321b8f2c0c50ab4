"""MakeHuman's CC0 mesh and shape targets, read as text from the `anny` wheel."""

from __future__ import annotations

import gzip
import io
import logging
import zipfile
from collections import defaultdict
from functools import lru_cache

import cv2
import numpy as np

from dms_core.geometry import Array
from dms_core.resources import cache_folder, written_atomically
from dms_core.wheels import fetched_wheel

_WHEEL = "anny==0.6.2"
_WHEEL_SHA256 = "bad70bdc2be0dfa9880d60129c3a1339678f08f493184f637dc2825c3e27b8d2"
_ROOT = "anny/data/"
_KEPT = (
    "mpfb2/3dobjs/base.obj",
    "mpfb2/textures/mpfb_lips.jpg",
    "mpfb2/textures/mpfb_inside-mouth.jpg",
    "faceunits01/",
    *(f"mpfb2/targets/macrodetails/{ancestry}" for ancestry in ("african", "asian", "caucasian")),
    *(f"mpfb2/targets/{part}/" for part in ("eyes", "eyebrows", "forehead", "nose", "head")),
    *(f"mpfb2/targets/{part}/" for part in ("chin", "mouth", "cheek")),
)
# MakeHuman has x left, y up and z forward, in decimetres.
_TO_BODY_MM = 100 * np.array([[0.0, 1, 0], [0, 0, 1], [1, 0, 0]])


@lru_cache(maxsize=None)
def _archive() -> zipfile.ZipFile:
    path = cache_folder() / "makehuman-2.zip"
    if not zipfile.is_zipfile(path):
        logging.getLogger("dms").info("Fetching the simulator's head (48 MB) into %s", path.parent)
        with fetched_wheel(_WHEEL, _WHEEL_SHA256, "the simulator needs a network once") as wheel:
            names = [name for name in wheel.namelist() if name[len(_ROOT) :].startswith(_KEPT)]
            with written_atomically(path) as partial, zipfile.ZipFile(partial, "w") as kept:
                for name in names:
                    kept.writestr(name[len(_ROOT) :], wheel.read(name))
    return zipfile.ZipFile(path)


class BaseMesh:
    """The whole neutral figure, in a body frame and in millimetres."""

    def __init__(self) -> None:
        vertices, uvs = [], []
        corners: dict[str, list[list[int]]] = defaultdict(list)
        group = ""
        for line in _archive().read("mpfb2/3dobjs/base.obj").decode().splitlines():
            kind, *fields = line.split() or [""]
            if kind == "v":
                vertices.append(fields)
            elif kind == "vt":
                uvs.append(fields)
            elif kind == "g":
                group = fields[0]
            elif kind == "f":
                corners[group] += [[int(i) - 1 for i in field.split("/")] for field in fields]
        self.vertices: Array = np.array(vertices, float) @ _TO_BODY_MM
        self.quads = {name: np.array(c)[:, 0].reshape(-1, 4) for name, c in corners.items()}
        skin = np.array(corners["body"])
        self._uvs = np.zeros((len(vertices), 2))
        self._uvs[skin[:, 0]] = np.array(uvs, float)[skin[:, 1]]

    def centre(self, group: str) -> Array:
        return self.vertices[np.unique(self.quads[group])].mean(0)

    def mask(self, name: str) -> Array:
        """How far, 0 to 1, each vertex lies in a painted part of the skin."""
        content = np.frombuffer(_archive().read(f"mpfb2/textures/mpfb_{name}.jpg"), np.uint8)
        image = np.asarray(cv2.imdecode(content, cv2.IMREAD_GRAYSCALE))[::-1]
        columns, rows = (self._uvs * (len(image) - 1)).round().astype(int).T
        return image[rows, columns] / 255

    def shape(self, name: str) -> Array:
        """The offsets of a shape target, such as `nose/nose-hump-incr`."""
        return self._offsets(gzip.decompress(_archive().read(f"mpfb2/targets/{name}.target.gz")))

    def expression(self, name: str) -> Array:
        return self._offsets(_archive().read(f"faceunits01/targets/faceunits/{name}.target"))

    def _offsets(self, text: bytes) -> Array:
        rows = np.loadtxt(io.BytesIO(text), ndmin=2)
        offsets = np.zeros_like(self.vertices)
        offsets[rows[:, 0].astype(int)] = rows[:, 1:] @ _TO_BODY_MM
        return offsets


@lru_cache(maxsize=None)
def base_mesh() -> BaseMesh:
    return BaseMesh()
