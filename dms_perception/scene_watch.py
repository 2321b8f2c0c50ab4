"""Tells whether a picture has changed enough since the last scan to hold a new face."""

from __future__ import annotations

import cv2
import numpy as np

from dms_core.geometry import Array
from dms_perception.mesh import MARGIN
from dms_perception.patches import Region, to_grey

_ACROSS = 48
_CHANGED = 0.4  # of the picture's contrast
# A face that could be the driver's covers over half as much as the one that is followed.
_LEAST_FACE_SHARE = 0.25


def _thumbnail(image: Array) -> Array:
    return to_grey(cv2.resize(image, (_ACROSS, _ACROSS), interpolation=cv2.INTER_LINEAR))


class SceneWatch:
    def __init__(self, image: Array) -> None:
        self._shape, self._before = image.shape, _thumbnail(image)
        self._least = _CHANGED * cv2.meanStdDev(self._before)[1].item()

    def has_changed(self, image: Array, followed: Region) -> bool:
        if image.shape != self._shape:
            return True
        changed = cv2.absdiff(_thumbnail(image), self._before) > self._least
        rows, columns = (
            slice(
                *(
                    max(0, round((centre + side * followed.width) * _ACROSS / size))
                    for side in (-0.5, 0.5)
                )
            )
            for centre, size in zip((followed.y, followed.x), image.shape)
        )
        changed[rows, columns] = False  # The followed head is known to be there.
        face_share = (followed.width / MARGIN) ** 2 / (image.shape[0] * image.shape[1])
        return bool(np.count_nonzero(changed) > _LEAST_FACE_SHARE * face_share * changed.size)
