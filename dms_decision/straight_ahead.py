"""Finds straight ahead in one camera's frame from ordinary driving, and notices when it changes."""

from __future__ import annotations

import copy
import math
from enum import Enum, auto

import numpy as np

from dms_core.geometry import (
    FACING_FROM_OPTICAL,
    Array,
    angle_deg,
    axes_along,
    rotation,
    yaw_pitch,
)
from dms_core.measurements import Direction, HeadPose
from dms_core.settings import MountingSettings, Settings
from dms_decision.gaze_memory import PLACE_DEG, GazeMemory, Road, is_above
from dms_decision.posture import Posture, neck_of, rows_of

_MAX_OFFSET_DEG = 16.0  # of a driver's gaze from a stated mounting: three standard deviations
_LONG_S, _RECENT_S, _UPDATE_S = 180.0, 12.0, 0.5
_REVIEW_S = 3.0  # What is known changes slowly, and weighing the evidence takes a millisecond.
# Eyes this far down in the head are on a phone, unless they stay for longer than any car survives.
_LOWERED_DEG, _LOWERED_S = 22.0, 90.0
_ELSEWHERE_S = 30.0  # Nor does anyone drive for this long with their eyes to one side.
_PATIENCE = 3.0  # A place above the road delays calibration by at most this factor.
_KNOCK_DEG, _KNOCK_S = 8.0, 1.5  # A smaller knock raises no alarm, and can wait for the evidence.
_NUDGE_DEG, _ROLL_DEG, _SAME_GAZE_DEG = 3.0, 10.0, 7.0
_MOVED_M, _SAME_SEAT_M = 0.06, 0.1


class Change(Enum):
    CAMERA = auto()
    SEAT = auto()
    DRIVER = auto()


