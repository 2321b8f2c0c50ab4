from dataclasses import replace

import pytest
from helpers import CLOSED, HIDDEN, LAP, MIRROR, NO_FRAMES, ROAD, drive, gaze_row
from hypothesis import given
from hypothesis import strategies as st

from dms_core.judgements import Eyes, Level, ReadinessState, Reason
from dms_core.measurements import Sighting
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
def test_readiness_ends_with_its_reason_and_returns(doing, after_s, state, reason):
    outcome = drive((2, ROAD), (2.5, doing), (3, ROAD))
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


@given(
    st.lists(
        st.tuples(
            st.sampled_from([ROAD, ROAD, MIRROR, LAP, CLOSED, HIDDEN]),
            st.integers(1, 40),
            st.sampled_from([0.02, 0.1, 0.1, 0.3, 0.7, 30, 0, -0.2, -50]),
        ),
        max_size=15,
    )
)
def test_never_ready_without_fresh_open_eyes_or_during_an_alarm(spans):
    monitor, t, open_ns = MonitorStage(Settings()), 1e5, None
    for doing, frames, step_s in spans:
        for _ in range(frames):
            t += step_s
            seen = attention(t, doing)
            decision = monitor.step(seen)
            if decision and seen.eyes is Eyes.OPEN:
                open_ns = seen.stamp_ns
            if decision and decision.readiness.state is ReadinessState.READY:
                assert 0 <= seen.stamp_ns - open_ns < to_ns(0.5)
                assert decision.warning.level < Level.WARNING
            for event in decision.events if decision else ():
                assert event.onset_ns <= event.start_ns <= (event.end_ns or event.start_ns)
