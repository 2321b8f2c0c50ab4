"""The simulator's anatomy, and the truth that it states of its pictures."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dms_core.geometry import angle_deg, direction
from dms_sim import lids, portraits
from dms_sim.lighting import Light
from dms_sim.person import Outfit, Person, Pose
from dms_sim.renderer import Renderer
from dms_sim.scenes import Scene
from dms_sim.sensor import Sensor

SEEDS = st.integers(0, 10_000)
AHEAD = Pose((0, 0, 0), direction(0, 0))


def gap(person, **changes):
    return lids.gap_mm(person.posed(replace(AHEAD, **changes)).eyes[0].lids)


def test_people_span_narrow_and_wide_eyes_and_pale_and_dark_skin():
    people = [Person(seed) for seed in range(500)]
    openings = [person.lids.opening for person in people]
    assert (6 <= min(openings) < 6.5, 12.5 < max(openings) <= 14) == (True, True)
    assert np.histogram([p.complexion.darkness for p in people], 3, (0, 1))[0].min() > 20
    assert np.mean([person.ball.radius for person in people]) == pytest.approx(12, abs=0.1)


@settings(max_examples=25)
@given(SEEDS)
def test_the_lids_follow_the_gaze_and_shut_fully(seed):
    person = Person(seed)
    down, level, up = (gap(person, gaze=direction(0, pitch)) for pitch in (-35, 0, 15))
    assert 1.5 < down < level < up + 0.5
    assert level == pytest.approx(person.lids.opening, rel=0.25)
    assert gap(person, openness=0.0) < 1e-6


@settings(max_examples=25)
@given(SEEDS, st.floats(-45, 45), st.floats(-45, 30), st.floats(0, 1.1))
def test_the_lids_never_sink_into_the_eyeball(seed, yaw, pitch, openness):
    person = Person(seed)
    for eye in person.posed(Pose((0, 0, 0), direction(yaw, pitch), openness)).eyes:
        distances = np.linalg.norm(eye.lids[lids.MARGIN :] - eye.centre, axis=2)
        assert distances.min() > person.ball.radius - 0.4


def test_the_optical_axes_splay_outwards_and_near_targets_draw_them_in():
    def splay(focus_m):
        figures = (Person(seed).posed(replace(AHEAD, focus_m=focus_m)) for seed in range(30))
        return np.mean([np.degrees(f.eyes[1].axes[1, 0] - f.eyes[0].axes[1, 0]) for f in figures])

    assert splay(1000) == pytest.approx(7, abs=1.5)
    assert splay(1000) - splay(0.5) == pytest.approx(7, abs=1)


def test_an_eye_turns_less_behind_a_lens_for_short_sight():
    seed = next(s for s in range(99) if Person(s, Outfit("clear")).glasses.magnification < 0.9)
    bare, behind = (
        Person(seed, outfit).posed(replace(AHEAD, gaze=direction(30, 0))).eyes[0].axes[:, 0]
        for outfit in (Outfit(), Outfit("clear"))
    )
    assert (behind[1] < bare[1], 3 < angle_deg(bare, behind) < 7) == (True, True)


@pytest.fixture
def close_up():
    pytest.importorskip("moderngl", reason="the extra 'sim' is not installed")

    def draw(pose, seed=4):
        random, position = np.random.default_rng(0), np.array([0.6, 0.0, 0.0])
        light = replace(Light.draw("infrared", position, random), pupil_glow=0.0, pupil_mm=2.0)
        scene = Scene(Outfit(), pose, Person(seed).posed(pose), position, light)
        return portraits.draw_portrait(renderer, scene, random).close_ups[0]

    with closing(Renderer(*portraits.LARGEST_PX)) as renderer:
        yield draw


@pytest.mark.parametrize("gaze", [(0, 0), (25, 0), (-20, -10)])
def test_the_pupil_is_drawn_where_the_truth_puts_it(close_up, gaze):
    seen = close_up(replace(AHEAD, gaze=direction(*gaze), openness=1.3))
    rows, columns = np.nonzero(seen.eyes < 30)
    dark = np.column_stack([columns, rows])
    for iris in seen.keypoints[:, 1]:
        near = dark[np.linalg.norm(dark - iris, axis=1) < 5.5]
        assert np.linalg.norm(near.mean(0) - iris) < 1.5


def test_hidden_eyes_are_labelled_so_and_shut_ones_are_not(close_up):
    assert close_up(replace(AHEAD, openness=0.0)).clearness.min() > 0.8
    assert close_up(replace(AHEAD, hand=(0, 25, 0))).clearness.min() < 0.2
    near, far = close_up(Pose((75, 0, 0), direction(75, 0))).clearness
    assert (near > 0.7, far < 0.1) == (True, True)


def test_a_perfect_sensor_changes_nothing_and_a_poor_one_is_repeatable():
    image = np.random.default_rng(0).integers(0, 256, (40, 64, 3), np.uint8)
    assert np.array_equal(Sensor().record(image, np.random.default_rng(0)), image)
    first, second = (Sensor.draw(1, r).record(image, r) for r in map(np.random.default_rng, (1, 1)))
    assert (np.array_equal(first, second), np.array_equal(first, image)) == (True, False)
