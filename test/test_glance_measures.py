"""Each measure against a worked example, and against the simulator's truth."""

import itertools
import math

import numpy as np
import pytest
from helpers import SAMPLE, read_rows
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from study_tables import EXAMPLE, studied

from dms_core.geometry import yaw_pitch
from dms_core.settings import Settings, StudySettings
from dms_decision.cabin import load_cabin
from dms_decision.zone_glances import CLOSED, LOST, cut_glances
from dms_sim.behaviour import act
from dms_sim.script import Script
from dms_tools import api
from dms_tools.study.catalogue import TITLES
from dms_tools.study.intervals import lengths_in, merged

ANGLES = "gaze_yaw_deg,gaze_pitch_deg"


def bits(*shares):
    return -sum(share * math.log2(share) for share in shares)


def assert_measures(found, expected, tolerance=2e-3):
    assert {name: found[name] for name in expected} == approx(expected, abs=tolerance)


@pytest.mark.parametrize("hz", [10, 30, 60])
def test_the_worked_example(tmp_path, hz):
    drive = studied(tmp_path, *EXAMPLE, hz=hz)
    road, entropy = 23.4 / 28, bits(23.4 / 28, 1.6 / 28, 2.5 / 28, 0.5 / 28)
    expected = {
        **{"duration_s": 30, "observed_s": 28, "lost_s": 2, "lost_share": 2 / 30, "glances": 9},
        **{"zone.road.glances": 5, "zone.road.min_s": 3, "zone.road.max_s": 7},
        **{"zone.road.mean_s": 4.68, "zone.road.share": road, "zone.road.cut": 4},
        **{"zone.left_mirror.per_minute": 2 / 28 * 60, "zone.left_mirror.total_s": 1.6},
        **{"eyes_off_road_s": 4.6, "off_road_glances": 3, "off_road_max_s": 3},
        **{"off_road_mean_s": 4.6 / 3, "off_road_over_2s_share": 1 / 3, "transitions": 7},
        "stationary_entropy_bits": entropy,
        "stationary_entropy_normalised": entropy / math.log2(12),
        "transition_entropy_bits": road * bits(2 / 3, 1 / 3),
    }
    assert_measures(drive.measures, expected, 5e-3)
    met = [drive.measures[f"nhtsa_{name}_met"] for name in ("mean", "long", "total")]
    assert met == [True, False, True]
    assert drive.summary["measures"].keys() == TITLES.keys()
    moves = {(t["from"], t["to"]): t["count"] for t in drive.summary["transitions"]}
    assert moves == {
        **{("road", "left_mirror"): 2, ("left_mirror", "road"): 2, ("road", "center_stack"): 1},
        **{("center_stack", "cluster"): 1, ("cluster", "road"): 1},
    }
    assert drive.summary["sequences"][0] == {"zones": ["road", "left_mirror", "road"], "count": 2}
    rows = {row["zone"]: row for row in read_rows(drive.folder / "glances.csv")}
    said = [float(rows[zone]["total_s"]) for zone in ("left_mirror", "(off the road)", "(lost)")]
    assert said == approx([1.6, 4.6, 2], abs=2e-3)
    assert (rows["lap"]["glances"], rows["lap"]["mean_s"]) == ("0", "")


def test_what_a_table_of_zones_cannot_tell_stays_empty_and_says_why(tmp_path):
    drive = studied(tmp_path, *EXAMPLE, hz=60)
    empty = ("road_center_share", "gaze_eccentricity_deg", "fixations", "blinks", "pupil_mean_mm")
    assert [drive.measures[name] for name in empty] == [None] * 5
    assert drive.summary["quality"]["unresolved"].keys() >= set(empty)
    assert read_rows(drive.folder / "fixations.csv") == []


def test_the_move_belongs_to_the_glance_and_a_flicker_is_none(tmp_path):
    story = [(2, "road"), (0.1, ""), (0.9, "cluster"), (1, "road"), (0.04, "lap"), (0.96, "road")]
    sequence = studied(tmp_path, *story, hz=50).table("glance_sequence")
    assert list(sequence["zone"]) == ["road", "cluster", "road"]
    assert sequence["duration_s"] == approx([2, 1, 2])
    assert (sequence["transition_s"][1], sequence["bridged_s"][2]) == approx((0.1, 0.04))


