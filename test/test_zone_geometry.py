import math

import numpy as np
import pytest
from helpers import ROAD, at_each_rate
from hypothesis import given
from hypothesis import strategies as st
from rig import Rig

from dms_core.configuration import settings_from
from dms_core.geometry import direction
from dms_decision.cabin import SHIPPED, load_cabin
from dms_decision.zone_map import ZoneMap

ANGLES = st.tuples(st.floats(-130, 130), st.floats(-80, 60))
EYES = st.tuples(*[st.integers(-20, 20)] * 3).map(lambda cm: np.array(cm) / 100)


def cabin(name="saloon", side="left"):
    return load_cabin(settings_from({"zone.cabin_file": name, "driver.side": side}))


SALOON = cabin()
MAP = ZoneMap(SALOON, {})


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("name", SHIPPED)
def test_every_shipped_zone_holds_its_centre(name, side):
    shipped = cabin(name, side)
    assert [shipped.zone_at(*centre) for centre in shipped.centres.values()] == list(shipped.named)
    assert shipped.ahead.centre_deg == (0, 0)
    if name.startswith("zones_"):
        assert len(shipped.zones) == int(name[6:])


@pytest.mark.parametrize("lean", [(0.15, 0, 0), (0, -0.2, 0), (0, 0.15, -0.05), (0.1, 0, 0.1)])
def test_leaning_does_not_move_the_zones(lean):
    rig = Rig()
    rig.look(10, ROAD)
    zones = ["cluster", "rear_mirror", "center_stack", "left_mirror", "lap", "road"]
    assert [rig.look(0.5, zone, lean=lean).zone for zone in zones] == zones


def test_the_same_direction_meets_another_zone_from_another_place():
    assert SALOON.zone_at(-3, -23) == "cluster"
    assert SALOON.zone_at(-3, -23, np.array([0, -0.3, 0])) == "center_stack"


@given(st.sampled_from(SALOON.zones), EYES)
def test_a_gaze_at_a_zones_centre_meets_it_there(zone, eye):
    gaze = direction(*zone.seen_from(eye, *zone.centre_deg))
    assert zone.met_by(eye, gaze) == pytest.approx(zone.centre_deg, abs=1e-6)


@given(ANGLES, st.floats(0, 25), EYES)
def test_chances_are_those_of_a_normal_error(angles, sigma, eye):
    chances = MAP.chances(angles, max(sigma, 1), eye)
    boxes = np.array([zone.box(eye) for zone in SALOON.zones])
    yaw, pitch = np.random.default_rng(0).normal(angles, max(sigma, 1), (4000, 2)).T[..., None]
    inside = (boxes[:, 0] <= yaw) & (yaw <= boxes[:, 1]) & (boxes[:, 2] <= pitch)
    owners = np.column_stack([inside & (pitch <= boxes[:, 3]), np.ones(4000)]).argmax(1)
    assert chances == pytest.approx(np.bincount(owners, minlength=len(chances)) / 4000, abs=0.035)
    assert math.isclose(chances.sum(), 1)


@at_each_rate
def test_a_fixation_on_an_edge_does_not_flicker_and_a_glance_shows_at_once(fps):
    rig = Rig(fps=fps)
    rig.look(10, ROAD)
    rig.noise = 1.0
    rig.look(5, (0, -29), head_share=0)
    zones = [decision.driver.attention.zone for decision in rig.since(10)]
    assert set(zones) <= {"cluster", "steering_wheel"}
    assert sum(a != b for a, b in zip(zones, zones[1:])) <= 4
    assert rig.look(1 / fps, "left_mirror").zone == "left_mirror"


def test_the_confidence_ratio_abstains_between_two_zones():
    rig = Rig(zone__min_confidence_ratio=3)
    rig.look(10, ROAD)
    between = rig.look(1, (0, -29), head_share=0)
    assert between.zone == "unknown"
    assert dict(between.chances)["cluster"] == pytest.approx(0.5, abs=0.02)
    assert rig.look(1, (0, -21), head_share=0).zone == "cluster"


def test_several_road_zones_together_outweigh_their_neighbour():
    rig = Rig(zone__cabin_file="zones_17")
    rig.look(10, ROAD)
    assert rig.look(1, (-25.5, 7.5), head_share=0, sigma=6).zone.endswith("road")
