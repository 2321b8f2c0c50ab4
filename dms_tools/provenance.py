"""What a drive's results were made from, so that a rerun can tell whether they still hold."""

from __future__ import annotations

import hashlib
import json
from functools import lru_cache
from pathlib import Path
from typing import Any, Iterable, Mapping

from dms_core import __version__
from dms_core.configuration import changed, flatten
from dms_core.settings import Settings
from dms_core.wheels import sha256
from dms_decision.cabin import Cabin
from dms_decision.profile_store import ProfileFile
from dms_io.results import BAG_NAME, RESULT_FILES, VIDEO_NAME

_PACKAGES = ("dms_core", "dms_decision", "dms_io", "dms_perception", "dms_tools")
_MODEL_SETTINGS = ("gaze.model", "lane_change.model")
# Some of these may name a shipped cabin or a topic instead.
_INPUT_SETTINGS = (
    *("replay.vehicle_csv", "replay.signs_csv", "replay.segments_csv", "replay.other_cameras"),
    *("camera.info_file", "zone.cabin_file"),
    *("sign_source.classes_file", "sign_source.camera_info", "sign_source.map_file"),
)
# They change no result, and may hold a password or somebody's home folder.
_UNRECORDED = ("camera.source", "output.", "models.", "profile.folder")
_CHUNK_BYTES = 1 << 20


def _digest(files: Iterable[Path], root: Path | None = None) -> str:
    """Of one file, its SHA-256. With a `root`, the names below it count too."""
    digest = hashlib.sha256()
    for path in files:
        if root:
            digest.update(bytes(path.relative_to(root)) + b"\0%d\0" % path.stat().st_size)
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                digest.update(chunk)
    return digest.hexdigest()


@lru_cache(maxsize=None)
def code_digest() -> str:
    """A checkout changes between versions."""
    root = Path(__file__).parents[1]
    kinds = (".py", ".html", ".js", ".css", ".json")
    files = (path for package in _PACKAGES for path in sorted((root / package).rglob("*")))
    return _digest((path for path in files if path.suffix in kinds), root)


def _described(path: Path, results: Path) -> dict[str, str]:
    if not path.is_dir():
        return {"name": path.name, "sha256": _digest([path])}
    # A recording is the files at the top of its folder, among which results may be put.
    ours = {*RESULT_FILES, VIDEO_NAME, BAG_NAME} if path.resolve() == results.resolve() else ()
    files = sorted(each for each in path.glob("[!.]*") if each.is_file() and each.name not in ours)
    return {"name": path.resolve().name, "sha256": _digest(files, path)}


def named_files(settings: Settings, names: Iterable[str] = _INPUT_SETTINGS) -> dict[str, Path]:
    """Those that exist, by their setting."""
    flat, files = flatten(settings.model_dump()), {}
    for name in names:
        is_list = isinstance(flat[name], list)
        for number, text in enumerate(flat[name] if is_list else filter(None, [flat[name]]), 1):
            path = Path(text).expanduser()
            if path.is_file() or (is_list and path.is_dir()):
                files[f"{name}.{number}" if is_list else name] = path
    return files


def with_absolute_paths(settings: Settings) -> Settings:
    """For a process that has another working folder, or another user."""
    for name, path in named_files(settings, (*_INPUT_SETTINGS, *_MODEL_SETTINGS)).items():
        section, key, *number = name.split(".")
        value: Any = str(path.absolute())
        if number:
            listed = enumerate(getattr(getattr(settings, section), key), 1)
            value = [value if str(place) in number else text for place, text in listed]
        settings = changed(settings, section, **{key: value})
    if models := settings.models.folder:
        settings = changed(settings, "models", folder=str(Path(models).expanduser().absolute()))
    return changed(settings, "profile", folder=str(ProfileFile(settings).folder.absolute()))


def _models(settings: Settings, has_images: bool) -> dict[str, str]:
    files, digests = named_files(settings, _MODEL_SETTINGS), {}
    if has_images:
        from dms_perception.eye_network import SHIPPED
        from dms_perception.model_store import load_models, model_folder

        files.setdefault("gaze.model", SHIPPED)
        faces = load_models(model_folder(settings.models))
        digests = {name: sha256(model) for name, model in faces.items()}
    return {**digests, **{name: _digest([path]) for name, path in files.items()}}


def provenance(
    source: Path,
    folder: Path,
    settings: Settings,
    cabin: Cabin,
    has_images: bool,
    options: Mapping[str, bool],
) -> dict[str, Any]:
    """Files count by their content, so a study may be moved or copied."""
    inputs = {"input": source, **named_files(settings)}
    if settings.profile.name:
        inputs["profile"] = ProfileFile(settings).path
    flat = flatten(settings.model_dump())
    for name in (*_INPUT_SETTINGS, *_MODEL_SETTINGS):
        if isinstance(flat[name], list):
            flat[name] = [Path(t).name if Path(t).expanduser().exists() else t for t in flat[name]]
        elif flat[name] and Path(flat[name]).expanduser().is_file():
            flat[name] = Path(flat[name]).name
    record = {
        "version": __version__,
        "code": code_digest(),
        "options": options,
        "models": _models(settings, has_images),
        "inputs": {name: _described(path, folder) for name, path in inputs.items()},
        "settings": {
            name: value for name, value in flat.items() if not name.startswith(_UNRECORDED)
        },
        "cabin": [zone.model_dump() for zone in cabin.zones],
    }
    return json.loads(json.dumps(record))  # As it will read back.
