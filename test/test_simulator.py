import numpy as np
import pytest
from helpers import SAMPLE, read_rows

from dms_core.geometry import yaw_pitch
from dms_core.settings import Settings
from dms_decision.cabin import load_cabin
from dms_sim.behaviour import act
from dms_sim.script import Script, read_script

SCRIPT = """
{fps: 10, camera: centre, side: right, fov_deg: 90, infrared: true, driver: 5, passenger: 8,
 steps: [{for_s: 0.5, hidden: true}, {for_s: 1, speed_kmh: 60, sign: {type: stop}},
         {for_s: 1, yawn: true}]}
"""


@pytest.fixture
def script(tmp_path):
    pytest.importorskip("moderngl", reason="the extra 'sim' is not installed")
    (tmp_path / "script.yaml").write_text(SCRIPT)
    return tmp_path / "script.yaml"


def test_the_sample_truth_is_what_its_script_gives():
    moments = act(read_script(SAMPLE / "script.yaml"), load_cabin(Settings()).centres)
    rows = read_rows(SAMPLE / "truth.csv")
    stored = [(float(row["gaze_yaw_deg"]), float(row["gaze_pitch_deg"])) for row in rows]
    assert np.array([yaw_pitch(m.pose.gaze) for m in moments]) == pytest.approx(
        np.array(stored), abs=0.01
    )


def test_a_video_and_a_bag_of_one_script_tell_the_same_story(dms, script, tmp_path):
    video, bag = tmp_path / "video", tmp_path / "bag"
    assert dms("simulate", script, "--out", video)[0] == 0
    assert dms("simulate", script, "--out", bag, "--bag")[0] == 0
    truth = read_rows(video / "truth.csv")
    assert truth == read_rows(bag / "truth.csv")
    tables = ["--vehicle", video / "vehicle.csv", "--signs", video / "signs.csv"]
    filmed = [video / "video.mp4", *tables, "--camera-info", video / "camera.yaml"]
    for source in (filmed, [bag / "bag"]):
        assert dms("analyze", *source, "--set", "driver.side=right", "--out", tmp_path)[0] == 0
        frames = read_rows(tmp_path / "frames.csv")
        assert [row["face"] for row in frames] == [row["face"] for row in truth]
        assert [float(frames[i]["speed_kmh"]) for i in (0, -1)] == [72, 60]
        assert float(frames[10]["mouth_opening"]) < 0.2 < float(frames[20]["mouth_opening"])
    assert "never overwritten" in dms("simulate", script, "--out", bag, "--bag")[1][0]


def test_a_lean_moves_the_driver_and_a_repeated_step_can_reuse_its_frames():
    pytest.importorskip("moderngl", reason="the extra 'sim' is not installed")
    from dms_sim.drive import simulate

    steps = [{"for_s": 1}, {"for_s": 1, "look": [-50, -30], "lean_m": [0, -0.2, 0]}] * 2
    small = {"fps": 2, "width": 128, "height": 96, "reuse_frames": True}
    drive = list(simulate(Script(**small, steps=steps), {"road": (0, 0)}))
    poses = [moment.pose for _, moment in drive]
    assert [poses[i].seat[1] for i in (1, 3, 5)] == pytest.approx([0, -0.2, 0], abs=0.02)
    assert (poses[7] is poses[3], poses[5] is poses[1]) == (True, False)
    changes = [abs(drive[7][0].image - drive[i][0].image.astype(float)).mean() for i in (3, 5)]
    assert changes[0] < changes[1] / 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps: [{for_s: 1, look: moon}]", "step 1 looks at 'moon'"),
        ("steps: [{for_s: 1, look: sign}]", "needs a sign"),
        ("steps: [{for_s: 99999}]", "limit"),
        ("steps: [{for_s: 1, eye: closed}]", "steps.0.eye: no such key"),
    ],
)
def test_a_bad_script_is_explained(dms, tmp_path, text, message):
    (tmp_path / "script.yaml").write_text(text)
    status, (line,) = dms("simulate", tmp_path / "script.yaml", "--out", tmp_path / "out")
    assert (status, message in line, (tmp_path / "out").exists()) == (2, True, False)
