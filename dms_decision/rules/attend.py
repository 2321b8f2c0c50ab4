"""A buffer that drains while the driver looks away. Modelled on Ahlstrom and others' AttenD."""

from __future__ import annotations

import math
from typing import Sequence

from dms_core.judgements import EventType, Level
from dms_core.rule_settings import AttendSettings
from dms_core.stamps import to_ns, to_seconds
from dms_core.vehicle import TurnSignal
from dms_decision.rules.base import Finding, Rule, Situation, held_over
from dms_decision.rules.head_only import faces_the_road, turn_deg
from dms_decision.spell import FLICK_NS, ROUNDING_NS

_IN_FIELD, _CHECKING, _AWAY = "in the field", "checking", "away"


class Attend(Rule):
    def __init__(self, settings: AttendSettings) -> None:
        self._settings = settings
        self._full_ns = self._buffer_ns = to_ns(settings.buffer_s)
        self._doing: str | None = _IN_FIELD
        self._doing_ns = self._lost_ns = self._in_field_ns = 0
        self._was_turned = False
        self._full_at_ns: int | None = None
        self._quiet_until_ns: int | None = None
        self._sounded = False  # in this event
        self._findings: Sequence[Finding] = ()

    @property
    def buffer_s(self) -> float:
        return to_seconds(self._buffer_ns)

    def step(self, now: Situation) -> Sequence[Finding]:
        self._findings = held_over(self._findings)
        if not now.attention:
            return self._findings
        seen = self._observe(now)
        self._spend(now.frame_ns)
        if self._full_at_ns is None or self._buffer_ns == self._full_ns:
            self._full_at_ns = now.stamp_ns
        if EventType.ATTEND in now.alarms and not self._sounded:
            self._sounded = True
            self._quiet_until_ns = now.stamp_ns + to_ns(self._settings.quiet_s)

        if self._buffer_ns > ROUNDING_NS:
            if self._in_field_ns >= FLICK_NS:
                self._findings, self._sounded = (), False
        elif seen and self._doing != _IN_FIELD:
            self._in_field_ns = 0
            most = Level.LOG if self._is_inhibited(now) else Level.URGENT
            detail = "the attention buffer is empty"
            self._findings = (Finding(EventType.ATTEND, self._full_at_ns, detail, most=most),)
        return self._findings

    def _observe(self, now: Situation) -> bool:
        """Returns False if what the driver does is only carried over from earlier frames."""
        doing, limits = self._classify(now), self._settings
        if (turned_deg := turn_deg(now.attention)) is not None:
            self._was_turned = turned_deg > limits.lost_turn_deg
        self._lost_ns = 0 if doing else self._lost_ns + now.frame_ns
        if doing is None:
            if self._lost_ns < to_ns(limits.lost_s):
                return False
            doing = _AWAY if self._was_turned else None
        if doing != self._doing:
            self._doing, self._doing_ns = doing, 0
        if doing == _IN_FIELD:
            self._in_field_ns += now.frame_ns
        return True

    def _classify(self, now: Situation) -> str | None:
        look = now.look
        if look.closed is None or look.off_road is None:
            facing = faces_the_road(now.attention, self._settings)
            if facing is not None:
                return _IN_FIELD if facing else _AWAY
        if not look.off_road:
            return None if look.off_road is None else _IN_FIELD
        if look.role in ("mirror", "instruments"):
            return _CHECKING
        in_cone = look.angles_deg and math.hypot(*look.angles_deg) <= self._settings.cone_deg
        return _IN_FIELD if look.role == "window" and in_cone else _AWAY

    def _spend(self, frame_ns: int) -> None:
        if self._doing is None:
            return
        limits = self._settings
        delay_s = {_IN_FIELD: limits.refill_delay_s, _CHECKING: limits.free_s}.get(self._doing, 0.0)
        self._doing_ns += frame_ns
        counted_ns = max(0, min(frame_ns, self._doing_ns - to_ns(delay_s)))
        change_ns = counted_ns if self._doing == _IN_FIELD else -counted_ns
        self._buffer_ns = max(0, min(self._full_ns, self._buffer_ns + change_ns))

    def _is_inhibited(self, now: Situation) -> bool:
        car = now.car
        too_soon = self._quiet_until_ns is not None and now.stamp_ns < self._quiet_until_ns
        return (
            (too_soon and not self._sounded)
            or car.reported.turn_signal > TurnSignal.OFF
            or bool(car.reported.brake)
            or abs(car.yaw_rate_rps) * car.speed_mps > self._settings.hard_turn_mps2
        )
