"""The real networks, on pictures made from the sample drive."""

import logging
from dataclasses import replace

import cv2
import numpy as np
import pytest
from helpers import filmed

from dms_core.geometry import angle_deg, rotation
from dms_core.measurements import CameraModel, Frame, Sighting
from dms_core.settings import Settings
from dms_core.stamps import to_ns
from dms_perception.eye_crops import eye_regions
from dms_perception.face_shape import FaceShape, fit_rigid
from dms_perception.face_stage import FaceStage
from dms_perception.gaze_stage import GazeStage


def watch(images):
    stage = FaceStage(Settings())
    height, width = images[0].shape[:2]
    camera = CameraModel(width, height, 554, 554, width / 2, height / 2)  # The sample's lens.
    return [stage.step(Frame(to_ns(i / 10), image, camera)) for i, image in enumerate(images)]


def with_faces_at(frame, *columns):
    canvas = np.tile(frame.image[0, 0], (480, 1280, 1))
    for column in columns:
        canvas[60:400, column - 100 : column + 100] = frame.image[60:400, 220:420]
    return canvas


def test_the_rigid_fit_recovers_a_turn_and_a_scale():
    shape = np.random.default_rng(0).normal(size=(30, 3))
    shape -= shape.mean(0)
    fit = fit_rigid(shape, 3 * shape @ rotation(40, -20, 10).T + 5)
    assert fit.axes == pytest.approx(rotation(40, -20, 10))
    assert (fit.scale, fit.misfit) == pytest.approx((3, 0))


def test_the_distance_is_right_in_colour_and_in_grey(road_frames):
    image = road_frames[0].image
    for picture in (image, cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)):
        seen = GazeStage(Settings()).step(watch([picture] * 3)[-1])
        assert np.linalg.norm(seen.head.position) == pytest.approx(0.7, abs=0.08)
        assert 0.005 < seen.lid_gap_m.value < 0.014


@pytest.mark.parametrize("fisheye", [False, True])
def test_a_stated_lens_is_undone(road_frames, fisheye):
    face = watch([road_frames[0].image])[0]
    shifted = face.landmarks + np.array([200, 60, 0], np.float32)
    plain, terms = face.camera, np.array([-0.3, 0.1, 0.0, 0.0])
    rays = np.column_stack([(shifted[:, :2] - (plain.cx, plain.cy)) / plain.fx, np.ones(468)])
    matrix = np.array([[plain.fx, 0, plain.cx], [0, plain.fy, plain.cy], [0, 0, 1]])
    project = cv2.fisheye.projectPoints if fisheye else cv2.projectPoints
    bent = shifted.copy()
    bent[:, :2] = project(rays[:, None], np.zeros(3), np.zeros(3), matrix, terms)[0][:, 0]
    bent[:, 2] *= bent[:, :2].std(0).mean() / shifted[:, :2].std(0).mean()  # as the mesh scales it
    lens = replace(plain, distortion=tuple(terms), fisheye=fisheye)
    truth = FaceShape(shifted, plain).position
    assert FaceShape(bent, lens).position == pytest.approx(truth, abs=0.02)
    assert FaceShape(bent, plain).position != pytest.approx(truth, abs=0.02)


def test_a_passenger_is_ignored_before_beside_and_after_the_driver(road_frames):
    alone, both = with_faces_at(road_frames[0], 300), with_faces_at(road_frames[0], 300, 950)
    faces = watch(filmed([alone] * 5 + [both] * 10 + [alone] * 30 + [both] * 3))
    others, driver = Sighting.OTHERS_ONLY, Sighting.DRIVER
    assert [f.sighting for f in faces] == [others] * 5 + [driver] * 10 + [others] * 30 + [
        driver
    ] * 3
    assert all(f.landmarks[:, 0].min() > 800 for f in faces if f.sighting is driver)


def test_two_possible_drivers_are_reported_in_the_log(road_frames, caplog):
    with caplog.at_level(logging.WARNING, "dms"):
        faces = watch([with_faces_at(road_frames[0], 560, 770)] * 5)
    assert {face.sighting for face in faces} == {Sighting.AMBIGUOUS}
    assert ["two faces" in record.message for record in caplog.records] == [True]


@pytest.mark.parametrize(("level", "sighting"), [(2, Sighting.TOO_DARK), (120, Sighting.BLOCKED)])
def test_a_blank_picture_is_named_and_the_face_is_found_again(road_frames, level, sighting):
    image = road_frames[0].image
    faces = watch([image, np.full_like(image, level), image])
    assert [face.sighting for face in faces] == [Sighting.DRIVER, sighting, Sighting.DRIVER]
    assert GazeStage(Settings()).step(faces[1]).head is None


@pytest.mark.parametrize("cover", [(15, 15, 15), (120, 140, 190)], ids=["sunglasses", "skin"])
def test_covered_eyes_are_unknown_and_the_head_stands_in(road_frames, cover):
    image = road_frames[0].image
    covered = image.copy()
    for eye in eye_regions(watch([image])[0].landmarks):
        cv2.circle(covered, (round(eye.x), round(eye.y)), round(0.55 * eye.width), cover, -1)
    seen = GazeStage(Settings()).step(watch([image, covered, covered])[-1])
    assert seen.lid_gap_m is None
    assert angle_deg(seen.gaze.vector, seen.head.axes[:, 0]) < 0.01
    assert seen.gaze.sigma_deg > 10


def test_a_head_that_lifts_quickly_is_not_taken_for_a_smaller_face():
    pytest.importorskip("moderngl", reason="the extra 'sim' is not installed")
    from dms_sim.drive import simulate
    from dms_sim.script import Script

    steps = [{"for_s": 0.2}, {"for_s": 1.2, "look": [14, -45], "head_share": 0.85}, {"for_s": 1}]
    script = Script(fps=10, camera="mirror", driver=1000, steps=steps)
    stage = FaceStage(Settings())
    faces = [stage.step(frame) for frame, _ in simulate(script, {"road": (0, 0)})]
    distances = [FaceShape(f.landmarks, f.camera).position[2] for f in (faces[0], *faces[-5:])]
    assert distances == pytest.approx([distances[0]] * 6, rel=0.08)
