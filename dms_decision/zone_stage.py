"""The zone stage: learns the driver and the mounting, and says where in the cabin they look."""

from __future__ import annotations

import logging
import math
from collections import defaultdict

import numpy as np

from dms_core.geometry import direction
from dms_core.judgements import UNKNOWN_ZONE, Attention, Calibration, Eyes, ZoneKind
from dms_core.measurements import CabinGaze, Direction, Estimate, Gaze, HeadPose, Sighting
from dms_core.settings import MountingSettings, Settings
from dms_core.stamps import Order, StampOrder
from dms_core.vehicle import VehicleState
from dms_decision.cabin import Cabin, load_cabin
from dms_decision.camera_queue import CameraQueue, Instant
from dms_decision.camera_view import CameraView, View, is_driving
from dms_decision.eyelids import LidState
from dms_decision.fusion import FRESH_NS, fuse
from dms_decision.head_hint import with_gaze_past_head
from dms_decision.last_look import LastLook
from dms_decision.offered_mounting import OfferedMounting
from dms_decision.profile import CameraProfile, Profile
from dms_decision.straight_ahead import Change
from dms_decision.vehicle_history import Car, VehicleHistory
from dms_decision.zone_classifier import SAME_SEAT_M
from dms_decision.zone_finder import Finding, ZoneFinder

ZONE_CENTRE_SIGMA_DEG = 8.0
_NEWS = {
    Change.CAMERA: "The camera has turned, or straight ahead was wrong; calibrating again",
    Change.SEAT: "The driver sits in a new place, which is now their usual one",
    Change.DRIVER: "Another driver seems to have taken the seat; learning them afresh",
}

_log = logging.getLogger("dms")


def _centre_of(cabin: Cabin, zone: str) -> Direction | None:
    centre = cabin.centres.get(zone)
    return Direction(direction(*centre), ZONE_CENTRE_SIGMA_DEG) if centre else None


