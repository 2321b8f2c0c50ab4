"""The zone stage: learns the driver and the mounting, and says where in the cabin they look."""

from __future__ import annotations

import numpy as np

from dms_core.geometry import direction, yaw_pitch
from dms_core.judgements import UNKNOWN_ZONE, Attention, Eyes, ZoneKind
from dms_core.measurements import (
    CabinGaze,
    Direction,
    Estimate,
    Gaze,
    HeadPose,
    Sighting,
    without_unsound,
)
from dms_core.settings import Settings
from dms_core.stamps import Order, StampOrder, step_ns, to_seconds
from dms_core.vehicle import VehicleState
from dms_decision.cabin import load_cabin
from dms_decision.eyelids import LidState, OpenEyeBaseline, level_gap, openness
from dms_decision.steady_gaze import SteadyGaze
from dms_decision.straight_ahead import StraightAhead
from dms_decision.vehicle_history import VehicleHistory

# Before straight ahead is known, a direction in the cabin is little better than a guess.
_UNCALIBRATED_SIGMA_DEG = 30.0
# The road's edges allow for this much error. A worse gaze must clear them by its excess.
_ALLOWED_SIGMA_DEG = 8.0
_ZONE_CENTRE_SIGMA_DEG = 8.0
_YAWNING = 0.5  # A mouth this far open throws the head back and distorts the mesh.


class ZoneStage:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.cabin = load_cabin(settings)
        self._vehicle = VehicleHistory(settings.vehicle)
        self._order = StampOrder()
        self._meet_driver(0)

    def _meet_driver(self, driver_id: int) -> None:
        self._driver_id = driver_id
        self._ahead = StraightAhead(self._settings.mounting, self._settings.zone.calibration_s)
        self._baseline = OpenEyeBaseline()
        self._steady = SteadyGaze()
        self._lids = LidState(self._settings.zone.closed_below)

    def add_vehicle(self, state: VehicleState) -> None:
        self._vehicle.add(state)

    def step(self, seen: Gaze) -> Attention:
        seen = without_unsound(seen, "head", "gaze", "lid_gap_m", "mouth_opening")
        step_s = to_seconds(step_ns(self._order.latest_ns, seen.stamp_ns))
        order = self._order.place(seen.stamp_ns)
        if order is Order.REWIND or seen.driver_id != self._driver_id:
            self._meet_driver(seen.driver_id)

        # A driver who is not driving may read or doze, which teaches nothing.
        car, share_open = self._vehicle.car_at(seen.stamp_ns), None
        if gap := level_gap(seen):
            if not car.automated:
                self._baseline.learn(gap.value, step_s)
            share_open = openness(gap, self._baseline.gap_m)
        eyes = self._lids.judge(share_open)
        gaze = None if eyes is Eyes.CLOSED else seen.gaze
        gaze = gaze and self._steady.step(seen.stamp_ns, gaze)
        moving = car.reaches(self._settings.zone.calibration_min_speed_kmh)
        yawning = seen.mouth_opening and seen.mouth_opening.value > _YAWNING
        if gaze and seen.head and moving and not (yawning or car.automated or car.off_duty):
            self._ahead.learn(gaze, seen.head, step_s)

        gaze = gaze and self._gaze_in_cabin(gaze, from_head=seen.lid_gap_m is None)
        zone = self._zone_of(gaze)
        return Attention(
            seen.stamp_ns,
            seen.sighting,
            self._ahead.calibrated,
            zone,
            self.cabin.kinds[zone],
            eyes,
            seen.head and self._head_in_cabin(seen.head),
            gaze,
            share_open,
            seen.mouth_opening,
        )

    def step_table(self, row: CabinGaze) -> Attention:
        """For a gaze that needs no calibration. A named zone stands for its centre."""
        share_open = None if row.eye_openness is None else Estimate(row.eye_openness, 0.0)
        eyes = self._lids.judge(share_open)
        if share_open is None and row.eyes_open is not None:
            eyes = Eyes.OPEN if row.eyes_open else Eyes.CLOSED
        gaze, zone = row.gaze, self._zone_of(row.gaze)
        if gaze is None and row.zone:
            zone, centre = row.zone, self.cabin.centres.get(row.zone)
            gaze = Direction(direction(*centre), _ZONE_CENTRE_SIGMA_DEG) if centre else None
        if eyes is Eyes.CLOSED:
            gaze, zone = None, UNKNOWN_ZONE
        elif not row.has_lids and zone != UNKNOWN_ZONE:
            eyes = Eyes.OPEN  # A tracker that measures a gaze sees open eyes.
        present = (eyes is not Eyes.UNKNOWN or gaze is not None) if row.face is None else row.face
        sighting = Sighting.DRIVER if present or zone != UNKNOWN_ZONE else Sighting.NO_FACE
        head = None if row.head_axes is None else HeadPose(row.head_axes, np.zeros(3), 0.0, 0.0)
        mouth = None if row.mouth_opening is None else Estimate(row.mouth_opening, 0.0)
        zone = zone if row.calibrated else UNKNOWN_ZONE
        place = (row.calibrated, zone, self.cabin.kinds[zone])
        return Attention(row.stamp_ns, sighting, *place, eyes, head, gaze, share_open, mouth)

    def _gaze_in_cabin(self, gaze: Direction, from_head: bool) -> Direction:
        ahead = self._ahead
        turn = ahead.cabin_from_optical_for_head if from_head else ahead.cabin_from_optical
        sigma = gaze.sigma_deg if ahead.calibrated else _UNCALIBRATED_SIGMA_DEG
        return Direction(turn @ gaze.vector, sigma)

    def _head_in_cabin(self, head: HeadPose) -> HeadPose:
        turn, eye_point = self._ahead.cabin_from_optical_for_head, self._ahead.eye_point
        position = np.zeros(3) if eye_point is None else turn @ (head.position - eye_point)
        sigma = head.sigma_deg if self._ahead.calibrated else _UNCALIBRATED_SIGMA_DEG
        return HeadPose(turn @ head.axes, position, sigma, head.sigma_m)

    def _zone_of(self, gaze: Direction | None) -> str:
        if gaze is None or gaze.sigma_deg > self._settings.zone.max_sigma_deg:
            return UNKNOWN_ZONE
        angles = yaw_pitch(gaze.vector)
        zone = self.cabin.zone_at(*angles)
        excess = gaze.sigma_deg - _ALLOWED_SIGMA_DEG
        off_road = self.cabin.kinds[zone] is not ZoneKind.ROAD
        if excess > 0 and off_road and 0 < self.cabin.off_road_deg(*angles) < excess:
            return UNKNOWN_ZONE
        return zone
