"""The settings that the options of a command, or of the Python API, stand for."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, Iterable, Mapping

from dms_core.configuration import flatten, load_settings
from dms_core.settings import Settings

_OPTION_SETTINGS = {
    "profile": "profile.name",
    "cameras": "replay.other_cameras",
    "source": "camera.source",
    "camera_info": "camera.info_file",
    "vehicle": "replay.vehicle_csv",
    "signs": "replay.signs_csv",
    "segments": "replay.segments_csv",
    "speed": "replay.speed_kmh",
    "folder": "models.folder",
    "record": "output.record",
}


def settings_with(
    config: Path | None,
    assignments: Iterable[str],
    options: Mapping[str, Any],
    changes: Mapping[str, Any] | None = None,
) -> Settings:
    overrides = {
        name: os.fspath(value) if isinstance(value, os.PathLike) else value
        for name, value in flatten(changes or {}).items()
    }
    for name, value in options.items():
        if value not in (None, [], ()):
            is_list = isinstance(value, (list, tuple))
            overrides[_OPTION_SETTINGS[name]] = list(map(str, value)) if is_list else str(value)
    return load_settings(config, assignments, overrides)
