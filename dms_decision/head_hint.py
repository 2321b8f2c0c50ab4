"""Corrects a gaze that falls just short of a turned head.

People turn their eyes further than their head, or else keep them on the road. A gaze between the
two is mostly the network's caution about an eye that it sees at a slant.
"""

from __future__ import annotations

import math
from dataclasses import replace

from dms_core.geometry import direction, yaw_pitch
from dms_core.measurements import Direction
from dms_decision.camera_view import View

_TURNED_DEG = 18.0
_HEAD_SIGMA_DEG = 4.0
_REACH_DEG = 14.0  # Eyes much further behind the head than this have stayed there on purpose.


def with_gaze_past_head(view: View) -> View:
    if not (view.gaze and view.head and view.openness and view.calibrated):
        return view
    heads = yaw_pitch(view.head.axes[:, 0])
    if math.hypot(*heads) < _TURNED_DEG:
        return view
    gazes, sigma = yaw_pitch(view.gaze.vector), view.gaze.sigma_deg
    short = [head - gaze if (head - gaze) * head > 0 else 0.0 for gaze, head in zip(gazes, heads)]
    # An axis about which the head has hardly turned says nothing.
    short = [gap if abs(head) > 2 * _HEAD_SIGMA_DEG else 0.0 for gap, head in zip(short, heads)]
    trust = sigma**2 / (sigma**2 + _HEAD_SIGMA_DEG**2)
    trust *= math.exp(-((math.hypot(*short) / _REACH_DEG) ** 4))
    vector = direction(*(gaze + trust * gap for gaze, gap in zip(gazes, short)))
    return replace(view, gaze=Direction(vector, sigma))
