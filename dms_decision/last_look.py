"""Infers the gaze of a driver who has turned so far away that the eyes no longer show."""

from __future__ import annotations

import math

from dms_core.geometry import direction, yaw_pitch
from dms_core.measurements import Direction, HeadPose
from dms_core.stamps import to_ns
from dms_decision.cabin import Cabin
from dms_decision.camera_view import View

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


class LastLook:
    """It infers only looks away. That the driver watches the road has to be seen."""

    def __init__(self, cabin: Cabin) -> None:
        self._cabin = cabin
        self._away: tuple[int, Direction, float] | None = None  # a stamp, a gaze, the head's turn
        self._head_ns = 0
        self._eyes_ns = -math.inf

    def step(self, view: View) -> Direction | None:
        head, gaze = view.head, view.gaze
        if not (head and view.calibrated):
            return None if view.is_trail else gaze
        if not 0 <= view.stamp_ns - self._head_ns <= _GAP_NS:
            self._away = None
        self._head_ns, turn_deg = view.stamp_ns, _turn_deg(head)
        if gaze and view.openness:
            self._eyes_ns = view.stamp_ns
        if gaze and gaze.sigma_deg <= _CLEAR_SIGMA_DEG:
            self._away = (view.stamp_ns, gaze, turn_deg)
            return gaze
        held, guess = self._held(view, turn_deg), _beyond(head)
        # The eyes may have been lost on their way, and the head have gone further since.
        if held and not (view.is_trail and guess.vector[0] < held.vector[0]):
            return held
        if view.openness or not gaze:
            return gaze
        if (view.is_trail or turn_deg >= _WIDE_TURN_DEG) and self._is_clear_of_road(guess):
            return guess
        # A blink behind glasses hides the eyes, and the head then says nothing of a glance.
        is_flicker = view.stamp_ns - self._eyes_ns <= _GAP_NS and not self._is_clear_of_road(gaze)
        return held if view.is_trail or is_flicker else gaze

    def on_road(self) -> None:
        """The gaze that was last given proved to be on the road, so it is not to be held."""
        self._away = None

    def _held(self, view: View, turn_deg: float) -> Direction | None:
        if self._away:
            seen_ns, seen, turned_deg = self._away
            # A trail says little of how far a head has turned.
            least_deg = max(_LEAST_TURN_DEG, 0.0 if view.is_trail else _STILL_TURNED * turned_deg)
            if turn_deg >= least_deg and view.stamp_ns - seen_ns <= _LONGEST_NS:
                return Direction(seen.vector, _HELD_SIGMA_DEG)
        self._away = None
        return None

    def _is_clear_of_road(self, gaze: Direction) -> bool:
        return self._cabin.off_road_deg(*yaw_pitch(gaze.vector)) >= _CLEAR_OF_ROAD_DEG
