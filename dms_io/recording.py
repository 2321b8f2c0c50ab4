"""A drive as one stream of samples, whatever it was stored as."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Iterator, Union

from dms_core.geometry import Array
from dms_core.measurements import CabinGaze, Frame
from dms_core.vehicle import RoadSigns, VehicleState
from dms_io.times import Clock

Sample = Union[VehicleState, RoadSigns, Frame, CabinGaze]


def stamp_order(sample: Sample) -> tuple[int, bool]:
    """Sorts by stamp, and puts a frame after what the car reported at the same moment."""
    return sample.stamp_ns, isinstance(sample, (Frame, CabinGaze))


@dataclass(frozen=True)
class Sources:
    """Where each kind of sample came from; empty if from nowhere."""

    images: str = ""  # A bag's topic.
    vehicle: str = ""
    signs: str = ""
    sign_problem: str = ""


@dataclass(frozen=True)
class Recording:
    samples: Iterator[Sample]  # In `stamp_order`. Raises InputError where the input is damaged.
    frame_count: int | None  # An estimate, for progress.
    has_images: bool = True
    sources: Sources = field(default_factory=Sources)
    cabin_from_optical: Array | None = None  # The first camera, if a bag's transforms place it.
    clock: Clock | None = None  # That of its stamps, if it says.
