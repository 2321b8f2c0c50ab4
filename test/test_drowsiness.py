import pytest
from helpers import CLOSED, HIDDEN, ROAD, at_each_rate, drive, near

from dms_core.judgements import Reason, Sleepiness
from dms_core.vehicle import Gear

YAWNING = {"mouth_opening": 0.6}


def blinking(minutes, shut_s, every_s=5.0, doing=CLOSED):
    return [(every_s - shut_s, ROAD), (shut_s, doing)] * round(60 * minutes / every_s)


def final(outcome):
    return outcome.decisions[-1].driver.drowsiness


@at_each_rate
@pytest.mark.parametrize(
    ("shut_s", "every_s", "sleepiness"),
    [
        (0.3, 5, Sleepiness.ALERT),
        (0.3, 3, Sleepiness.FIRST_SIGNS),
        (0.5, 10, Sleepiness.FIRST_SIGNS),  # by the blinks' length alone
        (0.7, 5, Sleepiness.FIRST_SIGNS),
        (0.8, 5, Sleepiness.SLEEPY),
        (0.7, 3, Sleepiness.SLEEPY),
        (0.8, 3, Sleepiness.VERY_SLEEPY),
    ],
)
def test_perclos_and_blinks_give_a_karolinska_band(fps, shut_s, every_s, sleepiness):
    outcome = drive(*blinking(1, shut_s, every_s), (0.3, ROAD), fps=fps)
    drowsiness = final(outcome)
    assert outcome.at(59).driver.drowsiness.sleepiness is Sleepiness.UNKNOWN
    assert drowsiness.sleepiness is sleepiness
    assert drowsiness.perclos == pytest.approx(shut_s / every_s, abs=0.003)
    assert drowsiness.blinks_per_minute == pytest.approx(60 / every_s, abs=0.2)
    assert drowsiness.blink_s == pytest.approx(shut_s, abs=0.01)
    assert outcome.starts("drowsy") == (near(60) if sleepiness >= Sleepiness.SLEEPY else [])


@at_each_rate
@pytest.mark.parametrize(("openness", "perclos"), [(0.2, 0.16), (0.22, 0)])
def test_only_lids_that_are_80_percent_shut_count(fps, openness, perclos):
    outcome = drive(*blinking(1, 0.8, doing={"eye_openness": openness}), (0.3, ROAD), fps=fps)
    assert final(outcome).perclos == pytest.approx(perclos, abs=0.003)


@at_each_rate
def test_the_window_is_three_minutes(fps):
    outcome = drive((150, ROAD), *blinking(2, 0.8, 2), fps=fps)
    # The 27th second of closure comes 0.6 s into the 34th.
    assert outcome.starts("drowsy") == near(150 + 33 * 2 + 1.2 + 0.6)


def test_unseen_time_is_neither_open_nor_closed():
    assert final(drive(*blinking(3, 3, doing=HIDDEN), fps=10)).perclos == 0
    outcome = drive((1, ROAD), *[(2, ROAD), (0.5, CLOSED), (2.5, HIDDEN)] * 40, fps=10)
    assert final(outcome).perclos == pytest.approx(0.2, abs=0.003)
    assert outcome.starts("drowsy") == near(117.5)  # when a minute has been seen


def test_a_table_without_lids_says_nothing_of_drowsiness():
    outcome = drive((70, {"eye_openness": None, "has_lids": False}), fps=10)
    assert (final(outcome).sleepiness, final(outcome).perclos) == (Sleepiness.UNKNOWN, None)


def test_drowsiness_sounds_briefly_and_again_after_five_minutes():
    times, said = drive(*blinking(6.5, 0.9), fps=10, kmh=50).told()
    assert (times, said) == (near(60, 65, 360, 365), ["warning drowsy", "info drowsy"] * 2)


def test_drowsiness_is_only_logged_in_town_but_is_never_ready():
    outcome = drive(*blinking(1.2, 0.4, 2), (3, ROAD), {"kmh": 50}, (1, ROAD), fps=10, kmh=49)
    assert (outcome.warning(74.9), outcome.warning(75.5)) == ("none", "drowsy")
    assert outcome.at(74.9).readiness.reasons == (Reason.DROWSY,)


def test_drowsiness_ends_with_open_eyes_or_a_break_but_not_with_hiding():
    def lasts(*story):
        outcome = drive(*blinking(1, 0.9), (1, ROAD), *story, (1, ROAD), fps=10)
        return Reason.DROWSY in outcome.decisions[-1].readiness.reasons

    assert lasts((25, ROAD)) and lasts((200, HIDDEN))
    assert not lasts((35, ROAD))
    assert not lasts({"gear": Gear.PARK, "kmh": 0}, (5, HIDDEN))


def test_resting_the_eyes_at_a_standstill_is_not_drowsiness():
    assert final(drive((30, CLOSED), {"kmh": 60}, (61, ROAD), fps=10, kmh=0)).perclos == 0


@at_each_rate
def test_a_yawn_is_logged_but_talking_is_not(fps):
    assert (
        drive((2, ROAD), (0.9, YAWNING), (1, ROAD), (3, {"mouth_opening": 0.45}), fps=fps).events
        == []
    )
    outcome = drive((2, ROAD), (3, YAWNING), (2, ROAD), fps=fps)
    assert (outcome.starts("yawn"), outcome.levels("yawn")) == (near(3), ["log"])


@pytest.mark.parametrize(
    ("yawns", "sleepiness"), [(2, Sleepiness.ALERT), (3, Sleepiness.FIRST_SIGNS)]
)
def test_three_yawns_are_a_first_sign(yawns, sleepiness):
    drowsiness = final(drive((55, ROAD), *[(2, YAWNING), (5, ROAD)] * yawns, fps=10))
    assert (drowsiness.yawns, drowsiness.sleepiness) == (yawns, sleepiness)
