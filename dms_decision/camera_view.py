"""What one camera shows of the driver, in the cabin frame and against their own open eyes."""

from __future__ import annotations

import logging
import math
from dataclasses import dataclass

import numpy as np

from dms_core.geometry import Array, angle_deg, unit
from dms_core.judgements import Eyes
from dms_core.measurements import (
    Direction,
    Estimate,
    Gaze,
    HeadPose,
    Sighting,
    without_unsound,
)
from dms_core.settings import MountingSettings, Settings, ZoneSettings
from dms_core.stamps import step_ns, to_ns, to_seconds
from dms_decision.eyelids import LidState, OpenEyeBaseline, level_gap, openness
from dms_decision.offered_mounting import OfferedMounting
from dms_decision.posture import Posture
from dms_decision.profile import CameraProfile
from dms_decision.steady_gaze import SteadyGaze
from dms_decision.straight_ahead import Change, StraightAhead
from dms_decision.vehicle_history import Car

# Before straight ahead is known, a direction in the cabin is little better than a guess.
_UNCALIBRATED_SIGMA_DEG = 30.0
_YAWNING = 0.5  # A mouth this far open throws the head back and distorts the mesh.
_SWAP_NS = to_ns(5.0)  # In a shorter absence, nobody else can have taken the seat.


@dataclass(frozen=True)
class View:
    stamp_ns: int
    sighting: Sighting
    calibrated: bool
    head: HeadPose | None = None
    gaze: Direction | None = None  # from the head alone, unless there is an `openness`
    openness: Estimate | None = None
    mouth_opening: Estimate | None = None
    oblique_deg: float = 0.0  # between the face and the camera

    @property
    def is_trail(self) -> bool:
        return bool(self.head and self.head.is_trail)


def is_driving(car: Car, settings: ZoneSettings) -> bool:
    """A driver who is not driving may read or doze, which teaches nothing."""
    return car.reaches(settings.calibration_min_speed_kmh) and not (car.automated or car.off_duty)


class CameraView:
    def __init__(
        self, settings: Settings, mounting: MountingSettings, known: CameraProfile | None
    ) -> None:
        self._settings, self._mounting, self._known = settings, mounting, known
        self.offered: OfferedMounting | None = None
        self._driver_id: int | None = None
        self._previous_ns: int | None = None
        self._seen_ns: int | None = None
        self._meet_driver(Change.SEAT)  # The profile was chosen by name, so it is theirs.
        self.change: Change | None = None  # what the last frame revealed

    def _meet_driver(self, if_unlike_the_profile: Change) -> None:
        self.ahead = StraightAhead(self._settings, self._mounting)
        self._baseline = OpenEyeBaseline()
        if known := self._known:
            self.ahead.restore(
                Posture(np.array(known.posture)), known.guided, if_unlike_the_profile
            )
            self._baseline = OpenEyeBaseline(known.lid_gap_m, known.lids_seen_s)
        self._steady = SteadyGaze()
        self._lids = LidState(self._settings.zone.closed_below)

    def learned(self) -> CameraProfile | None:
        ahead, lids = self.ahead, self._baseline
        if not (ahead.usual and ahead.is_settled):
            return None
        return CameraProfile(
            posture=ahead.usual.rows.round(5).tolist(),
            guided=ahead.pinned,
            lid_gap_m=lids.gap_m,
            lids_seen_s=lids.learned_s,
        )

    def step(self, seen: Gaze, car: Car) -> View:
        seen = without_unsound(seen, "head", "gaze", "lid_gap_m", "mouth_opening")
        step_s = to_seconds(step_ns(self._previous_ns, seen.stamp_ns))
        self._previous_ns, self.change = seen.stamp_ns, None
        if seen.head:
            self._recognise(seen, seen.head)

        share_open = None
        if gap := level_gap(seen):
            if not car.automated:
                self._learn_lids(gap.value, step_s)
            share_open = openness(gap, self._baseline.gap_m)
        gaze = None if self._lids.judge(share_open) is Eyes.CLOSED else seen.gaze
        gaze = gaze and self._steady.step(seen.stamp_ns, gaze)
        yawning = seen.mouth_opening and seen.mouth_opening.value > _YAWNING
        head = seen.head
        if gaze and share_open and car.reaches(self._settings.zone.calibration_min_speed_kmh):
            self._try_offer(gaze, step_s)
        if (
            gaze
            and head
            and is_driving(car, self._settings.zone)
            and not (yawning or head.is_trail)
        ):
            self._learn_ahead(gaze, head, step_s)

        return View(
            seen.stamp_ns,
            seen.sighting,
            self.ahead.calibrated,
            head and self._head_in_cabin(head),
            gaze and self._gaze_in_cabin(gaze, from_head=share_open is None),
            share_open,
            seen.mouth_opening,
            angle_deg(head.axes[:, 0], -unit(head.position)) if head else 0.0,
        )

    def _learn_lids(self, gap_m: float, step_s: float) -> None:
        self._baseline.learn(gap_m, step_s)

    def _learn_ahead(self, gaze: Direction, head: HeadPose, step_s: float) -> None:
        self.change = self.ahead.learn(gaze, head, step_s) or self.change
        if self.change is Change.DRIVER:
            self._baseline = OpenEyeBaseline()

    def _try_offer(self, gaze: Direction, step_s: float) -> None:
        if self._known or self.ahead.calibrated or self.ahead.recovering:
            self.offered = None
        elif self.offered and self.offered.is_borne_out(gaze, step_s):
            self._mounting, self.offered = self.offered.mounting, None
            self.ahead = StraightAhead(self._settings, self._mounting)
            logging.getLogger("dms").info("Using the mounting from the car's transforms")

    def _recognise(self, seen: Gaze, head: HeadPose) -> None:
        """By the seat and the tracker's word; never by the face."""
        if self._driver_id not in (None, seen.driver_id):
            self._meet_driver(Change.DRIVER)
            self.change = None if self._known else Change.DRIVER
        elif self._seen_ns is not None and seen.stamp_ns - self._seen_ns > _SWAP_NS:
            self.ahead.doubt(Change.DRIVER)
        self._driver_id, self._seen_ns = seen.driver_id, seen.stamp_ns
        self.ahead.watch(head)

    def _gaze_in_cabin(self, gaze: Direction, from_head: bool) -> Direction:
        ahead = self.ahead
        turn = ahead.cabin_from_optical_for_head if from_head else ahead.cabin_from_optical
        sigma = gaze.sigma_deg if ahead.calibrated else _UNCALIBRATED_SIGMA_DEG
        return Direction(turn @ gaze.vector, sigma)

    def _head_in_cabin(self, head: HeadPose) -> HeadPose:
        turn, usual = self.ahead.cabin_from_optical_for_head, self.ahead.usual
        position = turn @ _displacement(head, usual.eyes) if usual else np.zeros(3)
        is_placed = self.ahead.calibrated or head.is_trail
        sigma = head.sigma_deg if is_placed else _UNCALIBRATED_SIGMA_DEG
        return HeadPose(turn @ head.axes, position, sigma, head.sigma_m)


def _displacement(head: HeadPose, usual: Array) -> Array:
    """A face seems to change its size as it turns, so a small change of distance is discounted."""
    moved, ray = head.position - usual, unit(head.position)
    along = float(moved @ ray)
    return moved - ray * along * math.exp(-((along / max(2 * head.sigma_m, 1e-3)) ** 2))
