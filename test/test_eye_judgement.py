import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dms_core.geometry import angle_deg, direction
from dms_core.judgements import Attention, Eyes
from dms_core.measurements import Direction, Estimate
from dms_core.stamps import to_ns
from dms_decision.blinks import BlinkCounter
from dms_decision.eyelids import LidState
from dms_decision.steady_gaze import SteadyGaze

RATES = st.sampled_from([10, 30, 60])


def steadied(angles, fps):
    steady = SteadyGaze()
    gazes = (Direction(direction(*pair), 4.0) for pair in angles)
    return [steady.step(to_ns(i / fps), gaze).vector for i, gaze in enumerate(gazes)]


@given(RATES, st.floats(7.1, 80), st.floats(0, 2 * np.pi))
def test_a_glance_arrives_in_its_own_frame(fps, size, way):
    target = (size * np.cos(way), size * np.sin(way))
    assert angle_deg(steadied([(0, 0)] * 20 + [target], fps)[-1], direction(*target)) < 0.1


@given(RATES, st.floats(0, 60))
def test_a_moving_gaze_is_never_left_far_behind(fps, speed_dps):
    angles = [(speed_dps * i / fps, 0) for i in range(fps)]
    assert max(map(angle_deg, steadied(angles, fps), (direction(*a) for a in angles))) < 3.1


def test_the_noise_of_a_fixation_is_halved():
    noisy = np.random.default_rng(0).normal(0, 1.0, (600, 2))
    errors = [angle_deg(vector, direction(0, 0)) for vector in steadied(noisy, 30)]
    assert np.mean(errors) < 0.5 * np.hypot(*noisy.T).mean()


def blinks(levels, sigma=0.1):
    counter = BlinkCounter()
    for i, level in enumerate(levels):
        counter.step(Attention(to_ns(i / 30), eye_openness=Estimate(level, sigma)))
    return counter.count


@pytest.mark.parametrize(
    ("levels", "count"),
    [
        pytest.param([1] * 9 + [0.55] * 2 + [1] * 9, 1, id="a half blink"),
        pytest.param([0.45] * 9 + [0] * 6 + [0.45] * 9, 1, id="heavy lids"),
        pytest.param([1] * 9 + [0] * 24 + [1] * 9, 1, id="a slow blink"),
        pytest.param([1] * 9 + [0] * 36 + [1] * 9, 0, id="a microsleep"),
        pytest.param([*np.linspace(1, 0.3, 90), *np.linspace(0.3, 1, 9)], 0, id="a droop"),
        pytest.param([0.15, 0.0] * 20, 0, id="noise while shut"),
        pytest.param([0] * 4 + [1] * 9, 0, id="shut at the start"),
    ],
)
def test_what_counts_as_a_blink(levels, count):
    assert blinks(levels) == count


def test_the_flicker_of_poorly_seen_lids_is_no_blink():
    assert blinks([0.9, 0.9, 0.5] * 20, sigma=0.35) == 0


def test_poorly_seen_lids_are_open_only_when_clearly_so():
    judged = [LidState(0.2).judge(Estimate(*seen)) for seen in [(0.4, 0.1), (0.4, 0.4), (0.9, 0.4)]]
    assert judged == [Eyes.OPEN, Eyes.UNKNOWN, Eyes.OPEN]
