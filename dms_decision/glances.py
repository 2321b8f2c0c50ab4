"""Cuts the gaze into glances away from the road."""

from __future__ import annotations

from collections import Counter, deque
from dataclasses import dataclass

import numpy as np

from dms_core.geometry import Array
from dms_core.judgements import ZoneKind
from dms_core.stamps import to_ns, to_seconds
from dms_decision.cabin import Angles
from dms_decision.spell import BRIDGED_NS

LONGEST_S = 2.0  # No glance that serves the driving takes longer.
_SHORTEST_S = 0.25
MARGIN_S = 0.2  # of the road before and after a glance, which is kept with it
_MARGIN_NS, _LONGEST_NS = to_ns(MARGIN_S) - to_ns(0.004), to_ns(LONGEST_S)
_MOST_SAMPLES = 4096


@dataclass(frozen=True)
class Glance:
    zone: str
    visited: frozenset[str]
    seconds: float
    road_before_s: float
    aim: Angles  # where the gaze rested
    eye: Array | None
    track: Array  # rows of seconds from the onset, yaw and pitch


class GlanceCutter:
    def __init__(self) -> None:
        self._samples: deque[tuple[int, Angles, str, Array | None]] = deque(maxlen=_MOST_SAMPLES)
        self._road_since_ns: int | None = None
        self._road_before_ns = 0
        self.onset_ns: int | None = None

    def is_overlong(self, stamp_ns: int) -> bool:
        until_ns = stamp_ns if self._road_since_ns is None else self._road_since_ns
        return self.onset_ns is not None and until_ns - self.onset_ns > _LONGEST_NS

    def step(
        self, stamp_ns: int, zone: str, kind: ZoneKind, angles: Angles | None, eye: Array | None
    ) -> Glance | None:
        """Gives a short glance that was seen whole, once the gaze is back on the road."""
        samples = self._samples
        if samples and not 0 < stamp_ns - samples[-1][0] <= BRIDGED_NS:
            samples.clear()
            self._road_since_ns = self.onset_ns = None
        if angles is None or kind is ZoneKind.UNKNOWN:
            return None
        samples.append((stamp_ns, angles, zone if kind is not ZoneKind.ROAD else "", eye))
        if kind is not ZoneKind.ROAD:
            if self.onset_ns is None:
                self.onset_ns = stamp_ns
                since_ns = self._road_since_ns
                self._road_before_ns = 0 if since_ns is None else stamp_ns - since_ns
            self._road_since_ns = None
            return None
        if self._road_since_ns is None:
            self._road_since_ns = stamp_ns
        if self.onset_ns is None or stamp_ns - self._road_since_ns < _MARGIN_NS:
            return None
        onset_ns, self.onset_ns = self.onset_ns, None
        return self._glance(onset_ns, to_seconds(self._road_since_ns - onset_ns))

    def _glance(self, onset_ns: int, seconds: float) -> Glance | None:
        if not (_SHORTEST_S <= seconds <= LONGEST_S and self._road_before_ns):
            return None
        kept = []
        for sample in reversed(self._samples):
            kept.append(sample)
            if sample[0] <= onset_ns - _MARGIN_NS:
                break
        kept.reverse()
        visits = Counter(name for at_ns, _, name, _ in kept if name and at_ns >= onset_ns)
        zone = visits.most_common(1)[0][0]
        resting = [(angles, eye) for _, angles, name, eye in kept if name == zone]
        yaw, pitch = np.median([angles for angles, _ in resting], 0).tolist()
        track = np.array([(to_seconds(at_ns - onset_ns), *angles) for at_ns, angles, _, _ in kept])
        before_s, eye = to_seconds(self._road_before_ns), resting[len(resting) // 2][1]
        return Glance(zone, frozenset(visits), seconds, before_s, (yaw, pitch), eye, track)
