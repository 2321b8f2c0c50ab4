"""The gaze on signs, vehicles, pedestrians and billboards: each look, and the time to the first."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterable, Iterator

import numpy as np

from dms_core.geometry import Array, yaw_pitch
from dms_core.judgements import Decision, Eyes, label
from dms_core.settings import Settings
from dms_core.stamps import step_ns, to_ns, to_seconds
from dms_core.vehicle import OBJECT_SIZES_M, RoadSign, RoadSigns, SignType
from dms_decision.sign_watch import FRESH_NS, REMEMBERED_NS, bearing_deg, is_in_sight
from dms_decision.spell import ROUNDING_NS
from dms_io.recording import Sample
from dms_io.results import LOOKS_NAME, OBJECTS_NAME, cell, write_csv
from dms_io.tables import Table, as_text

SIGN_CLASS = "sign"
_FOVEA_DEG, _SIGMAS = 1.0, 2.0
_LONGEST_FRAME_NS = to_ns(0.21)  # A fixation could hide between frames that are further apart.
_STRAY_NS = to_ns(0.1)  # Noise may carry the gaze off for this long within one look.
_COLUMNS = (
    *("id", "class", "type", "first_seen", "last_seen", "looked_at", "looks", "dwell_s"),
    *("first_look", "time_to_first_fixation_s", "unresolved_s"),
)


@dataclass
class _Thing:
    sign: RoadSign
    first_ns: int
    last_ns: int
    looks: list[tuple[int, int]] = field(default_factory=list)
    stay: tuple[int, int] | None = None  # It becomes a look once it is long enough.
    strayed_ns: int = 0
    resolved_ns: int = 0  # Time in which the gaze was surely on it, or surely not,
    resolved_before_ns: int = 0  # and how much of that came before the first look.

    @property
    def class_name(self) -> str:
        return label(self.sign.type) if self.sign.type in OBJECT_SIZES_M else SIGN_CLASS


class ObjectWatch:
    def __init__(self, settings: Settings) -> None:
        self._limits, self._sign_m = settings.signs, settings.sign_source.size_m
        self._dwell_ns = max(1, to_ns(settings.signs.dwell_s) - ROUNDING_NS)
        self._gap_ns = to_ns(settings.study.max_gap_s) + ROUNDING_NS
        self._things: list[_Thing] = []
        self._latest: dict[str, _Thing] = {}
        self._in_sight: dict[str, _Thing] = {}
        self._previous_ns: int | None = None

    def tap(self, samples: Iterable[Sample]) -> Iterator[Sample]:
        """Notes the sightings as they pass."""
        for sample in samples:
            if isinstance(sample, RoadSigns):
                for sign in filter(is_in_sight, sample.signs):
                    self._note(sign, sample.stamp_ns)
            yield sample

    def _note(self, sign: RoadSign, stamp_ns: int) -> None:
        key = f"{sign.type if sign.type in OBJECT_SIZES_M else ''} {sign.id}"
        thing = self._latest.get(key)
        if thing is None or stamp_ns - thing.last_ns > REMEMBERED_NS:
            thing = self._latest[key] = _Thing(sign, stamp_ns, stamp_ns)
            self._things.append(thing)
        thing.sign, thing.last_ns, self._in_sight[key] = sign, stamp_ns, thing

    def step(self, decision: Decision) -> None:
        stamp_ns, previous_ns, self._previous_ns = (
            decision.stamp_ns,
            self._previous_ns,
            decision.stamp_ns,
        )
        if not self._in_sight:
            return
        frame_ns = step_ns(previous_ns, stamp_ns)
        for key, thing in list(self._in_sight.items()):
            if stamp_ns - thing.last_ns > FRESH_NS:
                del self._in_sight[key]
            elif frame_ns <= _LONGEST_FRAME_NS and (on := self._is_on(thing, decision)) is not None:
                blinks = decision.driver.attention.eyes is Eyes.CLOSED
                self._count(thing, on, blinks, stamp_ns, frame_ns)

    def _count(self, thing: _Thing, on: bool, blinks: bool, stamp_ns: int, frame_ns: int) -> None:
        if on:
            stay = thing.stay
            if stay is None or stamp_ns - stay[1] > self._gap_ns or thing.strayed_ns > _STRAY_NS:
                stay = (stamp_ns, stamp_ns)
                if not thing.looks:
                    thing.resolved_before_ns = thing.resolved_ns
            thing.stay, thing.strayed_ns = (stay[0], stamp_ns + frame_ns), 0
            if thing.looks and thing.looks[-1][0] == stay[0]:
                thing.looks[-1] = thing.stay
            elif thing.stay[1] - stay[0] >= self._dwell_ns:
                thing.looks.append(thing.stay)
        elif not blinks:
            thing.strayed_ns += frame_ns
        thing.resolved_ns += frame_ns

    def _is_on(self, thing: _Thing, decision: Decision) -> bool | None:
        driver, limits, sign = decision.driver, self._limits, thing.sign
        attention, gaze = driver.attention, driver.attention.gaze
        if attention.eyes is Eyes.CLOSED:
            return False
        if gaze is None or not attention.calibrated:
            return None
        age_s = to_seconds(decision.stamp_ns - thing.last_ns)
        speed_mps = 0.0 if driver.speed_assumed else driver.speed_mps
        place = bearing_deg(
            sign, attention.head, age_s, speed_mps, driver.vehicle.yaw_rate_rps or 0
        )
        looks, distance_m = yaw_pitch(gaze.vector), math.hypot(*sign.position)
        sizes_m = OBJECT_SIZES_M.get(sign.type, (self._sign_m, self._sign_m))
        beyond_deg = [
            abs(seen - at) - math.degrees(math.atan2(size_m / 2, distance_m))
            for seen, at, size_m in zip(looks, place, sizes_m)
        ]
        error_deg = _FOVEA_DEG + _SIGMAS * gaze.sigma_deg
        if gaze.sigma_deg > limits.max_sigma_deg:
            return False if max(beyond_deg) > error_deg else None
        tolerances = (limits.yaw_tolerance_deg, limits.pitch_tolerance_deg)
        if any(miss > min(most, error_deg) for miss, most in zip(beyond_deg, tolerances)):
            return False
        if sign.type is SignType.VEHICLE:  # To watch the road is to watch the car ahead.
            return True
        if math.hypot(*place) < _SIGMAS * gaze.sigma_deg:
            return None  # It cannot be told from the road ahead.
        return math.dist(looks, place) < math.hypot(*looks)

    def write(self, folder: Path, first_ns: int) -> None:
        def t(stamp_ns: int) -> str:
            return cell(to_seconds(stamp_ns - first_ns), 3)

        def row(thing: _Thing) -> list[object]:
            unresolved_ns = max(0, thing.last_ns - thing.first_ns - thing.resolved_ns)
            first_look = time_to_it = ""
            if thing.looks:
                wait_ns, first_look = thing.looks[0][0] - thing.first_ns, t(thing.looks[0][0])
                if wait_ns - thing.resolved_before_ns <= self._gap_ns:
                    time_to_it = cell(to_seconds(max(0, wait_ns)), 3)
            dwell_s = to_seconds(sum(end - start for start, end in thing.looks))
            is_known = thing.looks or (thing.resolved_ns and unresolved_ns < self._dwell_ns)
            said = (int(bool(thing.looks)), len(thing.looks), cell(dwell_s, 3))
            return [
                *(as_text(thing.sign.id), thing.class_name, label(thing.sign.type)),
                *(t(thing.first_ns), t(thing.last_ns), *(said if is_known else ("", "", ""))),
                *(first_look, time_to_it, cell(to_seconds(unresolved_ns), 3)),
            ]

        write_csv(folder / OBJECTS_NAME, _COLUMNS, map(row, self._things))
        looks = sorted((*look, t.sign.id, t.class_name) for t in self._things for look in t.looks)
        rows = ((t(start), t(end), as_text(name), kind) for start, end, name, kind in looks)
        write_csv(folder / LOOKS_NAME, ("start", "end", "id", "class"), rows)


@dataclass(frozen=True)
class ObjectClass:
    """Its objects in order of appearance, with NaN for unknown, and the looks at any of them."""

    first_seen: Array
    looked_at: Array
    first_fixation_s: Array
    looks: Array  # rows of start and end


def read_objects(folder: Path) -> dict[str, ObjectClass]:
    if not (folder / OBJECTS_NAME).exists():
        return {}
    things: dict[str, list[list[float | None]]] = {}
    for row in Table(folder / OBJECTS_NAME, "id"):
        numbers = map(row.number, ("first_seen", "looked_at", "time_to_first_fixation_s"))
        things.setdefault(row.name("class"), []).append(list(numbers))
    looks: dict[str, list[tuple[float, float]]] = {name: [] for name in things}
    for row in Table(folder / LOOKS_NAME, "id"):
        looks.setdefault(row.name("class"), []).append((row.required("start"), row.required("end")))
    classes = {}
    for name, rows in sorted(things.items()):
        seen, looked, first = np.array(sorted(rows, key=lambda row: row[0] or 0), float).T
        classes[name] = ObjectClass(seen, looked, first, np.reshape(looks[name], (-1, 2)))
    return classes