class ZoneStage:
    def __init__(self, settings: Settings, profile: Profile | None = None) -> None:
        self._settings = settings
        self.cabin = load_cabin(settings)
        self._blank = Profile(side=settings.driver.side, zones=list(self.cabin.named))
        self._named = {
            name: (Finding(name, ((name, 1.0),)), _centre_of(self.cabin, name))
            for name in self.cabin.kinds
        }
        self._vehicle = VehicleHistory(settings.vehicle)
        self._orders: dict[int, StampOrder] = defaultdict(StampOrder)
        self._queue = CameraQueue()
        self._offered: MountingSettings | None = None
        self.use(profile)

    def use(self, profile: Profile | None) -> None:
        """Forgets the driver, and starts from this."""
        self._profile = profile or self._blank
        self._is_their_own = True  # False once somebody else has taken the seat.
        self._cameras: dict[int, CameraView] = {}
        self._views: dict[int, View] = {}
        self.finder = ZoneFinder(self._settings.zone, self.cabin, self._profile)
        self._last_look = LastLook(self.cabin)
        self._lids = LidState(self._settings.zone.closed_below)

    def learned(self) -> Profile | None:
        """The profile as it now stands; None if that would mix two drivers."""
        if not self._is_their_own:
            return None
        cameras = dict(enumerate(self._profile.cameras))
        cameras.update({i: known for i, c in self._cameras.items() if (known := c.learned())})
        in_order = [cameras.get(index) for index in range(max(cameras, default=-1) + 1)]
        return self.finder.learned().model_copy(update={"cameras": in_order})

    def offer(self, mounting: MountingSettings) -> None:
        """Where the car says that the first camera is. Whatever else is known outranks it."""
        self._offered = mounting
        if first := self._cameras.get(0):
            first.offered = OfferedMounting(mounting)

    def add_vehicle(self, state: VehicleState) -> None:
        self._vehicle.add(state)

    def step(self, seen: Gaze) -> Attention:
        """For a car with one camera."""
        return self._judge(seen.stamp_ns, self._watch({0: seen}))

    def step_camera(self, camera: int, seen: Gaze) -> list[Attention]:
        """For one of several. It may hold a frame back until the others have sent theirs."""
        return self._judge_all(self._queue.add(camera, seen))

    def flush(self) -> list[Attention]:
        return self._judge_all(self._queue.flush())

    def _judge_all(self, instants: list[Instant]) -> list[Attention]:
        judged = []
        for instant in instants:
            car, stamp_ns = self._watch(instant), max(seen.stamp_ns for seen in instant.values())
            if not self._queue.is_overtaken(stamp_ns, instant):
                judged.append(self._judge(stamp_ns, car))
        return judged

    def _watch(self, instant: Instant) -> Car:
        stamp_ns = max(seen.stamp_ns for seen in instant.values())
        if any(self._orders[i].place(seen.stamp_ns) is Order.REWIND for i, seen in instant.items()):
            self.use(self._profile)
        car = self._vehicle.car_at(stamp_ns)
        for index, seen in instant.items():
            camera = self._cameras.get(index) or self._add_camera(index)
            self._views[index] = camera.step(seen, car)
            if camera.change:
                self._heed(camera.change)
        return car

    def _judge(self, stamp_ns: int, car: Car) -> Attention:
        fresh = [v for v in self._views.values() if abs(stamp_ns - v.stamp_ns) <= FRESH_NS]
        view = fuse(fresh)
        eyes = self._lids.judge(view.openness)
        view = with_gaze_past_head(view)
        gaze = self._last_look.step(view)
        inferred = gaze is not view.gaze
        gaze = None if eyes is Eyes.CLOSED else gaze
        found = self.finder.find(stamp_ns, gaze, view.head)
        self._last_look.landed_in(view.stamp_ns, self.cabin.kinds[found.zone])
        if inferred and self.cabin.kinds[found.zone] is ZoneKind.ROAD:
            gaze, found = None, Finding()
        driving = is_driving(car, self._settings.zone) and view.openness is not None
        return Attention(
            stamp_ns,
            view.sighting,
            view.calibrated,
            found.zone,
            self.cabin.kinds[found.zone],
            eyes,
            view.head,
            gaze,
            view.openness,
            view.mouth_opening,
            self._calibration(view.calibrated),
            max(camera.ahead.progress for camera in self._cameras.values()),
            found.chances,
            self.finder.judge_glance(stamp_ns, found.zone, gaze, view.head, driving),
        )

    def step_table(self, row: CabinGaze) -> Attention:
        """For a gaze that needs no calibration. A named zone stands for its centre."""
        share_open = None if row.eye_openness is None else Estimate(row.eye_openness, 0.0)
        eyes = self._lids.judge(share_open)
        if share_open is None and row.eyes_open is not None:
            eyes = Eyes.OPEN if row.eyes_open else Eyes.CLOSED
        head = None
        if row.head_axes is not None:
            head = HeadPose(row.head_axes, np.array(row.eyes_m or (0.0, 0.0, 0.0)), 0.0, 0.0)
        gaze = None if eyes is Eyes.CLOSED else row.gaze
        found = self.finder.find(row.stamp_ns, gaze, head)
        if row.gaze is None and row.zone and eyes is not Eyes.CLOSED:
            found, gaze = self._named[row.zone]
        if not row.has_lids and eyes is not Eyes.CLOSED and found.zone != UNKNOWN_ZONE:
            eyes = Eyes.OPEN  # A tracker that measures a gaze sees open eyes.
        present = (eyes is not Eyes.UNKNOWN or gaze is not None) if row.face is None else row.face
        sighting = Sighting.DRIVER if present or found.zone != UNKNOWN_ZONE else Sighting.NO_FACE
        mouth = None if row.mouth_opening is None else Estimate(row.mouth_opening, 0.0)
        found = found if row.calibrated else Finding()
        driving = is_driving(self._vehicle.car_at(row.stamp_ns), self._settings.zone)
        return Attention(
            *(row.stamp_ns, sighting, row.calibrated, found.zone, self.cabin.kinds[found.zone]),
            *(eyes, head, gaze, share_open, mouth),
            self._calibration(row.calibrated),
            float(row.calibrated),
            found.chances,
            self.finder.judge_glance(row.stamp_ns, found.zone, gaze, head, driving),
        )

    def _add_camera(self, index: int) -> CameraView:
        known = dict(enumerate(self._profile.cameras if self._is_their_own else ())).get(index)
        mounting = MountingSettings() if index else self._settings.mounting
        self._cameras[index] = self._make_camera(index, mounting, known)
        if self._offered and not index:
            self.offer(self._offered)
        return self._cameras[index]

    def _make_camera(
        self, index: int, mounting: MountingSettings, known: CameraProfile | None
    ) -> CameraView:
        return CameraView(self._settings, mounting, known)

    def _heed(self, change: Change) -> None:
        _log.info(_NEWS[change])
        if change is Change.DRIVER:
            self._is_their_own = False
            self.finder = ZoneFinder(self._settings.zone, self.cabin, self._blank)

    def _calibration(self, calibrated: bool) -> Calibration:
        finder, first = self.finder, self._cameras.get(0)
        if not calibrated:
            recovering = any(camera.ahead.recovering for camera in self._cameras.values())
            return Calibration.RECOVERING if recovering else Calibration.LEARNING
        if finder.guided and first and first.ahead.usual:
            moved_m = math.dist(first.ahead.usual.camera_m, finder.guided.camera_m)
            finder.seated_as_guided = moved_m < SAME_SEAT_M
        if finder.guided and finder.seated_as_guided:
            return Calibration.GUIDED
        return Calibration.PLACES if finder.places.centres or finder.guided else Calibration.AHEAD
