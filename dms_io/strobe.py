"""Leaves out the dark frames of a camera whose infrared lamps light only some of them."""

from __future__ import annotations

from dms_core.geometry import Array
from dms_core.stamps import to_ns

_DARKER = 0.5
_LONGEST_NS = to_ns(0.21)  # between lit frames. Longer darkness is real, and has to be reported.
_REMEMBERED_NS = to_ns(0.5)


def _brightness(image: Array) -> float:
    """Of the middle, where the lamps shine. The windows stay as bright without them."""
    rows, columns = (slice(size // 4, size - size // 4, size // 32 + 1) for size in image.shape[:2])
    return float(image[rows, columns].mean())


class Strobe:
    """It needs no setting: frames are left out only while light and dark alternate."""

    def __init__(self) -> None:
        self._lit_ns = 0
        self._lit_level = 0.0
        self._was_dark = False
        self._flashed_ns: int | None = None

    def is_unlit(self, stamp_ns: int, image: Array) -> bool:
        level = _brightness(image)
        lately_lit = 0 <= stamp_ns - self._lit_ns <= _LONGEST_NS
        if lately_lit and level < _DARKER * self._lit_level:
            self._was_dark = True
            return (
                self._flashed_ns is not None and 0 <= stamp_ns - self._flashed_ns < _REMEMBERED_NS
            )
        if lately_lit and self._was_dark:
            self._flashed_ns = stamp_ns
        self._lit_ns, self._lit_level, self._was_dark = stamp_ns, level, False
        return False
