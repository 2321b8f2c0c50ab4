"""The pupil's size on rendered drivers: right, or absent."""

from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np
import pytest
from helpers import read_rows

from dms_core.geometry import unit
from dms_core.measurements import Direction, Face, Gaze, Sighting
from dms_core.settings import Settings
from dms_perception.eye_crops import eye_regions
from dms_perception.face_stage import FaceStage
from dms_perception.gaze_stage import GazeStage
from dms_perception.pupil import PupilWatch, pupil_diameter_mm
from dms_sim.lighting import Light
from dms_sim.script import Script

pytest.importorskip("moderngl", reason="the extra 'sim' is not installed")

# The middle of a 1920x1080 picture at 60°: about 31 pixels across the iris.
SHARP = {"width": 640, "height": 640, "fov_deg": 21.8, "infrared": True, "driver": 1}
LIGHT_IRIS, DARK_IRIS = 22, 19


@lru_cache(maxsize=None)
def stages():
    return FaceStage(Settings()), GazeStage(Settings())


def seen(eyes="open", **changes):
    from dms_sim.drive import simulate

    steps = [{"for_s": 1, "look": [0, -10], "eyes": eyes}]
    ((frame, truth),) = simulate(Script(**{**SHARP, **changes}, fps=1, steps=steps), {})
    face = stages()[0].still(frame)
    assert face.landmarks is not None
    return frame, face, stages()[1].step(face), truth.pupil_mm


def set_glow(monkeypatch, glow):
    draw = Light.draw
    monkeypatch.setattr(Light, "draw", lambda *given: replace(draw(*given), pupil_glow=glow))


@pytest.fixture(scope="module")
def clear_view():
    view = seen(pupil_mm=4.5)[:3]
    assert pupil_diameter_mm(*view) == pytest.approx(4.5, abs=0.5)
    return view


@pytest.mark.parametrize("pupil_mm", [2.5, 4.0, 6.5, None])
def test_a_dark_pupil_is_measured_in_infrared(pupil_mm):
    *view, truth_mm = seen(pupil_mm=pupil_mm)
    assert truth_mm == pytest.approx(pupil_mm or truth_mm)
    assert pupil_diameter_mm(*view) == pytest.approx(truth_mm, rel=0.1)


def test_a_bright_pupil_is_measured_in_decoded_video_too(monkeypatch):
    set_glow(monkeypatch, 0.7)
    frame, face, gaze, _ = seen(pupil_mm=5)
    for image in (frame.image, cv2.cvtColor(frame.image, cv2.COLOR_GRAY2BGR)):
        size_mm = pupil_diameter_mm(replace(frame, image=image), face, gaze)
        assert size_mm == pytest.approx(5, abs=0.5)


def test_in_daylight_only_a_light_iris_shows_its_pupil():
    light, dark = (seen(infrared=False, driver=d, pupil_mm=4)[:3] for d in (LIGHT_IRIS, DARK_IRIS))
    assert pupil_diameter_mm(*light) == pytest.approx(4, abs=0.5)
    assert pupil_diameter_mm(*dark) is None


def test_among_many_people_and_cameras_no_number_is_far_out():
    errors = []
    for driver in range(20, 36):
        *view, truth_mm = seen(
            driver=driver,
            infrared=driver % 4 > 0,
            glasses=("none", "clear", "dark")[driver % 3],
            harshness=driver % 2 * 0.5,
        )
        size_mm = pupil_diameter_mm(*view)
        errors += [] if size_mm is None else [abs(size_mm - truth_mm)]
    assert len(errors) >= 5
    assert (np.mean(errors) < 0.35, max(errors) < 0.8) == (True, True)


@pytest.mark.parametrize(
    "changes", [{"width": 640, "height": 480, "fov_deg": 60}, {"eyes": "closed"}], ids=str
)
def test_a_coarse_picture_or_shut_eyes_give_nothing(changes):
    assert pupil_diameter_mm(*seen(pupil_mm=6, **changes)[:3]) is None


def blurred(image, _):
    return cv2.GaussianBlur(image, (0, 0), 2.5)


def noisy(image, _):
    return np.random.default_rng(0).normal(image, 50).clip(0, 255).astype(np.uint8)


def faint(image, _):
    return image // 16


def glaring(image, face):
    image = image.copy()
    for eye in eye_regions(face.landmarks):
        cv2.circle(image, (round(eye.x), round(eye.y)), 9, 255, -1)
    return image


def cut_off(image, _):
    return image[:100]


@pytest.mark.parametrize("spoil", [blurred, noisy, faint, glaring, cut_off])
def test_a_spoiled_picture_gives_nothing_though_the_gaze_is_sure(clear_view, spoil):
    frame, face, gaze = clear_view
    assert pupil_diameter_mm(replace(frame, image=spoil(frame.image, face)), face, gaze) is None


@pytest.mark.parametrize(
    ("pupil_mm", "expected"), [(4.5, pytest.approx(4.5, abs=0.5)), (2.5, None)]
)
def test_one_eye_is_enough_unless_its_pupil_could_be_a_fleck(pupil_mm, expected):
    frame, face, gaze, _ = seen(pupil_mm=pupil_mm)
    frame.image[:, :320] = 0
    assert pupil_diameter_mm(frame, face, gaze) == expected


def test_an_oblique_eye_or_no_face_gives_nothing(clear_view):
    frame, face, gaze = clear_view
    aside = replace(gaze, gaze=Direction(unit(np.array([1.2, 0.0, -1.0])), 3.0))
    assert pupil_diameter_mm(frame, face, aside) is None
    nobody = Face(0, frame.camera, Sighting.NO_FACE), Gaze(0, Sighting.NO_FACE)
    assert pupil_diameter_mm(frame, *nobody) is None


def test_a_size_counts_only_if_the_frames_before_bear_it_out():
    sizes = [5.0, 5.1, 4.9, 2.1, None, 2.1, 5.0, 4.8, 4.4, 4.1]
    watch = PupilWatch()
    said = [watch.confirmed(50_000_000 * frame, size) for frame, size in enumerate(sizes)]
    assert said == [None, None, 4.9, None, None, None, 5.0, 4.8, 4.4, None]
    assert watch.confirmed(9_000_000_000, 4.1) is None


def test_the_truth_ends_with_the_pupil_of_the_script(dms, tmp_path):
    steps = "steps: [{for_s: 1}, {for_s: 1, hidden: true}]"
    (tmp_path / "script.yaml").write_text(
        f"{{fps: 1, width: 64, height: 64, pupil_mm: 5, {steps}}}"
    )
    assert dms("simulate", tmp_path / "script.yaml", "--out", tmp_path)[0] == 0
    last_two = [list(row.items())[-2:] for row in read_rows(tmp_path / "truth.csv")]
    assert last_two == [[("face", "1"), ("pupil_mm", "5.00")], [("face", "0"), ("pupil_mm", "")]]
