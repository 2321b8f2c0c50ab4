import json
import shutil

import cv2
import numpy as np
import onnx
import pytest
from helpers import SAMPLE, read_rows, write_video
from hypothesis import given
from hypothesis import strategies as st
from onnx import helper

from dms_core.settings import Settings
from dms_io.inputs import open_input
from dms_perception.face_stage import FaceStage
from dms_tools.evaluation import measures

SPANS = st.lists(st.integers(0, 60), unique=True, max_size=12).map(
    lambda ends: list(zip(sorted(ends)[::2], sorted(ends)[1::2]))
)
ADAPTER = """
pictures: {face: {of: face, width: 1.2, colour: rgb, mean: [1, 2, 3], scale: 0.01}}
head_angles: {pose: {values: [-pitch, yaw], unit: radians}}
output: {name: gaze, values: [-pitch, yaw]}
"""


@given(SPANS, SPANS)
def test_overlaps_pair_off_one_to_one(found, truth):
    pairs = measures.count_overlaps(found, truth)
    touching = sum(any(a <= d and c <= b for c, d in truth) for a, b in found)
    assert pairs == measures.count_overlaps(truth, found)
    assert (touching > 0) <= pairs <= min(touching, len(truth))
    assert measures.count_overlaps(truth, truth) == len(truth)


def test_a_personal_offset_is_learned_from_the_other_pictures_only():
    truth = np.zeros((5, 2))
    measured = np.array([[4, 1], [6, 1], [np.nan, np.nan], [-3, 0], [9, 9]])
    left = measures.without_personal_offset(measured, truth, ["a", "a", "a", "b", "c"])
    assert left[:2].tolist() == [[-2, 0], [2, 0]]
    assert np.isnan(left[2:]).all()


def test_a_missing_gaze_is_in_no_class():
    truth = np.array([[15.0, 10], [15, 10], [0, 0], [5, -10]])
    measured = np.array([[9, 6], [np.nan, np.nan], [8, 0], [-7, -30]])
    assert measures.nine_class_share(measured, truth) == 0.5


@pytest.fixture
def scores(dms, tmp_path):
    def run(*arguments):
        assert dms("evaluate", *arguments, "--out", tmp_path / "scores.json")[0] == 0
        (only,) = json.loads((tmp_path / "scores.json").read_text())["sets"].values()
        return only

    return run


@pytest.fixture
def follower(tmp_path):
    """A peer that says that the gaze is wherever the head points."""
    shapes = {"face": [1, 32, 32, 3], "pose": [1, 2], "gaze": [1, 2]}
    face, pose, gaze = (helper.make_tensor_value_info(n, 1, s) for n, s in shapes.items())
    graph = helper.make_graph(
        [helper.make_node("Identity", ["pose"], ["gaze"])], "", [face, pose], [gaze]
    )
    graph.name = "follower"
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 16)])
    onnx.save(model, str(tmp_path / "follower.onnx"))
    (tmp_path / "follower.yaml").write_text(ADAPTER)
    return ["--peer", tmp_path / "follower.onnx", "--adapter", tmp_path / "follower.yaml"]


def test_on_rendered_pictures_the_eyes_beat_the_head(dms, scores, follower, tmp_path):
    pytest.importorskip("moderngl", reason="the extra 'sim' is not installed")
    folder = tmp_path / "renders"
    assert dms("simulate", "--pictures", 40, "--out", folder)[0] == 0
    figures = scores(folder, *follower)
    ours, theirs = figures["dms"], figures["follower"]
    assert ours["error_deg [glasses no]"] < 7 < 18 < theirs["error_deg"]
    assert ours["inside_90_region_share"] > 0.75
    assert "error_deg [skin_tone 3_dark]" in ours
    assert "inside_90_region_share" not in theirs

    # Against the head's own angles, the follower shows that its adapter's signs are honoured.
    lines = [
        f"{r['file']};{r['head_yaw_deg']};{r['head_pitch_deg']}"
        for r in read_rows(folder / "labels.csv")
    ]
    (folder / "labels.csv").write_text("\n".join(["File;Gaze yaw deg;Gaze pitch deg", *lines]))
    assert scores(folder, *follower)["follower"]["error_deg"] < 8
    (folder / "labels.csv").write_text("\n".join(["file;head_yaw_deg;head_pitch_deg", *lines]))
    assert scores(folder)["dms"]["yaw_error_deg"] < 5
    assert "already holds" in dms("simulate", "--pictures", 1, "--out", folder)[1][0]


