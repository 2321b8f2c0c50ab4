"""Driver stories: what the driver does, and what the monitor must make of it."""

import pytest
from helpers import CLOSED, HIDDEN, LAP, MIRROR, NO_FRAMES, ROAD, drive

from dms_core.judgements import Level
from dms_core.stamps import to_seconds

at_each_rate = pytest.mark.parametrize("fps", [10, 30, 60])


def near(*times):
    return pytest.approx(list(times), abs=0.11)


@at_each_rate
@pytest.mark.parametrize("target", [LAP, MIRROR])
def test_a_long_glance_is_raised_at_three_seconds(fps, target):
    assert drive((5, ROAD), (2.9, target), (3, ROAD), fps=fps).events == []
    (event,) = drive((5, ROAD), (4, target), (3, ROAD), fps=fps).of("long_distraction")
    assert list(map(to_seconds, (event.onset_ns, event.start_ns, event.end_ns))) == near(5, 8, 9.45)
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
    assert drive(*[(2, LAP), (0.4, ROAD)] * 3).events == []


def test_a_gaze_that_is_mostly_on_the_road_is_no_distraction():
    assert drive(*[(1 / 30, LAP), (2 / 30, ROAD)] * 100).events == []


@pytest.mark.parametrize("loss", [HIDDEN, NO_FRAMES])
def test_losing_sight_of_the_driver_is_degraded_and_nothing_else(loss):
    outcome = drive((2, ROAD), (0.5, LAP), (0.3, CLOSED), (20, loss), (0.5, LAP), (1, ROAD))
    assert [event.level for event in outcome.events] == [Level.INFO]
    assert outcome.starts("degraded") == near(7.8)
    assert outcome.events[0].detail == ("no face" if loss == HIDDEN else "no frames")


@pytest.mark.parametrize("dodge", [(10, HIDDEN), (10, NO_FRAMES), (0.3, ROAD)])
def test_hiding_or_a_flick_back_clears_no_warning(dodge):
    outcome = drive((1, ROAD), (4, LAP), dodge, (0.2, LAP), (2, ROAD))
    assert len(outcome.of("long_distraction")) == 1
    assert outcome.warning(4.9 + dodge[0]) == "long_distraction"
    assert outcome.warning(7 + dodge[0]) == "none"


@at_each_rate
def test_a_closure_becomes_a_microsleep_and_then_sleep(fps):
    assert drive((2, ROAD), (0.9, CLOSED), (2, ROAD), fps=fps).events == []
    assert drive((2, ROAD), (2.9, CLOSED), (2, ROAD), fps=fps).of("sleep") == []
    outcome = drive((2, ROAD), (4, CLOSED), (2, ROAD), fps=fps)
    assert outcome.starts("microsleep") + outcome.starts("sleep") == near(3, 5)
    assert [event.level for event in outcome.events] == [Level.WARNING, Level.URGENT]
    assert [outcome.warning(t) for t in (2.5, 4, 5.5, 7)] == ["none", "microsleep", "sleep", "none"]


def test_the_most_urgent_warning_wins_and_the_masked_keep_their_level():
    outcome = drive((1, ROAD), (5, LAP), (4, CLOSED))
    assert [outcome.warning(5.9), outcome.warning(9.5)] == ["long_distraction", "sleep"]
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


@at_each_rate
def test_blinks_are_counted_and_longer_closures_are_not(fps):
    outcome = drive(*[(2, ROAD), (0.2, CLOSED)] * 3, (2, ROAD), (2, CLOSED), (1, ROAD), fps=fps)
    assert outcome.decisions[-1].driver.blinks == 3
