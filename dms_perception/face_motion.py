"""How far a face has moved between two pictures, by optical flow and with no network."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from dms_core.geometry import Array
from dms_perception.patches import Region, to_grey

_SIZE, _SURROUNDINGS = 64, 1.6  # The patch, and its width in face regions.
_MIDDLE = np.s_[20:42, 22:42]  # Brows, eyes and nose.
_NEAR, _SEARCH = np.s_[17:45, 19:45], np.s_[6:58, 6:58]
_GRID = np.indices((_SIZE, _SIZE), np.float32)[::-1].transpose(1, 2, 0)
_FLAT = 2.0  # grey levels
_EDGE, _SAME = 6, 0.98


@dataclass(frozen=True)
class Motion:
    x: float  # pixels
    y: float
    match: float  # The correlation of the face before with what the flow takes it to.


def face_patch(image: Array, region: Region) -> Array:
    around = Region(region.x, region.y, _SURROUNDINGS * region.width)
    fine = to_grey(around.cut(image, 2 * _SIZE, 2 * _SIZE))
    return cv2.resize(fine, (_SIZE, _SIZE), interpolation=cv2.INTER_AREA)


def likeness(first: Array, second: Array) -> float:
    """The correlation of two faces from `face_patch`, where they fit each other best."""
    return float(cv2.matchTemplate(second[_NEAR], first[_MIDDLE], cv2.TM_CCOEFF_NORMED).max())


def stands_ahead(first: Array, second: Array, motion: Motion) -> bool:
    """Whether the side of the face that the motion is heading for is just as it was.

    A head would have changed it by moving. Something that slides over the face has yet to.
    """
    is_across = abs(motion.x) > abs(motion.y)
    edge = np.s_[-_EDGE:] if (motion.x if is_across else motion.y) > 0 else np.s_[:_EDGE]
    before, after = (
        p[_MIDDLE][:, edge] if is_across else p[_MIDDLE][edge] for p in (first, second)
    )
    likeness = cv2.matchTemplate(after, before, cv2.TM_CCOEFF_NORMED).item()
    return bool(before.std() >= _FLAT and likeness > _SAME)


class FaceMotion:
    def __init__(self) -> None:
        self._flow = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)  # type: ignore[attr-defined]
        self._flow.setFinestScale(0)

    def between(self, before: Array, after: Array, region: Region) -> Motion:
        first, second = face_patch(before, region), face_patch(after, region)
        if first[_MIDDLE].std() < _FLAT:
            return Motion(0.0, 0.0, float(second[_MIDDLE].std() < 2 * _FLAT))
        # Flow alone loses a face that jumps, so the best place for the whole of it is tried too.
        scores = cv2.matchTemplate(second[_SEARCH], first[_MIDDLE], cv2.TM_CCOEFF_NORMED)
        across, down = cv2.minMaxLoc(scores)[3]
        jump = (
            across + _SEARCH[1].start - _MIDDLE[1].start,
            down + _SEARCH[0].start - _MIDDLE[0].start,
        )
        starts = {(0, 0), jump}
        x, y, match = max((self._refined(first, second, s) for s in starts), key=lambda m: m[2])
        scale = _SURROUNDINGS * region.width / _SIZE
        return Motion(scale * x, scale * y, match)

    def _refined(self, first: Array, second: Array, start: tuple[int, int]) -> tuple[float, ...]:
        def taken(flow: Array) -> Array:
            places = (_GRID + flow).astype(np.float32)
            return cv2.remap(second, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)

        flow = self._flow.calc(first, taken(np.array(start)), None) + start
        match = cv2.matchTemplate(taken(flow)[_MIDDLE], first[_MIDDLE], cv2.TM_CCOEFF_NORMED)
        return (*np.median(flow[_MIDDLE], (0, 1)).tolist(), match.item())
