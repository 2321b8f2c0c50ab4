"""One request to take over: ask, escalate, and end as accepted, failed or cancelled."""

from __future__ import annotations

from dataclasses import replace
from typing import Sequence

from dms_core.judgements import EventType, HandoverStage, HandoverStatus, Level
from dms_core.rule_settings import HandoverSettings
from dms_core.stamps import to_ns, to_seconds
from dms_core.vehicle import Gear
from dms_decision.rules.base import Finding, Rule, Situation
from dms_decision.spell import Stint

MAX_BUDGET_S = 600.0
_LATEST_ESCALATION = 0.5  # of the budget, so that a short one is escalated too
_ALARM_AFTER_FAILURE_S = 30.0
_WARNINGS = {
    HandoverStage.ASKING: (Level.WARNING, 0, "take over"),
    HandoverStage.ESCALATED: (Level.URGENT, 1, "take over now"),
    HandoverStage.FAILED: (
        Level.URGENT,
        2,
        "take over now: a minimum-risk manoeuvre is called for",
    ),
}


class Handover(Rule):
    def __init__(self, settings: HandoverSettings, budget_s: float | None, automated: bool) -> None:
        self._settings = settings
        self._budget_s = budget_s or settings.budget_s
        self._escalate_s = min(settings.escalate_s, _LATEST_ESCALATION * self._budget_s)
        self._was_automated = automated
        self._elapsed_ns = 0
        self._alarming = True
        # From a failure until the driver takes over or the car is parked, long after the alarm.
        self.unanswered = False
        self.status = HandoverStatus(HandoverStage.ASKING, 0.0, self._budget_s)
        self.change_clock()

    def change_clock(self) -> None:
        """The stamps start again, but the driver's time does not."""
        self._watching = Stint()
        self._onset_ns: int | None = None
        self._latest_ns = 0

    def end(self, stage: HandoverStage) -> None:
        if self.status.stage.is_running:
            self.status, self._alarming = replace(self.status, stage=stage), False

    def step(self, now: Situation) -> Sequence[Finding]:
        if not (self._alarming or self.unanswered):
            return ()
        if self._onset_ns is None:
            self._onset_ns = self._latest_ns = now.stamp_ns
        self._elapsed_ns += max(0, now.stamp_ns - self._latest_ns)
        self._latest_ns = max(self._latest_ns, now.stamp_ns)
        watching, in_control = self._is_watching(now), self._is_in_control(now)
        if self.status.stage.is_running:
            self._advance(watching, in_control)

        # A late answer stops the alarm, but the manoeuvre has been called for and stays so.
        failed = self.status.stage is HandoverStage.FAILED
        self.unanswered |= failed
        is_parked = now.car.reported.gear is Gear.PARK
        if (watching and in_control) or (is_parked and not self.status.stage.is_running):
            self._alarming = self.unanswered = False
        if self._elapsed_ns > to_ns(self._budget_s + _ALARM_AFTER_FAILURE_S):
            self._alarming = False
        if not self._alarming:
            return ()
        most, stage, detail = _WARNINGS[self.status.stage]
        return (Finding(EventType.HANDOVER, self._onset_ns, detail, most=most, stage=stage),)

    def _advance(self, watching: bool, in_control: bool) -> None:
        elapsed_s, stage = to_seconds(self._elapsed_ns), HandoverStage.ASKING
        if elapsed_s >= self._budget_s:
            stage = HandoverStage.FAILED
        elif watching and in_control:
            stage = HandoverStage.ACCEPTED
        elif elapsed_s >= self._escalate_s:
            stage = HandoverStage.ESCALATED
        remaining_s = max(0.0, self._budget_s - elapsed_s)
        self.status = HandoverStatus(stage, elapsed_s, remaining_s, watching, in_control)

    def _is_watching(self, now: Situation) -> bool:
        if not (now.attention and now.attention.calibrated):
            return False
        self._watching.update(now.stamp_ns, now.frame_ns, now.look.attentive)
        return self._watching.reaches(self._settings.eyes_on_s)

    def _is_in_control(self, now: Situation) -> bool:
        """A car that was never automated, or stops reporting its mode, has not turned manual."""
        self._was_automated |= now.car.automated
        turned_manual = self._was_automated and now.car.reported.automated is False
        return turned_manual or now.car.controls_touched
