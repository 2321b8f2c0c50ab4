"""Loads a network on TensorRT, CUDA or the CPU: the first that is allowed, loads and is right."""

from __future__ import annotations

import logging
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dms_core import onnx_session
from dms_core.errors import InputError
from dms_core.resources import cache_folder
from dms_core.settings import InferenceSettings
from dms_core.wheels import sha256
from dms_perception.reference_check import Probe, discrepancy, stored_answers

RUNTIME_NAMES = {
    "tensorrt": "TensorrtExecutionProvider",
    "cuda": "CUDAExecutionProvider",
    "cpu": onnx_session.CPU,
}
ON_CPU = InferenceSettings(provider="cpu")
# The default search for each convolution's best algorithm takes seconds at every start.
_CUDA = (RUNTIME_NAMES["cuda"], {"cudnn_conv_algo_search": "HEURISTIC"})

absent: set[str] = set()  # Providers whose libraries would not load, which auto tries only once.
_log = logging.getLogger("dms")


@dataclass(frozen=True)
class Model:
    name: str
    content: bytes
    probe: Probe
    is_ours: bool = True  # Whether its answers are stored. Any other is held to the CPU's.


@dataclass(frozen=True)
class Loaded:
    session: Any
    device: str  # such as "tensorrt fp16"


class _UnfitError(Exception):
    """Says why a provider cannot run a network."""


def installed_providers() -> list[str]:
    built_in = onnx_session.built_in_providers()
    return [provider for provider, name in RUNTIME_NAMES.items() if name in built_in]


def _engine_folder(model: Model, fp16: bool) -> Path:
    """ONNX Runtime names an engine by the graph alone, and would reuse it for other weights."""
    kind = f"{onnx_session.RUNTIME_VERSION}-{'fp16' if fp16 else 'fp32'}"
    return cache_folder() / "engines" / f"{model.name}-{sha256(model.content)[:16]}-{kind}"


def _started(model: Model, provider: str, accelerators: list[Any]) -> Any:
    try:
        session = onnx_session.open_session(model.content, accelerators)
        if session.get_providers()[0] == RUNTIME_NAMES[provider]:
            model.probe(session)  # The first run allocates, and may build the engine.
            return session
    except Exception as error:  # ONNX Runtime's errors share no narrower class.
        raise _UnfitError((str(error).strip() or repr(error)).splitlines()[0]) from error
    absent.add(provider)
    raise _UnfitError("ONNX Runtime could not load it; check the driver, CUDA, cuDNN and TensorRT")


def _on_tensorrt(model: Model, fp16: bool) -> Any:
    folder = _engine_folder(model, fp16)
    options = {
        "trt_fp16_enable": fp16,
        "trt_engine_cache_enable": True,
        "trt_engine_cache_path": str(folder),
    }
    accelerators = [(RUNTIME_NAMES["tensorrt"], options), _CUDA]
    if any(folder.glob("*.engine")):
        try:
            return _started(model, "tensorrt", accelerators)
        except _UnfitError:  # It was cut short, or built by another TensorRT.
            shutil.rmtree(folder, ignore_errors=True)
    _log.info("Preparing TensorRT for %s; the first time can take minutes", model.name)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _UnfitError(f"{folder}: {error.strerror}") from error
    return _started(model, "tensorrt", accelerators)


def _checked(model: Model, provider: str, fp16: bool) -> Any:
    if provider == "tensorrt":
        session = _on_tensorrt(model, fp16)
    else:
        session = _started(model, provider, [_CUDA] if provider == "cuda" else [])
    if model.is_ours:
        expected = stored_answers(model.name)
    else:
        expected = model.probe(session if provider == "cpu" else _started(model, "cpu", []))
    if problem := discrepancy(model.probe(session), expected):
        raise _UnfitError(f"it does not reproduce the reference output: {problem}")
    return session


def load(model: Model, settings: InferenceSettings) -> Loaded:
    """The session has been warmed up."""
    installed = installed_providers()
    if settings.provider not in ("auto", *installed):
        raise InputError(
            f"inference.provider is {settings.provider}, but this ONNX Runtime has only "
            f"{', '.join(installed)}; see docs/jetson.md"
        )
    attempts = [
        (provider, fp16)
        for provider in installed
        for fp16 in ((True, False) if provider == "tensorrt" and settings.fp16 else (False,))
        if settings.provider in ("auto", provider)
    ]
    problem = ""
    for provider, fp16 in attempts:
        if provider in absent and (problem or settings.provider == "auto"):
            continue
        if problem:
            _log.warning("%s", problem)
        device = f"{provider} fp16" if fp16 else provider
        try:
            return Loaded(_checked(model, provider, fp16), device)
        except _UnfitError as error:
            problem = f"{device} cannot run the network {model.name}: {error}"
    raise InputError(problem)
