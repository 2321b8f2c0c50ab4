"""Whether the driver can take over. Missing evidence never means ready."""

from __future__ import annotations

import math
from typing import AbstractSet

from dms_core.judgements import (
    Attention,
    EventType,
    Readiness,
    ReadinessState,
    Reason,
    ZoneKind,
)
from dms_core.measurements import Sighting
from dms_core.rule_settings import ReadinessSettings
from dms_core.stamps import to_ns, to_seconds
from dms_decision import takeover_time
from dms_decision.rules.availability import Availability
from dms_decision.rules.base import Situation
from dms_decision.spell import Spell
from dms_decision.tally import Tally

VALID_FOR_S = 0.5
_STALE_NS = to_ns(VALID_FOR_S)  # Longer than any blink.
# A blackout is no blink, so it need not be waited out. This leaves time for the news to arrive.
_BLACKOUTS, _BLACKOUT_NS = (Sighting.TOO_DARK, Sighting.BLOCKED), to_ns(0.3)
_CONFIRMATION_NS = to_ns(0.2)  # After a time without evidence, one good frame is not enough.
_RECENT_S = 10.0
_POSTURE_S = 1.0
_ASLEEP = {EventType.SLEEP, EventType.UNRESPONSIVE}
_TIME_SHARING = {EventType.SHORT_DISTRACTION, EventType.PHONE_USE}
# A driver who is awake and in place takes longer for these, but the studies still cover them.
_ONLY_SLOWER = {Reason.LOOKING_AWAY, Reason.POSTURE, Reason.RECOVERING}


def is_alarmed(alarms: AbstractSet[EventType]) -> bool:
    """A request to take over is no complaint about the driver."""
    return len(alarms) > (EventType.HANDOVER in alarms)


def lapsed(alarms: AbstractSet[EventType], why: Reason = Reason.NO_INPUT) -> Readiness:
    state, reasons = ReadinessState.UNKNOWN, [why]
    if is_alarmed(alarms):
        state, reasons = ReadinessState.NOT_READY, [Reason.ALARM, why]
    return Readiness(state, tuple(reasons), 0.0, None, math.inf, False, VALID_FOR_S)


