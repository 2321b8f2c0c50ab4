"""What reaches the driver: by policy, by gear, and as automation comes and goes."""

import pytest
from helpers import CLOSED, HIDDEN, LAP, MIRROR, ROAD, STACK, at_each_rate, drive, near

from dms_core.judgements import Level
from dms_core.settings import VehicleSettings
from dms_core.stamps import to_ns
from dms_core.vehicle import KMH, Gear, RoadSign, RoadSigns, SignType, VehicleState
from dms_decision.vehicle_history import VehicleHistory

LIMIT = RoadSign("1", SignType.SPEED_LIMIT, (30, -12, 2), 30 * KMH)
SIGNS = [RoadSigns(to_ns(i / 10), (LIMIT,)) for i in range(10)]
AUTOMATED, MANUAL = {"automated": True}, {"automated": False}
READING = [(2, LAP), (0.2, CLOSED), (2, (8, -45))]


@pytest.mark.parametrize(
    ("policy", "alarms"),
    [
        ("euro_ncap", {"long_distraction", "road_center", "missed_sign"}),
        ("addw", {"addw"}),
        ("dcas", {"eyes_off"}),
        ("attend", {"attend"}),
    ],
)
def test_every_rule_logs_but_only_the_policy_s_own_warn_and_sleep_always_does(policy, alarms):
    outcome = drive((2, ROAD), (5.5, LAP), (3, ROAD), policy=policy, signs=SIGNS, kmh=72)
    assert outcome.alarms == alarms
    assert len(outcome.events) == 6
    asleep = drive((2, ROAD), (7, CLOSED), policy=policy)
    assert asleep.alarms >= {"microsleep", "sleep", "unresponsive"}


@at_each_rate
@pytest.mark.parametrize("gear", [Gear.PARK, Gear.REVERSE])
@pytest.mark.parametrize("policy", ["euro_ncap", "addw", "dcas", "attend"])
def test_nothing_is_said_when_parked_or_reversing(fps, gear, policy):
    story = [(8, LAP), (7, CLOSED), (6, HIDDEN)]
    outcome = drive(*story, gear=gear, policy=policy, signs=SIGNS, fps=fps)
    assert {event.level for event in outcome.events} == {Level.LOG}
    assert outcome.readiness(14) == "not_ready"


@at_each_rate
@pytest.mark.parametrize(
    ("doing", "kmh", "alarmed"),
    [(LAP, 19, False), (LAP, 20, True), (CLOSED, 2, False), (CLOSED, 3, True)],
)
def test_each_alarm_has_its_least_speed(fps, doing, kmh, alarmed):
    assert bool(drive((4, doing), kmh=kmh, fps=fps).alarms) == alarmed


@at_each_rate
def test_an_alarm_does_not_chatter_about_its_least_speed(fps):
    speeds = [{"kmh": 21}, (3.5, LAP), {"kmh": 18}, (1, LAP), {"kmh": 16}, (1, LAP)]
    told = drive(*speeds, {"kmh": 19}, (1, LAP), fps=fps).told()
    assert told == (near(3, 4.5), ["warning long_distraction", "none"])


def test_a_logged_glance_does_not_become_an_alarm_once_it_is_over_or_out_of_sight():
    for after in (ROAD, HIDDEN):
        assert drive((5, LAP), {"kmh": 40}, (4, after), kmh=0).alarms == set()


@at_each_rate
@pytest.mark.parametrize("policy", ["euro_ncap", "addw", "dcas", "attend"])
def test_under_automation_distraction_and_signs_only_log(fps, policy):
    outcome = drive(*READING * 9, **AUTOMATED, policy=policy, signs=SIGNS, kmh=60, fps=fps)
    assert {event.level for event in outcome.events} == {Level.LOG}
    assert outcome.of("long_distraction") and outcome.of("missed_sign")
    last = outcome.decisions[-1]
    assert (last.driver.policy, last.readiness.available) == ("alks", True)
    assert outcome.readiness(30) == "not_ready"


