"""Judges how well a camera shows the driver, and says what to change."""

from __future__ import annotations

import math
import statistics
from collections import Counter, deque
from dataclasses import dataclass

from dms_core.geometry import yaw_pitch
from dms_core.measurements import Face, Frame, Gaze, Sighting
from dms_perception.landmarks import OUTER_CORNERS
from dms_perception.patches import to_grey

_LEAST_EYE_SPAN_PX = 50.0  # between the outer corners
_LEAST_MARGIN = 0.2  # between the face and the picture's edge, in widths of the face
_DARK, _BRIGHT = 40.0, 215.0  # grey levels of the face
_MOST_SIDEWAYS_DEG, _MOST_ABOVE_DEG = 35.0, 15.0
_LEAST_FPS = 10.0
_NO_DRIVER = {
    Sighting.NO_FACE: "No face is in view. Sit in the seat, and aim the camera at it.",
    Sighting.TOO_DARK: "The picture is black. Add light, or raise camera.exposure_ms.",
    Sighting.BLOCKED: "The picture is blank. Uncover the lens.",
    Sighting.FROZEN: "The picture is frozen. Restart the camera.",
}


@dataclass(frozen=True)
class _Seen:
    span_px: float
    margin: float
    level: float
    sideways_deg: float
    above_deg: float
    has_eyes: bool


def _measure(frame: Frame, face: Face, gaze: Gaze) -> _Seen | None:
    if face.landmarks is None or gaze.head is None:
        return None
    points, size = face.landmarks[:, :2], frame.image.shape[1::-1]
    (left, top), (right, bottom) = points.min(0).tolist(), points.max(0).tolist()
    margin = min(left, top, size[0] - right, size[1] - bottom) / (right - left)
    patch = frame.image[max(0, int(top)) : int(bottom) : 4, max(0, int(left)) : int(right) : 4]
    sideways_deg, above_deg = yaw_pitch(-gaze.head.position @ gaze.head.axes)
    return _Seen(
        math.dist(*points[OUTER_CORNERS]),
        margin,
        float(to_grey(patch.copy()).mean()) if patch.size else 0.0,
        sideways_deg,
        above_deg,
        gaze.lid_gap_m is not None,
    )


class Aim:
    """Over the last frames, so that a blink or a glance changes nothing."""

    def __init__(self, frames: int = 90) -> None:
        self._frames: deque[tuple[int, Sighting, str, _Seen | None]] = deque(maxlen=frames)

    def add(self, frame: Frame, face: Face, gaze: Gaze, why_not: str) -> None:
        self._frames.append((frame.stamp_ns, face.sighting, why_not, _measure(frame, face, gaze)))

    @property
    def fps(self) -> float:
        span_ns = self._frames[-1][0] - self._frames[0][0] if self._frames else 0
        return 1e9 * (len(self._frames) - 1) / span_ns if span_ns else 0.0

    @property
    def sees_driver(self) -> bool:
        return 2 * sum(seen is not None for *_, seen in self._frames) > len(self._frames)

    def advice(self) -> list[str]:
        """Empty if the view is good."""
        if not self._frames:
            return []
        if not self.sees_driver:
            causes = Counter((kind, why) for _, kind, why, seen in self._frames if seen is None)
            (sighting, why_not), _ = causes.most_common(1)[0]
            return [_NO_DRIVER.get(sighting) or f"{why_not[:1].upper()}{why_not[1:]}."]
        seen = [vars(each).values() for *_, each in self._frames if each]
        usual = _Seen(*map(statistics.median, zip(*seen)))
        faults = {
            "The face is small. Move the camera closer, or raise camera.width and camera.height.": (
                usual.span_px < _LEAST_EYE_SPAN_PX
            ),
            "The face is at the picture's edge. Aim the camera at it.": usual.margin
            < _LEAST_MARGIN,
            "The face is dark. Add light, or raise camera.exposure_ms.": usual.level < _DARK,
            "The face is overexposed. Lower camera.exposure_ms.": usual.level > _BRIGHT,
            "The camera is far to one side. Move it more ahead of the driver.": (
                abs(usual.sideways_deg) > _MOST_SIDEWAYS_DEG
            ),
            "The camera is above the eyes, where a look down can pass for sleep. Lower it.": (
                usual.above_deg > _MOST_ABOVE_DEG
            ),
            "The eyes are hidden. Move the camera out of glare; for sunglasses use infrared.": (
                not usual.has_eyes
            ),
            f"Only {self.fps:.0f} frames a second. Set camera.fps, or camera.pixel_format=MJPG.": (
                0 < self.fps < _LEAST_FPS
            ),
        }
        return [remedy for remedy, holds in faults.items() if holds]
