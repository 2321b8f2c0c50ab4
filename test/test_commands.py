"""The commands, end to end."""

import json
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import SAMPLE, read_rows, write_video

from dms_core.settings import Settings
from dms_io.inputs import open_input
from dms_tools.analysis import Job, analyze
from dms_tools.fleet.plan import output_folders

TABLE = "t,zone\n" + "".join(f"{i / 10},{'lap' if i > 9 else 'road'}\n" for i in range(50))


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


def test_the_demo_raises_what_its_script_stages_and_nothing_else(demo_results):
    events = read_rows(demo_results / "events.csv")
    due = {"attend": 16, "long_distraction": 17, "road_center": 17, "microsleep": 26, "sleep": 28}
    due["missed_sign"] = 34.5
    assert [event["type"] for event in events] == list(due)
    assert [float(e["start"]) for e in events] == pytest.approx(list(due.values()), abs=0.3)
    assert [event["level"] for event in events] == ["log", *["warning"] * 3, "urgent", "warning"]


def test_the_demo_agrees_with_the_truth(demo_results):
    frames, truth = read_rows(demo_results / "frames.csv"), read_rows(SAMPLE / "truth.csv")
    assert [row["t"] for row in frames] == [row["t"] for row in truth]
    assert {row["face"] for row in frames} == {"1"}
    pairs = [(a, b) for a, b in zip(frames, truth) if a["calibrated"] == "1" and a["gaze_yaw_deg"]]
    for column in ("gaze_yaw_deg", "gaze_pitch_deg", "head_yaw_deg", "head_pitch_deg"):
        assert np.mean([abs(float(a[column]) - float(b[column])) for a, b in pairs]) < 5
    assert np.mean([a["zone"] == b["zone"] for a, b in pairs]) > 0.9
    states = [frames[20 * t]["readiness"] for t in (5, 10, 17, 21, 27, 39)]
    assert states == ["unknown", "ready", "not_ready", "ready", "not_ready", "ready"]
    assert (summary(demo_results)["frames"], summary(demo_results)["duration_s"]) == (800, 40)


def test_the_annotated_video_has_every_frame_and_shows_the_alarm(demo_results):
    video = open_input(demo_results / "annotated.mp4", Settings())
    corners = np.array([frame.image[-2, -2] for frame in video.samples])
    assert len(corners) == 800
    assert corners[570, 2] > 180 > corners[200, 2]


def test_the_sample_is_small():
    assert sum(file.stat().st_size for file in SAMPLE.iterdir()) < 3_000_000


def test_frames_csv_is_a_gaze_table_with_the_same_events(dms, demo_results, tmp_path):
    signs = SAMPLE / "signs.csv"
    assert dms("analyze", demo_results / "frames.csv", "--signs", signs, "--out", tmp_path) == (
        0,
        [],
    )
    again, first = (read_rows(folder / "events.csv") for folder in (tmp_path, demo_results))
    assert [(e["type"], e["start"]) for e in again] == [(e["type"], e["start"]) for e in first]


def test_frames_csv_keeps_what_the_car_reported(dms, tmp_path):
    header = "t,zone,speed_kmh,gear,automated,turn_signal,steering_deg,belted\n"
    cars = ["drive,1,off,0,1", "reverse,0,off,0,1", "drive,0,left,45,0"]
    rows = (f"{i / 10},{'lap' if i % 80 > 40 else 'road'},50,{cars[i // 80]}\n" for i in range(240))
    (tmp_path / "a.csv").write_text(header + "".join(rows))
    first, again = tmp_path / "first", tmp_path / "again"
    assert dms("analyze", tmp_path / "a.csv", "--out", first) == (0, [])
    assert dms("analyze", first / "frames.csv", "--out", again) == (0, [])
    events = read_rows(first / "events.csv")
    levels = [event["level"] for event in events if event["type"] == "long_distraction"]
    assert (levels, read_rows(again / "events.csv")) == (["log", "log", "warning"], events)
    frames = read_rows(again / "frames.csv")
    assert [frames[i]["policy"] for i in (10, 100)] == ["alks", "euro_ncap"]
    assert (frames[190]["readiness_reasons"], frames[190]["steering_deg"]) == ("unbelted", "45.00")


def test_a_table_may_say_only_whether_the_eyes_are_open(dms, tmp_path):
    rows = (f"{i / 10},road,{'1' if i < 20 else '' if i < 30 else 'no'}\n" for i in range(45))
    (tmp_path / "a.csv").write_text("t,zone,eyes_open\n" + "".join(rows))
    assert dms("analyze", tmp_path / "a.csv", "--out", tmp_path) == (0, [])
    states = [row["readiness"] for row in read_rows(tmp_path / "frames.csv")]
    assert states[15::10] == ["ready", "unknown", "not_ready"]
    assert summary(tmp_path)["events"] == {"microsleep": 1}


def test_results_never_overwrite_their_input(dms, tmp_path):
    (tmp_path / "frames.csv").write_text(TABLE)
    status, (line,) = dms("analyze", tmp_path / "frames.csv", "--out", tmp_path)
    assert (status, "overwrite" in line, (tmp_path / "frames.csv").read_text()) == (2, True, TABLE)


