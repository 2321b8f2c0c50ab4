"""The choice of provider, with ONNX Runtime's accelerators played by its CPU."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from dms_core import onnx_session
from dms_core.errors import InputError
from dms_core.settings import InferenceSettings, ModelSettings
from dms_perception import providers, reference_check
from dms_perception.eye_network import SHIPPED
from dms_perception.model_store import load_models, model_folder
from dms_perception.providers import RUNTIME_NAMES, Model, load

EYE = Model("eye", SHIPPED.read_bytes(), reference_check.probe_eyes)


class Jetson:
    """`faults` gives a device "absent", "crash", "nan" or "biased"."""

    def __init__(self, monkeypatch, tmp_path):
        self.faults, self.engines, self._open = {}, [], onnx_session.open_session
        monkeypatch.setattr(providers, "absent", set())
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        monkeypatch.setattr(onnx_session, "built_in_providers", RUNTIME_NAMES.values)
        monkeypatch.setattr(onnx_session, "open_session", self._session)

    def _session(self, model, accelerators=()):
        name, options = accelerators[0] if accelerators else (onnx_session.CPU, {})
        device = next(key for key, value in RUNTIME_NAMES.items() if value == name)
        fault = self.faults.get(device + " fp16" * options.get("trt_fp16_enable", 0))
        if options.get("trt_engine_cache_enable") and fault != "absent":
            engine = Path(options["trt_engine_cache_path"], "a.engine")
            if not engine.exists():
                engine.write_text("whole")
                self.engines.append(engine)
            fault = fault if engine.read_text() == "whole" else "crash"
        if fault == "crash":
            raise RuntimeError("out of memory\nat some address")
        session, error = self._open(model), {"nan": np.nan, "biased": 0.1}.get(fault, 0)
        return SimpleNamespace(
            get_providers=lambda: [onnx_session.CPU if fault == "absent" else name],
            get_inputs=session.get_inputs,
            run=lambda *given: [each + error for each in session.run(*given)],
        )


@pytest.fixture
def jetson(monkeypatch, tmp_path):
    return Jetson(monkeypatch, tmp_path)


@pytest.mark.parametrize("is_ours", [True, False])
@pytest.mark.parametrize(
    ("faults", "device"),
    [
        ({}, "tensorrt fp16"),
        ({"tensorrt fp16": "nan"}, "tensorrt"),
        ({"tensorrt fp16": "biased", "tensorrt": "crash"}, "cuda"),
        (dict.fromkeys(("tensorrt fp16", "cuda"), "absent"), "cpu"),
    ],
)
def test_auto_takes_the_first_that_is_right_and_says_why(jetson, caplog, faults, device, is_ours):
    jetson.faults = faults
    assert load(Model("eye", EYE.content, EYE.probe, is_ours), InferenceSettings()).device == device
    warnings = [record.getMessage() for record in caplog.records if record.levelname == "WARNING"]
    assert [text.partition(" cannot")[0] for text in warnings] == list(faults)


@pytest.mark.parametrize(
    ("fault", "why"),
    [("absent", "could not load"), ("crash", "out of memory$"), ("biased", "reference output")],
)
def test_a_provider_that_was_asked_for_fails_loudly(jetson, fault, why):
    jetson.faults = {"cuda": fault}
    with pytest.raises(InputError, match=f"cuda cannot run the network eye: .*{why}"):
        load(EYE, InferenceSettings(provider="cuda"))


def test_a_provider_that_is_not_installed_fails_loudly(monkeypatch):
    monkeypatch.setattr(onnx_session, "built_in_providers", lambda: [onnx_session.CPU])
    with pytest.raises(InputError, match="is tensorrt, but this ONNX Runtime has only cpu"):
        load(EYE, InferenceSettings(provider="tensorrt"))


def rounded(content, change):
    model = onnx.load_from_string(content)
    for weights in model.graph.initializer:
        values = numpy_helper.to_array(weights)
        if values.dtype == np.float32 and values.ndim > 1:
            weights.CopyFrom(
                numpy_helper.from_array(change(values).astype(np.float32), weights.name)
            )
    return model.SerializeToString()


def test_an_engine_is_built_once_for_its_weights_and_again_if_it_is_damaged(jetson):
    for _ in range(2):
        load(EYE, InferenceSettings())
    (engine,) = jetson.engines
    engine.write_text("cut short")
    assert load(EYE, InferenceSettings()).device == "tensorrt fp16"
    assert load(EYE, InferenceSettings(fp16=False)).device == "tensorrt"
    load(Model("eye", rounded(EYE.content, np.float16), EYE.probe), InferenceSettings())
    assert (len(jetson.engines), len(set(jetson.engines))) == (4, 3)


@pytest.mark.parametrize("name", ["detector_near", "detector_far", "mesh", "eye"])
def test_half_precision_passes_the_check_and_a_bad_conversion_does_not(name):
    content = {**load_models(model_folder(ModelSettings())), "eye": EYE.content}[name]
    probe = {"eye": EYE.probe, "mesh": reference_check.probe_mesh}.get(
        name, reference_check.probe_detector
    )
    on_cpu = InferenceSettings(provider="cpu")
    assert load(Model(name, rounded(content, np.float16), probe), on_cpu).device == "cpu"
    transposed = rounded(
        content, lambda w: w.swapaxes(2, 3) if w.ndim == 4 and w.shape[2] == w.shape[3] else w
    )
    with pytest.raises(InputError, match="does not reproduce the reference output"):
        load(Model(name, transposed, probe), on_cpu)
