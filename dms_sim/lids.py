"""Eyelids that lie on the eyeball and follow the gaze.

Lengths are millimetres about the eyeball's centre: x forward, y towards the temple, z up. The lids
are rings of points, from the floor of the tear lake out to the orbit's rim. Each ring starts at the
inner corner and runs along the upper lid first.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from dms_core.geometry import Array
from dms_sim.eyeball import Eyeball
from dms_sim.surfaces import mix

ROWS, COLUMNS = 12, 56
FLOOR, MARGIN, LASH_LINE, CREASE = 0, 1, 2, 5
HALF = COLUMNS // 2
NARROWEST_MM, WIDEST_MM = 6.0, 14.0

_AROUND = np.linspace(0, 2 * np.pi, COLUMNS, endpoint=False)
ALONG = 0.5 - 0.5 * np.cos(_AROUND)  # 0 at the inner corner, 1 at the outer
UPPER = np.maximum(0, np.sin(_AROUND)) ** 0.6  # 1 in the middle of that lid, 0 on the other
LOWER = np.maximum(0, -np.sin(_AROUND)) ** 0.6
_OPPOSITE = -np.arange(COLUMNS)
_ORBIT = 12.6  # The radius on which the margins slide.
_BEYOND_FOLD = np.array([0.16, 0.36, 0.58, 0.8])[:, None]


@dataclass(frozen=True)
class LidPose:
    axis: Array  # the eye's optical axis
    openness: float = 1.0  # of what this gaze would leave open; above 1 in a stare
    squint: float = 0.0


def _arch(peak: float, inner_power: float, outer_power: float) -> Array:
    """0 at the corners and 1 at `peak`. A low power leaves its corner steeply."""
    inner = peak > ALONG
    offset = (ALONG - peak) / np.where(inner, peak, 1 - peak)
    return np.maximum(0, 1 - offset**2) ** np.where(inner, inner_power, outer_power)


class Lids:
    def __init__(
        self, ball: Eyeball, east_asian: float, old: float, random: np.random.Generator
    ) -> None:
        normal, uniform = random.normal, random.uniform
        self._ball = ball
        epicanthus = float(np.clip(east_asian * uniform(0.3, 1.3) + normal(0, 0.12), 0, 1))
        opening = normal(10.1 - 1.4 * east_asian - 0.9 * old, 1.5)
        self.opening = float(np.clip(opening, NARROWEST_MM, WIDEST_MM))
        self._below_pupil = normal(5.75 + 0.27 * (self.opening - 9.6), 0.4)
        self._inner = normal((8.8, -14.8, -2.3), (1.1, 0.9, 0.6)) + epicanthus * np.array(
            [1.6, 1.4, -1.8]
        )
        self._outer = normal((4.8, 12.8, -1.6 - 0.6 * east_asian - 0.6 * old), (1.1, 0.8, 0.7))
        self._upper_arch = (normal(0.52, 0.04), normal(1.1 - 0.45 * epicanthus, 0.12))
        self._upper_tail = uniform(0.7, 1.15)
        self._lower_arch = _arch(normal(0.6, 0.04), uniform(1.0, 1.7), uniform(0.65, 1.05))
        # How many degrees each margin turns for one of the eye's.
        self._follows = (uniform(0.68, 0.98), uniform(0.6, 0.95), uniform(0.3, 0.6))
        self._corners_follow = (0.0, uniform(0.3, 2.0), uniform(1.5, 4.5))  # millimetres a radian
        self._thickness = uniform(1.3, 2.1) + 0.3 * east_asian
        hooded = random.random() < 0.12 + 0.45 * east_asian + 0.25 * old
        show = uniform(0.2, 1.0) if hooded else uniform(1.2, 4.8 - 2.2 * east_asian)
        self._show = show * (1 + uniform(-0.4, 0.4) * (2 * ALONG - 1))
        self._show = self._show * (1 - epicanthus * (1 - ALONG) ** 2)
        self._overhang = uniform(0.4, 1.6)
        self._hollow = uniform(0.3, 4.5) * (1 - 0.75 * east_asian)
        self._roll, self._bag = uniform(0, 0.8), normal(0.6 * old - 0.5, 0.7)
        self._lower_crease = uniform(2.2, 4.2)
        self._meeting = uniform(0.1, 0.4)  # how far the lower lid rises in a blink

    def _heights(self, pose: LidPose) -> tuple[Array, Array, Array]:
        """The line between the corners, and the heights of the upper and lower margins."""
        pitch = math.asin(pose.axis[2])
        down, up, lower_follows = self._follows
        top = math.asin((self.opening - self._below_pupil) / _ORBIT)
        top = _ORBIT * math.sin(top + pitch * (up if pitch > 0 else down)) - 1.6 * pose.squint
        bottom = _ORBIT * math.sin(lower_follows * pitch - math.asin(self._below_pupil / _ORBIT))
        bottom += 2.4 * pose.squint
        chord = mix(self._inner, self._outer, ALONG[:, None])
        chord += np.outer(0.4 + 0.6 * ALONG, pose.axis * self._corners_follow)
        level = chord[HALF // 2, 2]
        peak, inner_power = self._upper_arch
        upper_arch = _arch(peak + 0.1 * pose.axis[1], inner_power, self._upper_tail)
        lower = chord[:, 2] + (bottom - level) * self._lower_arch
        gap = np.maximum(0, chord[:, 2] + (max(top, bottom + 2) - level) * upper_arch - lower)
        lower = lower + self._meeting * max(0, 1 - pose.openness) * gap
        return chord, lower + pose.openness * gap, lower

    def surface(self, pose: LidPose, rim: Array) -> Array:
        """(ROWS, COLUMNS, 3). `rim` is the loop of the head's skin that the lids must meet."""
        chord, upper, lower = self._heights(pose)
        y, z = chord[:, 1], np.where(UPPER > 0, upper, lower)
        resting = self._heights(LidPose(np.array([1.0, 0, 0])))[1]
        dropped = (resting - upper) * (UPPER > 0)
        rim = np.stack([rim, (rim + np.roll(rim, -1, axis=0)) / 2], 1).reshape(-1, 3)

        def on_eye(y: Array, z: Array, cover: float) -> Array:
            return self._ball.front(y, z, pose.axis, cover)

        margin = np.column_stack([_soft_max(on_eye(y, z, 0.1), chord[:, 0]), y, z])
        outward = margin + np.array([5.0, 0, 0])
        outward *= self._thickness / np.linalg.norm(outward, axis=1, keepdims=True)
        lash_line = margin + outward * (0.45 + 0.55 * (UPPER + LOWER))[:, None]
        lash_line[:, 2] += 0.15 * (UPPER - LOWER)
        way = rim - lash_line
        reach = np.hypot(way[:, 1], way[:, 2])

        # A lid that drops unfolds, so its crease moves less than its margin does.
        lip = mix(2.0, np.maximum(0.3, self._show + 0.68 * dropped), UPPER)
        lip = mix(lip, self._lower_crease, LOWER)
        tuck = UPPER * self._overhang * np.clip(1 - dropped / 9, 0, 1) - 0.45 * (1 - UPPER)
        crease = np.maximum(0.25, lip + tuck)
        distances = [np.minimum(0.6, 0.3 * crease), 0.6 * crease, crease, lip, lip + 0.7]
        near = np.minimum(np.array(distances) / reach, 0.85)
        shares = np.vstack([near, mix(near[-1], 1.0, _BEYOND_FOLD)])
        rows = lash_line + shares[..., None] * way
        hollow = self._hollow * UPPER + 1.2 * (1 - UPPER) * (1 - ALONG) + 0.6 * LOWER
        slack = 4 * shares * (1 - shares)
        hanging = rows[..., 0] - slack * (hollow + 0.25 * np.maximum(0, dropped))
        rows[..., 0] = _soft_max(hanging, on_eye(rows[..., 1], rows[..., 2], self._thickness))
        roll = (self._roll + 0.8 * pose.squint) * LOWER
        rows[0, :, 0] += 0.4 * roll
        rows[1, :, 0] += roll
        rows[2, :, 0] -= 0.3 * UPPER
        rows[3:6, :, 0] += np.outer((0.7, 0.9, 0.5), np.maximum(0, tuck) ** 0.5)
        rows[5:8, :, 0] += np.outer((0.7, 1.0, 0.3), self._bag * LOWER)

        floor = (margin + margin[_OPPOSITE]) / 2
        floor[:, 0] = chord[:, 0] - 0.5 - 9 * np.maximum(0, ALONG - 0.1)
        return np.concatenate([[floor, margin, lash_line], rows])


