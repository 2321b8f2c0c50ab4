"""The monitor stage: runs the rules, the arbiter, readiness and handovers on each zone message."""

from __future__ import annotations

from dataclasses import replace
from typing import Sequence

from dms_core.judgements import (
    UNKNOWN_ZONE,
    Attention,
    Decision,
    DriverState,
    Event,
    Eyes,
    HandoverStage,
    Intent,
    Readiness,
    Reason,
    ZoneKind,
)
from dms_core.measurements import without_unsound
from dms_core.settings import Settings
from dms_core.stamps import Order, StampOrder, step_ns, to_ns, to_seconds
from dms_core.vehicle import RoadSigns, VehicleState
from dms_decision.arbiter import Arbiter
from dms_decision.handover import Handover
from dms_decision.lane_change import IntentWatch
from dms_decision.look import Look, LookReader
from dms_decision.policies import AUTOMATED, Policy, make_policies
from dms_decision.readiness import VALID_FOR_S, ReadinessJudge, lapsed
from dms_decision.rules.addw import Addw
from dms_decision.rules.attend import Attend
from dms_decision.rules.availability import Availability
from dms_decision.rules.base import Finding, Rule, Situation
from dms_decision.rules.degraded import Degraded
from dms_decision.rules.distraction import LongDistraction, PhoneUse, RoadCenter, ShortDistraction
from dms_decision.rules.drowsiness import Drowsy
from dms_decision.rules.eyes_off import EyesOff
from dms_decision.rules.signs import SignAwareness
from dms_decision.rules.sleep import EyeClosure
from dms_decision.rules.tunneling import GazeTunneling
from dms_decision.rules.unresponsive import Unresponsive
from dms_decision.vehicle_history import Inbox, VehicleHistory

TICK_NS = to_ns(0.1)
# With a tick at most one period late, readiness lapses before its last message runs out.
_SILENCE_NS = to_ns(VALID_FOR_S) - TICK_NS
# A pause shorter than this may be a slow replay, whose frames will go on from the last stamp. It
# lapses readiness, but the rules do not hear of it.
_OUTAGE_NS = to_ns(2.0)
_START_UP_S = 10.0
_NO_INTENT = Intent()


def _sound(attention: Attention) -> Attention:
    """A judgement falls with the measurement that it rests on."""
    kept = without_unsound(attention, "head", "gaze", "eye_openness", "mouth_opening")
    if kept.gaze is not attention.gaze:
        kept = replace(kept, zone=UNKNOWN_ZONE, zone_kind=ZoneKind.UNKNOWN)
    if kept.eye_openness is not attention.eye_openness:
        kept = replace(kept, eyes=Eyes.UNKNOWN)
    return kept


