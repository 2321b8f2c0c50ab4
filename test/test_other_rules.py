"""Driver stories for ADDW, the eyes-on escalation, AttenD and gaze tunnelling."""

from functools import partial

import pytest
from helpers import (
    CLOSED,
    CLUSTER,
    HIDDEN,
    LAP,
    LEFT_WINDOW,
    MIRROR,
    ROAD,
    STACK,
    at_each_rate,
    drive,
    head_only,
    near,
)

from dms_core.vehicle import TurnSignal

addw, dcas = partial(drive, policy="addw"), partial(drive, policy="dcas")
attend = partial(drive, policy="attend", kmh=72)


@at_each_rate
@pytest.mark.parametrize(
    ("kmh", "allowed_s", "level"),
    [(50, 3.5, "warning"), (49, 6, "warning"), (20, 6, "warning"), (19, 6, "log")],
)
def test_addw_allows_less_time_when_fast(fps, kmh, allowed_s, level):
    assert addw((1, ROAD), (allowed_s - 0.2, LAP), (1, ROAD), fps=fps, kmh=kmh).of("addw") == []
    outcome = addw((1, ROAD), (allowed_s + 1, LAP), (1, ROAD), fps=fps, kmh=kmh)
    assert (outcome.starts("addw"), outcome.levels("addw")) == (near(1 + allowed_s), [level])


@at_each_rate
@pytest.mark.parametrize(
    ("gaze", "counts"),
    [
        ((0, -29), False),
        ((0, -31), True),
        ((-45, -21), False),
        ((-45, -23.5), True),
        ((-54, -40), True),
        ((-56, -40), False),
        ((50, -22), False),  # below the plane, but in the door mirror
        (STACK, False),
    ],
)
def test_addw_times_only_what_is_below_its_plane(fps, gaze, counts):
    assert addw((1, ROAD), (4, gaze), fps=fps).alarms == ({"addw"} if counts else set())


@pytest.mark.parametrize("flicker", [(0.1, ROAD), (0.1, CLUSTER), (0.3, CLOSED), (0.4, HIDDEN)])
def test_flicker_does_not_restart_addw(flicker):
    assert addw((1, ROAD), (2, LAP), flicker, (2, LAP)).starts("addw") == near(4.5)


@at_each_rate
def test_an_unheeded_addw_alarm_turns_urgent(fps):
    told = addw((1, ROAD), (8, LAP), (1, ROAD), fps=fps).told()
    assert told == (near(4.5, 7.5, 9.5), ["warning addw", "urgent addw", "none"])


@at_each_rate
def test_the_eyes_on_request_escalates_in_four_stages(fps):
    assert dcas((1, ROAD), (4.8, STACK), (1, ROAD), fps=fps).alarms == set()
    outcome = dcas((1, ROAD), (20, CLUSTER), fps=fps)
    said = ["warning eyes_off", "urgent eyes_off", "urgent eyes_off", "urgent unresponsive"]
    assert outcome.told() == (near(6, 9, 14, 19), said)
    assert [outcome.at(t).warning.stage for t in (8.7, 9.3, 13.7, 14.3)] == [0, 1, 1, 2]
    assert outcome.levels("eyes_off") == ["urgent"]


@at_each_rate
def test_a_fifth_of_a_second_on_the_road_or_a_mirror_re_engages(fps):
    def starts(*between):
        return dcas((1, ROAD), (3, LAP), *between, (3, LAP), fps=fps).starts("eyes_off")

    assert starts((0.1, ROAD)) == starts((0.5, CLUSTER)) == starts((0.5, CLOSED)) == near(6)
    assert starts((0.2, ROAD)) == starts((0.2, MIRROR)) == []


@at_each_rate
@pytest.mark.parametrize(("kmh", "level"), [(9, "log"), (10, "warning")])
def test_the_eyes_on_request_starts_at_ten_kmh(fps, kmh, level):
    assert dcas((6, LAP), kmh=kmh, fps=fps).levels("eyes_off") == [level]


def test_the_head_stands_in_for_a_missing_gaze():
    assert dcas((1, ROAD), (6, head_only(0, -35))).starts("eyes_off") == near(6)
    assert dcas((1, ROAD), (6, head_only(10, -5))).of("eyes_off") == []


