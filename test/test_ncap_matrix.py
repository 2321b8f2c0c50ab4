"""The matrix's script and sums. Rendering it is a benchmark."""

import pytest

from dms_core.judgements import label
from dms_core.measurements import CabinGaze, Direction
from dms_core.settings import Settings
from dms_core.stamps import to_seconds
from dms_decision.cabin import load_cabin
from dms_sim.behaviour import act
from dms_tools.chain import Chain
from dms_tools.evaluation.ncap import sum_up
from dms_tools.evaluation.ncap_cases import CASES, FORWARD_VIEW, drive_of


def test_a_perfect_tracker_raises_every_case_on_time_but_phones_in_the_forward_view():
    script, starts = drive_of(0, "column")
    samples = []
    for moment in act(script, load_cabin(Settings()).centres):
        openness = moment.pose.openness
        gaze = Direction(moment.pose.gaze, 3.0) if openness > 0.2 else None
        samples += [moment.vehicle, CabinGaze(moment.stamp_ns, gaze, None, openness, True)]
    events = [event for step in Chain(Settings()).run(samples) for event in step.decision.events]
    raised = {(label(e.type), to_seconds(e.start_ns)) for e in events if e.level.is_alarm}
    missed = [
        case.name
        for start_s, case in starts
        if not any(kind == case.type and abs(t - start_s - case.due_s) < 0.7 for kind, t in raised)
    ]
    assert missed == [f"lizard, {target}" for target in FORWARD_VIEW]


def test_cases_are_summed_over_drives_and_kinds():
    def drive(missed):
        lags = {f"lag_s [{i}]": None if i in missed else 0.25 for i in range(len(CASES))}
        return {**lags, "alarms_elsewhere": 1, "ready_when_due": 0}

    forward = {i for i, case in enumerate(CASES) if case.name.endswith(FORWARD_VIEW)}
    figures = sum_up([drive(forward), drive({0, *forward})])
    assert figures[f"in_time_share [{CASES[0].type}: {CASES[0].name}]"] == 0.5
    assert figures["in_time_share [all sleep]"] == 1
    rest = 2 * (len(CASES) - len(forward))
    assert figures["in_time_share [all but forward phones]"] == pytest.approx(1 - 1 / rest)
    assert (figures["median_lag_s"], figures["alarms_elsewhere"]) == (0.25, 2)
