"""What the camera, face and gaze stages pass on. `None` always means "not measured"."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, TypeVar

from dms_core.geometry import Array

# The gap between an average adult's open lids, until the driver's own is known.
TYPICAL_LID_GAP_M = 0.009
# From between an adult's eyes to the point that the head turns about, in the head's axes.
NECK_M = (-0.088, 0.0, -0.075)
# A head that is known only from how its face moved out of the mesh's reach.
TRAIL_SIGMA_DEG = 20.0
MessageT = TypeVar("MessageT", bound=Any)


@dataclass(frozen=True)
class CameraModel:
    """A pinhole camera with OpenCV's distortion terms, in pixels."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    fisheye: bool = False

    @classmethod
    def from_fov(cls, width: int, height: int, fov_deg: float) -> CameraModel:
        """`fov_deg` spans the longer side, so that turning the picture changes nothing."""
        focal = max(width, height) / 2 / math.tan(math.radians(fov_deg) / 2)
        return cls(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)

    @property
    def matrix(self) -> tuple[float, ...]:
        """The 3x3 camera matrix, row by row."""
        return (self.fx, 0, self.cx, 0, self.fy, self.cy, 0, 0, 1)

    @property
    def projection(self) -> tuple[float, ...]:
        """The 3x4 projection matrix, row by row."""
        return (self.fx, 0, self.cx, 0, 0, self.fy, self.cy, 0, 0, 0, 1, 0)

    def resized(self, width: int, height: int) -> CameraModel | None:
        """This camera at another resolution, or None if the picture has another shape."""
        scale = width / self.width
        if abs(self.height * scale - height) > 1:
            return None
        cx, cy = (self.cx + 0.5) * scale - 0.5, (self.cy + 0.5) * scale - 0.5
        fx, fy = self.fx * scale, self.fy * scale
        return replace(self, width=width, height=height, fx=fx, fy=fy, cx=cx, cy=cy)


@dataclass(frozen=True)
class Frame:
    stamp_ns: int
    image: Array  # uint8: (height, width, 3) in BGR order, or (height, width) grey
    camera: CameraModel
    source: int = 0  # which of the car's cameras


class Sighting(IntEnum):
    """What the camera shows of the driver."""

    NO_FACE = 0
    DRIVER = 1
    OTHERS_ONLY = 2  # There are faces, but none is in the driver's place.
    AMBIGUOUS = 3  # Two faces could each be the driver.
    TOO_DARK = 4
    BLOCKED = 5  # The picture has no detail.
    FROZEN = 6  # It has stopped changing.


@dataclass(frozen=True)
class Face:
    stamp_ns: int
    camera: CameraModel
    sighting: Sighting
    driver_id: int = 0  # Changes when another face is taken for the driver.
    confidence: float = 0.0
    landmarks: Array | None = None  # (468, 3) pixels; depth is on the same scale, away from us
    eye_crops: Array | None = None  # (2, height, width) uint8 grey: the right eye, then the left
    # Where the head went, if the mesh has lost it, or has found a face that does not fit its way.
    trail: HeadPose | None = None


@dataclass(frozen=True)
class Estimate:
    value: float
    sigma: float

    @property
    def is_sound(self) -> bool:
        return math.isfinite(self.value) and 0 <= self.sigma < math.inf


@dataclass(frozen=True)
class Direction:
    vector: Array  # unit length
    sigma_deg: float  # per axis

    @property
    def is_sound(self) -> bool:
        return abs(math.hypot(*self.vector.tolist()) - 1) < 1e-3 and 0 <= self.sigma_deg < math.inf


@dataclass(frozen=True)
class HeadPose:
    axes: Array  # columns: out of the face, to its left, up
    position: Array  # metres, midway between the eyes
    sigma_deg: float
    sigma_m: float

    @property
    def is_trail(self) -> bool:
        return abs(self.sigma_deg - TRAIL_SIGMA_DEG) < 0.01  # Messages hold single precision.

    @property
    def is_sound(self) -> bool:
        size = math.hypot(*self.axes.ravel().tolist())
        return abs(size - math.sqrt(3)) < 1e-3 and math.hypot(*self.position.tolist()) < 1e3


def without_unsound(message: MessageT, *fields: str) -> MessageT:
    """Takes NaN and other impossible measurements for none at all."""
    for name in fields:
        if (part := getattr(message, name)) and not part.is_sound:
            message = replace(message, **{name: None})
    return message


@dataclass(frozen=True)
class Gaze:
    """One camera's measurements of the driver, in its optical frame."""

    stamp_ns: int
    sighting: Sighting
    driver_id: int = 0
    head: HeadPose | None = None
    gaze: Direction | None = None
    lid_gap_m: Estimate | None = None
    mouth_opening: Estimate | None = None  # the gap between the lips over the mouth's width


@dataclass(frozen=True)
class CabinGaze:
    """A row of a gaze table: what another tracker measured, already in the cabin frame."""

    stamp_ns: int
    gaze: Direction | None = None
    zone: str | None = None  # Used only when there is no direction.
    eye_openness: float | None = None
    has_lids: bool = False  # Whether the table measures the lids at all.
    face: bool | None = None
    head_axes: Array | None = None
    mouth_opening: float | None = None
    eyes_open: bool | None = None  # Used only when there is no openness.
    calibrated: bool = True
    eyes_m: tuple[float, float, float] | None = None  # from their usual place
    pupil_mm: float | None = None
