"""The attention mesh's three custom operators, in standard ONNX.

The mesh finds each eye coarsely, samples a patch of its own features there, refines the eye within
the patch, and maps the result back. A 4x4 matrix takes patch coordinates to the source's.
"""

from __future__ import annotations

from typing import Any, Mapping, Sequence

import numpy as np

from dms_perception.conversion.graph import Graph

# A 2D point (x, y, 1) uses these rows and columns of the 4x4 matrix.
_ROWS = np.eye(4)[:2]
_COLUMNS = np.eye(4)[[0, 1, 3]]


def patch_matrix(graph: Graph, landmarks: str, options: Mapping[str, Any]) -> str:
    """The patch is the enlarged bounding box of some landmarks, with two of them level."""
    add, floats = graph.add, graph.floats
    points = add("MatMul", add("Reshape", landmarks, graph.integers([-1, 3])), floats(np.eye(3, 2)))

    def pick(indices: Sequence[int]) -> str:
        return add("Gather", points, graph.integers(indices))

    level = add("Sub", pick([options["right_rotation_idx"]]), pick([options["left_rotation_idx"]]))
    across = add("Div", level, add("ReduceL2", level))
    down = add("MatMul", across, floats([[0, 1], [-1, 0]]))
    axes = add("Transpose", add("Concat", across, down, axis=0))
    upright = add("MatMul", pick(options["subset_idxs"]), axes)
    low, high = add("ReduceMin", upright, axes=[0]), add("ReduceMax", upright, axes=[0])

    scale = np.array([options["scale_x"], options["scale_y"]])
    size = np.array([options["output_width"], options["output_height"]])
    extent = add("Sub", high, low)
    linear = add("Mul", axes, add("Mul", extent, floats(scale / size)))
    corner = add("Add", low, add("Mul", extent, floats((1 - scale) / 2)))
    affine = add("Concat", linear, add("MatMul", axes, add("Transpose", corner)), axis=1)
    return add("MatMul", add("MatMul", floats(_ROWS.T[None]), affine), floats(_COLUMNS))


def map_points(graph: Graph, points: str, matrix: str) -> str:
    """Applies the matrix to points whose last axis is (x, y)."""
    add, floats = graph.add, graph.floats
    transposed = add("Transpose", add("MatMul", floats(_ROWS), matrix), perm=[0, 2, 1])
    linear = add("Gather", transposed, graph.integers([0, 1]), axis=1)
    shift = add("Gather", transposed, graph.integers([3]), axis=1)
    return add("Add", add("MatMul", points, linear), shift)


def sample_patch(
    graph: Graph, features: str, matrix: str, source_size: Sequence[int], size: Sequence[int]
) -> str:
    """Sizes are (height, width)."""
    rows, columns = np.indices(size)
    centres = graph.floats(np.stack([columns, rows], -1)[None] + 0.5)
    pixels = map_points(graph, centres, matrix)
    doubled = graph.add("Mul", pixels, graph.floats(2 / np.array(source_size[::-1])))
    return graph.add("GridSample", features, graph.add("Sub", doubled, graph.floats(1)))
