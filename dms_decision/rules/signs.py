"""After Fletcher and Zelinsky: what to say of a sign depends on the gaze and the speed together."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Sequence

from dms_core.judgements import EventType, Level, Verdict, label
from dms_core.rule_settings import SignSettings
from dms_core.stamps import to_ns, to_seconds
from dms_core.vehicle import KMH, MPH, RoadSign, SignType
from dms_decision.rules.base import Finding, Rule, Situation
from dms_decision.sign_watch import SignWatch, Track
from dms_decision.spell import ROUNDING_NS, Spell
from dms_decision.vehicle_history import Car

_HYSTERESIS_MPS = 2 * KMH
_WORDS = {
    Verdict.SEEN: "seen",
    Verdict.MISSED: "missed",
    Verdict.CANNOT_TELL: "cannot tell if seen",
}


def _name(sign: RoadSign) -> str:
    limit = ""
    if sign.speed_limit_mps and math.isfinite(sign.speed_limit_mps):
        kmh, mph = sign.speed_limit_mps / KMH, sign.speed_limit_mps / MPH
        in_mph = abs(math.remainder(mph, 5)) < abs(math.remainder(kmh, 5)) / 2 - 0.01
        limit = f" {mph:.0f} mph" if in_mph else f" {kmh:.0f} km/h"
    number = "" if sign.type is SignType.MAP_LIMIT else f" (sign {sign.id})"
    return f"{label(sign.type)}{limit}{number}"


@dataclass
class _Notice:
    """A sign that has been judged, and what the driver has been told of it."""

    track: Track
    limit_mps: float  # Infinite if it asks nothing of the speed.
    judged_ns: int
    range_m: float  # How much further it holds.
    ack_from_ns: int  # An earlier look at the speedometer was no answer to it.
    missed: bool  # Until the miss has been dealt with.
    over: bool = False  # Whether the driver is being told that they are too fast.
    acknowledged: bool = False


class SignAwareness(Rule):
    def __init__(self, settings: SignSettings) -> None:
        self._settings = settings
        self.watch = SignWatch(settings)
        self._speedometer = Spell()
        self._notices: dict[str, _Notice] = {}
        self._mapped: _Notice | None = None

    @property
    def limit_mps(self) -> float | None:
        if not (self._notices or self._mapped):
            return None
        notices = filter(None, (*self._notices.values(), self._mapped))
        return next((each.limit_mps for each in notices if each.range_m > 0), None)

    def step(self, now: Situation) -> Sequence[Finding]:
        for sample in now.signs:
            for sign in sample.signs:
                if sign.type is SignType.MAP_LIMIT:
                    self._note_map(sign, sample.stamp_ns)
        for track in self.watch.step(now):
            self._post(track, now.stamp_ns)
        if now.attention:
            look = now.look
            self._speedometer.update(now.stamp_ns, look.off_road and look.role == "instruments")
        findings = []
        for name, notice in list(self._notices.items()):
            notice.range_m -= now.car.speed_mps * to_seconds(now.frame_ns)
            is_new = now.stamp_ns - notice.judged_ns < to_ns(self._settings.sound_s)
            if not is_new and notice.range_m <= 0:
                del self._notices[name]
            elif finding := self._respond(notice, is_new, now):
                findings.append(finding)
        if mapped := self._mapped:
            mapped.range_m -= now.car.speed_mps * to_seconds(now.frame_ns)
            # A sign outranks the map, which knows nothing of roadworks.
            signed = any(notice.range_m > 0 for notice in self._notices.values())
            if mapped.range_m > 0 and not signed and (finding := self._respond(mapped, False, now)):
                findings.append(finding)
        return findings

    def _note_map(self, sign: RoadSign, stamp_ns: int) -> None:
        limit_mps, before = sign.speed_limit_mps or math.nan, self._mapped
        if not 0 < limit_mps < math.inf:
            self._mapped = None
        elif before and before.limit_mps == limit_mps:
            before.range_m = self._settings.limit_range_m
        else:
            if before:  # Another road, on which the last one's signs no longer hold.
                self._lift_limits(but_mps=limit_mps)
            track, range_m = Track(sign, stamp_ns, stamp_ns), self._settings.limit_range_m
            self._mapped = _Notice(track, limit_mps, stamp_ns, range_m, stamp_ns, missed=False)

    def _lift_limits(self, but_mps: float = -math.inf) -> None:
        for notice in self._notices.values():
            is_limit = notice.track.sign.type is SignType.SPEED_LIMIT
            if is_limit and abs(notice.limit_mps - but_mps) > _HYSTERESIS_MPS:
                notice.limit_mps, notice.range_m = math.inf, 0.0

    def _post(self, track: Track, stamp_ns: int) -> None:
        if track.first_ns == track.last_ns:
            return  # One stray detection must not set a limit for miles.
        sign, settings = track.sign, self._settings
        limits_mps = {
            SignType.SPEED_LIMIT: sign.speed_limit_mps or math.inf,
            SignType.STOP: settings.stop_speed_kmh * KMH,
            SignType.YIELD: settings.yield_speed_kmh * KMH,
        }
        limit_mps = limits_mps.get(sign.type, math.inf)
        limit_mps = limit_mps if limit_mps > 0 else math.inf
        if sign.type in (SignType.SPEED_LIMIT, SignType.END_OF_LIMIT):
            self._lift_limits()
        lasts = sign.type is SignType.SPEED_LIMIT and limit_mps < math.inf
        range_m, missed = settings.limit_range_m * lasts, track.verdict is Verdict.MISSED
        self._notices[sign.id] = _Notice(track, limit_mps, stamp_ns, range_m, track.last_ns, missed)

    def _respond(self, notice: _Notice, is_new: bool, now: Situation) -> Finding | None:
        car, was_over = now.car, notice.over
        excess_mps = car.speed_mps - notice.limit_mps - self._settings.speed_margin_kmh * KMH
        if car.assumed or excess_mps <= 1e-6 - _HYSTERESIS_MPS * was_over:
            notice.over = notice.acknowledged = False
            notice.ack_from_ns = now.stamp_ns
        else:
            notice.acknowledged |= self._is_acknowledged(notice)
            notice.over = not notice.acknowledged and (was_over or not self._is_slowing(car))
        if (was_over and not notice.over) or not (is_new or was_over):
            notice.missed = False
        if not (notice.missed or notice.over):
            return None

        track = notice.track
        seen = "" if notice is self._mapped else f" {_WORDS[track.verdict or Verdict.CANNOT_TELL]}"
        detail = f"{_name(track.sign)}{seen}, at {car}"
        if not notice.missed:
            onset_ns = track.first_ns if is_new else now.stamp_ns
            return Finding(EventType.SPEEDING, onset_ns, detail, track.sign.id)
        most = Level.LOG
        if notice.over:
            most = Level.WARNING if is_new and not self._is_slowing(car) else Level.INFO
        return Finding(EventType.MISSED_SIGN, track.first_ns, detail, track.sign.id, most)

    def _is_slowing(self, car: Car) -> bool:
        return bool(car.reported.brake) or car.acceleration_mps2 <= -self._settings.slowing_mps2

    def _is_acknowledged(self, notice: _Notice) -> bool:
        look = self._speedometer
        if notice.track.sign.type in (SignType.STOP, SignType.YIELD) or look.onset_ns is None:
            return False
        long_enough = to_ns(look.seconds) + ROUNDING_NS >= to_ns(self._settings.dwell_s)
        return long_enough and look.onset_ns > notice.ack_from_ns