def test_a_drive_is_scored_on_its_gaze_and_its_staged_events(scores, follower, tmp_path):
    drive = shutil.copytree(SAMPLE, tmp_path / "data" / "drives" / "sample")
    (drive / "staged.csv").write_text("due,type\n17,long_distraction\n28,sleep\n10,sleep\n")
    figures = scores(tmp_path / "data", *follower)
    ours = figures["dms"]
    assert (ours["staged"], ours["raised_in_time"], ours["lag_s [10 s sleep]"]) == (3, 2, None)
    assert ours["alarms_elsewhere"] == 1  # The missed sign, which is not listed.
    assert ours["ready_when_due"] == 1  # The sleep at 10 s, which is not acted.
    assert ours["error_deg"] < 3
    assert ours["off_road_error_deg"] < figures["follower"]["off_road_error_deg"]


@pytest.fixture(scope="module")
def open_and_shut():
    frames = open_input(SAMPLE / "video.mp4", Settings()).samples
    return [frame for index, frame in enumerate(frames) if index in (490, 540)]


def test_blinks_are_matched_by_overlap(scores, open_and_shut, tmp_path):
    opened, shut = (frame.image for frame in open_and_shut)
    stills = [shut] * 3 + ([opened] * 10 + [shut] * 3) * 3
    write_video(tmp_path / "a.mp4", [np.roll(still, n % 2, 1) for n, still in enumerate(stills)])
    (tmp_path / "clips.csv").write_text("file,subject\na.mp4,1\n")
    (tmp_path / "blinks.csv").write_text("file,first_frame,last_frame\na.mp4,15,17\na.mp4,29,33\n")
    assert scores(tmp_path)["dms"] == {"blinks": 2, "found": 2, "matched": 1, "f1": 0.5}


def test_single_eyes_are_scored_by_group(scores, open_and_shut, tmp_path):
    stage = FaceStage(Settings())
    for name, frame in zip(("open", "shut"), open_and_shut):
        crop = cv2.resize(stage.still(frame).eye_crops[0], None, fx=2, fy=2)
        cv2.imwrite(str(tmp_path / f"{name}.png"), crop)
    rows = "open.png,01,0\nshut.png,01,1\nopen.png,02,1\nopen.png,02,0\n"
    (tmp_path / "labels.csv").write_text(f"file,subject,closed\n{rows}")
    people = f"set,subject,glasses\n{tmp_path.name},1,0\n{tmp_path.name},2,yes\nanother,1,1\n"
    (tmp_path / "people.csv").write_text(people)
    figures = scores(tmp_path, "--people", tmp_path / "people.csv")["dms"]
    groups = ("", " [glasses no]", " [glasses yes]")
    assert [figures[f"balanced_share{group}"] for group in groups] == [0.75, 1, 0.5]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (None, "there is no truth.csv"),
        ("name,closed\na.png,1", "no header row with a column 'file'"),
        ("file,closed\n", "no rows"),
        ("file,mood\na.png,1", "it needs gaze_yaw_deg"),
        ("file,gaze_yaw_deg,gaze_pitch_deg\na.png,left,0", "line 2: gaze_yaw_deg is 'left'"),
        ("file,closed\na.png,1", "a.png: No such file"),
    ],
)
def test_a_bad_set_is_explained(dms, tmp_path, labels, message):
    if labels:
        (tmp_path / "labels.csv").write_text(labels)
    status, (line,) = dms("evaluate", tmp_path)
    assert (status, message in line) == (2, True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (None, "takes face, pose and gives gaze; describe it with --adapter"),
        (("pose:", "angles:"), "does not fit it"),
        (("gaze, values: [-pitch,", "gaze, values: [up,"), "values must be yaw and pitch"),
        (("{values: [-pitch, yaw]", "{values: [yaw]"), "does not run as"),
    ],
)
def test_a_peer_that_its_adapter_does_not_fit_is_explained(dms, follower, change, message):
    if change:
        follower[-1].write_text(ADAPTER.replace(*change))
    status, (line,) = dms("evaluate", SAMPLE, *follower[: 4 if change else 2])
    assert (status, message in line) == (2, True)
