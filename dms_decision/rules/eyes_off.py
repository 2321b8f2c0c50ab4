"""The escalation for a driver who stops watching an assisted drive. Modelled on UN R171's."""

from __future__ import annotations

from typing import Sequence

from dms_core.judgements import EventType, Level
from dms_core.rule_settings import AttendSettings, EyesOffSettings
from dms_core.stamps import to_seconds
from dms_decision.rules.base import Finding, Rule, Situation, held_over
from dms_decision.rules.head_only import faces_the_road
from dms_decision.spell import Spell, Stint

_STAGES = (
    (Level.WARNING, "eyes-on request"),
    (Level.URGENT, "escalated eyes-on request"),
    (Level.URGENT, "direct control alert: take the wheel"),
    (Level.URGENT, "no response to the direct control alert"),
)
_DIRECT_CONTROL, _UNAVAILABLE = 2, 3
_WATCHING_S = 2.0  # What stands for taking the wheel, in a car that cannot tell.


class EyesOff(Rule):
    def __init__(self, settings: EyesOffSettings, head_field: AttendSettings) -> None:
        self._settings, self._head_field = settings, head_field
        later = (settings.escalate_s, settings.direct_control_s, settings.unavailable_s)
        self._delays_s = [seconds - settings.request_s - 1e-3 for seconds in later]
        self._off, self._back = Spell(settings.back_s), Stint()
        self._last_seen_off = False
        self._ignored_ns = self._stage = 0
        self._findings: Sequence[Finding] = ()

    def step(self, now: Situation) -> Sequence[Finding]:
        self._findings = held_over(self._findings)
        if not now.attention:
            return self._findings
        off, spell = self._is_disengaged(now), self._off
        spell.update(now.stamp_ns, off)
        self._back.update(now.stamp_ns, now.frame_ns, now.look.is_back(off))
        if off is not None:
            self._last_seen_off = off

        # Only time in which the driver is being told escalates it, but hiding does not stop that.
        told = EventType.EYES_OFF in now.alarms
        if told:
            self._ignored_ns += now.frame_ns
        elif now.car.automated or now.car.off_duty:
            self._ignored_ns = self._stage = 0
        if spell.onset_ns is None:
            if self._stage < _DIRECT_CONTROL or self._has_taken_control(now):
                self._findings, self._ignored_ns, self._stage = (), 0, 0
        elif (told and self._last_seen_off) or (off and spell.seconds >= self._settings.request_s):
            spell.held = True
            self._stage = sum(to_seconds(self._ignored_ns) >= delay for delay in self._delays_s)
            self._findings = self._report(spell.onset_ns)
        return self._findings

    def _is_disengaged(self, now: Situation) -> bool | None:
        """Mirrors and windows count as driving; the instruments do not."""
        look = now.look
        if look.closed:
            return True
        if look.off_road is None:
            facing = faces_the_road(now.attention, self._head_field)
            return None if facing is None else not facing
        return look.off_road and look.role not in ("mirror", "window")

    def _has_taken_control(self, now: Situation) -> bool:
        if now.car.reported.hands_on is None and self._back.reaches(_WATCHING_S):
            return True
        return now.car.controls_touched

    def _report(self, onset_ns: int) -> Sequence[Finding]:
        most, detail = _STAGES[self._stage]
        findings = [Finding(EventType.EYES_OFF, onset_ns, detail, most=most, stage=self._stage)]
        if self._stage == _UNAVAILABLE:
            findings.append(Finding(EventType.UNRESPONSIVE, onset_ns, detail, "eyes_off"))
        return findings
