from dataclasses import replace

import numpy as np
import pytest
from helpers import (
    CLOSED,
    CLUSTER,
    HIDDEN,
    LAP,
    MIRROR,
    NO_FRAMES,
    ROAD,
    at_each_rate,
    drive,
    gaze_row,
    near,
)

from dms_core.judgements import Verdict, label
from dms_core.measurements import HeadPose
from dms_core.settings import Settings
from dms_core.stamps import to_ns
from dms_core.vehicle import KMH, MPH, RoadSign, RoadSigns, SignType, VehicleState
from dms_decision.monitor_stage import MonitorStage
from dms_decision.zone_stage import ZoneStage

AT_THE_SIGN = (-17, 5)


def passing(start=2.0, kind=SignType.SPEED_LIMIT, name="7", samples=10, limit=50 * KMH):
    limit = limit if kind is SignType.SPEED_LIMIT else None
    return [
        RoadSigns(to_ns(start + i / 10), (RoadSign(name, kind, (34 - 2 * i, -7, 2), limit),))
        for i in range(samples)
    ]


def verdicts(doing, signs=None, **options):
    outcome = drive((2, ROAD), (1.3, doing), (5, ROAD), signs=signs or passing(), **options)
    kinds = ("missed_sign", "speeding")
    return [(label(e.type), label(e.level)) for e in outcome.events if label(e.type) in kinds]


@pytest.mark.parametrize("fps", [10, 30, 60])
@pytest.mark.parametrize(
    ("doing", "kmh", "expected"),
    [
        (ROAD, 72, [("missed_sign", "warning")]),
        (CLOSED, 72, [("missed_sign", "warning")]),
        (ROAD, 54, [("missed_sign", "log")]),
        (ROAD, lambda t: 90 - 5 * t, [("missed_sign", "log")]),
        (ROAD, None, [("missed_sign", "log")]),
        (AT_THE_SIGN, 72, [("speeding", "info")]),
        (AT_THE_SIGN, 50, []),
        (AT_THE_SIGN, None, []),
        (HIDDEN, 72, [("speeding", "info")]),
    ],
)
def test_gaze_and_speed_decide_together(fps, doing, kmh, expected):
    assert verdicts(doing, kmh=kmh, fps=fps) == expected


def test_an_uncertain_gaze_is_blamed_only_when_it_is_far_from_the_sign():
    assert verdicts(ROAD, kmh=72, sigma=14) == [("speeding", "info")]
    assert verdicts(LAP, kmh=72, sigma=14) == [("missed_sign", "warning")]


def test_the_alarm_comes_once_the_sign_has_passed_and_stops_when_the_car_slows():
    outcome = drive((8, ROAD), signs=passing(), kmh=lambda t: 72 if t < 4 else 50)
    assert outcome.starts("missed_sign") == pytest.approx([3.4], abs=0.05)
    assert [outcome.warning(3.9), outcome.warning(4.1)] == ["missed_sign", "none"]


def test_a_sign_that_was_seen_is_not_missed_when_the_detector_finds_it_again():
    assert verdicts(AT_THE_SIGN, passing() + passing(start=4), kmh=50) == []


def test_a_reused_id_is_a_new_sign():
    signs = passing() + passing(start=4, kind=SignType.STOP)
    assert verdicts(AT_THE_SIGN, signs, kmh=50) == [("missed_sign", "warning")]


def test_one_stray_detection_raises_no_alarm():
    assert verdicts(ROAD, passing(kind=SignType.STOP, samples=1), kmh=72) == []


def test_a_sign_that_asks_nothing_of_the_speed_is_only_logged():
    assert verdicts(ROAD, passing(kind=SignType.OTHER), kmh=130) == [("missed_sign", "log")]


def counted(outcome):
    return [
        verdict for verdict in Verdict for _ in range(outcome.decisions[-1].driver.signs[verdict])
    ]


def ahead(start=2.0):
    """A sign so distant that it stays straight ahead."""
    sign = RoadSign("7", SignType.SPEED_LIMIT, (500, 0, 0), 50 * KMH)
    return [RoadSigns(to_ns(start + i / 10), (sign,)) for i in range(10)]


@at_each_rate
@pytest.mark.parametrize(
    ("doing", "sigma", "verdict"),
    [
        ((7.2, 0), 3, Verdict.SEEN),
        ((7.8, 0), 3, Verdict.MISSED),
        ((0, 6.3), 3, Verdict.SEEN),
        ((0, 6.9), 3, Verdict.MISSED),
        ((0, 0), 6.4, Verdict.SEEN),
        ((0, 0), 6.6, Verdict.CANNOT_TELL),
        ((11, 0), 6, Verdict.CANNOT_TELL),
        ((12, 0), 6, Verdict.MISSED),
        (HIDDEN, 3, Verdict.CANNOT_TELL),
        (NO_FRAMES, 3, Verdict.CANNOT_TELL),
    ],
)
def test_each_sign_has_one_verdict_that_allows_for_the_uncertainty(fps, doing, sigma, verdict):
    outcome = drive((2, LAP), (1.4, doing), (2, LAP), signs=ahead(), sigma=sigma, fps=fps)
    assert counted(outcome) == [verdict]