class ReadinessJudge:
    def __init__(self, settings: ReadinessSettings, availability: Availability) -> None:
        self._settings, self._availability = settings, availability
        self.closure, self.off_road, self._away, self._slouch = Spell(), Spell(), Spell(), Spell()
        self._recently_away, self._recently_closed = Tally(_RECENT_S), Tally(_RECENT_S)
        self._open_ns: int | None = None  # When the eyes were last seen open,
        self._zone_ns: int | None = None  # the zone was last known,
        self._road_ns: int | None = None  # and the gaze was last on the road.
        self._previous_ns: int | None = None
        self._owed_ns = _CONFIRMATION_NS  # Attentive time still needed.
        self._recovering = False
        self._only_slower = False  # Whether what the driver is recovering from was no worse.

    def step(
        self,
        now: Situation,
        attention: Attention,
        found: AbstractSet[EventType],
        alarms: AbstractSet[EventType],
    ) -> Readiness:
        """`found` includes the events that are only logged."""
        frame_ns = now.frame_ns
        if _is_stale(self._previous_ns, now):
            frame_ns, self._owed_ns = 0, max(self._owed_ns, _CONFIRMATION_NS)
            self._only_slower = False
        self._previous_ns = now.stamp_ns
        self._observe(now, attention)

        against = self._evidence_against(now, found, alarms)
        missing = self._evidence_missing(now, attention)
        state, reasons = ReadinessState.READY, against + missing
        if against:
            self._owed_ns, self._recovering = to_ns(self._settings.recovery_s), True
            state = ReadinessState.NOT_READY
            reasons = tuple(reason for reason in reasons if reason is not Reason.GAZE_UNKNOWN)
            # Long looks away are no reason to doubt a gaze that is in plain sight.
            in_sight = not _is_stale(self._zone_ns, now)
            self._only_slower = in_sight and _ONLY_SLOWER.issuperset(reasons)
        elif missing:
            self._owed_ns, state = max(self._owed_ns, _CONFIRMATION_NS), ReadinessState.UNKNOWN
            self._only_slower = False
        else:
            self._owed_ns = max(0, self._owed_ns - frame_ns * bool(now.look.attentive))
            self._recovering = self._recovering and self._owed_ns > 0
            if self._owed_ns:
                state = ReadinessState.NOT_READY if self._recovering else ReadinessState.UNKNOWN
                reasons = (Reason.RECOVERING,)
        return self._report(now, state, reasons)

    def _observe(self, now: Situation, attention: Attention) -> None:
        stamp_ns, look = now.stamp_ns, now.look
        away = look.off_road and attention.zone_kind is ZoneKind.AWAY
        self.closure.update(stamp_ns, look.closed)
        self.off_road.update(stamp_ns, look.off_road)
        self._away.update(stamp_ns, away)
        self._slouch.update(stamp_ns, self._is_out_of_posture(attention))
        self._recently_away.add(stamp_ns, now.frame_ns * bool(away))
        is_no_blink = bool(look.closed) and self.closure.seconds >= VALID_FOR_S
        self._recently_closed.add(stamp_ns, now.frame_ns * is_no_blink)
        if look.closed is False:
            self._open_ns = stamp_ns
            if look.off_road is not None:
                self._zone_ns = stamp_ns
            if look.off_road is False:
                self._road_ns = stamp_ns

    def _is_out_of_posture(self, attention: Attention) -> bool | None:
        head, limits = attention.head, self._settings
        if head is None or not attention.calibrated:
            return None
        roll_deg = math.degrees(math.atan2(head.axes.item(7), head.axes.item(8)))
        lean_m = math.hypot(*head.position.tolist())
        return lean_m > limits.max_lean_m or abs(roll_deg) > limits.max_roll_deg

    def _evidence_against(
        self, now: Situation, found: AbstractSet[EventType], alarms: AbstractSet[EventType]
    ) -> tuple[Reason, ...]:
        limits = self._settings
        long_shut = self._open_ns is not None and _is_stale(self._open_ns, now)
        against = []
        if self.closure.seconds >= VALID_FOR_S or (now.look.closed and long_shut):
            against.append(Reason.EYES_CLOSED)
        if (
            self.off_road.seconds > limits.max_driving_glance_s
            or self._away.seconds > limits.max_away_glance_s
            or not _TIME_SHARING.isdisjoint(found)
        ):
            against.append(Reason.LOOKING_AWAY)
        if alarms and is_alarmed(alarms):
            against.append(Reason.ALARM)
        if found and EventType.DROWSY in found:
            against.append(Reason.DROWSY)
        if self._slouch.seconds >= _POSTURE_S:
            against.append(Reason.POSTURE)
        if not _ASLEEP.isdisjoint(found):
            against.append(Reason.UNAVAILABLE)
        return tuple(dict.fromkeys((*against, *self._availability.reasons)))

    def _evidence_missing(self, now: Situation, attention: Attention) -> tuple[Reason, ...]:
        if attention.sighting is Sighting.AMBIGUOUS:
            return (Reason.AMBIGUOUS_DRIVER,)
        if attention.sighting is Sighting.FROZEN:
            return (Reason.FROZEN,)
        uncalibrated = () if attention.calibrated else (Reason.NOT_CALIBRATED,)
        patience_ns = _BLACKOUT_NS if attention.sighting in _BLACKOUTS else _STALE_NS
        if _is_stale(self._open_ns, now, patience_ns):
            if attention.sighting is not Sighting.DRIVER:
                return (Reason.NO_DRIVER, *uncalibrated)
            if now.look.closed is None:
                return (Reason.EYES_HIDDEN, *uncalibrated)
            return uncalibrated or (Reason.GAZE_UNKNOWN,)
        lately_on_road = self._road_ns is not None and (
            to_seconds(now.stamp_ns - self._road_ns)
            <= self._settings.max_driving_glance_s + VALID_FOR_S
        )
        if not uncalibrated and (_is_stale(self._zone_ns, now) or not lately_on_road):
            return (Reason.GAZE_UNKNOWN,)
        return uncalibrated

    def _report(
        self, now: Situation, state: ReadinessState, reasons: tuple[Reason, ...]
    ) -> Readiness:
        available = self._availability.available and Reason.UNAVAILABLE not in reasons
        if state is ReadinessState.UNKNOWN or Reason.NO_DRIVER in reasons:
            return Readiness(state, reasons, 0.0, None, math.inf, available, VALID_FOR_S)
        away = min(1.0, to_seconds(self._recently_away.total) / _RECENT_S)
        closed = min(1.0, to_seconds(self._recently_closed.total) / _RECENT_S)
        expected_s = takeover_time.expected_s(
            max(away, Reason.LOOKING_AWAY in reasons),
            max(closed, Reason.EYES_CLOSED in reasons, Reason.DROWSY in reasons),
            Reason.POSTURE in reasons,
            now.car.reported.hands_on is False,
        )
        if not (state is ReadinessState.READY or (self._only_slower and available)):
            return Readiness(state, reasons, 0.0, expected_s, math.inf, available, VALID_FOR_S)
        score = takeover_time.BEST_S / expected_s / (1 if state is ReadinessState.READY else 2)
        # A promise runs out half a second after the eyes were last seen open, not after this frame.
        valid_for_s = VALID_FOR_S - to_seconds(now.stamp_ns - (self._open_ns or 0))
        bound_s = takeover_time.BOUND_FACTOR * expected_s
        return Readiness(state, reasons, score, expected_s, bound_s, available, valid_for_s)


def _is_stale(stamp_ns: int | None, now: Situation, after_ns: int = _STALE_NS) -> bool:
    return stamp_ns is None or now.stamp_ns - stamp_ns >= after_ns
