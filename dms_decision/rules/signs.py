"""After Fletcher and Zelinsky: did the gaze meet each sign, and does the speed comply with it?"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Sequence

import numpy as np

from dms_core.geometry import yaw_pitch
from dms_core.judgements import Attention, EventType, Eyes, label
from dms_core.settings import SignSettings
from dms_core.stamps import step_ns, to_ns
from dms_core.vehicle import KMH, RoadSign, SignType
from dms_decision.rules.base import Finding, Rule, Situation
from dms_decision.vehicle_history import Motion

_FRESH_NS = to_ns(0.3)  # How long a reported position stands.
_PASSED_NS = to_ns(0.5)  # A sign unreported for this long is judged.
_REMEMBERED_NS = to_ns(10.0)  # If the detector finds it again within this, it is the same sign.
_SHOWN_NS = to_ns(3.0)
_MIN_WATCHED_NS = to_ns(0.5)  # Nobody can be blamed for missing a briefer sign.
_MAX_TRACKS = 256
_SLOWING_MPS2 = -0.5
# The fastest approach that needs no braking yet.
_APPROACH_MPS = {SignType.STOP: 15 * KMH, SignType.YIELD: 35 * KMH}


@dataclass
class _Track:
    sign: RoadSign
    first_ns: int
    last_ns: int
    met_ns: int = 0  # Time with the gaze on the sign,
    elsewhere_ns: int = 0  # and with it surely not.
    doubtful_ns: int = 0
    judged: bool = False
    reported: EventType = EventType.NONE


def _limit_mps(sign: RoadSign) -> float | None:
    is_limit = sign.type is SignType.SPEED_LIMIT
    return sign.speed_limit_mps if is_limit else _APPROACH_MPS.get(sign.type)


def _name(sign: RoadSign) -> str:
    limit = f" {sign.speed_limit_mps / KMH:.0f} km/h" if sign.speed_limit_mps else ""
    return f"{label(sign.type)}{limit} (sign {sign.id})"


class SignAwareness(Rule):
    def __init__(self, settings: SignSettings) -> None:
        self._settings = settings
        self._dwell_ns = max(1, to_ns(settings.dwell_s))
        self._tracks: dict[str, _Track] = {}
        self._shown: list[tuple[Finding, RoadSign, int]] = []
        self._previous_ns: int | None = None

    def step(self, now: Situation) -> Sequence[Finding]:
        for sample in now.signs:
            for sign in sample.signs:
                self._note(sign, sample.stamp_ns)
        frame_ns = step_ns(self._previous_ns, now.stamp_ns)
        if now.attention:
            self._previous_ns = now.stamp_ns

        # An alarm stops as soon as the car complies.
        self._shown = [
            (finding, sign, until_ns)
            for finding, sign, until_ns in self._shown
            if now.stamp_ns < until_ns and (finding.harmless or self._violates(sign, now.motion))
        ]
        for track in list(self._tracks.values()):
            age_ns = now.stamp_ns - track.last_ns
            if age_ns <= _FRESH_NS and now.attention:
                self._watch(track, now.attention, frame_ns)
            elif age_ns >= _PASSED_NS and not track.judged:
                self._judge(track, now)
            elif age_ns > _REMEMBERED_NS:
                del self._tracks[track.sign.id]
        return [finding for finding, _, _ in self._shown]

    def _note(self, sign: RoadSign, stamp_ns: int) -> None:
        if not all(map(math.isfinite, sign.position)):
            return
        track = self._tracks.get(sign.id)
        if track and (not track.judged or _name(track.sign) == _name(sign)):
            track.sign, track.last_ns, track.judged = sign, stamp_ns, False
        elif track or len(self._tracks) < _MAX_TRACKS:
            self._tracks[sign.id] = _Track(sign, stamp_ns, stamp_ns)

    def _watch(self, track: _Track, attention: Attention, frame_ns: int) -> None:
        settings, gaze = self._settings, attention.gaze
        if attention.eyes is Eyes.CLOSED:
            track.elsewhere_ns += frame_ns
        elif gaze is None:
            track.doubtful_ns += frame_ns
        else:
            looks, lies = yaw_pitch(gaze.vector), yaw_pitch(np.array(track.sign.position))
            outside_deg = max(
                abs(looks[0] - lies[0]) - settings.yaw_tolerance_deg,
                abs(looks[1] - lies[1]) - settings.pitch_tolerance_deg,
            )
            precise = gaze.sigma_deg <= settings.max_sigma_deg
            if precise and outside_deg <= 0:
                track.met_ns += frame_ns
            elif precise or outside_deg > 2 * gaze.sigma_deg:
                track.elsewhere_ns += frame_ns
            else:
                track.doubtful_ns += frame_ns

    def _violates(self, sign: RoadSign, motion: Motion) -> bool:
        limit_mps = _limit_mps(sign)
        if not limit_mps or motion.assumed or motion.acceleration_mps2 <= _SLOWING_MPS2:
            return False
        return motion.speed_mps > limit_mps + self._settings.speed_margin_kmh * KMH + 1e-6

    def _judge(self, track: _Track, now: Situation) -> None:
        track.judged = True
        sign = track.sign
        could_have_seen = track.met_ns + track.doubtful_ns >= self._dwell_ns
        violates = self._violates(sign, now.motion)
        if not could_have_seen and track.elsewhere_ns >= _MIN_WATCHED_NS:
            kind, verdict = EventType.MISSED_SIGN, "missed"
        elif violates and sign.type is SignType.SPEED_LIMIT:
            kind, verdict = EventType.SPEEDING, "cannot tell if seen"
            if track.met_ns >= self._dwell_ns:
                verdict = "seen"
        else:
            return
        if kind is not track.reported:
            track.reported = kind
            detail = f"{_name(sign)} {verdict}, at {now.motion}"
            finding = Finding(kind, track.first_ns, detail, sign.id, harmless=not violates)
            self._shown.append((finding, sign, now.stamp_ns + _SHOWN_NS))
