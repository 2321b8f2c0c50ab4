"""Learns where this car's mirrors and instruments are, from the driver's checks of them."""

from __future__ import annotations

import math
from collections import deque
from typing import Mapping, Sequence

import numpy as np

from dms_core.geometry import direction
from dms_core.judgements import ZoneKind
from dms_decision.cabin import Angles, Cabin
from dms_decision.glances import Glance

_LEAST, _KEPT = 5, 25  # glances
_REACH_DEG = 16.0  # from where the cabin file puts the zone
_MOST_SPREAD_DEG = 5.0


class Places:
    def __init__(self, cabin: Cabin, checks: Mapping[str, Sequence[Angles]]) -> None:
        self._cabin = cabin
        self._rivals = [zone for zone in cabin.zones if zone.kind != "road"]
        self.checks = {
            name: deque(checks.get(name, ()), _KEPT)
            for name, role in cabin.roles.items()
            if role in ("mirror", "instruments") and cabin.kinds[name] is ZoneKind.DRIVING
        }
        self.centres: dict[str, Angles] = {}
        for name in self.checks:
            self._settle(name)

    def learn(self, check: Glance) -> bool:
        """Whether a place has moved."""
        if not self._rivals:
            return False
        eye, gaze = np.zeros(3) if check.eye is None else check.eye, direction(*check.aim)
        aims = {zone.name: zone.met_by(eye, gaze) for zone in self._rivals}
        # Always against the cabin as drawn, so that no zone can creep onto a phone.
        misses = {name: math.dist(aim, self._cabin.centres[name]) for name, aim in aims.items()}
        name = min(misses, key=misses.__getitem__)
        if name not in self.checks or misses[name] > _REACH_DEG:
            return False
        self.checks[name].append((round(aims[name][0], 1), round(aims[name][1], 1)))
        return self._settle(name)

    def _settle(self, name: str) -> bool:
        if len(self.checks[name]) < _LEAST:
            return False
        aims, before = np.array(self.checks[name]), self.centres.get(name)
        centre = np.median(aims, 0)
        if np.median(np.hypot(*(aims - centre).T)) <= _MOST_SPREAD_DEG:
            self.centres[name] = (round(centre[0]), round(centre[1]))
        return self.centres.get(name) != before
