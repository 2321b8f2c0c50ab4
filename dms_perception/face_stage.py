"""The face stage: finds the driver and follows them from frame to frame."""

from __future__ import annotations

import logging

import cv2

from dms_core.geometry import Array
from dms_core.measurements import Face, Frame, HeadPose, Sighting
from dms_core.settings import Settings
from dms_core.stamps import Order, StampOrder, to_ns
from dms_perception.detector import FaceDetector
from dms_perception.driver_choice import Choice, DriverChooser
from dms_perception.eye_crops import cut_eyes
from dms_perception.follower import Follower, Found
from dms_perception.freeze import FreezeWatch
from dms_perception.mesh import FaceMesh, MeshFit
from dms_perception.model_store import load_models, model_folder
from dms_perception.patches import Region, to_grey
from dms_perception.scene_watch import SceneWatch

_SCAN_PERIOD_NS = to_ns(0.5)  # for other faces, while the driver is followed
_IDLE_SCAN_PERIOD_NS = to_ns(3.0)  # The same, while the picture stays as it was.
_SEARCH_PERIOD_NS = to_ns(0.095)  # for a driver who has been gone for longer than...
_EAGER_NS = to_ns(1.0)
_NEW_FACE_CONFIDENCE = 0.9  # More than it takes to keep one: the mesh half sees faces in noise.
_SAME_FACE = 0.25  # region widths
# When a head lifts quickly, the mesh can settle on its nose and chin as a smaller face, and be
# sure of it. That lies within this many widths of the true one, and seems this much further away.
_SAME_HEAD, _SLIP_RATIO = 0.45, 1.1
_NO_TRAIL = (Sighting.AMBIGUOUS, Sighting.TOO_DARK, Sighting.BLOCKED)
_DARK_LEVEL, _FLAT_SPREAD = 12.0, 4.0  # grey levels
_LOG_PERIOD_NS = to_ns(10.0)

_log = logging.getLogger("dms")


def _is_same_head(first: Region, second: Region) -> bool:
    return min(first.distance_to(second), second.distance_to(first)) < _SAME_HEAD


def _driver(frame: Frame, fit: MeshFit, driver_id: int, trail: HeadPose | None = None) -> Face:
    seen = (fit.confidence, fit.landmarks, cut_eyes(frame.image, fit.landmarks), trail)
    return Face(frame.stamp_ns, frame.camera, Sighting.DRIVER, driver_id, *seen)


def _explain_empty(image: Array, choice: Choice) -> Choice:
    mean, spread = cv2.meanStdDev(to_grey(image[::8, ::8].copy()))
    if mean.item() < _DARK_LEVEL and spread.item() < 2 * _FLAT_SPREAD:
        return Choice(Sighting.TOO_DARK, why_not="the picture is too dark")
    if spread.item() < _FLAT_SPREAD:
        return Choice(Sighting.BLOCKED, why_not="the picture is blank; is the camera covered?")
    return choice


