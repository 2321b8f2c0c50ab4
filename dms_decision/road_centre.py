"""Finds the centre of the road in a driver's gaze, for percent road centre."""

from __future__ import annotations

import numpy as np

from dms_core.geometry import Array

_MODE_STEPS = 3


def in_road_centre(places: Array, weights: Array, radius_deg: float) -> Array:
    """Which gazes, each yaw + i pitch, lie in it.

    The centre is the mode, found by mean shift, so another tracker's offset does no harm.
    """
    inside = abs(places) <= 3 * radius_deg
    if not inside.any():
        return inside
    centre = complex(np.median(places.real[inside]), np.median(places.imag[inside]))
    for _ in range(_MODE_STEPS):
        inside = abs(places - centre) <= radius_deg
        centre = (weights * inside) @ places / (weights[inside].sum() or 1)
    return inside
