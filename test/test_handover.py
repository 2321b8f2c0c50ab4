import pytest
from helpers import CLOSED, HIDDEN, LAP, NO_FRAMES, ROAD, at_each_rate, gaze_row

from dms_core.judgements import HandoverStage, ReadinessState, label
from dms_core.settings import Settings
from dms_core.stamps import to_ns
from dms_core.vehicle import Gear, VehicleState
from dms_decision.monitor_stage import MonitorStage
from dms_decision.zone_stage import ZoneStage

ZONES = ZoneStage(Settings())


class Cockpit:
    def __init__(self, doing=LAP, fps=30, budget_s=None, automated=True):
        self.monitor, self.fps, self.t = MonitorStage(Settings()), fps, 100.0
        self.car = {"automated": automated, "hands_on": False}
        self.spend(2, doing)
        self.handover = self.monitor.request_handover(budget_s)

    def spend(self, seconds, doing, **car):
        self.car.update(car)
        for _ in range(round(seconds * self.fps)):
            self.t += 1 / self.fps
            stamp_ns = to_ns(self.t)
            self.monitor.add_vehicle(VehicleState(stamp_ns, 15.0, **self.car))
            if doing == NO_FRAMES:
                self.decision = self.monitor.tick(stamp_ns) or self.decision
            else:
                self.decision = self.monitor.step(ZONES.step_table(gaze_row(stamp_ns, doing)))
        return self

    @property
    def state(self):
        warning = self.decision.warning
        return label(self.handover.status.stage), label(warning.type), label(warning.level)


@at_each_rate
@pytest.mark.parametrize("doing", [LAP, ROAD, HIDDEN])
def test_an_unanswered_request_escalates_and_fails(fps, doing):
    cockpit = Cockpit(doing, fps)
    assert cockpit.spend(3.9, doing).state == ("asking", "handover", "warning")
    assert cockpit.spend(0.3, doing).state == ("escalated", "handover", "urgent")
    assert cockpit.spend(5.7, doing).state == ("escalated", "handover", "urgent")
    assert cockpit.spend(0.3, doing).state == ("failed", "handover", "urgent")
    assert cockpit.decision.warning.stage == 2


@at_each_rate
@pytest.mark.parametrize(
    "control", [{"hands_on": True}, {"brake": True}, {"accelerator": True}, {"automated": False}]
)
def test_it_is_accepted_with_the_eyes_on_the_road_and_any_control(fps, control):
    cockpit = Cockpit(fps=fps).spend(0.5, LAP, **control)
    assert cockpit.spend(0.4, ROAD).handover.status.stage is HandoverStage.ASKING
    assert cockpit.spend(0.2, ROAD).state == ("accepted", "none", "log")


@pytest.mark.parametrize("doing", [LAP, CLOSED, HIDDEN, NO_FRAMES])
def test_hands_alone_are_not_enough(doing):
    cockpit = Cockpit(ROAD).spend(11, doing, hands_on=True)
    assert cockpit.state == ("failed", "handover", "urgent")


def test_a_mode_that_was_never_automated_or_is_unreported_has_not_turned_manual():
    assert Cockpit(ROAD, automated=False).spend(11, ROAD).state[0] == "failed"
    assert Cockpit(ROAD).spend(11, ROAD, automated=None).state[0] == "failed"


def test_a_late_answer_stops_the_alarm_but_the_failure_stands():
    cockpit = Cockpit().spend(11, LAP).spend(1, ROAD, hands_on=True)
    assert cockpit.state == ("failed", "none", "log")
    assert Cockpit().spend(11, LAP).spend(1, LAP, gear=Gear.PARK).state[1] == "none"


def test_a_short_budget_is_escalated_halfway():
    cockpit = Cockpit(budget_s=3)
    assert [cockpit.spend(s, LAP).state[0] for s in (1.4, 0.3, 1.5)] == [
        "asking",
        "escalated",
        "failed",
    ]


def test_cancelling_ends_the_request_and_its_warning():
    cockpit = Cockpit().spend(5, LAP)
    cockpit.handover.end(HandoverStage.CANCELLED)
    assert cockpit.spend(9, LAP).state == ("cancelled", "none", "log")


def test_the_request_is_never_masked_and_takes_nothing_from_readiness():
    assert Cockpit(CLOSED).spend(2, CLOSED).state == ("asking", "handover", "urgent")
    assert Cockpit(ROAD).spend(2, ROAD).decision.readiness.state is ReadinessState.READY


def test_a_rewind_does_not_give_the_driver_more_time():
    cockpit = Cockpit().spend(6, LAP)
    cockpit.t = 0.0
    assert [cockpit.spend(s, LAP).state[0] for s in (3.8, 0.4)] == ["escalated", "failed"]


def test_a_monitor_that_stops_fails_the_request():
    cockpit = Cockpit().spend(1, LAP)
    cockpit.monitor.stop(to_ns(cockpit.t))
    assert cockpit.handover.status.stage is HandoverStage.FAILED
