"""Whether the driver can take over. Missing evidence never means ready."""

from __future__ import annotations

from dms_core.judgements import Attention, Eyes, Readiness, ReadinessState, Reason, ZoneKind
from dms_core.measurements import Sighting
from dms_core.settings import ReadinessSettings
from dms_core.stamps import step_ns, to_ns, to_seconds
from dms_decision.spell import Spell, is_closed, is_off_road

VALID_FOR_S = 0.5
_STALE_NS = to_ns(VALID_FOR_S)  # Longer than any blink.
_CONFIRMATION_NS = to_ns(0.2)  # After a time without evidence, one good frame is not enough.

# Zhang et al., "Determinants of take-over time from automated driving: a meta-analysis of 129
# studies": the overall mean, and what two conditions add. A look away is taken for the worse kind,
# with a device in the hand.
_TAKEOVER_S = 2.72
_TAKEOVER_DELAYS_S = {Reason.EYES_CLOSED: 1.19, Reason.LOOKING_AWAY: 1.33}


class ReadinessJudge:
    def __init__(self, settings: ReadinessSettings) -> None:
        self._settings = settings
        self.closure, self.off_road, self._away = Spell(), Spell(), Spell()
        self._open_ns: int | None = None  # When the eyes were last seen open,
        self._zone_ns: int | None = None  # the zone was last known,
        self._road_ns: int | None = None  # and the gaze was last on the road.
        self._previous_ns: int | None = None
        self._owed_ns = _CONFIRMATION_NS  # Attentive time still needed.
        self._recovering = False

    def step(self, attention: Attention, alarm: bool) -> Readiness:
        frame_ns = step_ns(self._previous_ns, attention.stamp_ns)
        if _is_stale(self._previous_ns, attention):
            frame_ns, self._owed_ns = 0, max(self._owed_ns, _CONFIRMATION_NS)
        self._previous_ns = attention.stamp_ns
        attentive = self._observe(attention)

        against = self._evidence_against(attention, alarm)
        missing = self._evidence_missing(attention)
        if against:
            self._owed_ns, self._recovering = to_ns(self._settings.recovery_s), True
            also = tuple(reason for reason in missing if reason is not Reason.GAZE_UNKNOWN)
            return _readiness(ReadinessState.NOT_READY, against + also)
        if missing:
            self._owed_ns = max(self._owed_ns, _CONFIRMATION_NS)
            return _readiness(ReadinessState.UNKNOWN, missing)
        if attentive:
            self._owed_ns = max(0, self._owed_ns - frame_ns)
        if self._owed_ns:
            state = ReadinessState.NOT_READY if self._recovering else ReadinessState.UNKNOWN
            return _readiness(state, (Reason.RECOVERING,))
        self._recovering = False
        return _readiness(ReadinessState.READY, ())

    @staticmethod
    def lapsed(alarm: bool) -> Readiness:
        if alarm:
            return _readiness(ReadinessState.NOT_READY, (Reason.ALARM, Reason.NO_INPUT))
        return _readiness(ReadinessState.UNKNOWN, (Reason.NO_INPUT,))

    def _observe(self, attention: Attention) -> bool:
        """Returns whether the eyes are open and on the road."""
        stamp_ns, off_road = attention.stamp_ns, is_off_road(attention)
        self.closure.update(stamp_ns, is_closed(attention))
        self.off_road.update(stamp_ns, off_road)
        self._away.update(stamp_ns, off_road and attention.zone_kind is ZoneKind.AWAY)
        if attention.eyes is not Eyes.OPEN:
            return False
        self._open_ns = stamp_ns
        if off_road is not None:
            self._zone_ns = stamp_ns
        if off_road is False:
            self._road_ns = stamp_ns
        return off_road is False

    def _evidence_against(self, attention: Attention, alarm: bool) -> tuple[Reason, ...]:
        limits = self._settings
        long_shut = self._open_ns is not None and _is_stale(self._open_ns, attention)
        found = {
            Reason.EYES_CLOSED: self.closure.seconds >= VALID_FOR_S
            or (attention.eyes is Eyes.CLOSED and long_shut),
            Reason.LOOKING_AWAY: self.off_road.seconds > limits.max_driving_glance_s
            or self._away.seconds > limits.max_away_glance_s,
            Reason.ALARM: alarm,
        }
        return tuple(reason for reason, holds in found.items() if holds)

    def _evidence_missing(self, attention: Attention) -> tuple[Reason, ...]:
        if attention.sighting is Sighting.AMBIGUOUS:
            return (Reason.AMBIGUOUS_DRIVER,)
        uncalibrated = () if attention.calibrated else (Reason.NOT_CALIBRATED,)
        if _is_stale(self._open_ns, attention):
            if attention.sighting is not Sighting.DRIVER:
                return (Reason.NO_DRIVER, *uncalibrated)
            if attention.eyes is Eyes.UNKNOWN:
                return (Reason.EYES_HIDDEN, *uncalibrated)
            return uncalibrated or (Reason.GAZE_UNKNOWN,)
        lately_on_road = self._road_ns is not None and (
            to_seconds(attention.stamp_ns - self._road_ns)
            <= self._settings.max_driving_glance_s + VALID_FOR_S
        )
        if not uncalibrated and (_is_stale(self._zone_ns, attention) or not lately_on_road):
            return (Reason.GAZE_UNKNOWN,)
        return uncalibrated


def _is_stale(stamp_ns: int | None, attention: Attention) -> bool:
    return stamp_ns is None or attention.stamp_ns - stamp_ns >= _STALE_NS


def _readiness(state: ReadinessState, reasons: tuple[Reason, ...]) -> Readiness:
    takeover_s = None
    if state is not ReadinessState.UNKNOWN and not {Reason.NO_INPUT, Reason.NO_DRIVER} & {*reasons}:
        takeover_s = _TAKEOVER_S + sum(_TAKEOVER_DELAYS_S.get(reason, 0.0) for reason in reasons)
    return Readiness(state, reasons, takeover_s, VALID_FOR_S)