@at_each_rate
@pytest.mark.parametrize(("seconds", "verdict"), [(0.1, Verdict.MISSED), (0.2, Verdict.SEEN)])
def test_the_gaze_must_dwell_on_a_sign(fps, seconds, verdict):
    outcome = drive((2.3, MIRROR), (seconds, ROAD), (2, MIRROR), signs=ahead(), fps=fps)
    assert counted(outcome) == [verdict]


@pytest.mark.parametrize(("lean_m", "verdict"), [(0.0, Verdict.MISSED), (0.3, Verdict.SEEN)])
def test_a_near_sign_is_judged_from_where_the_eyes_are(lean_m, verdict):
    zones, monitor = ZoneStage(Settings()), MonitorStage(Settings())
    head = HeadPose(np.eye(3), np.array([0, lean_m, 0]), 3, 0)
    for frame in range(20):
        stamp_ns = to_ns(frame / 10)
        monitor.add_vehicle(VehicleState(stamp_ns, 0.0))
        if frame < 10:
            monitor.add_signs(RoadSigns(stamp_ns, (RoadSign("1", SignType.OTHER, (4, 0.7, 0)),)))
        decision = monitor.step(replace(zones.step_table(gaze_row(stamp_ns, ROAD)), head=head))
    assert decision.driver.signs[verdict] == 1


@at_each_rate
@pytest.mark.parametrize(
    ("kind", "limit", "complying_kmh", "name"),
    [
        (SignType.SPEED_LIMIT, 80 * KMH, 85, "80 km/h"),
        (SignType.SPEED_LIMIT, 50 * MPH, 85, "50 mph"),
        (SignType.STOP, None, 20, "stop"),
        (SignType.YIELD, None, 40, "yield"),
    ],
)
def test_each_kind_of_sign_has_its_speed(fps, kind, limit, complying_kmh, name):
    signs = passing(kind=kind, limit=limit)
    assert verdicts(ROAD, signs, kmh=complying_kmh, fps=fps) == [("missed_sign", "log")]
    assert verdicts(AT_THE_SIGN, signs, kmh=complying_kmh + 1, fps=fps) == [("speeding", "info")]
    (event,) = drive((6, ROAD), signs=signs, kmh=complying_kmh + 1, fps=fps).events
    assert (label(event.level), name in event.detail) == ("warning", True)


def test_a_foot_on_the_brake_is_slowing():
    assert verdicts(ROAD, kmh=72, brake=True) == [("missed_sign", "log")]


@at_each_rate
def test_a_missed_limit_sounds_briefly_and_is_shown_until_a_look_at_the_speedometer(fps):
    outcome = drive((10, ROAD), (0.6, CLUSTER), (5, ROAD), signs=passing(), kmh=72, fps=fps)
    assert outcome.told() == (
        near(3.4, 6.4, 10.2),
        ["warning missed_sign", "info missed_sign", "none"],
    )
    prompt = drive((4, ROAD), (0.6, CLUSTER), (5, ROAD), signs=passing(), kmh=72, fps=fps)
    assert prompt.told() == (near(3.4, 4.2), ["warning missed_sign", "none"])


def test_missing_a_sign_by_looking_at_the_speedometer_acknowledges_nothing():
    outcome = drive((1.8, ROAD), (2.5, CLUSTER), (2, ROAD), signs=passing(), kmh=72)
    assert outcome.warning(6) == "missed_sign"


@at_each_rate
def test_a_limit_holds_until_a_sign_ends_it(fps):
    signs = passing() + passing(start=20, kind=SignType.END_OF_LIMIT, name="8")
    outcome = drive((10, ROAD), {"kmh": 70}, (20, ROAD), signs=signs, fps=fps)
    assert outcome.told() == (near(10, 21.4), ["info speeding", "none"])
    assert outcome.at(15).driver.speed_limit_mps == pytest.approx(50 * KMH)
    assert outcome.at(25).driver.speed_limit_mps is None


def test_a_limit_gives_way_to_the_next_and_lapses_with_distance():
    signs = passing() + passing(start=8, name="8", limit=100 * KMH)
    assert drive((20, ROAD), signs=signs, kmh=72).warning(10) == "none"
    outcome = drive((20, ROAD), signs=passing(), kmh=72, settings={"signs.limit_range_m": 200})
    assert outcome.ends("missed_sign") == near(13.4)


def test_an_acknowledged_limit_informs_again_after_the_car_has_complied():
    story = [(5, ROAD), (0.5, CLUSTER), (3, ROAD), {"kmh": 50}, (3, ROAD), {"kmh": 72}, (2, ROAD)]
    assert drive(*story, signs=passing(), kmh=72).starts("speeding") == near(11.5)


def test_a_missed_stop_sign_is_an_alarm_while_there_is_still_room_to_stop():
    def sign(t):
        return RoadSign("1", SignType.STOP, (70 - 14 * t, -12, 2))

    signs = [RoadSigns(to_ns(i / 10), (sign(i / 10),)) for i in range(45)]
    (start,) = drive((6, ROAD), signs=signs, kmh=50.4).starts("missed_sign")
    assert sign(start).position[0] == pytest.approx(32, abs=1.5)


def test_a_blind_monitor_says_so_though_a_limit_is_being_shown():
    assert drive((8, ROAD), (6, HIDDEN), signs=passing(), kmh=72).warning(13.5) == "degraded"
