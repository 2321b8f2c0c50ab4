"""What the autonomy stack is told, and when a frame is too late to count."""

import itertools

import pytest
from helpers import CLOSED, HIDDEN, LAP, NO_FRAMES, ROAD, at_each_rate, drive, gaze_row, head_only
from hypothesis import given
from hypothesis import strategies as st
from test_handover import ZONES, Cockpit

from dms_core.judgements import HandoverStage, ReadinessState, Reason
from dms_core.settings import Settings
from dms_core.stamps import to_ns, to_seconds
from dms_core.status import Severity
from dms_core.vehicle import Gear
from dms_decision.stack_status import StackStatus
from dms_ros.image_clock import ImageClock


def errors(*story, **options):
    """When each began, and its first words."""
    status = StackStatus(Settings().degraded)
    told = [(each.stamp_ns, status.step(each)) for each in drive(*story, **options).decisions]
    assert {each.severity for _, each in told} <= {Severity.OK, Severity.ERROR}
    spells = (
        next(same) for bad, same in itertools.groupby(told, lambda pair: pair[1].severity) if bad
    )
    ended = told[-1][1].severity is Severity.OK
    return [
        (round(to_seconds(at_ns)), each.text.partition(":")[0]) for at_ns, each in spells
    ], ended


@at_each_rate
def test_glances_a_microsleep_sunglasses_and_a_short_outage_are_no_error(fps):
    story = [(2, ROAD), (4, LAP), (3, ROAD), (2, CLOSED), (3, ROAD), (8, NO_FRAMES), (2, ROAD)]
    assert errors(*story, (30, head_only(0, 0)), fps=fps) == ([], True)
    assert errors((2, ROAD), (20, LAP), (1, ROAD), fps=fps, automated=True) == ([], True)


@at_each_rate
def test_an_unresponsive_driver_is_an_error_until_they_are_back(fps):
    assert errors((2, ROAD), (9, CLOSED), (4, ROAD), fps=fps) == (
        [(8, "the driver is unresponsive")],
        True,
    )
    assert errors((2, ROAD), (9, CLOSED), fps=fps, kmh=0, gear=Gear.PARK) == ([], True)


@pytest.mark.parametrize(
    "loss",
    [
        [(12, HIDDEN)],
        [(12, NO_FRAMES)],
        [(7, HIDDEN), (5, NO_FRAMES)],
        [(7, HIDDEN), (0.2, ROAD), (5, HIDDEN)],
    ],
)
def test_ten_seconds_without_the_driver_are_an_error_whatever_the_cause(loss):
    assert errors((2, ROAD), *loss, (2, ROAD)) == ([(12, "monitoring is lost")], True)


@pytest.mark.parametrize("answer", [{"hands_on": True}, {"gear": Gear.PARK}])
def test_a_failed_handover_is_an_error_until_it_is_answered_and_outlasts_another_request(answer):
    cockpit, status = Cockpit(fps=10, budget_s=2), StackStatus(Settings().degraded)
    assert status.step(cockpit.spend(1, LAP).decision).severity is Severity.OK
    assert status.step(cockpit.spend(60, ROAD).decision).text == "a handover has failed"
    cockpit.monitor.request_handover(5).end(HandoverStage.CANCELLED)
    assert status.step(cockpit.spend(1, ROAD).decision).severity is Severity.ERROR
    assert status.step(cockpit.spend(1, ROAD, **answer).decision).severity is Severity.OK


def test_a_sleeper_under_automation_stays_an_error_when_they_turn_unavailable_too():
    found = errors((2, ROAD), (60, CLOSED), fps=10, automated=True)
    assert found == ([(8, "the driver is unresponsive")], False)


def test_a_late_frame_is_never_ready_and_accepts_no_handover():
    cockpit = Cockpit(ROAD).spend(0.1, NO_FRAMES, hands_on=True)
    for index in range(1, 30):
        attention = ZONES.step_table(gaze_row(to_ns(cockpit.t + index / 30), ROAD))
        readiness = cockpit.monitor.step(attention, late=True).readiness
        assert (readiness.state, readiness.why_not_within(60)) == (
            ReadinessState.UNKNOWN,
            (Reason.LATE,),
        )
    assert cockpit.handover.status.stage is HandoverStage.ASKING


def lateness(*frames):
    """Each is a stamp, and when it arrived."""
    clock, found = ImageClock(0, 0), []
    for stamp_ns, steady_ns in (map(to_ns, frame) for frame in frames):
        found.append(clock.is_late(stamp_ns, steady_ns))
        clock.note(stamp_ns, steady_ns, found[-1])
    return found


@given(st.floats(1, 1000), st.integers(1, 20))
def test_a_backlog_is_late_even_if_the_camera_has_died_since(stall_s, count):
    backlog = [(50 + n / 50, 1 + stall_s + n / 100) for n in range(1, count + 1)]
    again = [(51 + n / 50, 9 + stall_s + n / 100) for n in range(count)]
    assert lateness((50, 1), *backlog, *again, (59 + stall_s, 10 + stall_s)) == [
        False,
        *[True] * 2 * count,
        False,
    ]


def test_a_slow_replay_and_a_rewind_are_not_late_and_a_paused_one_soon_is_not():
    assert not any(lateness(*((n / 20, n / 5) for n in range(50)), (0, 10), (0.05, 10.05)))
    paused = lateness((0, 0), *((n / 20, 30 + n / 20) for n in range(1, 40)))
    assert paused == [False] + [True] * 20 + [False] * 19