def test_several_inputs_never_share_a_folder():
    inputs = [Path(name) for name in ("d/x/a.mp4", "d/y/a.mp4", "d/y/b.mp4", "d/y/b.csv")]
    folders = [folder.as_posix() for folder in output_folders(inputs, Path("out"))]
    assert folders == ["out/x/a", "out/y/a", "out/y/b.mp4", "out/y/b.csv"]


def test_one_bad_input_does_not_stop_the_rest(dms, tmp_path):
    (tmp_path / "b.csv").write_text(TABLE)
    status, lines = dms("analyze", tmp_path / "a.mp4", tmp_path / "b.csv", "--out", tmp_path / "o")
    assert (status, len(lines)) == (2, 1)
    raised = {"long_distraction": 1, "road_center": 1, "addw": 1, "attend": 1}
    assert summary(tmp_path / "o" / "b")["events"] == raised
    assert summary(tmp_path / "o" / "b")["speed_assumed_s"] == 4.9


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (None, [], "no such file"),
        (b"", [], "empty"),
        (b"not a video at all", [], "not a video"),
        (b"x", ["--set", "sleep.slep_s=1"], "did you mean"),
        (b"x", ["--sped", "1"], "--sped"),
        (b"x", ["--speed", "1", "--vehicle", "a.csv"], "not both"),
    ],
)
def test_bad_input_gives_one_line_and_spares_older_results(
    dms, tmp_path, content, options, message
):
    if content is not None:
        (tmp_path / "a.mp4").write_bytes(content)
    (tmp_path / "events.csv").write_text("older")
    status, (line,) = dms("analyze", tmp_path / "a.mp4", "--out", tmp_path, *options)
    assert (status, message in line, (tmp_path / "events.csv").read_text()) == (2, True, "older")


def test_a_truncated_video_keeps_what_was_analysed(dms, tmp_path):
    (tmp_path / "a.mp4").write_bytes((SAMPLE / "video.mp4").read_bytes()[:70_000])
    status, (line,) = dms("analyze", tmp_path / "a.mp4", "--out", tmp_path, "--video")
    assert (status, "cut short" in line) == (2, True)
    assert 20 < len(read_rows(tmp_path / "frames.csv")) == summary(tmp_path)["frames"] < 800
    video = open_input(tmp_path / "annotated.mp4", Settings())
    assert sum(1 for _ in video.samples) == summary(tmp_path)["frames"]


def test_a_faceless_video_says_so_and_keeps_its_rows(dms, tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (10, 120, 160, 3), np.uint8)
    status, (line,) = dms("analyze", write_video(tmp_path / "a.mp4", noise), "--out", tmp_path)
    assert (status, "no face is in view" in line) == (2, True)
    assert [row["readiness"] for row in read_rows(tmp_path / "frames.csv")] == ["unknown"] * 10


def test_an_interrupted_analysis_keeps_its_results(tmp_path):
    def interrupt(done, total):
        if done == 45:
            raise KeyboardInterrupt

    (tmp_path / "a.csv").write_text(TABLE)
    with pytest.raises(KeyboardInterrupt):
        analyze(Job(tmp_path / "a.csv", tmp_path, Settings()), interrupt)
    assert [event["end"] for event in read_rows(tmp_path / "events.csv")] == ["4.400"] * 2
    assert "interrupted" in summary(tmp_path)["problem"]


def test_estimate_measures_each_picture_in_the_cameras_frame(dms, road_frames, tmp_path):
    image = road_frames[0].image
    for name, picture in {"a": image, "=b": image[:, ::-1], "c": np.zeros_like(image)}.items():
        cv2.imwrite(str(tmp_path / f"{name}.png"), picture)
    (tmp_path / "d.png").write_bytes(b"")
    status, (line,) = dms("estimate", tmp_path, "--out", tmp_path / "out.csv")
    assert (status, "d.png" in line) == (2, True)
    mirrored, plain, blank = read_rows(tmp_path / "out.csv")
    assert (mirrored["file"], blank["face"], blank["gaze_yaw_deg"]) == ("'=b.png", "0", "")
    # The sample's camera is 21 degrees to the driver's right.
    assert float(plain["head_yaw_deg"]) == pytest.approx(21, abs=5)
    assert float(mirrored["gaze_yaw_deg"]) == pytest.approx(-21, abs=8)


def test_estimate_measures_from_the_line_of_sight_unless_the_lens_is_stated(
    dms, road_frames, tmp_path
):
    cv2.imwrite(str(tmp_path / "a.png"), road_frames[0].image)
    cv2.imwrite(str(tmp_path / "b.png"), np.roll(road_frames[0].image, 150, axis=1))
    for lens, change in (([], 0), (["--set", "camera.fov_deg=60"], -15)):
        assert dms("estimate", tmp_path, *lens, "--out", tmp_path / "out.csv")[0] == 0
        centred, aside = (float(row["head_yaw_deg"]) for row in read_rows(tmp_path / "out.csv"))
        assert aside - centred == pytest.approx(change, abs=2.5)


def test_analyze_loads_no_ros_and_no_renderer(road_frames, tmp_path):
    video = write_video(tmp_path / "a.mp4", [road_frames[0].image])
    program = (
        "import sys; from dms_tools.cli import main; status = main(sys.argv[1:]);"
        "print(status, {'rclpy', 'torch', 'moderngl'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", program, "analyze", str(video), "--out", str(tmp_path)]
    assert subprocess.check_output(command, text=True).splitlines()[-1] == "0 set()"
