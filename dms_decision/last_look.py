"""Infers the gaze of a driver who has turned so far away that the eyes no longer show."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from dms_core.geometry import direction, yaw_pitch
from dms_core.judgements import ZoneKind
from dms_core.measurements import Direction, HeadPose, Sighting
from dms_core.stamps import to_ns
from dms_decision.cabin import Cabin
from dms_decision.camera_view import View
from dms_decision.posture import leans

_HELD_SIGMA_DEG, _GUESS_SIGMA_DEG = 8.0, 14.0
_CLEAR_SIGMA_DEG, _CLEAR_OF_ROAD_DEG = 13.0, 6.0
_LEAST_TURN_DEG, _WIDE_TURN_DEG, _STILL_TURNED = 12.0, 22.0, 0.6
_HEAD_SHARE = 0.74  # of a wide glance; the eyes make the rest
_GAP_NS, _LONGEST_NS = to_ns(0.5), to_ns(15.0)


def _turn_deg(head: HeadPose) -> float:
    return math.degrees(math.acos(max(-1.0, min(1.0, head.axes.item(0)))))


def _beyond(head: HeadPose) -> Direction:
    yaw, pitch = (angle / _HEAD_SHARE for angle in yaw_pitch(head.axes[:, 0]))
    vector = direction(max(-170.0, min(170.0, yaw)), max(-80.0, min(80.0, pitch)))
    return Direction(vector, _GUESS_SIGMA_DEG)


@dataclass(frozen=True)
class _Look:
    stamp_ns: int
    gaze: Direction
    turn_deg: float  # the head's
    kind: ZoneKind = ZoneKind.UNKNOWN


class LastLook:
    """It infers only looks away. That the driver watches the road has to be seen."""

    def __init__(self, cabin: Cabin) -> None:
        self._cabin = cabin
        self._look: _Look | None = None
        self._previous_ns = 0
        self._eyes_ns = -math.inf

    def step(self, view: View) -> Direction | None:
        head, gaze = view.head, view.gaze
        if not (view.calibrated and 0 <= view.stamp_ns - self._previous_ns <= _GAP_NS):
            self._look = None
        self._previous_ns = view.stamp_ns
        if not view.calibrated:
            return None if view.is_trail else gaze
        if gaze and view.openness:
            self._eyes_ns = view.stamp_ns
        if gaze and gaze.sigma_deg <= _CLEAR_SIGMA_DEG:
            self._look = _Look(view.stamp_ns, gaze, _turn_deg(head) if head else 0.0)
            return gaze
        if self._look and not self._still_holds(self._look, view):
            self._look = None
        held = Direction(self._look.gaze.vector, _HELD_SIGMA_DEG) if self._look else None
        if head is None:
            return held or gaze
        guess = _beyond(head)
        # The eyes may have been lost on their way, and the head have gone further since.
        if held and not (view.is_trail and guess.vector[0] < held.vector[0]):
            return held
        if view.openness or not gaze:
            return gaze
        is_wide = view.is_trail or _turn_deg(head) >= _WIDE_TURN_DEG
        if is_wide and self._is_clear_of_road(guess):
            return guess
        # A blink behind glasses hides the eyes, and the head then says nothing of a glance.
        is_flicker = view.stamp_ns - self._eyes_ns <= _GAP_NS and not self._is_clear_of_road(gaze)
        return held if view.is_trail or is_flicker else gaze

    def landed_in(self, stamp_ns: int, kind: ZoneKind) -> None:
        """Tells it what became of the gaze that it last gave."""
        if kind is ZoneKind.ROAD:
            self._look = None
        elif self._look and self._look.stamp_ns == stamp_ns:
            self._look = replace(self._look, kind=kind)

    def _still_holds(self, look: _Look, view: View) -> bool:
        head = view.head
        if view.stamp_ns - look.stamp_ns > _LONGEST_NS:
            return False
        if head is None:
            # Mirrors are checked so often that a face may well be lost by chance just then.
            was_turned_away = look.kind is ZoneKind.AWAY and look.turn_deg >= _LEAST_TURN_DEG
            return was_turned_away and view.sighting is Sighting.NO_FACE
        # A trail says little of how far a head has turned,
        least_deg = max(_LEAST_TURN_DEG, 0.0 if view.is_trail else _STILL_TURNED * look.turn_deg)
        # and a mesh that has slipped off the face seems to face the camera from another place.
        has_slipped = look.turn_deg >= _LEAST_TURN_DEG and leans(head)
        return _turn_deg(head) >= least_deg or has_slipped

    def _is_clear_of_road(self, gaze: Direction) -> bool:
        return self._cabin.off_road_deg(*yaw_pitch(gaze.vector)) >= _CLEAR_OF_ROAD_DEG
