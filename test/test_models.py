import json
import shutil
import subprocess
from pathlib import Path

import onnx
import pytest

from dms_core.configuration import settings_from
from dms_core.errors import InputError
from dms_core.settings import ModelSettings
from dms_core.wheels import sha256
from dms_perception.face_stage import FaceStage
from dms_perception.model_store import load_models, model_folder


@pytest.fixture
def folder(tmp_path):
    cache = model_folder(ModelSettings())
    load_models(cache)
    return Path(shutil.copytree(cache, tmp_path / "models"))


@pytest.fixture
def offline(folder, monkeypatch):
    monkeypatch.setattr(subprocess, "run", lambda *a, **k: subprocess.CompletedProcess(a, 1))


def test_the_models_convert_to_what_the_xavier_loads(dms, tmp_path):
    assert dms("models", tmp_path)[0] == 0
    models = [onnx.load(str(file)) for file in tmp_path.glob("*.onnx")]
    assert [(m.ir_version, m.opset_import[0].version) for m in models] == [(8, 16)] * 3


def test_a_copied_folder_needs_no_network(folder, offline):
    assert set(load_models(folder)) == {"detector_near", "detector_far", "mesh"}


def test_a_damaged_model_is_never_used(folder, offline):
    (folder / "mesh.onnx").write_bytes((folder / "mesh.onnx").read_bytes()[:-1] + b"!")
    with pytest.raises(InputError, match="dms models FOLDER"):
        load_models(folder)


def test_a_download_with_the_wrong_hash_is_refused(tmp_path, monkeypatch):
    def download(command, **_):
        Path(command[command.index("--dest") + 1], "other.whl").write_bytes(b"PK")
        return subprocess.CompletedProcess(command, 0)

    monkeypatch.setattr(subprocess, "run", download)
    with pytest.raises(InputError, match="wrong hash"):
        load_models(tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_folder_of_version_1_works_offline_until_it_is_upgraded(folder, offline, road_frames):
    # Its mesh had the eyes' outlines between the two outputs that are still used.
    mesh = onnx.load(str(folder / "mesh.onnx"))
    mesh.graph.node.append(onnx.helper.make_node("Identity", ["mesh"], ["right_eye"]))
    mesh.graph.output.insert(1, onnx.helper.make_tensor_value_info("right_eye", 1, None))
    onnx.save(mesh, str(folder / "mesh.onnx"))
    manifest = json.loads((folder / "models.json").read_text())
    manifest["sha256"]["mesh"] = sha256((folder / "mesh.onnx").read_bytes())
    (folder / "models.json").write_text(json.dumps({**manifest, "format_version": 1}))
    face = FaceStage(settings_from({"models.folder": str(folder)})).still(road_frames[0])
    assert face.landmarks.shape == (468, 3)
    with pytest.raises(InputError, match="dms models FOLDER"):
        load_models(folder, upgrade=True)
