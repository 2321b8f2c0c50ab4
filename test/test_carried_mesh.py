"""What stands in for the mesh and the detector while little changes, and what calls them back."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from helpers import filmed
from hypothesis import given, settings
from hypothesis import strategies as st

from dms_core.geometry import angle_deg
from dms_core.measurements import CameraModel, Frame, Sighting
from dms_core.settings import Settings
from dms_core.stamps import to_ns
from dms_perception.carried_mesh import LONGEST_NS, CarriedMesh
from dms_perception.detector import FaceDetector
from dms_perception.face_shape import FaceShape
from dms_perception.face_stage import FaceStage
from dms_perception.landmarks import INNER_LIPS, OUTER_CORNERS
from dms_perception.mesh import FaceMesh
from dms_perception.model_store import load_models, model_folder
from dms_sim.script import Script


def fitted(frame):
    models = load_models(model_folder(Settings().models))
    return FaceMesh(models).fit(frame.image, FaceDetector(models).find(frame.image, True)[0])


@pytest.fixture(scope="module")
def key(road_frames):
    return road_frames[0], fitted(road_frames[0])


def carried(key, image, after_ns=50_000_000):
    frame, fit = key
    later = replace(frame, stamp_ns=frame.stamp_ns + after_ns, image=image)
    return CarriedMesh(frame, fit).carry_to(later)


@settings(max_examples=25)
@given(
    st.floats(-2, 2), st.floats(-2, 2), st.floats(-2, 2), st.floats(0.98, 1.02), st.floats(0.9, 1.1)
)
def test_the_eyes_follow_a_small_move_to_half_a_pixel(key, across, down, turn_deg, scale, gain):
    frame, fit = key
    move = cv2.getRotationMatrix2D((fit.region.x, fit.region.y), turn_deg, scale)
    move[:, 2] += (across, down)
    (image,) = filmed([gain * cv2.warpAffine(frame.image, move, frame.image.shape[1::-1])])
    expected = fit.landmarks[OUTER_CORNERS, :2] @ move[:, :2].T + move[:, 2]
    assert carried(key, image).landmarks[OUTER_CORNERS, :2] == pytest.approx(expected, abs=0.5)


def test_a_slow_turn_is_followed():
    pytest.importorskip("moderngl", reason="the extra 'sim' is not installed")
    from dms_sim.drive import simulate

    steps = [{"for_s": 0.05, "look": [0, 0]}, {"for_s": 0.25, "look": [4, 0], "head_share": 1}]
    (first, before), *later = simulate(Script(driver=3, steps=steps), {})
    fit = fitted(first)
    carrier = CarriedMesh(first, fit)
    *_, last = (carrier.carry_to(frame) for frame, _ in later)
    forwards = [FaceShape(each.landmarks, first.camera).head.axes[:, 0] for each in (fit, last)]
    true_deg = later[-1][1].pose.head_deg[0] - before.pose.head_deg[0]
    assert (true_deg > 3, angle_deg(*forwards)) == (True, pytest.approx(true_deg, abs=1))


def jumped(image, _):
    return np.roll(image, 14, 1)


def covered(image, fit):
    return cv2.circle(
        image.copy(), (round(fit.region.x) - 20, round(fit.region.y)), 25, (90, 110, 150), -1
    )


def gaping(image, fit):
    centre = fit.landmarks[INNER_LIPS[1], :2].round().astype(int).tolist()
    return cv2.ellipse(image.copy(), centre, (14, 10), 0, 0, 360, (0, 0, 0), -1)


def dimmed(image, _):
    return image // 2


def blank(image, _):
    return np.full_like(image, 90)


@pytest.mark.parametrize("change", [jumped, covered, gaping, dimmed, blank])
def test_any_other_change_calls_for_a_mesh_in_that_frame(key, change):
    assert carried(key, change(key[0].image, key[1])) is None


def test_a_mesh_runs_out_and_a_flat_picture_carries_none(key):
    frame, fit = key
    assert [carried(key, frame.image, ns) is None for ns in (LONGEST_NS, LONGEST_NS + 1)] == [
        False,
        True,
    ]
    flat = replace(frame, image=np.zeros_like(frame.image))
    assert carried((flat, fit), flat.image) is None


def test_a_still_driver_saves_most_networks_and_a_newcomer_is_still_noticed(
    road_frames, monkeypatch
):
    calls = []
    for kind, name in ((FaceMesh, "fit"), (FaceDetector, "find")):
        run = getattr(kind, name)
        monkeypatch.setattr(
            kind, name, lambda *a, run=run, name=name, **k: calls.append(name) or run(*a, **k)
        )
    head = road_frames[0].image[:, 220:420]
    alone = np.tile(head[0, 0], (480, 640, 1))
    alone[:, 190:390] = head
    both = alone.copy()
    both[:, 400:600] = head
    stage, camera = FaceStage(Settings()), CameraModel.from_fov(640, 480, 60)

    def sightings(first, images):
        return [
            stage.step(Frame(to_ns((first + i) / 20), image, camera)).sighting
            for i, image in enumerate(images)
        ]

    sightings(0, filmed([alone] * 40))
    calls.clear()
    assert set(sightings(40, filmed([alone] * 30))) == {Sighting.DRIVER}
    assert (calls.count("fit") <= 5, calls.count("find")) == (True, 0)
    assert sightings(70, [both]) == [Sighting.AMBIGUOUS]
