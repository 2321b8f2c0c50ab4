"""The ten situations that openpilot's own monitor is tested in, told as our driver stories."""

import pytest
from helpers import HIDDEN, LAP, ROAD, STACK, at_each_rate, drive, head_only, near

from dms_core.vehicle import Gear

pytestmark = at_each_rate
# The policy with three alerts, as openpilot has, and the default.
in_both_policies = pytest.mark.parametrize("policy", ["dcas", "euro_ncap"])
ESCALATION = {
    "dcas": ((5, 8, 13, 18), ["warning eyes_off", *["urgent eyes_off"] * 2, "urgent unresponsive"]),
    "euro_ncap": ((3, 6), ["warning long_distraction", "urgent unresponsive"]),
}


@in_both_policies
def test_always_attentive(fps, policy):
    outcome = drive((40, ROAD), fps=fps, policy=policy)
    assert (outcome.events, outcome.readiness(40)) == ([], "ready")


@in_both_policies
def test_always_distracted(fps, policy):
    times, said = ESCALATION[policy]
    assert drive((25, STACK), fps=fps, policy=policy).told() == (near(*times), said)


@in_both_policies
def test_never_visible(fps, policy):
    outcome = drive((40, HIDDEN), fps=fps, policy=policy)
    assert outcome.told() == (near(5), ["info degraded"])
    assert "ready" not in {outcome.readiness(t / 2) for t in range(80)}


@in_both_policies
def test_recovery_after_the_second_alert(fps, policy):
    outcome = drive((9, STACK), (5, ROAD), fps=fps, policy=policy)
    assert outcome.at(8.9).warning.level.name == "URGENT"
    assert (outcome.warning(11.2), outcome.readiness(12.5)) == ("none", "ready")


@in_both_policies
def test_hiding_during_an_alert_does_not_clear_it(fps, policy):
    times, said = ESCALATION[policy]
    outcome = drive((5.5, STACK), (20, HIDDEN), fps=fps, policy=policy)
    assert outcome.told() == (near(*times), said)


@in_both_policies
def test_half_a_second_of_reappearance_does_not_clear_but_ten_seconds_do(fps, policy):
    def warning(back_s):
        story = [(5.5, STACK), (3, HIDDEN), (back_s, ROAD), (1, HIDDEN)]
        return drive(*story, fps=fps, policy=policy).decisions[-1].warning

    assert warning(0.5).level.is_alarm
    assert not warning(10).level


def test_a_late_look_cannot_clear_the_third_alert(fps):
    story = [(14, STACK), (10, ROAD), {"hands_on": True}, (1, ROAD)]
    assert drive(*story, fps=fps, policy="dcas", hands_on=False).ends("eyes_off") == near(24)
    # A car that cannot feel the hands has only the eyes to go by.
    assert drive(*story[:2], fps=fps, policy="dcas").ends("eyes_off") == near(16)


@in_both_policies
@pytest.mark.parametrize("car", [{"gear": Gear.PARK, "kmh": 0}, {"automated": True}])
def test_silent_when_disengaged(fps, policy, car):
    assert drive((25, STACK), fps=fps, policy=policy, **car).told() == ([], [])


@in_both_policies
def test_a_long_red_light_and_then_escalation_on_moving_off(fps, policy):
    times, said = ESCALATION[policy]
    outcome = drive(
        (40, LAP),
        {"kmh": 30},
        (4 if policy == "euro_ncap" else 15, LAP),
        kmh=0,
        fps=fps,
        policy=policy,
    )
    assert outcome.told() == (near(*(40 + t - times[0] for t in times)), said)


def test_an_uncertain_model_falls_back(fps):
    unsure = drive((20, LAP), sigma=25, fps=fps, policy="dcas")
    assert (unsure.told()[1], unsure.readiness(20)) == (["info degraded"], "unknown")
    assert drive((7, head_only(0, -40)), fps=fps, policy="dcas").starts("eyes_off") == near(5)
