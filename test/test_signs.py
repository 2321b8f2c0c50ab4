import pytest
from helpers import CLOSED, HIDDEN, LAP, ROAD, drive

from dms_core.judgements import label
from dms_core.stamps import to_ns
from dms_core.vehicle import KMH, RoadSign, RoadSigns, SignType

AT_THE_SIGN = (-17, 5)


def passing(start=2.0, kind=SignType.SPEED_LIMIT, name="7", samples=10):
    limit = 50 * KMH if kind is SignType.SPEED_LIMIT else None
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
