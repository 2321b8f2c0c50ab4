"""The monitor stage: runs the rules, the arbiter and readiness on each zone message."""

from __future__ import annotations

from dms_core.judgements import Attention, Decision, DriverState, Event, Readiness
from dms_core.settings import DegradedSettings, Settings
from dms_core.stamps import Order, StampOrder, to_ns
from dms_core.vehicle import RoadSigns, VehicleState
from dms_decision.arbiter import Arbiter
from dms_decision.blinks import BlinkCounter
from dms_decision.readiness import VALID_FOR_S, ReadinessJudge
from dms_decision.rules.base import Rule, Situation
from dms_decision.rules.degraded import Degraded
from dms_decision.rules.distraction import LongDistraction, RoadCenter
from dms_decision.rules.signs import SignAwareness
from dms_decision.rules.sleep import EyeClosure
from dms_decision.vehicle_history import Inbox, VehicleHistory

TICK_NS = to_ns(0.1)
# With a tick at most one period late, readiness lapses before its last message runs out.
SILENCE_NS = to_ns(VALID_FOR_S) - TICK_NS
# A pause shorter than this may be a slow replay, whose frames will go on from the last stamp. It
# lapses readiness, but the rules do not hear of it.
_OUTAGE_NS = to_ns(2.0)
_START_UP_S = 10.0


class MonitorStage:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._vehicle = VehicleHistory(settings.vehicle)
        self._signs: Inbox[RoadSigns] = Inbox()
        self._order = StampOrder()
        self._arbiter = Arbiter(settings)
        self._motion = self._vehicle.motion_at(0)
        self._start_over()
        # Until the first frame there is only its absence to report, and starting up takes time.
        self._rules: list[Rule] = [Degraded(DegradedSettings(after_s=_START_UP_S))]

    def _start_over(self) -> None:
        settings = self._settings
        self._rules = [
            EyeClosure(settings.sleep),
            LongDistraction(settings.distraction),
            RoadCenter(settings.road_center),
            SignAwareness(settings.signs),
            Degraded(settings.degraded),
        ]
        self._readiness = ReadinessJudge(settings.readiness)
        self._blinks = BlinkCounter()

    def add_vehicle(self, state: VehicleState) -> None:
        self._vehicle.add(state)

    def add_signs(self, signs: RoadSigns) -> None:
        self._signs.add(signs)

    def step(self, attention: Attention) -> Decision | None:
        """None for a frame that repeats or slightly precedes the last."""
        previous_ns = self._order.latest_ns
        order = self._order.place(attention.stamp_ns)
        if order is Order.REPEAT:
            return None
        events: tuple[Event, ...] = ()
        if previous_ns is None or order is Order.REWIND:
            events = self.stop(previous_ns or 0).events
            self._start_over()
        events += self._run_rules(attention.stamp_ns, attention)
        self._blinks.step(attention)
        return self._decision(attention, self._readiness.step(attention, self._alarm), events)

    def tick(self, stamp_ns: int) -> Decision | None:
        """Tells the monitor the time when no frame has come. None while the last one is fresh."""
        latest_ns = self._order.latest_ns
        silence_ns = _OUTAGE_NS if latest_ns is None else stamp_ns - latest_ns
        if silence_ns < SILENCE_NS:
            return None
        events = self._run_rules(stamp_ns, None) if silence_ns >= _OUTAGE_NS else ()
        return self._decision(Attention(stamp_ns), self._readiness.lapsed(self._alarm), events)

    def stop(self, stamp_ns: int) -> Decision:
        """The monitor's last word: every open event ends, and readiness is unknown."""
        events = self._arbiter.step(stamp_ns, (), self._motion)
        return self._decision(Attention(stamp_ns), self._readiness.lapsed(alarm=False), events)

    @property
    def _alarm(self) -> bool:
        return self._arbiter.warning.level.is_alarm

    def _run_rules(self, stamp_ns: int, attention: Attention | None) -> tuple[Event, ...]:
        signs = []
        if self._order.latest_ns is not None:  # Earlier ticks may be on another clock than theirs.
            self._motion = self._vehicle.motion_at(stamp_ns)
            signs = self._signs.take_until(stamp_ns)
        now = Situation(stamp_ns, attention, self._motion, signs)
        findings = [finding for rule in self._rules for finding in rule.step(now)]
        return self._arbiter.step(stamp_ns, findings, self._motion)

    def _decision(
        self, attention: Attention, readiness: Readiness, events: tuple[Event, ...]
    ) -> Decision:
        judge, motion = self._readiness, self._motion
        spells = (judge.off_road.seconds, judge.closure.seconds)
        driver = DriverState(
            attention, motion.speed_mps, motion.assumed, *spells, self._blinks.count
        )
        return Decision(attention.stamp_ns, driver, self._arbiter.warning, readiness, events)
