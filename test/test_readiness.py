import math
from dataclasses import replace

import numpy as np
import pytest
from helpers import CLOSED, HIDDEN, LAP, MIRROR, NO_FRAMES, ROAD, at_each_rate, drive, gaze_row

from dms_core.geometry import rotation
from dms_core.judgements import Level, ReadinessState, Reason
from dms_core.measurements import HeadPose, Sighting
from dms_core.settings import Settings
from dms_core.stamps import to_ns
from dms_decision.monitor_stage import MonitorStage
from dms_decision.zone_stage import ZoneStage

ZONES = ZoneStage(Settings())


def attention(t, doing=ROAD):
    return ZONES.step_table(gaze_row(to_ns(t), doing))


def ready_monitor():
    monitor = MonitorStage(Settings())
    decisions = [monitor.step(attention(frame / 10)) for frame in range(21)]
    assert decisions[-1].readiness.state is ReadinessState.READY
    return monitor


@pytest.mark.parametrize("fps", [10, 30, 60])
def test_blinks_and_mirror_checks_do_not_break_readiness(fps):
    outcome = drive((1, ROAD), (0.3, CLOSED), (1, ROAD), (1.5, MIRROR), (1, ROAD), fps=fps)
    states = {d.readiness.state for d in outcome.decisions if d.stamp_ns > to_ns(0.5)}
    assert states == {ReadinessState.READY}


@at_each_rate
@pytest.mark.parametrize(
    ("doing", "after_s", "state", "reason"),
    [
        (CLOSED, 0.5, "not_ready", Reason.EYES_CLOSED),
        (LAP, 1.1, "not_ready", Reason.LOOKING_AWAY),
        (MIRROR, 2.1, "not_ready", Reason.LOOKING_AWAY),
        (HIDDEN, 0.5, "unknown", Reason.NO_DRIVER),
        (NO_FRAMES, 0.5, "unknown", Reason.NO_INPUT),
    ],
)
def test_readiness_ends_with_its_reason_and_returns(doing, after_s, state, reason, fps):
    outcome = drive((2, ROAD), (2.5, doing), (3, ROAD), fps=fps)
    assert outcome.readiness(2 + after_s - 0.25) == "ready"
    assert outcome.readiness(2 + after_s) == state
    assert outcome.at(2 + after_s).readiness.reasons == (reason,)
    assert outcome.readiness(4.55) != "ready"
    assert outcome.readiness(7) == "ready"


def test_takeover_takes_longer_when_not_ready_and_is_unknown_when_unseen():
    outcome = drive((2, ROAD), (0.9, CLOSED), (3, HIDDEN))
    ready, closed, hidden = (outcome.at(t).readiness.takeover_time_s for t in (1.9, 2.8, 5.8))
    assert (ready, closed, hidden) == (2.72, pytest.approx(3.91), None)


def test_closed_eyes_count_before_calibration_but_open_ones_do_not():
    for doing, state in ((ROAD, ReadinessState.UNKNOWN), (CLOSED, ReadinessState.NOT_READY)):
        monitor = MonitorStage(Settings())
        for frame in range(10):
            decision = monitor.step(replace(attention(frame / 10, doing), calibrated=False))
        assert decision.readiness.state is state


def test_a_second_possible_driver_ends_readiness_at_once():
    doubt = replace(attention(2.1, HIDDEN), sighting=Sighting.AMBIGUOUS)
    readiness = ready_monitor().step(doubt).readiness
    assert readiness.state is ReadinessState.UNKNOWN
    assert readiness.reasons == (Reason.AMBIGUOUS_DRIVER,)


def test_a_slow_replay_lapses_between_frames_but_decides_alike():
    monitor, starts = ready_monitor(), []
    for frame in range(21, 60):
        starts += [e.start_ns for e in monitor.step(attention(frame / 10, CLOSED)).events]
        assert Reason.NO_INPUT in monitor.tick(to_ns(frame / 10 + 1)).readiness.reasons
    assert sorted(set(starts)) == [to_ns(3.1), to_ns(5.1)]


def test_a_rewind_ends_open_events_and_starts_from_unknown():
    monitor = ready_monitor()
    for frame in range(21, 40):
        monitor.step(attention(frame / 10, CLOSED))
    assert monitor.step(attention(3.85)) is None
    decision = monitor.step(attention(0))
    assert [event.end_ns for event in decision.events] == [to_ns(3.9)]
    assert (decision.readiness.state, decision.warning.level) == (ReadinessState.UNKNOWN, Level.LOG)


