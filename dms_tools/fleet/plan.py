"""Which drives to analyse, each with its settings and its folder: from a list, or a manifest."""

from __future__ import annotations

import difflib
import itertools
import os
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, Sequence

from dms_core.configuration import flatten, settings_from
from dms_core.errors import InputError
from dms_core.settings import Settings
from dms_io.segments import MAX_NAME_LENGTH, Spellings
from dms_io.tables import Row, Table
from dms_tools.analysis import Job, Options

MAX_DRIVES = 100_000
_INPUT = ("input", "file", "path", "drive")
_FILES = {
    "vehicle": "replay.vehicle_csv",
    "signs": "replay.signs_csv",
    "segments": "replay.segments_csv",
    "camera_info": "camera.info_file",
}
_WORDS = {"profile": "profile.name", "car": "profile.car", "start_time": "replay.start_time"}
_OFFSETS = ("time_offset_s", "time_offset")
_COLUMNS = (*_INPUT, "participant", "group", *_FILES, *_WORDS, *_OFFSETS)


def names_below_common_parent(given: Sequence[Path]) -> list[Path]:
    # A link keeps its own name, so it is not resolved.
    paths = [Path(os.path.normpath(path.absolute())) for path in given]
    most, count = Counter(paths).most_common(1)[0]
    if count > 1:
        raise InputError(f"{most} is given twice")
    parent = os.path.commonpath([path.parent for path in paths])
    return [path.relative_to(parent) for path in paths]


def output_folders(inputs: Sequence[Path], out: Path) -> list[Path]:
    """Each is below `out`, and no two are the same."""
    names = names_below_common_parent(inputs)
    stems = [n if p.is_dir() else n.with_suffix("") for n, p in zip(names, inputs)]
    while len(counts := Counter(stems)) < len(stems):  # a.mp4 and a.avi keep their suffixes.
        stems = [name if counts[stem] > 1 else stem for name, stem in zip(names, stems)]
    return [out / stem for stem in stems]


def listed_jobs(
    inputs: Sequence[Path], out: Path, settings: Settings, options: Options
) -> list[Job]:
    if not inputs:
        raise InputError("give an INPUT, or a --manifest")
    if settings.replay.other_cameras and len(inputs) > 1:
        raise InputError("--camera goes with one INPUT")
    folders = output_folders(inputs, out)
    return [Job(source, folder, settings, options) for source, folder in zip(inputs, folders)]


def manifest_jobs(path: Path, out: Path, settings: Settings, options: Options) -> list[Job]:
    """An empty cell leaves the setting as it is."""
    table = Table(path, *_INPUT, alone=True)
    _check_columns(table)
    if settings.replay.other_cameras:
        raise InputError("--camera goes with one INPUT")
    source = next(name for name in _INPUT if name in table.columns)
    rows = list(itertools.islice(table, MAX_DRIVES + 1))
    if not 0 < len(rows) <= MAX_DRIVES:
        raise InputError(f"{path}: expected 1 to {MAX_DRIVES:,} drives")
    for row in rows:
        if not row.name(source):
            raise row.error(f"its {source} is empty")
    jobs = listed_jobs([_beside(path, row.name(source)) for row in rows], out, settings, options)
    people, groups, base = Spellings(), Spellings(), flatten(settings.model_dump())
    return [
        replace(
            job,
            settings=_settings(row, path, base),
            participant=_name(row, "participant", people),
            group=_name(row, "group", groups),
        )
        for job, row in zip(jobs, rows)
    ]


def _check_columns(table: Table) -> None:
    """A misspelt column would silently leave every drive without its table."""
    absent = [name for name in _COLUMNS if name not in table.columns and name not in _INPUT]
    for name in set(table.columns).difference(_COLUMNS):
        bare = name.rpartition("_")[0] if name.endswith(("_csv", "_file", "_id")) else name
        near = difflib.get_close_matches(bare, absent, 1, 0.8)
        if near and not (near[0] in _OFFSETS and table.columns.keys() & set(_OFFSETS)):
            raise InputError(f"{table.path}: unknown column '{name}'; did you mean '{near[0]}'?")


def _beside(manifest: Path, text: str) -> Path:
    """A manifest that was saved on Windows parts its folders with backslashes."""
    return manifest.parent / os.path.expanduser(text.replace("\\", "/"))  # noqa: PTH111


def _name(row: Row, column: str, spelt: Spellings) -> str | None:
    if len(row.name(column)) > MAX_NAME_LENGTH:
        raise row.error(f"its {column} is past the limit of {MAX_NAME_LENGTH} letters")
    return spelt(row.name(column)) or None


def _settings(row: Row, manifest: Path, base: dict[str, Any]) -> Settings:
    own: dict[str, Any] = {
        setting: str(_beside(manifest, row.name(column)))
        for column, setting in _FILES.items()
        if row.text(column)
    }
    if row.text("vehicle"):
        own["replay.speed_kmh"] = None  # --speed is then for the drives that have no table.
    own.update({setting: text for column, setting in _WORDS.items() if (text := row.text(column))})
    for column in _OFFSETS:
        if (offset_s := row.number(column)) is not None:
            own["replay.time_offset_s"] = offset_s
    try:
        return settings_from({**base, **own})
    except InputError as error:
        raise row.error(str(error)) from error