@at_each_rate
@pytest.mark.parametrize(
    ("target", "allowed_s"), [(LAP, 2), (LEFT_WINDOW, 2), (MIRROR, 3), (CLUSTER, 3)]
)
def test_attend_drains_in_two_seconds_and_gives_mirrors_one_more(fps, target, allowed_s):
    assert attend((1, ROAD), (allowed_s - 0.2, target), (3, ROAD), fps=fps).alarms == set()
    outcome = attend((1, ROAD), (allowed_s + 0.5, target), (3, ROAD), fps=fps)
    assert outcome.told() == (near(1 + allowed_s, 2 + allowed_s), ["warning attend", "none"])
    assert outcome.decisions[-1].driver.attend_buffer_s == 2


@at_each_rate
def test_attend_refills_only_after_a_tenth_of_a_second(fps):
    outcome = attend((1.5, LAP), (0.1, ROAD), (0.2, LAP), (0.6, ROAD), (0.1, LAP), fps=fps)
    buffers = [outcome.at(t).driver.attend_buffer_s for t in (1.49, 1.59, 2.39)]
    assert buffers[1] == pytest.approx(buffers[0], abs=1e-6)
    assert buffers[2] == pytest.approx(buffers[0] - 0.2 + 0.5, abs=0.01)


@at_each_rate
@pytest.mark.parametrize(
    ("doing", "drains"),
    [
        ((40, 5), False),
        ((48, 5), True),
        (head_only(43, 0), False),
        (head_only(47, 0), True),
        (head_only(0, -21), False),
        (head_only(0, -24), True),
    ],
)
def test_attend_has_a_cone_for_the_gaze_and_for_the_head_alone(fps, doing, drains):
    assert attend((1, ROAD), (3, doing), fps=fps).starts("attend") == (near(3) if drains else [])


@at_each_rate
@pytest.mark.parametrize(("turn_deg", "drains"), [(18, False), (22, True)])
def test_attend_drains_without_tracking_only_if_the_head_was_lost_while_turned(
    fps, turn_deg, drains
):
    outcome = attend((1, head_only(turn_deg, 0)), (4, HIDDEN), fps=fps)
    assert outcome.starts("attend") == (near(3.3) if drains else [])


@pytest.mark.parametrize(
    ("car", "level"),
    [
        ({"kmh": 50}, "warning"),
        ({"kmh": 49}, "log"),
        ({"turn_signal": TurnSignal.LEFT}, "log"),
        ({"brake": True}, "log"),
        ({"yaw_rate_rps": 0.14}, "warning"),
        ({"yaw_rate_rps": 0.16}, "log"),
    ],
)
@at_each_rate
def test_attend_is_quiet_while_the_driver_is_slow_or_busy(fps, car, level):
    assert attend((3, LAP), fps=fps, **car).levels("attend") == [level]


@at_each_rate
@pytest.mark.parametrize(("pause_s", "level"), [(12, "log"), (13, "warning")])
def test_attend_is_quiet_for_fifteen_seconds_after_an_alarm(fps, pause_s, level):
    outcome = attend((2.5, LAP), (pause_s, ROAD), (2.5, LAP), fps=fps)
    assert outcome.levels("attend") == ["warning", level]


@at_each_rate
@pytest.mark.parametrize(("aside_s", "raised"), [(0.7, True), (0.9, False)])
def test_more_than_92_percent_of_a_minute_in_the_centre_is_tunnelling(fps, aside_s, raised):
    outcome = drive(*[(10 - aside_s, (4, -3)), (aside_s, (16, -3))] * 6, (1, (4, -3)), fps=fps)
    assert outcome.at(59).driver.road_center_share is None
    assert outcome.at(61).driver.road_center_share == pytest.approx(1 - aside_s / 10, abs=0.005)
    assert outcome.starts("gaze_tunneling") == (near(60) if raised else [])
    assert outcome.told() == ([], [])


@pytest.mark.parametrize(
    ("doing", "sigma"), [(ROAD, 9), ({"gaze": None, "zone": "road"}, 3), (HIDDEN, 3)]
)
def test_tunnelling_needs_a_precise_gaze(doing, sigma):
    assert drive((62, doing), sigma=sigma, fps=10).at(62).driver.road_center_share is None


def test_the_centre_of_percent_road_centre_moves_into_bends():
    bends = [{"yaw_rate_rps": 0.1}, (5, (11.5, 0)), {"yaw_rate_rps": -0.1}, (5, (-11.5, 0))]
    assert drive(*bends * 7, fps=10).at(65).driver.road_center_share == 1
