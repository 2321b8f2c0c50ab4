"""Carries a mesh through the next few frames, for a tenth of what fitting it anew would cost.

The face's brightness is noted at points on its rigid parts. In each later frame, the small turn,
shift and change of size that restores them is solved for, as Lucas and Kanade do. Whatever that
does not explain, such as a quick turn, a hand or an opening mouth, calls for a new mesh at once.
"""

from __future__ import annotations

import math

import cv2
import numpy as np

from dms_core.geometry import Array
from dms_core.measurements import Frame
from dms_core.stamps import to_ns
from dms_perception.landmarks import INNER_LIPS, MOUTH_CORNERS
from dms_perception.mesh import SETTLED, MeshFit
from dms_perception.patches import Region, to_grey

LONGEST_NS = to_ns(0.34)
_MOST_TURN_RAD, _MOST_GROWTH = math.radians(5.0), 0.04
_MOST_GAIN = 0.25
# Root-mean-square misfits, over the contrast of the face.
_MOST_MISFIT, _MOST_MOUTH_MISFIT = 0.2, 0.5
# The lips are not carried, so a mouth that is nearly open enough for a yawn may change less.
_NEAR_A_YAWN, _MOST_YAWN_MISFIT = (0.3, 0.55), 0.2
_LEAST_CONTRAST = 3.0  # grey levels
_SIZE, _SPAN = 64, 0.85  # The patch, and its width in regions. A pixel is about 3 mm.
_MOST_STEPS, _SETTLED_PX = 4, 0.15

# Triangles of landmarks on the forehead, nose and cheeks, which keep clear of the eyes.
_RIGHT = (
    *((151, 9, 107), (151, 107, 105), (151, 105, 67), (168, 9, 107), (168, 4, 129)),
    *((4, 2, 129), (129, 119, 205), (119, 117, 205), (117, 123, 205)),
)
_MIRRORED = {107: 336, 105: 334, 67: 297, 129: 358, 119: 348, 117: 346, 205: 425, 123: 352}
_MOUTH = ((61, 0, 17), (291, 0, 17))
_TRIANGLES = np.array([*_RIGHT, *([_MIRRORED.get(i, i) for i in t] for t in _RIGHT), *_MOUTH])
_BLENDS = (
    np.array([(a, b, 7 - a - b) for a in range(1, 6) for b in range(1, 7 - a)], np.float32) / 7
)
_RIGID = (len(_TRIANGLES) - len(_MOUTH)) * len(_BLENDS)  # The samples before the mouth's.

# What each of the six motions does to a point (x, y, z, 1): three turns, growth, and two shifts.
_MOTIONS = np.zeros((6, 4, 3), np.float32)
_MOTIONS[:3, :3] = np.cross(np.eye(3)[:, None], np.eye(3))
_MOTIONS[3, :3], _MOTIONS[4:, 3, :2] = np.eye(3), np.eye(2)
_HALF_STEPS = np.array([[(0, 0)], [(0.5, 0)], [(0, 0.5)], [(-0.5, 0)], [(0, -0.5)]], np.float32)


class CarriedMesh:
    def __init__(self, frame: Frame, fit: MeshFit) -> None:
        self._fit, self._until_ns = fit, frame.stamp_ns + LONGEST_NS
        self._window = Region(fit.region.x, fit.region.y, _SPAN * fit.region.width)
        self._scale = self._window.width / _SIZE
        self._about = np.ones((len(fit.landmarks), 4), np.float32)  # in the patch, from its middle
        self._about[:, :3] = (fit.landmarks - (self._window.x, self._window.y, 0)) / self._scale
        samples = (_BLENDS @ self._about[_TRIANGLES]).reshape(-1, 4)
        moves = samples @ _MOTIONS[..., :2]
        self._moves = moves.reshape(len(_MOTIONS), -1)
        self._places = samples[None, :, :2] + np.float32((_SIZE - 1) / 2)
        seen, right, down, left, up = _sampled(self._patch(frame), self._places + _HALF_STEPS)
        self._seen, level = seen, seen[:_RIGID].mean()
        # How each motion, a change of contrast and one of brightness would show in each sample.
        self._effects = np.empty((len(_MOTIONS) + 2, len(seen)), np.float32)
        self._effects[:-2] = moves[..., 0] * (right - left) + moves[..., 1] * (down - up)
        self._effects[-2], self._effects[-1] = seen - level, 1
        rigid = self._effects[:, :_RIGID].astype(float)
        normal = rigid @ rigid.T
        self._contrast = math.sqrt(normal[-2, -2] / _RIGID)
        is_solvable, inverse = cv2.invert(normal, flags=cv2.DECOMP_CHOLESKY)
        self._is_usable = bool(is_solvable) and self._contrast >= _LEAST_CONTRAST
        self._solver = (inverse @ rigid).astype(np.float32)
        lips, corners = (
            fit.landmarks.take(pair, 0).tolist() for pair in (INNER_LIPS, MOUTH_CORNERS)
        )
        may_yawn = _NEAR_A_YAWN[0] < math.dist(*lips) / math.dist(*corners) < _NEAR_A_YAWN[1]
        self._most_mouth_misfit = _MOST_YAWN_MISFIT if may_yawn else _MOST_MOUTH_MISFIT
        self._motion = np.zeros(len(_MOTIONS), np.float32)

    def _patch(self, frame: Frame) -> Array:
        grey = to_grey(self._window.cut(frame.image, _SIZE, _SIZE))
        return cv2.GaussianBlur(grey.astype(np.float32), (5, 5), 1.0)

    def carry_to(self, frame: Frame) -> MeshFit | None:
        """None if it is time for a new mesh."""
        if not self._is_usable or frame.stamp_ns > self._until_ns:
            return None
        patch, motion = self._patch(frame), self._motion
        for _ in range(_MOST_STEPS):
            places = self._places + (motion @ self._moves).reshape(-1, 2)
            change = _sampled(patch, places)[0] - self._seen
            step = self._solver @ change[:_RIGID]
            motion = motion - step[:-2]
            *_, across, down, gain, _ = step.tolist()
            if math.hypot(across, down) < _SETTLED_PX:
                break
        else:
            return None
        *turn, growth, across, down = motion.tolist()
        left = change - step @ self._effects
        rigid, mouth = left[:_RIGID], left[_RIGID:]
        if (
            math.hypot(*turn) > _MOST_TURN_RAD
            or abs(growth) > _MOST_GROWTH
            or abs(gain) > _MOST_GAIN
            or math.hypot(across, down) * _SPAN > SETTLED * _SIZE
            or rigid @ rigid > len(rigid) * (_MOST_MISFIT * self._contrast) ** 2
            or mouth @ mouth > len(mouth) * (self._most_mouth_misfit * self._contrast) ** 2
        ):
            return None
        self._motion, fit, scale = motion, self._fit, self._scale
        whole = (scale * motion @ _MOTIONS.reshape(len(motion), -1)).reshape(4, 3)
        region = fit.region.moved(scale * across, scale * down)
        return MeshFit(fit.landmarks + self._about @ whole, fit.confidence, region)


def _sampled(patch: Array, places: Array) -> Array:
    return cv2.remap(patch, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
