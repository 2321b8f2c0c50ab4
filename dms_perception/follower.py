"""Follows one face from frame to frame: with the mesh, and by its movement where that fails."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass

from dms_core.geometry import Array, angle_deg, unit
from dms_core.measurements import CameraModel, Frame, HeadPose
from dms_core.stamps import to_ns
from dms_perception import landmarks as points
from dms_perception.carried_mesh import CarriedMesh
from dms_perception.driver_choice import Place
from dms_perception.face_motion import FaceMotion, face_patch, likeness, stands_ahead
from dms_perception.face_shape import FaceShape
from dms_perception.mesh import SETTLED, FaceMesh, MeshFit
from dms_perception.patches import Region
from dms_perception.trail import LEAST_MATCH, Trail, explains, is_moving, shift_of

_MAX_GAP_NS = to_ns(0.5)  # Across a longer gap, the old place says nothing of who is there now.
_MAX_STEP_M = 0.15  # A head does not move further between frames; the mesh has slid to another.
_SUDDEN_DEG = 10.0
_TURN_NS = to_ns(1.0)  # as long as a lean takes
_SNAPSHOT_NS = to_ns(0.19)
_TURNED_DEG, _ALIKE = 20.0, 0.55
# A mesh that is in doubt, or near the end of its reach, is fitted in every frame.
_CARRIED_CONFIDENCE, _CARRIED_OBLIQUE_DEG = 0.9, 50.0


@dataclass(frozen=True)
class Found:
    fit: MeshFit
    place: Place
    head: HeadPose
    is_carried: bool = False  # If so, the place and the head are those of its last mesh.

    @classmethod
    def of(cls, fit: MeshFit, camera: CameraModel) -> Found:
        head = FaceShape(fit.landmarks, camera).head
        right, down, ahead = head.position.tolist()
        x, y, _ = fit.landmarks[points.RIGID].mean(0).tolist()
        distance = (right**2 + down**2 + ahead**2) ** 0.5
        return cls(fit, Place(x / camera.width, y / camera.height, right, down, distance), head)

    def can_be_carried(self, before: Found) -> bool:
        """Only a mesh that has settled: its first fit of a face is its worst."""
        oblique_deg = angle_deg(self.head.axes[:, 0], -unit(self.head.position))
        is_sure = self.fit.confidence >= _CARRIED_CONFIDENCE and oblique_deg < _CARRIED_OBLIQUE_DEG
        return is_sure and self.is_close_to(before)

    def is_close_to(self, before: Found) -> bool:
        turned_deg = angle_deg(self.head.axes[:, 0], before.head.axes[:, 0])
        return turned_deg < _SUDDEN_DEG and before.fit.region.distance_to(self.fit.region) < SETTLED


class Follower:
    """For each frame, call `follow`, and then `keep` with the face that is the driver's."""

    def __init__(self, mesh: FaceMesh) -> None:
        self._mesh, self._motion = mesh, FaceMotion()
        self._frame: Frame | None = None
        self._lately: deque[tuple[int, HeadPose, Array]] = deque()
        self._carried: CarriedMesh | None = None
        self.last: Found | None = None
        self.trail: Trail | None = None

    def follow(self, frame: Frame) -> Found | None:
        before, last = self._frame, self.last
        self._frame = frame
        if (
            not before
            or before.camera != frame.camera
            or frame.stamp_ns - before.stamp_ns > _MAX_GAP_NS
        ):
            self.trail = None
            return None
        if self.trail:
            motion = self._motion.between(before.image, frame.image, self.trail.region)
            if not self.trail.follow(frame.stamp_ns, motion, frame.camera):
                self.trail = None
        if last is None:
            return None
        if fit := self._carried and self._carried.carry_to(frame):
            return Found(fit, last.place, last.head, is_carried=True)
        if last.is_carried:
            last = self.last = Found.of(last.fit, before.camera)
        region = last.fit.region
        found = self._fit(frame, last, region)
        if found and found.is_close_to(last):
            return found

        # The mesh copes with a turned face only when it is told just where that is.
        motion = self._motion.between(before.image, frame.image, region)
        shift = shift_of(motion, last.head, frame.camera)
        if motion.match < LEAST_MATCH:
            return found
        if is_moving(shift):
            found = self._fit(frame, last, region.moved(motion.x, motion.y)) or found
        if self.trail or (found and explains(shift, last.head, found.head)):
            return found
        forward = last.head.axes[:, 0]
        turned = any(
            angle_deg(head.axes[:, 0], forward) > _TURNED_DEG for _, head, _ in self._lately
        )
        first, second = (face_patch(each.image, region) for each in (before, frame))
        is_cover = is_moving(shift) and stands_ahead(first, second, motion)
        if not is_cover and (turned or not self._was_being_covered(before, last)):
            heads = (last.head, self._lately[0][1])
            self.trail = Trail(frame.stamp_ns, region, *heads, turned or is_moving(shift))
            self.trail.follow(frame.stamp_ns, motion, frame.camera)
        return found

    def keep(self, frame: Frame, driver: Found | None) -> None:
        before, self.last = self.last, driver
        if driver is None:
            return
        if self.trail and self.trail.leads_to(driver.head):
            self.trail = None
        if not driver.is_carried:
            is_steady = before is not None and not self.trail and driver.can_be_carried(before)
            self._carried = CarriedMesh(frame, driver.fit) if is_steady else None
        lately = self._lately
        if not lately or frame.stamp_ns - lately[-1][0] >= _SNAPSHOT_NS:
            lately.append((frame.stamp_ns, driver.head, face_patch(frame.image, driver.fit.region)))
        while frame.stamp_ns - lately[0][0] > _TURN_NS:
            lately.popleft()

    def _was_being_covered(self, frame: Frame, last: Found) -> bool:
        """A face that has changed its looks without turning. What moves then is not the head."""
        now = face_patch(frame.image, last.fit.region)
        return any(likeness(patch, now) < _ALIKE for _, _, patch in self._lately)

    def _fit(self, frame: Frame, last: Found, region: Region) -> Found | None:
        fit = self._mesh.fit(frame.image, region)
        found = Found.of(fit, frame.camera) if fit else None
        return found if found and found.place.is_near(last.place, _MAX_STEP_M) else None
