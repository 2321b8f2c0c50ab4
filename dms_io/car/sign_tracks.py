"""Joins a detector's sightings into signs, each with one id and one meaning."""

from __future__ import annotations

import itertools
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Sequence

import numpy as np

from dms_core.geometry import Array, angle_deg, unit
from dms_core.stamps import to_ns, to_seconds
from dms_core.vehicle import RoadSign
from dms_io.car.sign_classes import Meaning

_LOST_NS = to_ns(0.6)
# How far a sign may be from where it was expected. A near one sweeps past ever faster.
_GATE_DEG, _GATE_DEG_PER_S = 4.0, 30.0
_OTHER_CLASS_DEG = 3.0  # Signs share poles, and detectors now and then mistake one for another.


@dataclass(frozen=True)
class Sighted:
    id: str  # Empty if the detector does not track.
    meaning: Meaning
    score: float
    position: Array  # from the driver's eyes


@dataclass
class _Track:
    is_ours: bool  # Whether its id is of our making.
    stamp_ns: int
    bearing: Array
    drift: Array = field(default_factory=lambda: np.zeros(3))  # of the bearing, in a second
    votes: dict[Meaning, float] = field(default_factory=lambda: defaultdict(float))

    @property
    def meaning(self) -> Meaning:
        return max(self.votes, key=self.votes.__getitem__)

    def distance_deg(self, seen: Sighted, stamp_ns: int) -> float | None:
        age_s = to_seconds(stamp_ns - self.stamp_ns)
        miss_deg = angle_deg(unit(self.bearing + age_s * self.drift), unit(seen.position))
        miss_deg += _OTHER_CLASS_DEG * (seen.meaning != self.meaning)
        return miss_deg if miss_deg <= _GATE_DEG + _GATE_DEG_PER_S * age_s else None

    def add(self, seen: Sighted, stamp_ns: int) -> None:
        bearing = unit(seen.position)
        if stamp_ns > self.stamp_ns:
            self.drift = (bearing - self.bearing) / to_seconds(stamp_ns - self.stamp_ns)
        self.stamp_ns, self.bearing = stamp_ns, bearing
        self.votes[seen.meaning] += seen.score


class SignTracks:
    def __init__(self) -> None:
        self._tracks: dict[str, _Track] = {}
        self._numbers = itertools.count(1)

    def step(self, stamp_ns: int, sightings: Sequence[Sighted]) -> tuple[RoadSign, ...]:
        tracks = {n: t for n, t in self._tracks.items() if abs(stamp_ns - t.stamp_ns) <= _LOST_NS}
        self._tracks, given = tracks, [seen.id for seen in sightings]
        # Some detectors put the class there, which two signs may share.
        names = {index: name for index, name in enumerate(given) if name and given.count(name) == 1}
        theirs = set(names)
        pairs = (
            (distance_deg, index, name)
            for index, seen in enumerate(sightings)
            if index not in names
            for name, track in tracks.items()
            if track.is_ours and (distance_deg := track.distance_deg(seen, stamp_ns)) is not None
        )
        for _, index, name in sorted(pairs):
            if index not in names and name not in names.values():
                names[index] = name
        signs = []
        for index, seen in enumerate(sightings):
            name = names.get(index) or f"t{next(self._numbers)}"
            new = _Track(index not in theirs, stamp_ns, unit(seen.position))
            track = tracks.setdefault(name, new)
            track.add(seen, stamp_ns)
            (kind, limit_mps), (x, y, z) = track.meaning, seen.position.tolist()
            signs.append(RoadSign(name, kind, (x, y, z), limit_mps))
        return tuple(signs)
