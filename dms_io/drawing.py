"""Draws what the monitor saw and decided on a frame."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Sequence

import cv2
import numpy as np

from dms_core.geometry import Array
from dms_core.judgements import (
    Attention,
    Decision,
    DriverWarning,
    Level,
    ReadinessState,
    Reason,
    label,
)
from dms_core.measurements import Face, Gaze
from dms_core.vehicle import KMH

# Colours are blue, green, red.
READINESS_COLOURS = {
    ReadinessState.READY: (90, 200, 80),
    ReadinessState.NOT_READY: (70, 70, 240),
    ReadinessState.UNKNOWN: (180, 180, 180),
}
_LEVEL_COLOURS = {
    Level.INFO: (150, 100, 30),
    Level.WARNING: (0, 120, 230),
    Level.URGENT: (30, 30, 210),
}
_WHITE, _GAZE = (255, 255, 255), (60, 230, 255)
_RAY_M = 0.22
_EYE_CORNERS = np.array([[33, 133], [263, 362]])  # among the mesh's points
_LAYOUT_WIDTH = 640  # Sizes below are for a picture this wide.


@dataclass(frozen=True)
class Caption:
    """What the monitor decided, as far as it is shown."""

    state: ReadinessState
    reasons: Sequence[Reason]
    attention: Attention
    speed_mps: float
    speed_assumed: bool
    warning: DriverWarning

    @classmethod
    def of(cls, decision: Decision) -> Caption:
        driver, readiness = decision.driver, decision.readiness
        speed = (driver.speed_mps, driver.speed_assumed)
        return cls(readiness.state, readiness.reasons, driver.attention, *speed, decision.warning)


def with_face(image: Array, face: Face, gaze: Gaze) -> Array:
    canvas = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image.copy()
    _draw_face(canvas, face, gaze, canvas.shape[1] / _LAYOUT_WIDTH)
    return canvas


def annotate(image: Array, face: Face, gaze: Gaze, caption: Caption) -> Array:
    canvas = with_face(image, face, gaze)
    _draw_state(canvas, caption, canvas.shape[1] / _LAYOUT_WIDTH)
    return canvas


def _pixel(point: Array) -> tuple[int, int]:
    return round(float(point[0])), round(float(point[1]))


def _draw_face(canvas: Array, face: Face, gaze: Gaze, scale: float) -> None:
    if face.landmarks is None or gaze.head is None:
        return
    for point in face.landmarks[::4]:
        cv2.circle(canvas, _pixel(point), max(1, round(scale)), (210, 230, 200), -1)
    if gaze.gaze is None:
        return
    start = gaze.head.position
    end = start + min(_RAY_M, start[2] / 2) * gaze.gaze.vector
    shift = face.camera.fx * (end[:2] / end[2] - start[:2] / start[2])
    for eye in face.landmarks[_EYE_CORNERS, :2].mean(1):
        ends = (_pixel(eye), _pixel(eye + shift))
        cv2.arrowedLine(canvas, *ends, _GAZE, max(1, round(2 * scale)), cv2.LINE_AA, tipLength=0.12)


def _draw_state(canvas: Array, caption: Caption, scale: float) -> None:
    def write(text: str, x: float, y: float, size: float, colour: tuple[int, ...]) -> None:
        origin, weight = _pixel(np.array([x, y]) * scale), max(1, round(2 * size * scale))
        font = cv2.FONT_HERSHEY_SIMPLEX
        cv2.putText(canvas, text, origin, font, size * scale, colour, weight, cv2.LINE_AA)

    attention, warning, bar = caption.attention, caption.warning, round(54 * scale)
    canvas[:bar] //= 3
    write(label(caption.state).upper(), 10, 25, 0.75, READINESS_COLOURS[caption.state])
    write(", ".join(map(label, caption.reasons)), 10, 45, 0.45, _WHITE)
    write(f"zone: {attention.zone}", 320, 22, 0.55, _WHITE)
    eyes = f"{attention.eye_openness.value:.0%} open" if attention.eye_openness else "unseen"
    speed = f"{caption.speed_mps / KMH:.0f} km/h{' (assumed)' if caption.speed_assumed else ''}"
    write(f"eyes {eyes}   {speed}", 320, 45, 0.45, _WHITE)
    if warning.level:
        canvas[-bar:] = _LEVEL_COLOURS[warning.level]
        bottom = canvas.shape[0] / scale
        write(label(warning.type).upper().replace("_", " "), 10, bottom - 29, 0.75, _WHITE)
        write(warning.detail, 10, bottom - 9, 0.45, _WHITE)
