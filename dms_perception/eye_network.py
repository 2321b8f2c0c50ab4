"""Runs the eye network on a pair of crops. docs/eye_network.md is its model card."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dms_core.geometry import Array, direction
from dms_core.measurements import Direction, Estimate
from dms_core.onnx_session import open_file
from dms_core.settings import GazeSettings, InferenceSettings
from dms_perception.providers import ON_CPU, Model, load
from dms_perception.reference_check import probe_eyes

SHIPPED = Path(__file__).with_name("eye.onnx")
METADATA = {"dms_network": "eye", "format_version": "1"}
INPUTS = ("eyes", "mesh_head")
OUTPUTS = ("gaze", "gaze_reach", "head", "gap_mm", "gap_reach_mm", "visible")

# The network states a reach: the error that this share of its answers stay within.
REACH_SHARE = 0.9
# That reach in standard deviations, for an error in two dimensions and in one.
GAZE_REACH_SIGMAS = math.sqrt(-2 * math.log(1 - REACH_SHARE))
_GAP_REACH_SIGMAS = 1.645
# Renders cannot teach it how sure to be of a real lid.
_LEAST_GAP_SIGMA_MM = 0.8
_IRIS_SHOWS_MM = 1.5
_SURELY_OPEN_REACHES = 4.0  # Beside such an eye, a shut one is a wink or a drooping lid.
# Training weighs hidden eyes four times, so these are chances of 80 % and 50 % that an eye shows.
_SURELY_VISIBLE, _LIKELY_VISIBLE = 0.5, 0.2
# With a reach beyond the first, a narrow open eye fits a shut reading as well. An eye that is only
# likely to show must read more sharply.
_SHUT_REACH_MM, _SHARP_REACH_MM = 4.0, 3.0


def _is_seen(gap_mm: float, reach_mm: float, visible: float) -> bool:
    """A shut eye has little to show that it is there, and glare can pass for one."""
    if gap_mm >= _IRIS_SHOWS_MM:
        return visible >= _SURELY_VISIBLE
    most_mm = _SHUT_REACH_MM if visible >= _SURELY_VISIBLE else _SHARP_REACH_MM
    return visible >= _LIKELY_VISIBLE and reach_mm <= most_mm


@dataclass(frozen=True)
class EyeReading:
    lid_gap_m: Estimate
    gaze: Direction | None  # in the crops' axes; None when the lids cover the iris


class EyeNetwork:
    def __init__(self, settings: GazeSettings, inference: InferenceSettings = ON_CPU) -> None:
        path = Path(settings.model).expanduser() if settings.model else SHIPPED
        if settings.model:
            open_file(path, METADATA, "dms train eye")
        loaded = load(Model("eye", path.read_bytes(), probe_eyes, not settings.model), inference)
        self._session, self.device = loaded.session, loaded.device

    def read(self, crops: Array, head: Array, known_to_show: bool = False) -> EyeReading | None:
        """`head` is where the face points, in the crops' axes. None if neither eye shows."""
        inputs = (crops[None].astype(np.float32), head[None, 1:].astype(np.float32))
        outputs = self._session.run(OUTPUTS, dict(zip(INPUTS, inputs)))
        angles, reach, _, gaps, gap_reaches, visible = (output[0].tolist() for output in outputs)
        seen = [e[:2] for e in zip(gaps, gap_reaches, visible) if known_to_show or _is_seen(*e)]
        one_open = any(gap > _SURELY_OPEN_REACHES * max(1.0, gap_reach) for gap, gap_reach in seen)
        eyes = [
            (gap, math.hypot(_LEAST_GAP_SIGMA_MM, gap_reach / _GAP_REACH_SIGMAS) ** -2)
            for gap, gap_reach in seen
            if gap >= _IRIS_SHOWS_MM or not one_open
        ]
        if not eyes:
            return None
        precision = sum(weight for _, weight in eyes)
        gap_mm = sum(gap * weight for gap, weight in eyes) / precision
        spread = sum((gap - gap_mm) ** 2 * weight for gap, weight in eyes) / precision
        lid_gap = Estimate(gap_mm / 1000, math.sqrt(1 / precision + spread) / 1000)
        if gap_mm < _IRIS_SHOWS_MM:
            return EyeReading(lid_gap, None)
        sigma_deg = math.degrees(reach) / GAZE_REACH_SIGMAS
        return EyeReading(lid_gap, Direction(direction(*map(math.degrees, angles)), sigma_deg))
