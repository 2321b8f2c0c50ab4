"""The shipped network, behind the real mesh, on people whom it never trained on."""

from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import onnx
import pytest

from dms_core.configuration import settings_from
from dms_core.errors import InputError
from dms_core.geometry import angle_deg, direction, yaw_pitch
from dms_core.measurements import CameraModel, Frame
from dms_core.settings import GazeSettings, Settings
from dms_perception.eye_crops import HEIGHT, WIDTH, cut_eye
from dms_perception.eye_network import SHIPPED, EyeNetwork
from dms_perception.face_stage import FaceStage
from dms_perception.gaze_stage import GazeStage
from dms_perception.patches import Region
from dms_sim.lighting import Light
from dms_sim.person import Outfit, Person, Pose
from dms_sim.renderer import Renderer
from dms_sim.view import CAMERA_PLACES, View

SEEDS = range(20, 26)
AHEAD = Pose((0, 0, 0), direction(0, 0))


@pytest.fixture(scope="module")
def film():
    """Gives what the gaze stage makes of a posed person, and the gaze in the cabin frame."""
    pytest.importorskip("moderngl", reason="the extra 'sim' is not installed")
    face, gaze = FaceStage(Settings()), GazeStage(Settings())
    camera = CameraModel.from_fov(400, 400, 32)

    def measure(seed, pose, kind="day", place="column", outfit=None, aside_m=0.0):
        position, target = np.array(CAMERA_PLACES[place])
        view = View(camera, position, target + (0, aside_m, 0))
        light = Light.draw(kind, position, np.random.default_rng(seed))
        image, _ = renderer.render(view, light, [Person(seed, outfit).posed(pose)])
        seen = gaze.step(face.still(Frame(0, image, camera)))
        return seen, seen.gaze and view.cabin_from_optical @ seen.gaze.vector

    with closing(Renderer(400, 400)) as renderer:
        yield measure


@pytest.mark.parametrize(("kind", "place"), [("day", "column"), ("infrared", "mirror")])
def test_a_glance_down_with_the_eyes_alone_is_seen_at_its_size(film, kind, place):
    down = replace(AHEAD, gaze=direction(0, -25))
    pitches = [[yaw_pitch(film(s, p, kind, place)[1])[1] for p in (AHEAD, down)] for s in SEEDS]
    drops = -np.diff(pitches)
    assert drops.min() > 15
    assert drops.mean() == pytest.approx(25, abs=4)


def test_the_gaze_is_right_with_the_head_turned_and_tilted_off_the_axis(film):
    pose = Pose((20, -5, 18), direction(-12, 6))
    errors = [angle_deg(film(seed, pose, aside_m=0.06)[1], pose.gaze) for seed in SEEDS]
    assert np.mean(errors) < 7


@pytest.mark.parametrize("kind", ["day", "infrared"])
@pytest.mark.parametrize("glasses", ["none", "clear"])
def test_a_look_at_the_lap_is_told_from_shut_eyes(film, kind, glasses):
    lap, shut = Pose((0, -22, 0), direction(-8, -50)), replace(AHEAD, openness=0.0)
    for seed in SEEDS[:3]:
        looking, sleeping = (film(seed, p, kind, outfit=Outfit(glasses))[0] for p in (lap, shut))
        assert looking.lid_gap_m.value > 0.003
        assert (sleeping.lid_gap_m.value < 0.001, sleeping.gaze) == (True, None)


def test_eyes_behind_sunglasses_are_neither_open_nor_shut(film):
    outfit = Outfit("dark")
    seeds = [
        s for s in range(30) if Person(s, outfit).glasses.uniforms["transmission_colour"][0] < 0.01
    ]
    assert len(seeds) > 3
    assert [film(seed, AHEAD, outfit=outfit)[0].lid_gap_m for seed in seeds] == [None] * len(seeds)


def test_a_wink_is_no_closure(film):
    assert all(film(seed, replace(AHEAD, wink=1.0))[0].lid_gap_m.value > 0.005 for seed in SEEDS)


