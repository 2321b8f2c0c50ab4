"""Driver stories for the rules that are modelled on Euro NCAP's, and for the road's centre."""

from math import radians

import pytest
from helpers import (
    CLOSED,
    CLUSTER,
    HIDDEN,
    LAP,
    LEFT_WINDOW,
    MIRROR,
    NO_FRAMES,
    RIGHT_WINDOW,
    ROAD,
    STACK,
    at_each_rate,
    drive,
    head_only,
    near,
)

from dms_core.judgements import Attention, Level
from dms_core.measurements import Sighting
from dms_core.settings import Settings
from dms_core.stamps import to_ns, to_seconds
from dms_core.vehicle import TurnSignal
from dms_decision.monitor_stage import MonitorStage


@at_each_rate
@pytest.mark.parametrize("target", [LAP, MIRROR])
def test_a_long_glance_is_raised_at_three_seconds(fps, target):
    assert drive((5, ROAD), (2.9, target), (3, ROAD), fps=fps).alarms == set()
    (event,) = drive((5, ROAD), (4, target), (3, ROAD), fps=fps).of("long_distraction")
    assert list(map(to_seconds, (event.onset_ns, event.start_ns, event.end_ns))) == near(5, 8, 9.5)
    assert event.level is Level.WARNING


@pytest.mark.parametrize("gaze", [(29, 0), (-39, 0), (0, -11), (25, 20)])
def test_the_whole_windscreen_is_road(gaze):
    assert drive((20, gaze), kmh=130).events == []


@at_each_rate
@pytest.mark.parametrize(
    ("kmh", "allowed_s"), [(25, 6), (54, 4), (86.4, 2.5), (150, 2), (None, 3.6)]
)
def test_the_time_allowed_off_the_road_falls_with_speed(fps, kmh, allowed_s):
    assert drive((1, ROAD), (8, LAP), fps=fps, kmh=kmh).starts("road_center") == near(1 + allowed_s)


@pytest.mark.parametrize("interruption", [(0.2, CLOSED), (0.3, HIDDEN), (0.1, ROAD)])
def test_a_blink_or_a_flicker_does_not_restart_a_glance(interruption):
    outcome = drive((1, ROAD), (1.5, LAP), interruption, (3, LAP))
    assert outcome.starts("long_distraction") == near(4)


def test_separate_glances_do_not_add_up():
    assert drive(*[(2, LAP), (0.4, ROAD)] * 3).alarms == set()


def test_a_gaze_that_is_mostly_on_the_road_is_no_distraction():
    assert drive(*[(1 / 30, LAP), (2 / 30, ROAD)] * 100).alarms == set()


@pytest.mark.parametrize("loss", [HIDDEN, NO_FRAMES])
def test_losing_sight_of_the_driver_is_degraded_and_nothing_else(loss):
    outcome = drive((2, ROAD), (0.5, LAP), (0.3, CLOSED), (20, loss), (0.5, LAP), (1, ROAD))
    assert [event.level for event in outcome.events] == [Level.INFO]
    assert outcome.starts("degraded") == near(7.8)
    assert outcome.events[0].detail == ("no face" if loss == HIDDEN else "no frames")


@at_each_rate
@pytest.mark.parametrize("dodge", [(10, HIDDEN), (10, NO_FRAMES), (0.3, ROAD), (0.5, ROAD)])
def test_hiding_or_a_flick_back_clears_no_warning(dodge, fps):
    outcome = drive((1, ROAD), (4, LAP), dodge, (0.2, LAP), (3, ROAD), fps=fps)
    assert outcome.ends("long_distraction") == pytest.approx([5.6 + dodge[0]], abs=0.25)
    assert outcome.at(4.9 + dodge[0]).warning.level.is_alarm
    assert outcome.warning(8 + dodge[0]) == "none"


@at_each_rate
def test_more_than_half_a_second_on_the_road_clears_a_warning(fps):
    assert drive((1, ROAD), (4, LAP), (0.7, ROAD), (1, LAP), fps=fps).warning(6.5) == "none"


