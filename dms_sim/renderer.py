"""Draws posed people as a cabin camera sees them, with OpenGL and no display."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Iterable, Mapping

import cv2
import numpy as np

from dms_core.errors import InputError
from dms_core.geometry import FACING_FROM_OPTICAL, Array, axes_along, rotation, unit, yaw_pitch
from dms_core.measurements import CameraModel
from dms_sim.person import Person, Pose

_SHADERS = Path(__file__).with_name("shaders")
_OVERSAMPLING = 2
_NEAR_M, _FAR_M = 0.1, 5.0
_UP = np.array([0.0, 0.0, 1.0])


def _context() -> Any:
    try:
        import moderngl
    except ImportError as error:
        raise InputError("the simulator needs the 'sim' extra: pip install '.[sim]'") from error
    try:
        options: dict[str, Any] = {"backend": "egl"}
        context = moderngl.create_standalone_context(**options)
    except Exception as error:  # glcontext raises nothing more specific.
        packages = "libegl1 libgl1 libegl-mesa0 libgl1-mesa-dri"
        raise InputError(f"the simulator needs OpenGL ({error}): apt install {packages}") from error
    context.enable(moderngl.DEPTH_TEST | moderngl.BLEND)
    return context


def _sphere(rings: int = 32) -> tuple[Array, Array]:
    """Unit points and their triangles."""
    polar, around = np.meshgrid(np.linspace(0, np.pi, rings), np.linspace(0, 2 * np.pi, rings))
    points = [np.cos(polar), np.sin(polar) * np.cos(around), np.sin(polar) * np.sin(around)]
    cells = np.arange(rings * rings).reshape(rings, rings)[:-1, :-1].reshape(-1, 1)
    triangles = cells + np.array([0, 1, rings, 1, rings + 1, rings])
    return np.stack(points, -1).reshape(-1, 3), triangles.reshape(-1, 3)


def _normals(vertices: Array, triangles: Array) -> Array:
    first, second, third = vertices[triangles.T]
    faces = np.cross(second - first, third - first).repeat(3, axis=0)
    sums = np.column_stack([np.bincount(triangles.ravel(), axis) for axis in faces.T])
    return sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-15)


class Renderer:
    """The camera stands at `position` in the cabin frame, upright, and is aimed at `target`."""

    def __init__(self, camera: CameraModel, position: Array, target: Array, infrared: bool) -> None:
        self._camera, self._infrared = camera, infrared
        self._context = _context()
        self._size = (camera.width * _OVERSAMPLING, camera.height * _OVERSAMPLING)
        self._screen = self._context.simple_framebuffer(self._size)
        self._sphere = _sphere()
        self._skin, self._eye = self._program("skin.frag"), self._program("eye.frag")
        self.aim(position, target)

    def _program(self, fragment: str) -> Any:
        common, own = ((_SHADERS / name).read_text() for name in ("common.glsl", fragment))
        vertex = (_SHADERS / "place.vert").read_text()
        return self._context.program(vertex_shader=vertex, fragment_shader=common + own)

    def aim(self, position: Array, target: Array) -> None:
        self.mounting_deg = yaw_pitch(position - target)
        self.cabin_from_optical: Array = rotation(*self.mounting_deg) @ FACING_FROM_OPTICAL
        view = np.eye(4)
        view[:3, :3] = self.cabin_from_optical.T
        view[:3, 3] = -self.cabin_from_optical.T @ position
        camera, span = self._camera, _FAR_M - _NEAR_M
        # OpenGL reads rows back from the bottom, which turns y-down into an upright picture.
        lens = [
            [2 * camera.fx / camera.width, 0, 0, 0],
            [0, 2 * camera.fy / camera.height, 0, 0],
            [0, 0, (_FAR_M + _NEAR_M) / span, -2 * _FAR_M * _NEAR_M / span],
            [0, 0, 1, 0],
        ]
        light = position - target if self._infrared else np.array([0.75, 0.35, 0.45])
        for program in (self._skin, self._eye):
            program["projection"].write((np.array(lens) @ view).T.astype("f4").tobytes())
            program["camera_position"] = tuple(position)
            program["light_direction"] = tuple(unit(light))
            program["infrared"] = self._infrared

    def render(self, people: Iterable[tuple[Person, Pose]]) -> Array:
        """A BGR picture, or a grey one in infrared."""
        self._screen.use()
        self._screen.clear(*((0.06,) * 3 if self._infrared else (0.3, 0.32, 0.35)))
        sphere, facets = self._sphere
        for person, pose in people:
            vertices, eye_centres, to_iris = person.posed(pose)
            normals = sphere @ axes_along(to_iris, _UP).T
            for centre in eye_centres:  # First, so that the lashes blend over them.
                ball = [centre + person.eye_radius * normals, normals, person.eye_radius * sphere]
                self._draw(self._eye, ball, facets, person.colours)
            body = [vertices, _normals(vertices, person.triangles), person.rest, person.parts]
            self._draw(self._skin, body, person.triangles, person.colours)
        pixels = np.frombuffer(self._screen.read(components=4), np.uint8)
        size = (self._camera.width, self._camera.height)
        image = cv2.resize(pixels.reshape(*self._size[::-1], 4), size, interpolation=cv2.INTER_AREA)
        return cv2.cvtColor(image, cv2.COLOR_RGBA2GRAY if self._infrared else cv2.COLOR_RGBA2BGR)

    def _draw(
        self, program: Any, columns: list[Array], triangles: Array, colours: Mapping[str, Array]
    ) -> None:
        for name in set(colours) & set(program):
            program[name] = tuple(colours[name])
        points = self._context.buffer(np.hstack(columns).astype("f4"))
        indices = self._context.buffer(triangles.astype("i4"))
        layout = " ".join(f"{column.shape[1]}f" for column in columns)
        names = ("in_position", "in_normal", "in_rest", "in_parts")[: len(columns)]
        shape = self._context.vertex_array(program, [(points, layout, *names)], indices)
        shape.render()
        for resource in (shape, points, indices):
            resource.release()

    def close(self) -> None:
        self._context.release()
