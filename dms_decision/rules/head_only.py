"""The fall-back that two rules share for a gaze that cannot be seen."""

from __future__ import annotations

import math

from dms_core.geometry import yaw_pitch
from dms_core.judgements import Attention, Eyes
from dms_core.rule_settings import AttendSettings


def turn_deg(attention: Attention | None) -> float | None:
    """How far the head points from straight ahead."""
    if not (attention and attention.calibrated and attention.head):
        return None
    return math.degrees(math.acos(max(-1.0, min(1.0, attention.head.axes.item(0)))))


def faces_the_road(attention: Attention | None, field: AttendSettings) -> bool | None:
    """AttenD's field for the head alone: a cone about straight ahead, cut off below."""
    turned_deg = turn_deg(attention)
    if turned_deg is None or not (attention and attention.head) or attention.eyes is Eyes.CLOSED:
        return None
    _, pitch_deg = yaw_pitch(attention.head.axes[:, 0])
    return turned_deg <= field.cone_deg and pitch_deg >= -field.head_down_deg