def test_a_camera_that_never_starts_is_reported():
    monitor = MonitorStage(Settings())
    warnings = [monitor.tick(to_ns(1000 + t)).warning.detail for t in (0, 9, 10)]
    assert warnings == ["", "", "no frames"]


def test_ready_is_valid_only_until_half_a_second_after_the_eyes_were_open():
    monitor = ready_monitor()
    readiness = [monitor.step(attention(t, CLOSED)).readiness for t in (2.1, 2.2, 2.3)][-1]
    assert (readiness.state, readiness.valid_for_s) == (ReadinessState.READY, pytest.approx(0.2))
    assert monitor.tick(to_ns(2.49)) is None
    assert monitor.tick(to_ns(2.5)).readiness.state is ReadinessState.UNKNOWN


def last_readiness(*story, **car):
    return drive((2, ROAD), *story, automated=True, **car).decisions[-1].readiness


def test_the_time_its_bound_and_the_score_worsen_together():
    best = last_readiness()
    worse = [
        last_readiness((3, LAP), (3, ROAD)),
        last_readiness(hands_on=False),
        last_readiness((3, LAP)),
    ]
    assert (best.score, best.takeover_bound_s) == (1, pytest.approx(7.68, abs=0.01))
    assert [each.takeover_time_s for each in worse] == pytest.approx([3.12, 3.22, 4.05], abs=0.01)
    assert [each.state for each in worse] == [*[ReadinessState.READY] * 2, ReadinessState.NOT_READY]
    assert best.score > worse[0].score > worse[1].score > 0.5 > worse[2].score > 0
    assert all(each.takeover_bound_s > 2 * each.takeover_time_s for each in worse)


def test_a_reader_can_take_over_given_time_but_no_time_is_promised_for_a_sleeper():
    assert last_readiness().why_not_within(8) == ()
    assert last_readiness().why_not_within(7) == (Reason.TOO_SLOW,)
    assert last_readiness().why_not_within(math.nan) == (Reason.TOO_SLOW,)
    assert last_readiness((9, LAP)).why_not_within(10) == (Reason.LOOKING_AWAY, Reason.TOO_SLOW)
    assert last_readiness((9, LAP)).why_not_within(12) == ()
    for story in ([(1, CLOSED)], [(1, HIDDEN)], [(4, LAP), (1, HIDDEN)], [(4, CLOSED), (1, ROAD)]):
        readiness = last_readiness(*story)
        assert readiness.why_not_within(math.inf) == readiness.reasons != ()
        assert readiness.score == 0


def test_texting_in_brief_glances_is_not_ready_even_when_it_is_only_logged():
    assert last_readiness(*[(0.9, LAP), (0.6, ROAD)] * 10).state is ReadinessState.READY
    assert last_readiness(*[(0.9, LAP), (0.6, ROAD)] * 12).reasons == (Reason.LOOKING_AWAY,)


@at_each_rate
def test_the_belt_counts_at_once_and_the_seat_after_a_second(fps):
    assert last_readiness(belted=True, seated=True, fps=fps).available
    assert last_readiness({"seated": False}, (0.9, ROAD), fps=fps).available
    for story, reason in [
        (({"belted": False}, (0.1, ROAD)), Reason.UNBELTED),
        (({"seated": False}, (1.2, ROAD)), Reason.OUT_OF_SEAT),
    ]:
        readiness = last_readiness(*story, fps=fps)
        assert not readiness.available
        assert readiness.reasons == (Reason.ALARM, Reason.UNAVAILABLE, reason)
    assert drive((2, ROAD), belted=False).at(2).readiness.reasons == (Reason.UNBELTED,)


@pytest.mark.parametrize(
    ("lean_m", "roll_deg", "reasons"),
    [(0.2, 30, ()), (0.3, 0, (Reason.POSTURE,)), (0, -40, (Reason.POSTURE,))],
)
def test_a_driver_who_stays_far_out_of_place_is_not_ready(lean_m, roll_deg, reasons):
    monitor, head = (
        ready_monitor(),
        HeadPose(rotation(0, 0, roll_deg), np.array([0, lean_m, 0]), 3, 0),
    )
    steps = [monitor.step(replace(attention(frame / 10), head=head)) for frame in range(21, 34)]
    assert (steps[8].readiness.reasons, steps[-1].readiness.reasons) == ((), reasons)