@at_each_rate
def test_a_closure_becomes_a_microsleep_and_then_sleep(fps):
    assert drive((2, ROAD), (0.9, CLOSED), (2, ROAD), fps=fps).events == []
    assert drive((2, ROAD), (2.9, CLOSED), (2, ROAD), fps=fps).of("sleep") == []
    outcome = drive((2, ROAD), (4, CLOSED), (2, ROAD), fps=fps)
    assert outcome.starts("microsleep") + outcome.starts("sleep") == near(3, 5)
    assert [event.level for event in outcome.events] == [Level.WARNING, Level.URGENT]
    assert [outcome.warning(t) for t in (2.5, 4, 5.5, 7)] == ["none", "microsleep", "sleep", "none"]


@at_each_rate
def test_a_closure_outlasts_unseen_frames_but_they_add_nothing(fps):
    glimpses = [(0.3, CLOSED), (0.3, HIDDEN)]
    assert not drive((2, ROAD), *glimpses * 3, (1, ROAD), fps=fps).alarms
    assert drive((2, ROAD), *glimpses * 4, fps=fps).starts("microsleep") == near(3.9)


@at_each_rate
def test_a_glimpse_of_open_eyes_in_a_long_gap_parts_two_closures(fps):
    laugh, blink = (0.8, CLOSED), (0.4, CLOSED)
    assert drive((2, ROAD), laugh, (0.9, HIDDEN), blink, fps=fps).alarms == {"microsleep"}
    gap = ((0.4, HIDDEN), (0.1, ROAD), (0.4, HIDDEN))
    assert not drive((2, ROAD), laugh, *gap, blink, fps=fps).alarms


def test_the_most_urgent_warning_wins_and_the_masked_keep_their_level():
    outcome = drive((1, ROAD), (4.5, LAP), (4, CLOSED))
    told = [outcome.warning(t) for t in (5.4, 6.7, 9)]
    assert told == ["long_distraction", "microsleep", "unresponsive"]
    assert outcome.levels("sleep") == ["urgent"]
    assert outcome.of("road_center")[0].level is Level.WARNING


def test_a_stopped_driver_is_only_logged_until_the_car_moves_off():
    outcome = drive((1, ROAD), (12, LAP), kmh=lambda t: 0 if t < 10 else 30)
    assert [outcome.warning(9), outcome.warning(10.5)] == ["none", "long_distraction"]
    assert outcome.at(9).readiness.reasons
    assert {event.level for event in drive((5, CLOSED), kmh=0).events} == {Level.LOG}


@pytest.mark.parametrize("later_kmh", [None, 5000, float("nan")])
def test_a_stale_or_impossible_speed_gives_way_to_the_assumed_one(later_kmh):
    outcome = drive((6, ROAD), kmh=lambda t: 0 if t < 1 else later_kmh)
    assert not outcome.at(2.5).driver.speed_assumed
    assert outcome.at(3.5).driver.speed_assumed
    assert outcome.at(3.5).driver.speed_mps == pytest.approx(60 / 3.6)
    assert outcome.decisions[-1].driver.impossible_speeds == (0 if later_kmh is None else 150)


@at_each_rate
def test_blinks_are_counted_and_longer_closures_are_not(fps):
    outcome = drive(*[(2, ROAD), (0.2, CLOSED)] * 3, (2, ROAD), (2, CLOSED), (1, ROAD), fps=fps)
    assert outcome.decisions[-1].driver.blinks == 3


def glances(count, target=STACK, away_s=1.5, back_s=1.0):
    return [(away_s, target), (back_s, ROAD)] * count


@at_each_rate
@pytest.mark.parametrize("target", [STACK, MIRROR, LAP])
def test_ten_seconds_of_short_glances_are_a_distraction_and_at_the_lap_a_phone(fps, target):
    almost = drive((2, ROAD), *glances(6, target), (0.8, target), (3, ROAD), fps=fps)
    assert almost.alarms == set()
    outcome = drive((2, ROAD), *glances(7, target), (3, ROAD), fps=fps)
    assert outcome.starts("short_distraction") == near(18)
    assert outcome.ends("short_distraction") == near(20.5)
    assert to_seconds(outcome.of("short_distraction")[0].onset_ns) == 2
    assert outcome.starts("phone_use") == (near(18) if target == LAP else [])
    assert outcome.warning(18.2) == ("phone_use" if target == LAP else "short_distraction")
    assert outcome.of("unresponsive") == []


