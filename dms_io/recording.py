"""A drive as one stream of samples, whatever it was stored as."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterator, Union

from dms_core.measurements import CabinGaze, Frame
from dms_core.vehicle import RoadSigns, VehicleState

Sample = Union[VehicleState, RoadSigns, Frame, CabinGaze]


def stamp_order(sample: Sample) -> tuple[int, bool]:
    """Sorts by stamp, and puts a frame after what the car reported at the same moment."""
    return sample.stamp_ns, isinstance(sample, (Frame, CabinGaze))


@dataclass(frozen=True)
class Recording:
    samples: Iterator[Sample]  # In `stamp_order`. Raises InputError where the input is damaged.
    frame_count: int | None  # An estimate, for progress.
    has_images: bool = True
