import json
import os

import numpy as np
import pytest
from helpers import ROAD, ROOT, read_rows
from rig import Camera, Rig

from dms_core.errors import InputError
from dms_core.judgements import Calibration
from dms_decision.profile_keeper import ProfileKeeper
from dms_decision.profile_store import ProfileFile


def kept(folder, name="anna", **given):
    rig = Rig(profile__folder=str(folder), profile__name=name, noise=1.0, **given)
    keeper = ProfileKeeper(rig.stage, rig.settings)
    return rig, keeper, keeper.select(name)


@pytest.fixture
def anna(tmp_path):
    rig, keeper, _ = kept(tmp_path)
    rig.gap_m = 0.006
    rig.drive(130)
    keeper.save(wait=True)
    return tmp_path / "car" / "anna.json"


def test_a_profile_brings_back_all_that_was_learned_from_the_first_frame(anna, tmp_path):
    rig, _, news = kept(tmp_path)
    rig.gap_m = 0.006
    first = rig.look(0.1, "left_mirror", kmh=0)
    assert (first.zone, first.calibration) == ("left_mirror", Calibration.PLACES)
    assert first.eye_openness.value == pytest.approx(1)
    assert rig.stage.finder.patterns.knows("cluster")
    assert rig.stage.learned().model_dump_json() + "\n" == anna.read_text()
    assert news == f"Using the profile {anna}"
    assert anna.stat().st_mode & 0o077 == 0


def test_a_profile_is_not_trusted_from_another_seat_and_then_follows_it(anna, tmp_path):
    rig, keeper, _ = kept(tmp_path)
    rig.seat, before = np.array([-0.15, 0, 0]), anna.read_text()
    assert not rig.look(3, ROAD).calibrated
    assert rig.drive(18).calibrated
    keeper.save(wait=True)
    assert anna.read_text() != before


def test_a_long_first_look_aside_does_not_unseat_a_profile_but_a_moved_camera_does(anna, tmp_path):
    rig, _, _ = kept(tmp_path)
    assert rig.look(20, "left_window").zone == "left_window"
    assert rig.look(0.1, ROAD).zone == "road"
    rig, _, _ = kept(tmp_path)
    rig.cameras = [Camera("a_pillar")]
    rig.drive(108, checks=["left_mirror"])  # From there, the road seems lower.
    assert rig.error_deg() < 1


def test_another_driver_does_not_get_into_the_profile(anna, tmp_path):
    rig, keeper, _ = kept(tmp_path)
    rig.drive(18)
    rig.leave(20)
    keeper.save(wait=True)
    rig.seat, before = np.array([-0.15, 0, 0.05]), anna.read_text()
    rig.drive(120)
    keeper.save(wait=True)
    assert anna.read_text() == before


def test_choosing_another_profile_saves_the_first_and_forgets_it(tmp_path):
    rig, keeper, _ = kept(tmp_path)
    rig.drive(12)
    assert keeper.select("ben").startswith("Beginning")
    assert not rig.look(1, ROAD).calibrated
    keeper.select("anna")
    assert rig.look(0.1, ROAD).calibrated
    assert [path.name for path in (tmp_path / "car").iterdir()] == ["anna.json"]


@pytest.mark.parametrize("name", ["../anna", "a/b", ".hidden", "=1+1", "x" * 51])
def test_a_name_cannot_leave_the_folder(tmp_path, name):
    with pytest.raises(InputError, match="up to 50 letters"):
        kept(tmp_path)[1].select(name)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[: len(text) // 2],
        lambda text: "",
        lambda text: "\0" * len(text),
        lambda text: "[]",
        lambda text: text.replace('"cluster":', '"clustre":'),
        lambda text: text.replace('"lid_gap_m":0.006', '"lid_gap_m":NaN'),
        lambda text: text.replace('"side"', '"site"'),
    ],
)
def test_a_damaged_profile_is_set_aside_and_never_overwritten(anna, tmp_path, damage):
    broken = damage(anna.read_text())
    for number in (1, 2):
        anna.write_text(broken)
        rig, keeper, news = kept(tmp_path)
        assert f"kept as anna.json.damaged-{number}" in news
        rig.drive(12)
        keeper.save(wait=True)
    assert [path.read_text() for path in anna.parent.glob("*damaged*")] == [broken] * 2
    assert json.loads(anna.read_text())["format_version"] == 1


def test_a_profile_of_a_newer_release_or_another_cabin_is_refused_and_left(anna, tmp_path):
    with pytest.raises(InputError, match=r"zone\.cabin_file"):
        kept(tmp_path, zone__cabin_file="lorry")
    anna.write_text('{"format_version": 2}')
    with pytest.raises(InputError, match="newer release"):
        kept(tmp_path)
    assert list(anna.parent.iterdir()) == [anna]


@pytest.mark.parametrize("cut_at", [1, 2])
def test_a_power_cut_leaves_a_whole_profile(anna, tmp_path, monkeypatch, cut_at):
    rig, keeper, _ = kept(tmp_path)
    rig.drive(30)
    before, on_disk_when_synced = anna.read_text(), []

    def sync(_):
        on_disk_when_synced.append(anna.read_text())
        if len(on_disk_when_synced) == cut_at:
            raise OSError(5, "Input/output error")

    monkeypatch.setattr(os, "fsync", sync)
    keeper.save(wait=True)
    # The new file is flushed before it takes the old one's name, and its folder after.
    assert [text == before for text in on_disk_when_synced] == [True, False][:cut_at]
    assert ProfileFile(rig.settings).load()


def test_a_running_stage_takes_up_a_new_calibration_and_does_not_overwrite_it(anna, tmp_path):
    rig, keeper, _ = kept(tmp_path)
    rig.drive(30)
    other = ProfileFile(rig.settings)
    other.save(other.load().model_copy(update={"checks": {}}))
    written = anna.read_text()
    keeper.save(wait=True)
    assert anna.read_text() == written
    assert not rig.stage.finder.places.centres


def test_analysis_reads_a_profile_and_leaves_it_as_it_is(anna, tmp_path, dms):
    table, before = tmp_path / "gaze.csv", anna.read_bytes()
    table.write_text("t,gaze_yaw_deg,gaze_pitch_deg\n0,0,0\n0.1,0,0\n")
    options = (table, "--out", tmp_path / "out", "--set", f"profile.folder={tmp_path}")
    assert dms("analyze", *options, "--profile", "anna") == (0, [])
    assert read_rows(tmp_path / "out" / "frames.csv")[0]["calibration"] == "places"
    assert anna.read_bytes() == before
    status, (line,) = dms("analyze", *options, "--profile", "ann")
    assert (status, line.endswith("there are anna")) == (2, True)


def test_the_first_format_still_opens():
    folder = ROOT / "test" / "stored"
    given = {
        "profile__folder": str(folder),
        "profile__name": "format_1",
        "profile__car": "profiles",
    }
    profile = ProfileFile(Rig(zone__cabin_file="zones_4", **given).settings).load()
    rig = Rig(profile=profile, zone__cabin_file="zones_4")
    seen = rig.look(0.2, "cluster")
    assert (seen.zone, seen.calibration) == ("cluster", Calibration.GUIDED)
