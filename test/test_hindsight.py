"""`--hindsight`: the calibration of the whole drive applies from its first frame."""

import numpy as np
import pytest
from helpers import LAP, ROAD, SAMPLE, read_rows, write_video
from rig import Rig
from study_tables import studied

from dms_core.geometry import yaw_pitch
from dms_core.stamps import to_seconds
from dms_core.vehicle import KMH, VehicleState
from dms_decision.hindsight import FirstPass


def in_hindsight(rig, kmh=50):
    """What the rig's cameras saw, through both passes."""

    def run(stage):
        for number, seen in rig.seen:
            stage.add_vehicle(VehicleState(seen.stamp_ns, kmh * KMH))
            yield from stage.step_camera(number, seen)

    first = FirstPass(rig.settings, None)
    list(run(first))
    return {round(to_seconds(each.stamp_ns), 1): each for each in run(first.second_pass())}


def error_deg(attention):
    return np.hypot(*yaw_pitch(attention.gaze.vector))


@pytest.mark.parametrize("cameras", [["a_pillar"], ["column", "mirror"]], ids=str)
def test_straight_ahead_and_the_lids_are_known_from_the_first_frame(cameras):
    rig = Rig(*cameras)
    rig.gap_m, rig.offset = 0.006, (3, -5)
    rig.look(1, "left_mirror")
    rig.drive(30)
    seen = in_hindsight(rig)
    assert not rig.decisions[0].driver.attention.calibrated
    assert all(each.calibrated for each in seen.values())
    assert (seen[0.1].zone, seen[0.1].eye_openness.value) == ("left_mirror", pytest.approx(1))
    assert error_deg(seen[2.0]) < 1


def test_each_side_of_a_knock_has_its_own_calibration():
    rig = Rig()
    rig.drive(30)
    rig.cameras[0].knock(15, 5)
    rig.drive(30)
    seen = in_hindsight(rig)
    assert not rig.since(36)[0].driver.attention.calibrated
    assert [error_deg(seen[t]) < 1 for t in (1.0, 29.0, 37.0, 59.0)] == [True] * 4


def test_a_new_driver_is_calibrated_from_when_they_sat_down():
    rig = Rig()
    rig.drive(30)
    rig.leave(10)
    rig.seat, rig.offset, rig.gap_m = np.array([-0.15, 0, 0.05]), (0, 8), 0.006
    rig.drive(30)
    seen = in_hindsight(rig)
    assert [error_deg(seen[t]) < 1 for t in (29.0, 41.0)] == [True, True]
    assert [seen[t].eye_openness.value for t in (29.0, 41.0)] == pytest.approx([1, 1])


def test_a_phone_that_passed_for_the_road_is_a_phone_in_hindsight():
    rig = Rig()
    rig.look(15, (0, -30))
    assert rig.look(1, (0, -30)).zone == "road"
    rig.drive(90)
    seen = in_hindsight(rig)
    assert (seen[5.0].zone != "road", error_deg(seen[100.0]) < 1) == (True, True)


def test_a_drive_that_never_calibrates_stays_unknown():
    rig = Rig()
    rig.look(20, ROAD, kmh=0)
    assert {each.zone for each in in_hindsight(rig, kmh=0).values()} == {"unknown"}


def test_a_tables_mirror_is_where_it_was_found_from_the_first_check(tmp_path):
    story = [(5, "0,0"), (0.8, "40,2")] * 8 + [(1, "0,0"), (4, "{},{}".format(*LAP))]
    given = {"hz": 20, "header": "gaze_yaw_deg,gaze_pitch_deg", "speed": 60}
    live, later = (studied(tmp_path, *story, hindsight=way, **given) for way in (False, True))
    assert (
        live.measures["zone.left_mirror.glances"] < later.measures["zone.left_mirror.glances"] == 8
    )
    assert later.summary["events"]["long_distraction"] == 1


def test_kept_measurements_give_what_a_second_look_at_the_pictures_gives(
    dms, road_frames, tmp_path
):
    images = [frame.image for frame in road_frames]
    video = write_video(tmp_path / "a.mp4", [*images, np.zeros_like(images[0])])
    given = (video, "--hindsight", "--set", "zone.calibration_s=1", "--out")
    assert dms("analyze", *given, tmp_path / "kept") == (0, [])
    assert dms("analyze", "--video", *given, tmp_path / "again") == (0, [])
    kept = read_rows(tmp_path / "kept" / "frames.csv")
    assert (kept == read_rows(tmp_path / "again" / "frames.csv"), kept[0]["zone"]) == (True, "road")


def test_an_input_that_breaks_off_is_reported_as_without_hindsight(dms, tmp_path):
    (tmp_path / "a.mp4").write_bytes((SAMPLE / "video.mp4").read_bytes()[:70_000])
    status, (line,) = dms("analyze", tmp_path / "a.mp4", "--hindsight", "--out", tmp_path)
    assert (status, "cut short" in line, len(read_rows(tmp_path / "frames.csv")) > 20) == (
        2,
        True,
        True,
    )
