import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dms_core.geometry import direction
from dms_core.settings import GazeSettings
from dms_perception.eye_crops import HEIGHT, WIDTH
from dms_perception.eye_network import EyeNetwork
from dms_training.eye import batches, examples


def marked_examples(count):
    """Each patch has a bright dot on its iris, 10 pixels right of the centre, where it looks."""
    made = np.zeros(count, examples.EXAMPLE)
    rows, columns = np.mgrid[: examples.PATCH_HEIGHT, : examples.PATCH_WIDTH]
    x = (examples.PATCH_WIDTH - 1) / 2 + 10 * examples.PATCH_ZOOM
    made["patches"] = 40 + 200 * (np.hypot(columns - x, rows - (examples.PATCH_HEIGHT - 1) / 2) < 4)
    made["keypoints"][:, :, 1] = (10, 0)
    made["gaze"] = made["head"] = made["mesh_head"] = direction(30, 0)
    made["gap_mm"], made["clearness"] = 9, 1
    return made


def test_the_labels_move_with_the_pictures():
    batch = batches.make_batch(marked_examples(128), np.random.default_rng(0))
    eyes, keypoints = batch["eyes"][:, 0], batch["keypoints"][:, 0]
    bright = [np.argwhere(eye > (eye.max() + np.median(eye)) / 2).mean(0)[::-1] for eye in eyes]
    misses = bright - np.array([WIDTH - 1, HEIGHT - 1]) / 2 - keypoints[:, 1]
    assert np.median(np.linalg.norm(misses, axis=1)) < 0.3
    right, down = (keypoints[:, 1] - keypoints[:, 0]).T
    _, gaze_right, gaze_up = batch["gaze"].T
    assert np.arctan2(gaze_up, gaze_right) == pytest.approx(np.arctan2(-down, right), abs=0.03)


@given(st.integers(4, 999), st.integers(0, 99))
def test_a_pair_is_two_examples_of_one_person(count, seed):
    first, second = batches.choose_pairs(count, 20, np.random.default_rng(seed)).reshape(-1, 2).T
    assert np.array_equal(first // examples.PER_PERSON, second // examples.PER_PERSON)
    assert ((first != second).all(), max(*first, *second) < count) == (True, True)


@pytest.fixture
def training():
    pytest.importorskip("torch", reason="the extra 'train' is not installed")
    from dms_training.eye import training

    return training


def test_muon_evens_out_a_gradient_even_with_dead_rows(training):
    import torch

    from dms_training.optimiser import _evened

    torch.manual_seed(0)
    for _ in range(50):
        gradient = torch.randn(48, 200)
        gradient[:16] *= 10 ** (-10 - 35 * torch.rand(16, 1))
        strengths = torch.linalg.svdvals(_evened(gradient.T)) / 200**0.5
        assert strengths.tolist() == pytest.approx([1] * 32 + [0] * 16, abs=0.01)


def test_a_run_that_diverges_stops_and_spares_its_checkpoint(training, tmp_path):
    data = marked_examples(8)
    data["gaze"] = np.nan
    with pytest.raises(FloatingPointError, match="at step 1"):
        training.train([data], training.Recipe(1, 8, 1), tmp_path / "a.npz", lambda *_: None)
    assert not list(tmp_path.iterdir())


def test_a_stopped_run_resumes_to_the_same_weights(training, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "_CHECKPOINT_STEPS", 2)
    recipe, data = training.Recipe(seed=1, faces=8, steps=4), marked_examples(8)

    def stop(step, _):
        if step == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        training.train([data], recipe, tmp_path / "stopped.npz", stop)
    steps = []
    resumed = training.train([data], recipe, tmp_path / "stopped.npz", lambda s, _: steps.append(s))
    whole = training.train([data], recipe, tmp_path / "whole.npz", lambda *_: None)
    assert steps == [3, 4]
    assert all(a.equal(b) for a, b in zip(resumed.parameters(), whole.parameters()))


def test_the_command_makes_a_network_that_has_learned_its_examples(training, dms, tmp_path):
    pytest.importorskip("moderngl", reason="the extra 'sim' is not installed")
    out = tmp_path / "eye.onnx"
    assert dms("train", "eye", tmp_path, "--out", out, "--faces", 8, "--steps", 120)[0] == 0
    (shard,) = tmp_path.glob("eyes-*.npy")
    batch = batches.make_batch(np.load(shard).repeat(4), np.random.default_rng(0))
    network = EyeNetwork(GazeSettings(model=str(out)))
    readings = [network.read(e, np.append(1, h)) for e, h in zip(batch["eyes"], batch["mesh_head"])]
    cosines = [r.gaze.vector @ gaze for r, gaze in zip(readings, batch["gaze"]) if r and r.gaze]
    assert len(cosines) > 8
    assert np.degrees(np.arccos(np.median(cosines))) < 8


@pytest.mark.parametrize(
    ("network", "out", "message"), [("nose", "a.onnx", "expected eye"), ("eye", "a.csv", ".onnx")]
)
def test_bad_usage_is_explained_before_any_work(dms, tmp_path, network, out, message):
    status, (line,) = dms("train", network, tmp_path / "data", "--out", tmp_path / out)
    assert (status, message in line, list(tmp_path.iterdir())) == (2, True, [])