@pytest.mark.parametrize("gap", ["", None], ids=["empty cells", "no rows"])
def test_lost_time_splits_a_glance_and_cannot_pass_a_criterion(tmp_path, gap):
    found = studied(tmp_path, (5, "road"), (1, "lap"), (12, gap), (1, "lap"), (5, "road")).measures
    assert_measures(found, {"lost_s": 12, "eyes_off_road_s": 2, "zone.lap.cut": 2})
    assert [found[f"nhtsa_{name}_met"] for name in ("mean", "long", "total")] == [None] * 3


def test_nhtsa_limits_are_inclusive(tmp_path):
    drive = studied(tmp_path, *[(3, "road"), (2, "center_stack")] * 7, (3, "road"))
    six, seven = drive.measure((0, 31)), drive.measures
    assert [six[f"nhtsa_{name}_met"] for name in ("mean", "long", "total")] == [True] * 3
    assert (seven["eyes_off_road_s"], seven["nhtsa_total_met"]) == (approx(14), False)


def test_a_drive_with_no_gaze_or_one_row_has_no_zeros_to_mistake_for_measures(tmp_path):
    for story in ([(3, "")], [(0.1, "road")]):
        found = studied(tmp_path, *story).measures
        assert [found[name] for name in ("glances", "eyes_off_road_s", "zone.road.share")] == [
            None
        ] * 3


def test_blinks_are_part_of_a_glance_and_a_closure_is_not(tmp_path):
    awake, shut = "road,1,4", "road,0,"
    story = [*[(4.8, awake), (0.2, shut)] * 4, (4, "road,1,5"), (2, shut), (4, "road,1,5")]
    found = studied(tmp_path, *story, hz=50, header="zone,eye_openness,pupil_mm").measures
    five = 8 / 27.2
    expected = {
        **{"blinks": 4, "blinks_per_minute": 8, "blink_mean_s": 0.2, "perclos": 2.8 / 30},
        **{"glances": 2, "bridged_s": 0.8, "closed_s": 2, "lost_s": 0},
        **{"pupil_mean_mm": 4 + five, "pupil_sd_mm": math.sqrt(five * (1 - five))},
    }
    assert_measures(found, expected)


def test_a_slow_camera_counts_blinks_but_does_not_time_them(tmp_path):
    story = [(4.8, "road,1"), (0.2, "road,0")] * 3 + [(1, "road,1")]
    found = studied(tmp_path, *story, header="zone,eye_openness").measures
    assert (found["blinks"], found["blink_mean_s"]) == (3, None)


SCAN = [(1, "2,0"), (0.5, "12,0"), (1.5, "2,0"), (0.5, "2,-5"), (0.5, "-22,-5")]


@pytest.mark.parametrize("hz", [20, 60, 250])
def test_fixations_saccades_and_eccentricity(tmp_path, hz):
    drive = studied(tmp_path, *SCAN, hz=hz, header=ANGLES)
    expected = {"fixations": 5, "saccades": 4, "fixation_mean_s": 0.8, "road_center_share": 0.75}
    assert_measures(drive.measures, expected, 0.03)
    last = math.degrees(2 * math.asin(math.cos(math.radians(5)) * math.sin(math.radians(12))))
    expected = {"scanpath_deg": 25 + last, "gaze_eccentricity_deg": (3 * 2 + 6 + 11) / 4}
    assert_measures(drive.measures, expected)
    assert drive.table("fixations")["yaw_deg"] == approx([2, 12, 2, 2, -22])
    assert (drive.measures["saccade_mean_s"] is None) == (hz < 60)


def test_a_saccade_is_timed_at_a_high_rate(tmp_path):
    flight = [(1 / 60, f"{yaw},0") for yaw in (5, 10, 15)]
    found = studied(tmp_path, (1, "0,0"), *flight, (1, "20,0"), hz=60, header=ANGLES).measures
    assert_measures(found, {"saccade_mean_s": 4 / 60, "saccade_mean_deg": 20})


