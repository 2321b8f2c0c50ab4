"""Whether the autonomy stack should bring the car to safety."""

from __future__ import annotations

from dms_core.judgements import Decision, Event, EventType, Level, Reason, label
from dms_core.rule_settings import DegradedSettings
from dms_core.stamps import to_seconds
from dms_core.status import Severity, Status
from dms_decision.rules.degraded import HEAD_IN_SIGHT


class StackStatus:
    """An error stops the car, so it is for three things only, and a glance is none of them.

    Autoware stops it for a warning too, so there is one only until the first frame.
    """

    def __init__(self, settings: DegradedSettings) -> None:
        self._error_s = settings.error_s
        self._events: dict[int, Event] = {}  # Those that have not ended.
        self._lost_ns: int | None = None
        self._has_begun = False

    def step(self, decision: Decision) -> Status:
        for event in decision.events:
            self._events[event.id] = event
            if event.end_ns is not None:
                del self._events[event.id]
        # Two rules can each raise `unresponsive`, and the milder must not hide the other.
        by_type = {e.type: e for e in sorted(self._events.values(), key=lambda e: e.level)}
        degraded = by_type.get(EventType.DEGRADED)
        if degraded is None or degraded.detail in HEAD_IN_SIGHT:
            self._lost_ns = None
        elif self._lost_ns is None:  # A change of cause does not start the wait again.
            self._lost_ns = degraded.onset_ns

        unresponsive, warning = by_type.get(EventType.UNRESPONSIVE), decision.warning
        if decision.driver.handover_unanswered:
            return Status(Severity.ERROR, "a handover has failed")
        if unresponsive and unresponsive.level is warning.level is Level.URGENT:
            return Status(Severity.ERROR, f"the driver is unresponsive: {unresponsive.detail}")
        lost_s = 0.0 if self._lost_ns is None else to_seconds(decision.stamp_ns - self._lost_ns)
        if degraded and lost_s >= self._error_s:
            return Status(Severity.ERROR, f"monitoring is lost: {degraded.detail}")
        self._has_begun |= Reason.NO_INPUT not in decision.readiness.reasons
        if not self._has_begun:
            return Status(Severity.WARN, "starting: no frames yet")
        return Status(
            Severity.OK, f"{label(warning.type)}: {warning.detail}" if warning.level else "ok"
        )
