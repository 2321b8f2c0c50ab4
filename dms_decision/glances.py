"""Cuts the gaze into glances away from the road."""

from __future__ import annotations

import math
from collections import Counter, deque
from dataclasses import dataclass
from typing import Collection, NamedTuple

import numpy as np

from dms_core.geometry import Array
from dms_core.judgements import ZoneKind
from dms_core.stamps import to_ns, to_seconds
from dms_decision.cabin import Angles, Cabin
from dms_decision.spell import BRIDGED_NS, ROUNDING_NS

_SHORTEST_S, _LONGEST_S = 0.25, 2.0  # No glance that serves the driving takes longer.
_MARGIN_NS = to_ns(0.2) - ROUNDING_NS  # of the road before and after a glance, kept with it
# A check that is read a little short lands on the road's rim, beside its zone.
_MIDDLE_DEG, _RIM_DEG = (25.0, 9.0), 7.0
_MOST_SAMPLES = 4096


@dataclass(frozen=True)
class Glance:
    zone: str  # where it mostly was, or what it was beside
    visited: frozenset[str]  # The road is among them, if any of it was on the rim.
    on_rim: bool  # mostly
    seconds: float
    road_before_s: float
    aim: Angles  # where the gaze rested
    eye: Array | None
    track: Array  # rows of seconds from the onset, yaw and pitch


class _Sample(NamedTuple):
    stamp_ns: int
    angles: Angles
    zone: str
    target: str  # empty for the road
    eye: Array | None


class GlanceCutter:
    """`checked` names the zones that drivers check."""

    def __init__(self, cabin: Cabin, checked: Collection[str]) -> None:
        self._kinds, self._checked = cabin.kinds, [cabin.named[name] for name in checked]
        self._samples: deque[_Sample] = deque(maxlen=_MOST_SAMPLES)
        self._start_over()

    def _start_over(self) -> None:
        self._samples.clear()
        self._onset_ns: int | None = None
        self._road_since_ns: int | None = None
        self._road_before_ns = 0
        self._off_road_ns = 0

    @property
    def is_overlong(self) -> bool:
        return self._road_since_ns is None and self._off_road_ns > to_ns(_LONGEST_S)

    def step(
        self, stamp_ns: int, zone: str, angles: Angles | None, eye: Array | None
    ) -> Glance | None:
        """Gives a short glance that was seen whole, once the gaze is back on the road."""
        step_ns = stamp_ns - self._samples[-1].stamp_ns if self._samples else 0
        if not 0 <= step_ns <= BRIDGED_NS:
            self._start_over()
            step_ns = 0
        if angles is None or self._kinds[zone] is ZoneKind.UNKNOWN:
            return None
        target = self._beside(*angles) if self._kinds[zone] is ZoneKind.ROAD else zone
        self._samples.append(_Sample(stamp_ns, angles, zone, target, eye))
        if target:
            if self._onset_ns is None:
                self._onset_ns, since_ns = stamp_ns, self._road_since_ns
                self._road_before_ns = 0 if since_ns is None else stamp_ns - since_ns
            self._road_since_ns = None
            self._off_road_ns += step_ns * (target == zone)
            return None
        if self._road_since_ns is None:
            self._road_since_ns = stamp_ns
        if self._onset_ns is None or stamp_ns - self._road_since_ns < _MARGIN_NS:
            return None
        onset_ns, self._onset_ns, self._off_road_ns = self._onset_ns, None, 0
        return self._glance(onset_ns, to_seconds(self._road_since_ns - onset_ns))

    def _beside(self, yaw: float, pitch: float) -> str:
        if not self._checked or math.hypot(yaw / _MIDDLE_DEG[0], pitch / _MIDDLE_DEG[1]) < 1:
            return ""
        gap_deg, name = min((zone.distance_deg(yaw, pitch), zone.name) for zone in self._checked)
        return name if gap_deg <= _RIM_DEG else ""

    def _glance(self, onset_ns: int, seconds: float) -> Glance | None:
        if not (_SHORTEST_S <= seconds <= _LONGEST_S and self._road_before_ns):
            return None
        kept = []
        for sample in reversed(self._samples):
            kept.append(sample)
            if sample.stamp_ns <= onset_ns - _MARGIN_NS:
                break
        kept.reverse()
        away = [sample for sample in kept if sample.target and sample.stamp_ns >= onset_ns]
        zone = Counter(sample.target for sample in away).most_common(1)[0][0]
        resting = [sample for sample in away if sample.target == zone]
        yaw, pitch = np.median([sample.angles for sample in resting], 0).tolist()
        return Glance(
            zone,
            frozenset(sample.zone for sample in away),
            2 * sum(sample.zone == zone for sample in resting) < len(resting),
            seconds,
            to_seconds(self._road_before_ns),
            (yaw, pitch),
            resting[len(resting) // 2].eye,
            np.array([(to_seconds(s.stamp_ns - onset_ns), *s.angles) for s in kept]),
        )
