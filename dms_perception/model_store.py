"""Google's face models: fetched, checked, converted and kept in a folder."""

from __future__ import annotations

import json
import logging
from pathlib import Path

from dms_core.errors import InputError
from dms_core.resources import cache_folder, written_atomically
from dms_core.settings import ModelSettings
from dms_core.wheels import fetched_wheel, sha256

# The last release whose wheel holds the weights.
_WHEEL = "mediapipe==0.10.21"
_WHEEL_SHA256 = "05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3"
_MANIFEST = "models.json"
# Version 1 holds the attention mesh, which gives the same two outputs in twice the time.
_FORMAT_VERSION, FORMER_MESH = 2, "attention_mesh"

# Our name: the file in the wheel, and the outputs that we keep.
_MODELS = {
    "detector_near": (
        "face_detection/face_detection_short_range",
        {"boxes": "regressors", "scores": "classificators"},
    ),
    "detector_far": (
        "face_detection/face_detection_full_range_sparse",
        {"boxes": "Identity", "scores": "Identity_1"},
    ),
    "mesh": ("face_landmark/face_landmark", {"mesh": "conv2d_21", "presence": "conv2d_31"}),
}

_log = logging.getLogger("dms")


def model_folder(settings: ModelSettings) -> Path:
    return Path(settings.folder).expanduser() if settings.folder else cache_folder() / "models"


def load_models(folder: Path, upgrade: bool = False) -> dict[str, bytes]:
    """The ONNX files by name. Missing or damaged ones are made again."""
    return _read(folder, upgrade) or _fetch(folder)


def _read(folder: Path, upgrade: bool) -> dict[str, bytes] | None:
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        if manifest["format_version"] > _FORMAT_VERSION:
            raise InputError(f"the models in {folder} were made by a newer release of dms")
        if manifest["format_version"] < _FORMAT_VERSION:
            if upgrade:
                return None
            _log.info("'dms models %s' would fetch a faster face mesh", folder)
        models = {name: (folder / f"{name}.onnx").read_bytes() for name in _MODELS}
        intact = all(sha256(model) == manifest["sha256"][name] for name, model in models.items())
        if manifest["format_version"] < _FORMAT_VERSION:
            models[FORMER_MESH] = models.pop("mesh")
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return models if intact else None


def _fetch(folder: Path) -> dict[str, bytes]:
    from dms_perception.conversion.translator import to_onnx  # Slow to import, and rarely needed.

    _log.info("Fetching the face models (36 MB) into %s", folder)
    remedy = (
        f"{folder} has no intact face models. Run 'dms models FOLDER' where there is a network, "
        "copy that folder here and set models.folder"
    )
    with fetched_wheel(_WHEEL, _WHEEL_SHA256, remedy) as wheel:
        models = {
            name: to_onnx(wheel.read(f"mediapipe/modules/{file}.tflite"), outputs)
            for name, (file, outputs) in _MODELS.items()
        }
    manifest = {
        "format_version": _FORMAT_VERSION,
        "source": f"{_WHEEL}, Copyright The MediaPipe Authors, Apache-2.0; converted to ONNX",
        "sha256": {name: sha256(model) for name, model in models.items()},
    }
    files = {f"{name}.onnx": model for name, model in models.items()}
    files[_MANIFEST] = json.dumps(manifest, indent=2).encode()
    for name, content in files.items():
        with written_atomically(folder / name) as partial:
            partial.write_bytes(content)
    return models