@at_each_rate
def test_two_seconds_on_the_road_reset_the_sum_unless_that_is_switched_off(fps):
    def story(pause_s, **options):
        parts = [*glances(3), (1.5, STACK), (pause_s, ROAD), *glances(3)]
        return drive(*parts, fps=fps, **options).starts("short_distraction")

    assert story(1.8) == near(16.8)
    assert story(2.0) == []
    assert story(2.0, settings={"distraction.reset": False}) == near(17)


@at_each_rate
@pytest.mark.parametrize(("back_s", "raised"), [(1.5, True), (1.9, False)])
def test_only_the_last_thirty_seconds_add_up(fps, back_s, raised):
    outcome = drive(*glances(18, away_s=0.8, back_s=back_s), fps=fps)
    assert bool(outcome.of("short_distraction")) == raised


def test_a_blink_within_a_short_glance_counts_but_lost_tracking_does_not():
    assert drive(*[(1, STACK), (0.3, CLOSED), (0.8, STACK), (1, ROAD)] * 5).of("short_distraction")
    assert drive(*[(1, STACK), (2.5, HIDDEN), (0.3, ROAD)] * 8).alarms == set()


def test_what_was_done_at_a_red_light_is_not_held_against_the_driver():
    outcome = drive(*glances(10, LAP), {"kmh": 40}, *glances(2, MIRROR), kmh=0)
    assert (outcome.levels("phone_use"), outcome.alarms) == (["log"], set())


@at_each_rate
@pytest.mark.parametrize("story", [[(1, LAP)], [(1, CLOSED)], [(0.5, LAP), (0.5, CLOSED)]])
def test_six_seconds_away_or_closed_is_unresponsive(fps, story):
    def lasting(seconds):
        parts = [(share * seconds, doing) for share, doing in story]
        return drive((2, ROAD), *parts, (4, ROAD), fps=fps, kmh=120)

    assert lasting(5.8).of("unresponsive") == []
    assert lasting(7).starts("unresponsive") == near(8)
    assert lasting(7).ends("unresponsive") == near(11)
    assert lasting(7).levels("unresponsive") == ["urgent"]


@at_each_rate
def test_a_driver_who_is_not_back_three_seconds_after_an_alarm_is_unresponsive(fps):
    def after_the_alarm(*story):
        outcome = drive((2, ROAD), *glances(6), (1, STACK), *story, (3, ROAD), fps=fps)
        return outcome.starts("unresponsive")

    assert after_the_alarm((2.8, STACK)) == []
    assert after_the_alarm((3.5, STACK)) == near(21)
    assert after_the_alarm((1, STACK), (0.3, ROAD), (2.5, STACK)) == near(21)
    assert after_the_alarm((1, STACK), (0.7, ROAD), (2.5, STACK)) == []
    assert after_the_alarm((0.5, STACK), (5, HIDDEN)) == near(21)
    assert after_the_alarm((0.5, STACK), (0.2, ROAD), (5, HIDDEN)) == []


@at_each_rate
@pytest.mark.parametrize(("policy", "away_s"), [("euro_ncap", 7), ("dcas", 19)])
@pytest.mark.parametrize(("shut_s", "cleared"), [(0.3, True), (0.8, False)])
def test_a_driver_who_blinks_often_can_still_come_back(fps, policy, away_s, shut_s, cleared):
    outcome = drive((away_s, LAP), *[(1.2, ROAD), (shut_s, CLOSED)] * 3, fps=fps, policy=policy)
    assert outcome.warning(away_s + 3) == ("none" if cleared else "unresponsive")


def test_a_sleeper_whose_eyes_are_then_hidden_has_not_woken():
    outcome = drive((2, ROAD), (3.5, CLOSED), (6, head_only(0, 0)))
    assert outcome.starts("unresponsive") == near(8)


def test_a_dead_camera_keeps_an_alarm_but_calls_nobody_unresponsive():
    outcome = drive((2, ROAD), (3.5, LAP), (20, NO_FRAMES), (2, ROAD))
    assert (outcome.warning(25), outcome.of("unresponsive")) == ("long_distraction", [])


def test_slowing_to_a_stop_does_not_answer_for_an_unresponsive_driver():
    outcome = drive((2, ROAD), (20, LAP), kmh=lambda t: max(0, min(60, 180 - 12 * t)))
    assert outcome.warning(21) == "unresponsive"