@at_each_rate
@pytest.mark.parametrize("kmh", [0, 60])
def test_under_automation_sleep_still_warns(fps, kmh):
    told = drive((2, ROAD), (7, CLOSED), **AUTOMATED, kmh=kmh, fps=fps).told()
    assert told == (near(3, 5, 8), ["warning microsleep", "urgent sleep", "urgent unresponsive"])


@at_each_rate
def test_thirty_seconds_without_two_signs_of_life_is_unavailable(fps):
    outcome = drive((2, ROAD), (47, HIDDEN), (3, ROAD), **AUTOMATED, fps=fps)
    said = ["info degraded", "warning unresponsive", "urgent unresponsive", "info degraded", "none"]
    assert outcome.told() == (near(7, 32, 47, 49, 49.5), said)
    assert [outcome.at(t).readiness.available for t in (31.7, 32.2, 51)] == [True, False, True]
    assert drive((2, ROAD), (47, HIDDEN), fps=fps).alarms == set()


@pytest.mark.parametrize(
    ("story", "car", "available"),
    [
        ([(35, LAP)], {}, False),
        ([(35, LAP)], {"hands_on": True}, True),
        ([(20, LAP), (0.2, CLOSED), (15, LAP)], {}, True),
        ([(20, LAP), (15, STACK)], {}, True),
        ([(35, ROAD)], {}, True),
        ([(35, HIDDEN)], {"hands_on": True}, False),
    ],
)
def test_open_eyes_need_one_more_sign_of_life(story, car, available):
    assert drive(*story, **AUTOMATED, **car, fps=10).at(35).readiness.available == available


@at_each_rate
def test_automation_silences_an_alarm_as_it_engages(fps):
    outcome = drive((4, LAP), AUTOMATED, (8, LAP), **MANUAL, fps=fps)
    assert outcome.told() == (near(3, 4), ["warning long_distraction", "none"])


@at_each_rate
@pytest.mark.parametrize("mode", [False, None])
def test_a_driver_still_away_is_warned_as_automation_ends_or_goes_unreported(fps, mode):
    outcome = drive((20, LAP), {"automated": mode}, (4, LAP), **AUTOMATED, fps=fps)
    times, said = outcome.told()
    assert said == ["warning long_distraction", "urgent unresponsive"]
    assert times == pytest.approx([20, 23], abs=0.2)
    assert outcome.at(21).driver.policy == "euro_ncap"


def test_automation_ends_when_the_car_falls_silent():
    outcome = drive((10, LAP), {"kmh": None}, (4, LAP), **AUTOMATED)
    assert [outcome.warning(11.8), outcome.warning(12.2)] == ["none", "long_distraction"]


@at_each_rate
@pytest.mark.parametrize("policy", ["euro_ncap", "addw", "dcas", "attend"])
def test_a_driver_who_takes_over_properly_is_not_blamed_for_having_read(fps, policy):
    story = [*READING * 5, (1, ROAD), MANUAL, (0.5, ROAD), (1, MIRROR), (3, ROAD)]
    assert drive(*story, **AUTOMATED, policy=policy, fps=fps).alarms == set()


def test_a_sleep_alarm_outlasts_each_change_of_mode():
    told = drive((3.5, CLOSED), AUTOMATED, (1, CLOSED), MANUAL, (1, CLOSED)).told()
    assert told[1] == ["warning microsleep", "urgent sleep"]


def test_several_programs_may_each_report_part_of_the_car():
    history = VehicleHistory(VehicleSettings())
    history.add(VehicleState(0, belted=False, gear=Gear.DRIVE))
    for t in (0.5, 1.5, 2.5):
        history.add(VehicleState(to_ns(t), 20.0))
    assert history.car_at(to_ns(1.9)).reported == VehicleState(
        to_ns(1.9), 20.0, gear=Gear.DRIVE, belted=False
    )
    assert history.car_at(to_ns(2.6)).reported == VehicleState(to_ns(2.6), 20.0)