class MonitorStage:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._vehicle = VehicleHistory(settings.vehicle)
        self._signs: Inbox[RoadSigns] = Inbox()
        self._order = StampOrder()
        self._looks = LookReader(settings)
        self._policies = make_policies(settings)
        self._arbiter = Arbiter(settings.warnings)
        self._car = self._vehicle.car_at(0)
        self._handover: Handover | None = None
        self._intents = IntentWatch(settings) if settings.lane_change.model else None
        self.fresh_until_ns: int | None = None  # After this, a tick lapses readiness.
        self._start_over()
        # Until the first frame there is only its absence to report, and starting up takes time.
        self._rules: list[Rule] = [Degraded(_START_UP_S)]

    def _start_over(self) -> None:
        settings = self._settings
        self._drowsy = Drowsy(settings.drowsiness, settings.sleep)
        self._attend = Attend(settings.attend)
        self._tunneling = GazeTunneling(settings.tunneling)
        self._sign_rule = SignAwareness(settings.signs)
        availability = Availability(settings.availability, self._drowsy.blinks)
        self._rules = [
            EyeClosure(settings.sleep),
            LongDistraction(settings.distraction),
            ShortDistraction(settings.distraction),
            PhoneUse(settings.distraction),
            RoadCenter(settings.road_center),
            Unresponsive(settings.unresponsive),
            Addw(settings.addw),
            EyesOff(settings.eyes_off, settings.attend),
            Degraded(settings.degraded.after_s),
            *(self._drowsy, self._attend, self._tunneling, self._sign_rule, availability),
        ]
        self._findings: list[Finding] = []
        self._readiness = ReadinessJudge(settings.readiness, availability)
        self._looks.start_over()
        if self._intents:
            self._intents.start_over()
        if self._handover:
            self._handover.change_clock()

    def add_vehicle(self, state: VehicleState) -> None:
        self._vehicle.add(state)

    def add_signs(self, signs: RoadSigns) -> None:
        self._signs.add(signs)

    def request_handover(self, budget_s: float | None = None) -> Handover:
        """It starts with the next frame or tick, and takes the place of any earlier one."""
        earlier = self._handover
        self._handover = Handover(self._settings.handover, budget_s, self._car.automated)
        if earlier:
            earlier.end(HandoverStage.CANCELLED)
            self._handover.unanswered = earlier.unanswered
        return self._handover

    def step(self, attention: Attention, late: bool = False) -> Decision | None:
        """None for a frame that repeats or slightly precedes the last.

        A `late` one still counts for the rules, but says nothing of the driver now.
        """
        previous_ns, stamp_ns = self._order.latest_ns, attention.stamp_ns
        order = self._order.place(stamp_ns)
        if order is Order.REPEAT:
            return None
        events: tuple[Event, ...] = ()
        if previous_ns is None or order is Order.REWIND:
            events = self._arbiter.step(previous_ns or 0, (), self._car, self._policy)
            self._start_over()
        attention, frame_ns = _sound(attention), step_ns(previous_ns, stamp_ns)
        self._car = self._vehicle.car_at(stamp_ns)
        look = self._looks.read(attention, self._car, frame_ns)
        signs = self._signs.take_until(stamp_ns)
        now = self._situation(stamp_ns, frame_ns, attention, look, signs)
        events += self._judge(now, run_rules=True, late=late)
        found = {finding.type for finding in self._findings}
        readiness = self._readiness.step(now, attention, found, self._arbiter.alarms)
        if late:
            readiness = lapsed(self._arbiter.alarms, Reason.LATE)
        self.fresh_until_ns = stamp_ns + min(_SILENCE_NS, to_ns(readiness.valid_for_s))
        intent = self._intents.step(attention) if self._intents else _NO_INTENT
        return self._decision(attention, readiness, events, _NO_INTENT if late else intent)

    def tick(self, stamp_ns: int) -> Decision | None:
        """Tells the monitor the time when no frame has come. None while the last one is fresh."""
        latest_ns = self._order.latest_ns
        if self.fresh_until_ns is not None and stamp_ns < self.fresh_until_ns:
            return None
        outage, signs = latest_ns is None or stamp_ns - latest_ns >= _OUTAGE_NS, []
        if outage and latest_ns is not None:  # Earlier ticks may be on another clock than these.
            self._car, signs = self._vehicle.car_at(stamp_ns), self._signs.take_until(stamp_ns)
        events = self._judge(self._situation(stamp_ns, 0, None, Look(), signs), run_rules=outage)
        return self._decision(Attention(stamp_ns), lapsed(self._arbiter.alarms), events)

    def stop(self, stamp_ns: int) -> Decision:
        """The monitor's last word: events end, readiness is unknown, and a handover fails."""
        if self._handover:
            self._handover.end(HandoverStage.FAILED)
        self._handover = None
        events = self._arbiter.step(stamp_ns, (), self._car, self._policy)
        return self._decision(Attention(stamp_ns), lapsed(self._arbiter.alarms), events)

    @property
    def _policy(self) -> Policy:
        return self._policies[AUTOMATED if self._car.automated else self._settings.warnings.policy]

    def _situation(
        self,
        stamp_ns: int,
        frame_ns: int,
        attention: Attention | None,
        look: Look,
        signs: Sequence[RoadSigns],
    ) -> Situation:
        context = (self._car, signs, self._policy, self._arbiter.alarms)
        return Situation(stamp_ns, frame_ns, attention, look, *context)

    def _judge(self, now: Situation, run_rules: bool, late: bool = False) -> tuple[Event, ...]:
        if run_rules:
            self._findings = []
            for rule in self._rules:
                self._findings += rule.step(now)
        present = replace(now, attention=None) if late else now
        request = self._handover.step(present) if self._handover else ()
        return self._arbiter.step(now.stamp_ns, (*self._findings, *request), now.car, now.policy)

    def _decision(
        self,
        attention: Attention,
        readiness: Readiness,
        events: tuple[Event, ...],
        intent: Intent = _NO_INTENT,
    ) -> Decision:
        blink_ns = self._drowsy.blinks.latest_ns
        blinked = blink_ns and blink_ns[1] == attention.stamp_ns
        driver = DriverState(
            attention=attention,
            vehicle=self._car.reported,
            speed_mps=self._car.speed_mps,
            speed_assumed=self._car.assumed,
            impossible_speeds=self._vehicle.impossible_speeds,
            policy=self._policy.name,
            handover_unanswered=bool(self._handover and self._handover.unanswered),
            off_road_s=self._readiness.off_road.seconds,
            eyes_closed_s=self._readiness.closure.seconds,
            blinks=self._drowsy.blinks.count,
            drowsiness=self._drowsy.state,
            attend_buffer_s=self._attend.buffer_s,
            road_center_share=self._tunneling.share,
            speed_limit_mps=self._sign_rule.limit_mps,
            signs=tuple(self._sign_rule.watch.counts),
            ended_blink_s=to_seconds(blink_ns[1] - blink_ns[0]) if blink_ns and blinked else None,
            intent=intent,
        )
        return Decision(attention.stamp_ns, driver, self._arbiter.warning, readiness, events)