@pytest.mark.parametrize(
    ("sighting", "cause"),
    [
        (Sighting.NO_FACE, "no face"),
        (Sighting.DRIVER, "eyes hidden"),
        (Sighting.BLOCKED, "camera blocked"),
        (Sighting.TOO_DARK, "too dark"),
    ],
)
def test_degraded_names_its_cause_and_follows_a_change_in_it(sighting, cause):
    monitor = MonitorStage(Settings())
    told = [monitor.step(Attention(to_ns(i / 10), sighting)).warning.detail for i in range(60)]
    assert (told[49], told[50]) == ("", cause)
    assert monitor.tick(to_ns(8)).warning.detail == "no frames"


@at_each_rate
def test_degraded_waits_five_seconds_and_glimpses_do_not_put_it_off(fps):
    assert drive((2, ROAD), (4.8, HIDDEN), (2, ROAD), fps=fps).events == []
    assert drive((2, ROAD), (5.3, HIDDEN), (2, ROAD), fps=fps).starts("degraded") == near(7)
    (start,) = drive((2, ROAD), *[(2.9, HIDDEN), (0.1, ROAD)] * 6, fps=fps).starts("degraded")
    assert start < 12


def test_open_eyes_with_a_gaze_too_uncertain_to_place_are_degraded():
    assert [event.detail for event in drive((7, ROAD), sigma=20).events] == ["gaze unclear"]


@at_each_rate
@pytest.mark.parametrize("turn", [{"yaw_rate_rps": radians(10)}, {"steering_rad": radians(30)}])
def test_the_road_follows_a_bend_but_only_into_it(fps, turn):
    def alarms(gaze, **car):
        return drive((1, ROAD), (5, gaze), fps=fps, **car).alarms

    assert alarms((48, 0)) == {"long_distraction", "road_center"}
    assert alarms((48, 0), **turn) == set()
    assert drive((1, ROAD), (5, (48, 0)), fps=fps, **turn).readiness(5) == "ready"
    for elsewhere in ((53, 0), (-48, 0), LAP, (10, -20)):
        assert "road_center" in alarms(elsewhere, **turn)


def test_the_mirror_is_no_road_in_a_bend_towards_it():
    assert "long_distraction" in drive((5, (-29, 16)), yaw_rate_rps=radians(-10)).alarms


@at_each_rate
def test_a_signalled_look_to_that_side_is_driving_for_a_while(fps):
    def starts(gaze, signal, seconds=5):
        outcome = drive((1, ROAD), (seconds, gaze), fps=fps, kmh=72, turn_signal=signal)
        return outcome.starts("road_center")

    assert starts(LEFT_WINDOW, TurnSignal.LEFT) == starts(MIRROR, TurnSignal.LEFT) == []
    assert starts(RIGHT_WINDOW, TurnSignal.RIGHT) == []
    assert starts(LEFT_WINDOW, TurnSignal.LEFT, seconds=8) == near(7)
    for gaze in (RIGHT_WINDOW, LAP, CLUSTER):
        assert starts(gaze, TurnSignal.LEFT) == near(4)
    assert starts(STACK, TurnSignal.RIGHT) == near(4)


def test_an_indicator_that_flashes_is_on():
    flashes = [{"turn_signal": TurnSignal.LEFT}, (0.4, MIRROR), {"turn_signal": TurnSignal.OFF}]
    assert drive((1, ROAD), *[*flashes, (0.4, MIRROR)] * 6).alarms == set()


@at_each_rate
def test_a_look_across_a_junction_is_driving_at_low_speed(fps):
    assert drive((1, ROAD), (5, RIGHT_WINDOW), fps=fps, kmh=29).alarms == set()
    assert drive((1, ROAD), (5, RIGHT_WINDOW), fps=fps, kmh=30).alarms == {"long_distraction"}
    assert drive((1, ROAD), (5, LAP), fps=fps, kmh=29).alarms == {"long_distraction"}
    pulling_out = drive((15, LEFT_WINDOW), {"kmh": 25}, (2, LEFT_WINDOW), fps=fps, kmh=0)
    assert pulling_out.alarms == set()