class StraightAhead:
    """With a mounting, this learns only the driver's small offset from it."""

    def __init__(self, settings: Settings, mounting: MountingSettings) -> None:
        self._needed_s, self._side = settings.zone.calibration_s, settings.driver.side
        self._mounting: Array | None = None
        if mounting.yaw_deg is not None and mounting.pitch_deg is not None:
            angles = (mounting.yaw_deg, mounting.pitch_deg, mounting.roll_deg)
            self._mounting = rotation(*angles) @ FACING_FROM_OPTICAL
        self.calibrated = self._mounting is not None
        self.cabin_from_optical = FACING_FROM_OPTICAL if self._mounting is None else self._mounting
        # The gaze carries an offset of the driver's own, mostly in pitch, which the head does not.
        self.cabin_from_optical_for_head = self.cabin_from_optical
        self.usual: Posture | None = None  # of the driver who watches the road
        self.pinned = False  # A guided calibration is not to drift from what it was fitted to.
        self.recovering = False
        self._known = False  # Whether `usual` is more than a guess.
        self._doubt: Change | None = None  # What it would mean if `usual` no longer held.
        self._forget()

    def _forget(self) -> None:
        self._long, self._recent = (GazeMemory(s, self._side) for s in (_LONG_S, _RECENT_S))
        self._lately: list[Array] = []
        self._pending_s = self._unweighed_s = self._knocked_s = self._elsewhere_s = 0.0

    @property
    def progress(self) -> float:
        return 1.0 if self.calibrated else min(0.99, self._long.age_s / self._needed_s)

    @property
    def is_settled(self) -> bool:
        return self._known and self.calibrated

    @property
    def is_in_doubt(self) -> bool:
        return self._doubt is not None

    def held(self, usual: Posture | None = None) -> StraightAhead:
        """A copy that is only to be read: as this stands, or calibrated to `usual`."""
        held = copy.copy(self)
        if usual:
            held._adopt(usual)
            held.calibrated = True
        return held

    def restore(self, usual: Posture, pinned: bool, meaning: Change) -> None:
        self._adopt(usual)
        self._known, self.pinned = True, pinned
        self.doubt(meaning)

    def doubt(self, meaning: Change) -> None:
        """What is known counts again only when the driver is seen in their usual place."""
        if self._known:
            self._doubt, self.calibrated = self._doubt or meaning, self._mounting is not None
            self._recent = GazeMemory(_RECENT_S, self._side)

    def watch(self, head: HeadPose) -> None:
        """For every frame with a face, whether the car moves or not."""
        if self._doubt and self.usual and not self.calibrated:
            self.calibrated = (
                math.dist(neck_of(head.axes, head.position), self.usual.neck) < _SAME_SEAT_M
            )

    def learn(self, gaze: Direction, head: HeadPose, step_s: float) -> Change | None:
        rows = rows_of(gaze, head)
        self._lately.append(rows)
        if self._mounting is None or angle_deg(gaze.vector, self._mounting[0]) <= _MAX_OFFSET_DEG:
            self._long.add(rows, step_s)
        self._recent.add(rows, step_s)
        self._pending_s += step_s
        if self._pending_s < _UPDATE_S:
            return None
        if self._is_knocked():
            self._mounting, self._doubt = None, None
            self.calibrated = self._known = self.pinned = False
            self.recovering = True
            self._forget()
            return Change.CAMERA
        self._unweighed_s += self._pending_s
        self._pending_s, self._lately = 0.0, []
        if self._known and not self._doubt and self._unweighed_s < _REVIEW_S:
            return None
        passed_s, self._unweighed_s = self._unweighed_s, 0.0
        self._long.fade(passed_s)
        self._recent.fade(passed_s)
        if not self._known:
            self._search()
            return None
        return self._notice_change(passed_s) or self._refine()

    def _is_knocked(self) -> bool:
        if not (self._known and self.usual):
            return False
        if self.usual.knock_deg(Posture(np.mean(self._lately, 0))) >= _KNOCK_DEG:
            self._knocked_s += self._pending_s
        else:
            self._knocked_s = max(0.0, self._knocked_s - self._pending_s / 2)
        return self._knocked_s >= _KNOCK_S

    def _is_convincing(self, road: Road, memory: GazeMemory) -> bool:
        if road.place.posture.lowered_deg > _LOWERED_DEG and memory.age_s < _LOWERED_S:
            return False
        if road.challenged and memory.age_s < _PATIENCE * self._needed_s:
            return False
        seen_s = road.place.seconds / memory.total_s * memory.age_s
        return road.dominant and memory.age_s >= self._needed_s and seen_s >= self._needed_s / 2

    def _search(self) -> None:
        road = self._long.road(self._long.places())
        if road and self._is_convincing(road, self._long):
            self.calibrated = self._known = True
            self.recovering = False
            self._adopt(road.place.posture)
        elif road and not self.calibrated:
            self._adopt(road.place.posture)

    def _refine(self) -> Change | None:
        if self.pinned or self._doubt or not self.usual or self._long.age_s < self._needed_s:
            return None
        road = self._long.road(self._long.places(), self.usual)
        if road is None:
            return None
        found = road.place.posture
        if angle_deg(found.gaze, self.usual.gaze) <= PLACE_DEG:
            self._adopt(found)
            return None
        # The usual place is hardly looked at any more, or was a phone below the road.
        has_won = is_above(found, self.usual) or self._long.age_s > _LOWERED_S
        if has_won and road.dominant and found.lowered_deg <= _LOWERED_DEG:
            self._adopt(found)
            return Change.CAMERA
        return None

    def _notice_change(self, step_s: float) -> Change | None:
        usual, recent = self.usual, self._recent
        if not usual or recent.age_s < (self._needed_s if self._doubt else _RECENT_S):
            return None
        road = recent.road(recent.places(), usual)
        if not (road and self._is_convincing(road, recent)):
            return None
        found = road.place.posture
        shift_deg, moved = angle_deg(found.gaze, usual.gaze), usual.moved_m(found) > _MOVED_M
        is_lower = shift_deg > PLACE_DEG and is_above(usual, found)
        self._elsewhere_s = (self._elsewhere_s + step_s) * (shift_deg > PLACE_DEG)
        roll_deg = angle_deg(found.axes[:, 2], usual.axes[:, 2]) - shift_deg
        change = None
        if usual.knock_deg(found) >= _NUDGE_DEG or (shift_deg < PLACE_DEG and roll_deg > _ROLL_DEG):
            change, self._mounting = Change.CAMERA, None
        elif self.calibrated and (is_lower or shift_deg > _MAX_OFFSET_DEG):
            # A long look elsewhere, unless the camera was moved and aimed at the face again.
            may_have_moved = (self._doubt or self.pinned) and self._mounting is None
            if not may_have_moved or self._elsewhere_s < (_LOWERED_S if is_lower else _ELSEWHERE_S):
                return None
            change = Change.CAMERA
        elif self._doubt and (moved or shift_deg > _SAME_GAZE_DEG or not self.calibrated):
            change = self._doubt
        elif moved and shift_deg <= _SAME_GAZE_DEG:
            change = Change.SEAT
        self._doubt, self.calibrated = None, True
        if change:
            self._forget()
            self._adopt(found)
            self.pinned = False
        return change

    def _adopt(self, usual: Posture) -> None:
        self.usual = usual
        if self._mounting is not None:
            self.cabin_from_optical = axes_along(usual.gaze, self._mounting[1]).T
            return
        self.cabin_from_optical = usual.axes.T
        # A head is level on average too, but many drivers hold it a little to one side.
        _, pitch_deg = yaw_pitch(usual.head_axes[:, 0] @ usual.axes)
        self.cabin_from_optical_for_head = rotation(0, pitch_deg).T @ self.cabin_from_optical