def gap_mm(surface: Array) -> float:
    """The widest distance between the margins."""
    return float(np.linalg.norm(surface[MARGIN] - surface[MARGIN, _OPPOSITE], axis=1).max())


def _soft_max(first: Array, second: Array) -> Array:
    return np.maximum(first, second) + np.maximum(0, 1.5 - abs(first - second)) ** 2 / 6


class Lashes:
    _COUNTS = (150, 45)  # on the upper lid and on the lower
    _POINTS = np.linspace(0, 1, 4)

    def __init__(self, mascara: float, east_asian: float, random: np.random.Generator) -> None:
        uniform, count = random.uniform, sum(self._COUNTS)
        upper = np.arange(count) < self._COUNTS[0]
        column = np.arccos(1 - 2 * uniform(0.14, 0.99, count)) / np.pi * HALF
        self._column = np.where(upper, column, COLUMNS - column)
        self._up = np.where(upper, 1.0, -1.0)
        length = (uniform(3.0, 8.0) + 2.5 * mascara) * np.where(upper, 1, uniform(0.35, 0.65))
        self._length = length * uniform(0.6, 1.1, count) * (column / HALF + 0.2).clip(0, 0.8) / 0.8
        self._droop = uniform(0.15, 0.7) + 0.35 * east_asian - 0.3 * mascara
        self._curl = uniform(0.3, 1.2) * (1 - 0.5 * east_asian) + 0.7 * mascara
        self._splay = random.normal(0, uniform(0.1, 0.25), (2, count))
        thickness = 0.01 + 0.34 * random.random() ** 1.3 + 0.15 * mascara
        self._width = np.outer(np.where(upper, 1, uniform(0.3, 0.8)), 1 - 0.8 * self._POINTS)
        self._width *= thickness

    def strands(self, surface: Array) -> Array:
        """(hair, point, 4): each point's place and width."""
        columns = np.arange(COLUMNS)
        x, y, z = (np.interp(self._column, columns, axis) for axis in surface[LASH_LINE].T)
        lean = np.where(self._up > 0, -self._droop, -0.2)
        start = np.arctan2(z, np.hypot(x, 0.6 * y)) + lean + self._splay[0]
        pitch = start[:, None] + self._curl * np.outer(self._up, self._POINTS - 0.2)
        yaw = (y / 22 + 0.12 + self._splay[1])[:, None]
        steps = [np.cos(pitch) * np.cos(yaw), np.cos(pitch) * np.sin(yaw), np.sin(pitch)]
        grown = np.stack(steps, -1) * (self._length / 3)[:, None, None]
        grown[:, 0] = np.column_stack([x + 0.15, y, z])
        return np.dstack([grown.cumsum(1), self._width])