def test_a_mirror_image_gives_the_mirrored_gaze(road_frames):
    crops = FaceStage(Settings()).still(road_frames[0]).eye_crops
    network = EyeNetwork(GazeSettings())
    plain = network.read(crops, direction(20, 5))
    mirrored = network.read(crops[::-1, :, ::-1], direction(-20, 5))
    assert mirrored.gaze.vector == pytest.approx(plain.gaze.vector * (1, -1, 1), abs=1e-4)
    assert mirrored.lid_gap_m.value == pytest.approx(plain.lid_gap_m.value, abs=1e-6)


@pytest.mark.parametrize("level", [0, 40, 128, 255])
def test_a_blank_crop_shows_no_eye(level):
    noise = np.random.default_rng(0).normal(0, 2, (2, HEIGHT, WIDTH))
    crops = (level + noise).clip(0, 255).astype(np.uint8)
    assert EyeNetwork(GazeSettings()).read(crops, direction(0, 0)) is None


@pytest.mark.parametrize(
    ("gaps_mm", "reach_mm", "visible", "expected_mm"),
    [
        ((0, 0), 2.0, 0.3, 0),  # smooth lids with no lashes
        ((0, 0), 3.5, 0.3, None),
        ((0, 0), 3.5, 0.9, 0),
        ((0, 0), 5.0, 0.9, None),  # glare
        ((9, 9), 1.0, 0.3, None),
        ((9, 0), 1.0, 0.9, 9),  # a wink
        ((6, 0), 2.0, 0.9, 3),
    ],
)
def test_which_readings_count(gaps_mm, reach_mm, visible, expected_mm):
    outputs = ([0, 0], 0.1, [0, 0], gaps_mm, [reach_mm] * 2, [visible] * 2)
    network = EyeNetwork(GazeSettings())
    network._session = SimpleNamespace(run=lambda *_: [np.array([each]) for each in outputs])
    reading = network.read(np.zeros((2, HEIGHT, WIDTH)), direction(0, 0))
    assert (reading and round(1000 * reading.lid_gap_m.value)) == expected_mm


def test_a_large_face_is_averaged_down():
    noise = np.random.default_rng(0).integers(0, 256, (400, 400), np.uint8)
    assert cut_eye(noise, Region(200, 200, 4 * WIDTH)).std() < 0.3 * noise.std()


def test_the_network_is_small_and_loads_on_a_xavier():
    model = onnx.load(str(SHIPPED))
    assert SHIPPED.stat().st_size <= 3_000_000
    assert (model.ir_version, model.opset_import[0].version) == (8, 16)


@pytest.mark.parametrize(
    ("metadata", "message"),
    [({}, "not a network from"), ({"dms_network": "eye", "format_version": "2"}, "newer release")],
)
def test_a_foreign_model_is_refused(tmp_path, metadata, message):
    model = onnx.load(str(SHIPPED))
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, str(tmp_path / "other.onnx"))
    with pytest.raises(InputError, match=message):
        GazeStage(settings_from({"gaze.model": str(tmp_path / "other.onnx")}))


@pytest.mark.parametrize(("content", "message"), [(None, "No such"), (b"PK", "not a usable ONNX")])
def test_a_missing_or_broken_model_is_explained(tmp_path, content, message):
    if content:
        (tmp_path / "eye.onnx").write_bytes(content)
    with pytest.raises(InputError, match=message):
        EyeNetwork(GazeSettings(model=str(tmp_path / "eye.onnx")))


def test_a_face_message_with_the_iris_points_of_release_0_1_reads_the_same(road_frames):
    face, stage = FaceStage(Settings()).still(road_frames[0]), GazeStage(Settings())
    longer = replace(face, landmarks=np.vstack([face.landmarks, face.landmarks[:10]]))
    assert stage.step(longer).gaze.vector == pytest.approx(stage.step(face).gaze.vector)
