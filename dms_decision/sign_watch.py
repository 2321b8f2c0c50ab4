"""Follows each road sign by its id, and judges whether the gaze met it."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from dms_core.geometry import yaw_pitch
from dms_core.judgements import Verdict
from dms_core.measurements import HeadPose
from dms_core.rule_settings import SignSettings
from dms_core.stamps import to_ns, to_seconds
from dms_core.vehicle import OBJECT_SIZES_M, RoadSign, SignType
from dms_decision.rules.base import Situation
from dms_decision.spell import ROUNDING_NS

FRESH_NS = to_ns(0.3)  # How long a reported position stands.
_PASSED_NS = to_ns(0.5)  # A sign unreported for this long is judged.
REMEMBERED_NS = to_ns(10.0)  # If the detector finds it again within this, it is the same sign.
_MIN_WATCHED_NS = to_ns(0.5)  # Nobody can be blamed for missing a briefer sign.
_MAX_TRACKS = 256
# The tolerances allow for a tracker this good. A worse one widens the doubt about them, to where
# one look in twenty at the sign would still be measured outside.
_BUDGETED_SIGMA_DEG, _DOUBT_SIGMAS = 3.0, 1.645
# A stop or yield sign cannot wait until it has passed: it is judged once the driver has had this
# long to look, and stopping would take this much braking.
_FAIR_CHANCE_NS, _FIRM_BRAKING_MPS2 = to_ns(2.0), 3.0


@dataclass
class Track:
    sign: RoadSign
    first_ns: int
    last_ns: int
    met_ns: int = 0  # Time with the gaze on the sign,
    elsewhere_ns: int = 0  # with it surely not,
    doubtful_ns: int = 0  # and with no telling.
    passed: bool = False
    verdict: Verdict | None = None


class SignWatch:
    def __init__(self, settings: SignSettings) -> None:
        self._settings = settings
        self._dwell_ns = max(1, to_ns(settings.dwell_s) - ROUNDING_NS)
        self._tracks: dict[str, Track] = {}
        self.counts = [0] * len(Verdict)

    def step(self, now: Situation) -> list[Track]:
        """Returns the signs that have just had their first verdict, or another."""
        for sample in now.signs:
            for sign in sample.signs:
                self._note(sign, sample.stamp_ns)
        judged = []
        for track in list(self._tracks.values()):
            age_ns = now.stamp_ns - track.last_ns
            due = False
            if age_ns <= FRESH_NS:
                self._watch(track, now)
                due = self._cannot_wait(track, now)
            elif age_ns >= _PASSED_NS and not track.passed:
                due = track.passed = True
            elif age_ns > REMEMBERED_NS:
                del self._tracks[track.sign.id]
            if due and (verdict := self._verdict(track)) is not track.verdict:
                if track.verdict is not None:
                    self.counts[track.verdict] -= 1
                self.counts[verdict] += 1
                track.verdict = verdict
                judged.append(track)
        return judged

    def _note(self, sign: RoadSign, stamp_ns: int) -> None:
        if sign.type in OBJECT_SIZES_M or not is_in_sight(sign):
            return
        track = self._tracks.get(sign.id)
        said = (sign.type, sign.speed_limit_mps)
        if track and (not track.passed or (track.sign.type, track.sign.speed_limit_mps) == said):
            track.sign, track.last_ns, track.passed = sign, stamp_ns, False
        elif track or len(self._tracks) < _MAX_TRACKS:
            self._tracks[sign.id] = Track(sign, stamp_ns, stamp_ns)

    def _watch(self, track: Track, now: Situation) -> None:
        attention, settings = now.attention, self._settings
        if now.look.closed:
            track.elsewhere_ns += now.frame_ns
        elif attention is None or attention.gaze is None or not attention.calibrated:
            track.doubtful_ns += now.frame_ns
        else:
            looks, sigma = yaw_pitch(attention.gaze.vector), attention.gaze.sigma_deg
            speed_mps = 0.0 if now.car.assumed else now.car.speed_mps
            motion = (to_seconds(now.stamp_ns - track.last_ns), speed_mps, now.car.yaw_rate_rps)
            bearing = bearing_deg(track.sign, attention.head, *motion)
            misses = [abs(a - b) for a, b in zip(looks, bearing)]
            tolerances = (settings.yaw_tolerance_deg, settings.pitch_tolerance_deg)
            extra = _DOUBT_SIGMAS * math.sqrt(max(0.0, sigma * sigma - _BUDGETED_SIGMA_DEG**2))
            precise = sigma <= settings.max_sigma_deg and now.look.closed is False
            if precise and all(miss <= most for miss, most in zip(misses, tolerances)):
                track.met_ns += now.frame_ns
            elif any(miss > math.hypot(most, extra) for miss, most in zip(misses, tolerances)):
                track.elsewhere_ns += now.frame_ns
            else:
                track.doubtful_ns += now.frame_ns

    def _cannot_wait(self, track: Track, now: Situation) -> bool:
        if track.sign.type not in (SignType.STOP, SignType.YIELD) or now.car.assumed:
            return False
        braking_m = now.car.speed_mps**2 / (2 * _FIRM_BRAKING_MPS2)
        had_time = now.stamp_ns - track.first_ns >= _FAIR_CHANCE_NS
        return had_time and track.sign.position[0] <= braking_m

    def _verdict(self, track: Track) -> Verdict:
        if track.met_ns >= self._dwell_ns:
            return Verdict.SEEN
        # Frames that never came are as doubtful as those that showed nothing.
        unknown_ns = max(0, track.last_ns - track.first_ns - track.elsewhere_ns - FRESH_NS // 3)
        could_have = max(track.met_ns + track.doubtful_ns, unknown_ns) >= self._dwell_ns
        missed = not could_have and track.elsewhere_ns >= _MIN_WATCHED_NS
        return Verdict.MISSED if missed else Verdict.CANNOT_TELL


def is_in_sight(sign: RoadSign) -> bool:
    """Whether there is something to look at. NaN fails the comparison too."""
    return sign.type is not SignType.MAP_LIMIT and all(abs(part) < 1e4 for part in sign.position)


def bearing_deg(
    sign: RoadSign, head: HeadPose | None, age_s: float, speed_mps: float, yaw_rate_rps: float
) -> tuple[float, float]:
    """From the eyes now: the car has moved on since the report, and the driver may lean."""
    position = np.array(sign.position, float)
    if head:
        position -= head.position
    position[0] -= speed_mps * age_s
    yaw, pitch = yaw_pitch(position)
    return yaw - math.degrees(yaw_rate_rps) * age_s, pitch