@pytest.mark.parametrize(("hz", "noise", "why"), [(10, 0, "20 frames"), (30, 3, "noise")])
def test_fixations_stay_empty_where_they_cannot_be_resolved(tmp_path, hz, noise, why):
    places = np.random.default_rng(0).normal(0, noise, (10 * hz, 2))
    drive = studied(tmp_path, *((1 / hz, f"{a},{b}") for a, b in places), hz=hz, header=ANGLES)
    assert drive.measures["fixations"] is None
    assert why in drive.summary["quality"]["unresolved"]["fixations"]


@pytest.mark.parametrize("noise", [0, 0.3])
def test_the_simulators_fixations_are_found(tmp_path, noise):
    random = np.random.default_rng(1)
    looks = [(side * random.uniform(4, 25), random.uniform(-8, 8)) for side in (1, -1) * 15]
    lengths = random.integers(3, 12, len(looks)) / 10
    steps = [{"for_s": s, "look": look} for s, look in zip(lengths.tolist(), looks)]
    moments = act(Script(fps=60, steps=steps), load_cabin(Settings()).centres)
    seen = (random.normal(yaw_pitch(moment.pose.gaze), noise) for moment in moments)
    drive = studied(tmp_path, *((1 / 60, f"{a},{b}") for a, b in seen), hz=60, header=ANGLES)
    found = drive.table("fixations")
    assert np.column_stack([found["yaw_deg"], found["pitch_deg"]]) == approx(
        np.array(looks), abs=0.6
    )
    assert found["end"] == approx(lengths.cumsum(), abs=0.02)
    path = sum(map(math.dist, looks, looks[1:]))
    assert drive.measures["scanpath_deg"] == approx(path, rel=0.02)


def test_the_sample_video_gives_the_measures_of_its_script_and_its_truth(tmp_path):
    tables = {name: SAMPLE / f"{name}.csv" for name in ("vehicle", "signs")}
    filmed = api.analyze(SAMPLE / "video.mp4", tmp_path / "a", hindsight=True, **tables)
    sequence = filmed.table("glance_sequence")
    looks = ["road", "left_mirror", "road", "rear_mirror", "road", "center_stack", "road", "road"]
    assert list(sequence["zone"]) == looks
    assert sequence["start"] == approx([0, 4, 4.8, 11, 11.8, 14, 18.5, 29], abs=0.06)
    found, true = (
        filmed.measures,
        api.analyze(SAMPLE / "truth.csv", tmp_path / "b", **tables).measures,
    )
    assert_measures(found, {"eyes_off_road_s": 6.1, "closed_s": 4, "lost_s": 0}, 0.11)
    names = (
        *("glances", "transitions", "stationary_entropy_bits", "transition_entropy_bits", "blinks"),
        *("blink_mean_s", "perclos", "road_center_share", "gaze_eccentricity_deg"),
        *("transition_mean_deg", "object.sign.looked_at", "object.sign.dwell_s"),
    )
    assert {name: found[name] for name in names} == approx({n: true[n] for n in names}, rel=0.1)
    assert found["pupil_mean_mm"] is None


stays = st.lists(
    st.tuples(st.sampled_from([LOST, CLOSED, 0, 1, 2]), st.integers(1, 25)), min_size=1
)


@given(stays)
def test_glances_never_overlap_and_hold_every_long_stay_and_no_long_gap(story):
    zone = np.repeat(*np.array(story).T)
    start = np.arange(len(zone)) / 30
    glances = cut_glances(start, start + 1 / 30, zone, StudySettings())
    assert (glances.start[1:] >= glances.end[:-1] - 1e-9).all()
    assert (glances.end - glances.start >= 0.116).all()
    first = 0
    for code, same in itertools.groupby(zone):
        frames = len(list(same))
        middle = (first + frames / 2) / 30
        holders = glances.zone[(glances.start < middle) & (middle < glances.end)].tolist()
        if (code >= 0 and frames >= 4) or frames > 16:
            assert holders == [code] * int(code >= 0)
        first += frames


spans = st.lists(st.tuples(st.integers(0, 40), st.integers(1, 10)))


@given(spans, spans)
def test_spans_overlap_as_sets_of_seconds_do(first, second):
    seconds = [{at + i for at, length in each for i in range(length)} for each in (first, second)]
    rows = [
        np.reshape([(a, a + n) for a, n in each], (-1, 2)).astype(float) for each in (first, second)
    ]
    assert lengths_in(*map(merged, rows)).sum() == len(seconds[0] & seconds[1])
