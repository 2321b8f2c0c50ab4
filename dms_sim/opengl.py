"""OpenGL with no display, and the simulator's shader programs."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Mapping

import numpy as np

from dms_core.errors import InputError
from dms_core.geometry import Array

_SHADERS = Path(__file__).with_name("shaders")


def open_context() -> Any:
    try:
        import moderngl
    except ImportError as error:
        raise InputError("the simulator needs the 'sim' extra: pip install '.[sim]'") from error
    try:
        options: dict[str, Any] = {"backend": "egl"}
        return moderngl.create_standalone_context(**options)
    except Exception as error:  # glcontext raises nothing more specific.
        packages = "libegl1 libgl1 libegl-mesa0 libgl1-mesa-dri"
        raise InputError(f"the simulator needs OpenGL ({error}): apt install {packages}") from error


class Program:
    def __init__(self, context: Any, name: str) -> None:
        def source(*files: str) -> str:
            return "".join((_SHADERS / file).read_text() for file in ("common.glsl", *files))

        self._context = context
        self._program = context.program(
            vertex_shader=source("shadows.glsl", f"{name}.vert"),
            fragment_shader=source("frames.glsl", f"{name}.frag"),
        )
        self._names = set(self._program)

    def set(self, uniforms: Mapping[str, Any]) -> None:
        """Takes those that it uses. A matrix is given column by column."""
        for name in self._names & uniforms.keys():
            value = uniforms[name]
            if isinstance(value, int):
                self._program[name].value = value
            else:
                self._program[name].write(np.asarray(value, np.float32).tobytes())

    def draw(
        self, attributes: Mapping[str, Array], triangles: Array | None = None, lines: bool = False
    ) -> None:
        context = self._context
        content = [
            (context.buffer(np.ascontiguousarray(rows, np.float32)), f"{rows.shape[1]}f", name)
            for name, rows in attributes.items()
        ]
        indices = None if triangles is None else context.buffer(triangles.astype(np.int32, "C"))
        shape = context.vertex_array(self._program, content, indices)
        shape.render(context.LINES if lines else context.TRIANGLES)
        for resource in (shape, indices, *(buffer for buffer, _, _ in content)):
            if resource is not None:
                resource.release()
