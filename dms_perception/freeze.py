"""Notices a picture that has stopped changing, though its stamps go on."""

from __future__ import annotations

import cv2

from dms_core.geometry import Array
from dms_core.measurements import Frame
from dms_core.stamps import to_ns
from dms_perception.mesh import MARGIN
from dms_perception.patches import Region

_STILL_NS = to_ns(0.29)
# A frozen picture that is encoded afresh jumps at each key frame, and then stands again.
_THAW_NS = to_ns(0.19)
# The mean change of the face, over its contrast. Real ones change by eight times as much or more.
_LEAST_CHANGE = 0.005
_SAMPLES_ACROSS = 32


def _samples(image: Array, face: Region) -> Array:
    """Only the face, since a clock in the corner of a dead picture may go on ticking."""
    half = face.width / MARGIN / 2
    step = max(1, round(2 * half / _SAMPLES_ACROSS))
    rows, columns = (
        slice(min(max(0, round(centre - half)), size - 1), max(1, round(centre + half)), step)
        for centre, size in zip((face.y, face.x), image.shape)
    )
    return (image[rows, columns, 1] if image.ndim == 3 else image[rows, columns]).copy()


class FreezeWatch:
    def __init__(self) -> None:
        self._anchor: tuple[Region, Array] | None = None  # The face when it last changed.
        self._changed_ns = 0
        self._moving_since_ns: int | None = None
        self._frozen = False

    def is_frozen(self, frame: Frame, face: Region | None) -> bool:
        stamp_ns = frame.stamp_ns
        if self._anchor and self._stands(frame.image, *self._anchor):
            if stamp_ns - self._changed_ns >= _STILL_NS:
                self._frozen, self._moving_since_ns = True, None
            return self._frozen
        self._anchor = (face, _samples(frame.image, face)) if face else None
        self._changed_ns = stamp_ns
        if self._moving_since_ns is None:
            self._moving_since_ns = stamp_ns
        self._frozen = self._frozen and bool(face) and stamp_ns - self._moving_since_ns < _THAW_NS
        return self._frozen

    @staticmethod
    def _stands(image: Array, face: Region, before: Array) -> bool:
        now = _samples(image, face)
        if now.shape != before.shape:
            return False
        change = cv2.norm(now, before, cv2.NORM_L1) / now.size
        return bool(change < _LEAST_CHANGE * cv2.meanStdDev(before)[1].item())
