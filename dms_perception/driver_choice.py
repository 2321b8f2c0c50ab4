"""Tells the driver from the passengers by where they sit. No face is recognised."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass
from typing import Sequence

from dms_core.measurements import Sighting
from dms_core.settings import DriverSettings
from dms_core.stamps import to_seconds

# With no seat region, a face is a passenger's if it lies this far to their side of the picture:
# in metres (front seats are about 0.35 m either side of a central camera), or as a share of it.
_PASSENGER_SIDE_M = 0.22
_PASSENGER_SIDE_SHARE = 0.2
_NEXT_SEAT_M = 0.4
_NEXT_ROW_RATIO = 1.35  # of the distances from the camera
_SAME_SEAT_M = 0.3
_SAME_SPOT_M = 0.12

_SEAT_LAG_S = 5.0
_MAX_LEAN_S = 8.0  # How long the driver is followed outside the seat.
_SEAT_KEPT_S = 10.0  # How long an empty seat rules out faces elsewhere.
_ESTABLISHED_S = 60.0  # After this, a newcomer can cast doubt on the driver but not replace them.
_DOUBT_S = 30.0


@dataclass(frozen=True)
class Place:
    """Where a face is. Sideways distances come from its size, so they need no calibration."""

    image_x: float  # shares of the picture
    image_y: float
    right_m: float  # of the optical axis
    down_m: float
    distance_m: float

    def gap_m(self, other: Place) -> float:
        return math.hypot(self.right_m - other.right_m, self.down_m - other.down_m)

    def is_behind(self, other: Place) -> bool:
        return self.distance_m > _NEXT_ROW_RATIO * other.distance_m

    def is_near(self, other: Place, reach_m: float) -> bool:
        return self.gap_m(other) < reach_m and not self.is_behind(other)

    def towards(self, other: Place, share: float) -> Place:
        pairs = zip(vars(self).values(), vars(other).values())
        return Place(*(own + share * (theirs - own) for own, theirs in pairs))


@dataclass(frozen=True)
class Choice:
    sighting: Sighting
    driver: Place | None = None
    why_not: str = ""


_AMBIGUOUS = Choice(
    Sighting.AMBIGUOUS,
    why_not="two faces could each be the driver; check driver.side, or set driver.seat_region",
)


class DriverChooser:
    def __init__(self, settings: DriverSettings, driver_id: int = 0) -> None:
        self._settings = settings
        # The camera looks backwards, so the car's left is on the right of the picture.
        self._outward = 1.0 if settings.side == "left" else -1.0
        self.driver_id = driver_id
        self._seat: Place | None = None
        self._seated_ns = 0  # when the driver was last seen in the seat
        self._tenure_s = 0.0
        self._passengers: deque[Place] = deque(maxlen=8)
        self._contender: Place | None = None
        self._contended_ns = (0, 0)  # first and last seen

    def choose(self, stamp_ns: int, followed: Place | None, others: Sequence[Place]) -> Choice:
        """`followed` is the driver of the last frame, if the mesh has kept hold of them."""
        absent_s = to_seconds(stamp_ns - self._seated_ns)
        if followed and self._objection(followed) and absent_s > _MAX_LEAN_S:
            others = [followed, *others]
            followed = None
        plausible = [face for face in others if not self._objection(face)]
        incumbent = followed or self._back_in_seat(plausible)
        if incumbent:
            contenders = [incumbent, *(f for f in plausible if self._challenges(f, incumbent))]
        else:
            contenders = [face for face in plausible if self._may_take_over(face, absent_s)]
        if not contenders:
            return self._nobody(others)

        driver = self._clear_winner(contenders)
        ousted = incumbent is not None and driver is not incumbent
        if driver is None or (ousted and self._tenure_s > _ESTABLISHED_S):
            self._note_contender(stamp_ns, contenders)
            return _AMBIGUOUS
        if self._is_in_doubt(stamp_ns, driver):
            return _AMBIGUOUS
        if driver is not incumbent:
            self.driver_id += 1
            self._seat, self._tenure_s = driver, 0.0
            self._passengers.clear()
        self._remember(stamp_ns, driver, [f for f in (followed, *others) if f and f is not driver])
        return Choice(Sighting.DRIVER, driver)

    def _objection(self, face: Place) -> str:
        """Why the settings alone rule this face out, if they do."""
        settings = self._settings
        if settings.seat_region:
            left, top, right, bottom = settings.seat_region
            if not (left <= face.image_x <= right and top <= face.image_y <= bottom):
                return "it is outside driver.seat_region"
        elif (
            self._outward * face.right_m < -_PASSENGER_SIDE_M
            or self._outward * (face.image_x - 0.5) < -_PASSENGER_SIDE_SHARE
        ):
            return "it is on the passenger's side; check driver.side, or set driver.seat_region"
        if face.distance_m > settings.max_distance_m:
            return "it is beyond driver.max_distance_m; check camera.fov_deg"
        return ""

    def _outward_m(self, face: Place, other: Place) -> float:
        """How much nearer to the driver's door `face` is than `other`."""
        return self._outward * (face.right_m - other.right_m)

    def _beats(self, face: Place, other: Place) -> bool:
        """Whether, of the two, `face` is clearly the driver."""
        if other.is_behind(face):
            return self._outward_m(other, face) < _NEXT_SEAT_M
        side_tells = not self._settings.seat_region and not face.is_behind(other)
        return side_tells and self._outward_m(face, other) > _NEXT_SEAT_M

    def _clear_winner(self, faces: Sequence[Place]) -> Place | None:
        for face in faces:
            if all(other is face or self._beats(face, other) for other in faces):
                return face
        return None

    def _challenges(self, face: Place, incumbent: Place) -> bool:
        # Someone who leans in from the passenger's side takes nothing from a known driver.
        return self._outward_m(face, incumbent) > 0 and not face.is_behind(incumbent)

    def _is_known_passenger(self, face: Place) -> bool:
        reach_m = min(_SAME_SEAT_M, face.gap_m(self._seat)) if self._seat else _SAME_SEAT_M
        return any(face.is_near(p, reach_m) and not p.is_behind(face) for p in self._passengers)

    def _back_in_seat(self, faces: Sequence[Place]) -> Place | None:
        if self._seat is None:
            return None
        seated = [face for face in faces if face.is_near(self._seat, _SAME_SEAT_M)]
        unclaimed = [face for face in seated if not self._is_known_passenger(face)]
        return min(unclaimed, key=self._seat.gap_m, default=None)

    def _may_take_over(self, face: Place, absent_s: float) -> bool:
        if self._seat is None:
            return True
        if self._is_known_passenger(face):
            return False
        if self._beats(self._seat, face) and self._tenure_s > _SEAT_LAG_S:
            return False
        return absent_s > _SEAT_KEPT_S or self._beats(face, self._seat)

    def _note_contender(self, stamp_ns: int, contenders: Sequence[Place]) -> None:
        self._contender = max(contenders, key=lambda face: self._outward * face.right_m)
        first_ns, last_ns = self._contended_ns
        resumed = to_seconds(stamp_ns - last_ns) < 1.0
        self._contended_ns = (first_ns if resumed else stamp_ns, stamp_ns)

    def _is_in_doubt(self, stamp_ns: int, face: Place) -> bool:
        """When the likelier of two faces is hidden, the other has not become the driver."""
        if self._contender is None or self._outward_m(self._contender, face) < _SAME_SPOT_M:
            return False
        first_ns, last_ns = self._contended_ns
        # A face that was only glimpsed leaves only a moment's doubt.
        doubt_s = min(_DOUBT_S, 10 * to_seconds(last_ns - first_ns))
        return to_seconds(stamp_ns - last_ns) < doubt_s

    def _remember(self, stamp_ns: int, driver: Place, passengers: Sequence[Place]) -> None:
        if self._seat and not self._objection(driver):
            step_s = min(0.2, to_seconds(stamp_ns - self._seated_ns))
            self._seat = self._seat.towards(driver, step_s / _SEAT_LAG_S)
            self._seated_ns = stamp_ns
            self._tenure_s += step_s
        for face in passengers:
            if not any(face.is_near(known, _SAME_SPOT_M) for known in self._passengers):
                self._passengers.append(face)

    def _nobody(self, faces: Sequence[Place]) -> Choice:
        if not faces:
            return Choice(Sighting.NO_FACE, why_not="no face is in view")
        nearest = min(faces, key=lambda face: face.distance_m)
        reason = self._objection(nearest) or "it is not where the driver sat"
        return Choice(Sighting.OTHERS_ONLY, why_not=f"a face is not the driver's: {reason}")
