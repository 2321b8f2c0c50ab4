import itertools

import numpy as np
import pytest
from helpers import LAP, ROAD, SAMPLE, read_rows
from rig import Rig

from dms_core.errors import InputError
from dms_core.judgements import Calibration
from dms_core.onnx_session import open_session
from dms_core.settings import Settings
from dms_decision.cabin import load_cabin
from dms_decision.profile import Profile
from dms_decision.zone_classifier import INPUT, OUTPUT
from dms_io.inputs import open_input
from dms_tools.calibration import classifiers, watching
from dms_tools.calibration.classifiers import Example
from dms_tools.calibration.guided import calibrate
from dms_tools.calibration.labels import read_labels
from dms_tools.calibration.prompts import LEAD_IN_S, PROMPT_S, Label, schedule
from dms_tools.calibration.scores import ZoneScores

FOUR = {"zone__cabin_file": "zones_4"}
# A car whose zones are not where the cabin file has them.
PLACES = {"road": ROAD, "left_mirror": (24, -7), "right_mirror": (-36, -2), "cluster": (0, -36)}


def follow(places, rounds=3, zones=None, cameras=(), seat=(0, 0, 0)):
    """A parked driver who takes a second to react to each prompt."""
    rig, prompts = Rig(*cameras, noise=1.0, **FOUR), schedule(zones or list(places), rounds)
    rig.seat = np.array(seat)
    rig.look(LEAD_IN_S + 1, LAP, kmh=0)
    for number, prompt in enumerate(prompts):
        rig.look(PROMPT_S, places[prompt.zone], (0.5, 0.8, 0.2)[number // 4 % 3], kmh=0)
    return rig.seen, [prompt.label for prompt in prompts], rig.settings


@pytest.fixture(scope="module")
def outcome():
    return calibrate(*follow(PLACES))


def test_a_calibrated_car_is_right_where_geometry_alone_is_wrong(outcome):
    stored = Profile.model_validate_json(outcome.profile.model_dump_json())
    guided, plain = Rig(profile=stored, noise=1.0, **FOUR), Rig(**FOUR)
    plain.look(10, ROAD)
    assert [plain.look(1, at).zone for at in PLACES.values()] == ["road"] * 3 + ["other"]
    assert [guided.look(1, at, 0.4).zone for at in PLACES.values()] == list(PLACES)
    assert guided.look(1, ROAD).calibration is Calibration.GUIDED
    assert (outcome.to_repeat, outcome.problem, len(outcome.trials)) == ([], None, 9)
    assert outcome.trials[0].scores(outcome.cabin).strict == 1


def test_a_place_that_the_classifier_was_never_shown_is_not_one_of_its_zones(outcome):
    rig = Rig(profile=outcome.profile, **FOUR)
    assert [rig.look(1, at).zone for at in ((-30, -45), (0, -60), (-20, 10))] == [
        "other",
        "other",
        "road",
    ]


def test_the_classifier_survives_a_knocked_camera_but_not_a_moved_seat(outcome):
    rig = Rig(profile=outcome.profile, **FOUR)
    rig.look(10, ROAD)
    rig.cameras[0].knock(10, -15)
    assert rig.look(15, ROAD).calibration is Calibration.GUIDED
    assert rig.look(1, PLACES["left_mirror"]).zone == "left_mirror"
    rig.seat = np.array([-0.15, 0, 0])
    assert rig.look(60, ROAD).calibration is Calibration.PLACES


def test_each_of_two_cameras_is_calibrated():
    profile = calibrate(*follow(PLACES, 2, cameras=("a_pillar", "mirror"))).profile
    rig = Rig("a_pillar", "mirror", profile=profile, **FOUR)
    rig.dead = {0}
    assert rig.look(1, PLACES["cluster"]).zone == "cluster"


def test_zones_that_cannot_be_told_apart_are_named_and_can_be_repeated():
    muddled = calibrate(*follow({**PLACES, "right_mirror": (-10, -30), "cluster": (-10, -30)}))
    assert muddled.to_repeat == ["right_mirror", "cluster"]
    again = follow(PLACES, zones=["road", "right_mirror", "cluster"])
    mended = calibrate(*again, muddled.profile, amend=True)
    assert (mended.to_repeat, len(mended.profile.guided.aims)) == ([], 4)
    with pytest.raises(InputError, match="has moved"):
        calibrate(*follow(PLACES, seat=(-0.15, 0, 0)), muddled.profile, amend=True)


def test_one_wrong_label_is_left_out():
    seen, labels, settings = follow(PLACES)
    labels[5] = Label(labels[5].start_s, labels[5].end_s, "road")
    outcome = calibrate(seen, labels, settings)
    assert (len(outcome.profile.guided.glances), outcome.to_repeat) == (11, [])


def test_labels_that_are_not_where_the_driver_looked_give_no_profile():
    seen, labels, settings = follow(PLACES)
    late = [Label(a.start_s, a.end_s, b.zone) for a, b in zip(labels, labels[1:])]
    assert "went elsewhere" in calibrate(seen, late, settings).problem
    assert "told apart" in calibrate(*follow(dict.fromkeys(PLACES, ROAD))).problem


@pytest.mark.parametrize("method", classifiers.METHODS)
def test_cross_validation_is_by_glance(method):
    """Glances at random places are easy to tell by their own frames, and by nothing else."""
    random = np.random.default_rng(0)
    places = random.uniform(-60, 60, (40, 4))
    examples = [
        Example("ab"[i % 2], random.normal(at, 0.1, (10, 4))) for i, at in enumerate(places)
    ]
    named = classifiers.cross_validate(method, "both", examples).argmax(1)
    assert (named == np.repeat(np.arange(40) % 2, 10)).mean() < 0.7


@pytest.mark.parametrize("zones", ["ab", "abcde"])
@pytest.mark.parametrize("method", classifiers.METHODS)
def test_the_stored_model_answers_as_scikit_learn_does(method, zones):
    random = np.random.default_rng(0)
    examples = [
        Example(z, random.normal(6 * i, 3, (9, 4))) for i, z in enumerate(zones) for _ in "123"
    ]
    model, asked = classifiers.fit(method, "both", examples), random.normal(9, 9, (50, 4))
    session, asked = open_session(classifiers.to_onnx(model)), asked.astype(np.float32)
    answers = np.vstack([session.run([OUTPUT], {INPUT: row[None]})[0] for row in asked])
    assert answers == pytest.approx(model.predict_proba(asked), abs=0.02)


def test_strict_loose_and_two_class_rates_count_unknown_as_wrong():
    truth = ["road", "road", "cluster", "cluster", "lap"]
    named = ["road", "unknown", "steering_wheel", "road", "rear_mirror"]
    scores = ZoneScores(load_cabin(Settings()), truth, named)
    assert (scores.strict, scores.loose, scores.two_class, scores.answered) == (0.2, 0.6, 0.6, 0.8)


@pytest.mark.parametrize(
    "text",
    [
        "start,end,zone\n1,2,road\n4,5,left_mirror\n",
        "\ufeffMy calibration\r\nZone; Start; End\r\nLeft Mirror; 4,0; 5\r\n\r\n1; 1; 2\r\n",
        "t,zone\n1,road\n1.4,\n1.5,road\n2,other\n4,left_mirror\n5,\n",
    ],
)
def test_labels_as_people_write_them(tmp_path, text):
    (tmp_path / "labels.csv").write_text(text, "utf-8")
    labels = read_labels(tmp_path / "labels.csv", ["road", "left_mirror"])
    assert labels == [Label(1, 2, "road"), Label(4, 5, "left_mirror")]


def test_the_command_calibrates_from_a_labelled_video_and_analyze_uses_it(dms, tmp_path):
    spans = [(0.3, 1.9, "road"), (7, 9, "road"), (19, 21, "road")]
    spans += [(14.4, 15.2, "center_stack"), (16.6, 18.3, "center_stack")]
    labels = tmp_path / "labels.csv"
    labels.write_text("start,end,zone\n" + "".join(f"{a},{b},{zone}\n" for a, b, zone in spans))
    options = (SAMPLE / "video.mp4", "--profile", "anna", "--set", f"profile.folder={tmp_path}")
    assert dms("calibrate", *options, "--labels", labels) == (0, [])
    assert dms("analyze", *options, "--out", tmp_path, "--speed", 0) == (0, [])
    rows = read_rows(tmp_path / "frames.csv")
    assert {row["calibration"] for row in rows} == {"guided"}
    assert (rows[0]["zone"], rows[16 * 20]["zone"]) == ("road", "center_stack")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "--profile"),
        (("--profile", "a", "--zones", "boot"), "'boot' is not one of"),
        (("--profile", "a", "--speech"), "no sound in it"),
        (("--profile", "a", "--speech", "--labels", "a.csv"), "not both"),
    ],
)
def test_the_command_explains_what_it_cannot_do(dms, tmp_path, arguments, cause):
    folder = ("--set", f"profile.folder={tmp_path}")
    status, (line,) = dms("calibrate", SAMPLE / "video.mp4", *folder, *arguments)
    assert (status, cause in line) == (2, True)


def test_live_prompts_start_when_the_driver_is_seen_and_come_on_time(monkeypatch):
    face = next(iter(open_input(SAMPLE / "video.mp4", Settings()).samples)).image
    pictures = itertools.chain([0 * face] * 4, itertools.repeat(face))
    clock, told = itertools.count(10**9, 250_000_000), []
    monkeypatch.setattr(watching, "live_pictures", lambda _: pictures)
    monkeypatch.setattr(watching, "monotonic_ns", lambda: next(clock))
    prompts = schedule(["road", "lap"], 1)
    seen = watching.watch_camera(Settings(), prompts, lambda *pair: told.append(pair))
    assert told == [(prompts[0], prompts[1]), (prompts[1], None)]
    assert (seen[0][1].stamp_ns, len(seen)) == (2 * 10**9, 4 * (LEAD_IN_S + 2 * PROMPT_S) + 2)
