"""Frames and rotations.

A *body* frame (the cabin, the head) has x forward, y left and z up. A camera's *optical* frame has
z forward, x right and y down. Yaw is positive to the left and pitch is positive up.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Takes optical coordinates to those of a body that squarely faces the camera.
FACING_FROM_OPTICAL: Array = np.array([[0.0, 0.0, -1.0], [1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])


def unit(vector: Array) -> Array:
    return vector / math.sqrt(vector.dot(vector))


def direction(yaw_deg: float, pitch_deg: float) -> Array:
    yaw, pitch = math.radians(yaw_deg), math.radians(pitch_deg)
    level = math.cos(pitch)
    return np.array([level * math.cos(yaw), level * math.sin(yaw), math.sin(pitch)])


def yaw_pitch(vector: Array) -> tuple[float, float]:
    """The angles of a vector in a body frame, in degrees."""
    x, y, z = vector.tolist()
    return math.degrees(math.atan2(y, x)), math.degrees(math.atan2(z, math.hypot(x, y)))


def rotation(yaw_deg: float, pitch_deg: float, roll_deg: float = 0.0) -> Array:
    """The axes, as columns, of a body so turned. Positive roll lowers its right side."""
    # On plain numbers, since NumPy takes longer to start than this takes in all.
    yaw, pitch, roll = math.radians(yaw_deg), math.radians(pitch_deg), math.radians(roll_deg)
    cy, sy, cp, sp = math.cos(yaw), math.sin(yaw), math.cos(pitch), math.sin(pitch)
    cr, sr = math.cos(roll), math.sin(roll)
    return np.array(
        [
            [cp * cy, -cr * sy - sr * sp * cy, sr * sy - cr * sp * cy],
            [cp * sy, cr * cy - sr * sp * sy, -sr * cy - cr * sp * sy],
            [sp, sr * cp, cr * cp],
        ]
    )


def yaw_pitch_roll(axes: Array) -> tuple[float, float, float]:
    """The inverse of `rotation`."""
    return (*yaw_pitch(axes[:, 0]), math.degrees(math.atan2(axes.item(7), axes.item(8))))


def axes_along(first: Array, near_second: Array) -> Array:
    """Right-handed axes, as columns: one along `first`, the next closest to `near_second`."""
    # np.cross takes twenty times as long on single vectors.
    (a, b, c), (d, e, f) = unit(first).tolist(), near_second.tolist()
    along = a * d + b * e + c * f
    d, e, f = d - along * a, e - along * b, f - along * c
    size = math.sqrt(d * d + e * e + f * f) or math.nan
    d, e, f = d / size, e / size, f / size
    return np.array([[a, d, b * f - c * e], [b, e, c * d - a * f], [c, f, a * e - b * d]])


def angle_deg(first: Array, second: Array) -> float:
    """The angle between two unit vectors."""
    cosine = float(first.dot(second))
    return math.degrees(math.acos(cosine if -1.0 < cosine < 1.0 else 1.0 if cosine > 0 else -1.0))


def to_quaternion(axes: Array) -> Array:
    """The unit quaternion (x, y, z, w) of a rotation matrix."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = axes.tolist()
    # Each row is a multiple of the quaternion; the one with the largest diagonal is the most exact.
    rows = (
        (1 + xx - yy - zz, xy + yx, xz + zx, zy - yz),
        (xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx),
        (xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy),
        (zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz),
    )
    return unit(np.array(rows[max(range(4), key=lambda index: rows[index][index])]))


def from_quaternion(x: float, y: float, z: float, w: float) -> Array:
    cross = np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])
    return np.eye(3) + 2.0 * (w * cross + cross @ cross)