class FaceStage:
    def __init__(self, settings: Settings) -> None:
        models = load_models(model_folder(settings.models))
        self._detector, self._mesh = (
            FaceDetector(models, settings.inference),
            FaceMesh(models, settings.inference),
        )
        self.devices = {**self._detector.devices, **self._mesh.devices}  # by network
        self._settings = settings.driver
        self._order = StampOrder()
        self._chooser = DriverChooser(self._settings)
        self._start_over()

    def _start_over(self) -> None:
        self._chooser = DriverChooser(self._settings, self._chooser.driver_id)
        self._follower = Follower(self._mesh)
        self._freeze = FreezeWatch()
        self._seen_ns: int | None = None
        self._scanned: tuple[int, SceneWatch] | None = None
        self._found_ns = 0
        self._logged_ns: dict[str, int] = {}
        self.choice = Choice(Sighting.NO_FACE)

    def step(self, frame: Frame) -> Face:
        if self._order.place(frame.stamp_ns) is Order.REWIND:
            self._start_over()
        if self._seen_ns is None:
            self._seen_ns = frame.stamp_ns
        follower = self._follower
        followed = follower.follow(frame)
        others: list[Found] = []
        scan = self._is_scan_due(frame, followed, frame.stamp_ns - self._seen_ns)
        if not followed:
            self._found_ns = frame.stamp_ns
        if scan:
            self._scanned = frame.stamp_ns, SceneWatch(frame.image)
            followed, others = self._scan(frame, followed)
        if scan or followed:
            own, places = followed.place if followed else None, [other.place for other in others]
            self.choice = self._chooser.choose(frame.stamp_ns, own, places)
            if self.choice.sighting is Sighting.NO_FACE:
                self.choice = _explain_empty(frame.image, self.choice)
        elif self.choice.driver:
            self.choice = Choice(Sighting.NO_FACE)

        chosen = (face for face in (followed, *others) if face and face.place is self.choice.driver)
        driver = next(chosen, None)
        follower.keep(frame, driver)
        if self.choice.sighting in _NO_TRAIL:
            follower.trail = None
        trail, driver_id = follower.trail.head if follower.trail else None, self._chooser.driver_id
        if self._freeze.is_frozen(frame, driver.fit.region if driver else None):
            return Face(frame.stamp_ns, frame.camera, Sighting.FROZEN, driver_id)
        if driver:
            self._seen_ns = frame.stamp_ns
            return _driver(frame, driver.fit, driver_id, trail)
        self._log_why_not(frame.stamp_ns)
        return Face(frame.stamp_ns, frame.camera, self.choice.sighting, driver_id, trail=trail)

    def _is_scan_due(self, frame: Frame, followed: Found | None, unseen_ns: int) -> bool:
        if self._scanned is None:
            return True
        (scanned_ns, scene), follower = self._scanned, self._follower
        age_ns = frame.stamp_ns - scanned_ns
        if not followed:
            return unseen_ns <= _EAGER_NS or age_ns >= _SEARCH_PERIOD_NS
        if (
            follower.last
            and followed.place.distance_m > _SLIP_RATIO * follower.last.place.distance_m
        ):
            return True
        if follower.trail or age_ns < _SCAN_PERIOD_NS:
            return bool(follower.trail) and age_ns >= _SEARCH_PERIOD_NS
        # A first scan may have missed a face, so a driver who was only just found gets more.
        is_new = frame.stamp_ns - self._found_ns < _IDLE_SCAN_PERIOD_NS / 2
        return (
            is_new
            or age_ns >= _IDLE_SCAN_PERIOD_NS
            or scene.has_changed(frame.image, followed.fit.region)
        )

    def still(self, frame: Frame) -> Face:
        """One picture by itself, which need not show a car: a lone face is taken as it is."""
        _, faces = self._scan(frame, None)
        choice = DriverChooser(self._settings).choose(0, None, [face.place for face in faces])
        if len(faces) > 1 or self._settings.seat_region:
            faces = [face for face in faces if face.place is choice.driver]
        if not faces:
            return Face(frame.stamp_ns, frame.camera, choice.sighting)
        first = faces[0].fit
        return _driver(frame, self._mesh.fit(frame.image, first.region) or first, driver_id=1)

    def _scan(self, frame: Frame, followed: Found | None) -> tuple[Found | None, list[Found]]:
        """The followed face, which may be fitted better, and one face for each other head."""
        faces = [followed] if followed else []
        for region in self._detector.find(frame.image, thorough=followed is None):
            if any(known.fit.region.distance_to(region) < _SAME_FACE for known in faces):
                continue
            fit = self._mesh.fit(frame.image, region)
            if fit is None or fit.confidence < _NEW_FACE_CONFIDENCE:
                continue
            found = Found.of(fit, frame.camera)
            for index, known in enumerate(faces):
                if _is_same_head(known.fit.region, fit.region):
                    if found.place.distance_m < known.place.distance_m:
                        faces[index] = found
                    break
            else:
                faces.append(found)
        return (faces[0], faces[1:]) if followed else (None, faces)

    def _log_why_not(self, stamp_ns: int) -> None:
        if self.choice.sighting not in (Sighting.AMBIGUOUS, Sighting.OTHERS_ONLY):
            return
        last_ns = self._logged_ns.get(self.choice.why_not)
        if last_ns is None or stamp_ns - last_ns > _LOG_PERIOD_NS:
            self._logged_ns[self.choice.why_not] = stamp_ns
            _log.warning("Readiness is unknown: %s", self.choice.why_not)
