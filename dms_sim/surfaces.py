"""Small tools for building and shading meshes."""

from __future__ import annotations

import numpy as np

from dms_core.geometry import Array


def smoothstep(values: Array | float, low: float, high: float) -> Array:
    share = np.clip((values - low) / (high - low), 0, 1)
    return share * share * (3 - 2 * share)


def mix(first: Array | float, second: Array | float, share: Array | float) -> Array:
    return np.asarray(first + (second - first) * share)


def log_uniform(random: np.random.Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** random.random())


def triangulated(quads: Array) -> Array:
    triangles = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    return triangles[(triangles != np.roll(triangles, 1, axis=1)).all(1)]


def ring_quads(rings: Array) -> Array:
    """Joins rows of vertex numbers, each a closed loop, to their neighbours."""
    onward = np.roll(rings, -1, axis=1)
    return np.stack([rings[:-1], rings[1:], onward[1:], onward[:-1]], -1).reshape(-1, 4)


def normals(vertices: Array, triangles: Array) -> Array:
    first, second, third = (vertices.T.take(corner, axis=1) for corner in triangles.T)
    (a, b, c), (d, e, f) = second - first, third - first
    faces = (b * f - c * e, c * d - a * f, a * e - b * d)
    sums = np.array([np.bincount(triangles.ravel(), x.repeat(3), len(vertices)) for x in faces])
    return (sums / np.sqrt((sums * sums).sum(0) + 1e-12)).T


def strand_segments(strands: Array) -> Array:
    """Takes (hair, point, ...) to the pairs of points that OpenGL draws as lines."""
    return np.stack([strands[:, :-1], strands[:, 1:]], 2).reshape(-1, strands.shape[-1])
