import numpy as np
import pytest
from helpers import CLUSTER, LAP, MIRROR, ROAD, STACK, at_each_rate, drive, near
from hypothesis import given, settings
from hypothesis import strategies as st
from rig import Rig

from dms_core.judgements import GlanceKind
from dms_decision.glance_patterns import series_of

REAR = (-29, 16)
OFF = {"zone.glance_patterns": False}
LESSON = [part for at in (MIRROR, REAR, CLUSTER, STACK) * 6 for part in ((3, ROAD), (0.9, at))]
LESSON.append((31, ROAD))
LESSON_S = sum(seconds for seconds, _ in LESSON)


def verdicts(outcome):
    glances = (d.driver.attention.glance for d in outcome.decisions if d.stamp_ns > LESSON_S * 1e9)
    return [(glance.kind, glance.pattern, glance.excused_s > 0) for glance in glances if glance]


def test_the_series_is_the_standardised_change_of_the_grid_number():
    track = np.array([(t / 20, 0, -20 * (4 <= t < 12)) for t in range(17)])
    series = series_of(track)
    assert (series.mean(), series.std()) == pytest.approx((0, 1), abs=1e-6)
    assert series.argmax() < series.argmin()  # Numbers grow downwards.


@at_each_rate
def test_usual_checks_are_told_from_other_glances(fps):
    glances = ((0.9, MIRROR), (0.9, STACK), (0.9, LAP), (1.9, (10, -15)))
    story = [part for glance in glances for part in (glance, (6, ROAD))]
    assert verdicts(drive(*LESSON, *story, fps=fps)) == [
        (GlanceKind.DRIVING, "left_mirror", True),
        (GlanceKind.DRIVING, "center_stack", False),
        (GlanceKind.INATTENTION, "", False),
        (GlanceKind.INATTENTION, "", False),
    ]


def test_nothing_is_said_of_a_short_glance_before_any_is_learned():
    outcome = drive((5, ROAD), (0.9, MIRROR), (5, ROAD))
    assert not any(decision.driver.attention.glance for decision in outcome.decisions)


def test_a_round_of_the_mirrors_is_no_short_distraction_once_they_are_known():
    busy = [part for at in (MIRROR, REAR, CLUSTER) * 6 for part in ((0.9, at), (1.2, ROAD))]
    assert drive(*LESSON, *busy, settings=OFF).alarms == {"short_distraction"}
    assert not drive(*LESSON, *busy).alarms


def test_going_back_to_one_place_again_and_again_is_not_excused():
    reading = [(0.9, CLUSTER), (1.0, ROAD)] * 14
    plain = drive(*LESSON, *reading, settings=OFF).starts("short_distraction")
    assert drive(*LESSON, *reading).starts("short_distraction") == near(plain[0] + 1.9)


@settings(max_examples=6)
@given(st.lists(st.tuples(st.floats(0.3, 4), st.integers(0, 4)), min_size=12, max_size=30))
def test_patterns_never_delay_a_long_distraction_or_touch_readiness_and_away_zones(story):
    def both(places):
        parts = [(round(seconds, 1), places[place]) for seconds, place in story]
        return (drive(*LESSON, *parts, fps=10, settings=given) for given in ({}, OFF))

    with_them, without = both([ROAD, MIRROR, REAR, CLUSTER, STACK])
    assert with_them.starts("long_distraction") == without.starts("long_distraction")
    with_them, without = both([ROAD, ROAD, STACK, (0, -35), LAP])
    assert with_them.events == without.events
    assert [d.readiness for d in with_them.decisions] == [d.readiness for d in without.decisions]


def test_memory_is_bounded():
    rig = Rig(noise=1.0)
    rig.drive(400, checks=["left_mirror"])
    learned = rig.stage.learned()
    assert (len(learned.glances["left_mirror"]), len(learned.checks["left_mirror"])) == (40, 25)
