"""Finds labelled sets, and scores each by its kind."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Mapping, Sequence

from dms_core.errors import InputError
from dms_core.resources import written_atomically
from dms_core.settings import Settings
from dms_perception.peer import Peer
from dms_tools.evaluation import pictures
from dms_tools.evaluation.blinks import score_blinks
from dms_tools.evaluation.drives import score_drive
from dms_tools.evaluation.labels import Labels
from dms_tools.evaluation.measures import Figures
from dms_tools.evaluation.systems import PRODUCT
from dms_tools.progress import Progress

FORMAT_VERSION = 1
_TABLES = ("truth.csv", "blinks.csv", "labels.csv")
_DEPTHS = ("", "*/", "*/*/")


def find_sets(folders: Sequence[Path]) -> list[Path]:
    """Each folder that is a set, or else the sets up to two levels below it."""
    sets: list[Path] = []
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"{folder}: no such folder")
        found = {
            file.parent for up in _DEPTHS for name in _TABLES for file in folder.glob(up + name)
        }
        if not found:
            raise InputError(f"{folder}: there is no {' or '.join(_TABLES)} in it or just below it")
        sets += [folder] if folder in found else sorted(found)
    return list(dict.fromkeys(sets))


def score_set(
    folder: Path, settings: Settings, peer: Peer | None, people: Path | None, progress: Progress
) -> dict[str, Figures]:
    """The figures of each system. A peer is scored wherever the gaze is."""
    if (folder / "truth.csv").exists():
        return score_drive(folder, settings, peer, progress)
    if (folder / "blinks.csv").exists():
        return {PRODUCT: score_blinks(Labels(folder / "clips.csv", people), settings, progress)}
    labels = Labels(folder / "labels.csv", people)
    if labels.has("gaze_yaw_deg", "gaze_pitch_deg"):
        return pictures.score_gaze(labels, settings, peer, progress)
    if labels.has("head_yaw_deg", "head_pitch_deg"):
        return {PRODUCT: pictures.score_head(labels, settings, progress)}
    if labels.has("closed"):
        return {PRODUCT: pictures.score_eyes(labels, settings, progress)}
    raise InputError(
        f"{labels.table.path}: it needs gaze_yaw_deg and gaze_pitch_deg, "
        "head_yaw_deg and head_pitch_deg, or closed"
    )


def write_scores(path: Path, scores: Mapping[str, Mapping[str, Figures]]) -> None:
    document = {"format_version": FORMAT_VERSION, "sets": scores}
    with written_atomically(path) as partial:
        partial.write_text(json.dumps(document, indent=2, allow_nan=False) + "\n")
