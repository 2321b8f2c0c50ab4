"""Measures pictures one by one, with nothing carried between them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Sequence

from dms_core.errors import InputError
from dms_core.geometry import FACING_FROM_OPTICAL
from dms_core.judgements import Attention
from dms_core.measurements import Gaze, Sighting
from dms_core.settings import Settings
from dms_decision.eyelids import openness
from dms_io.optics import Optics
from dms_io.pictures import list_pictures, read_picture
from dms_io.results import MEASURE_COLUMNS, measure_cells, write_csv
from dms_io.tables import as_text
from dms_perception.face_stage import FaceStage
from dms_perception.gaze_stage import GazeStage
from dms_tools.analysis import Progress


@dataclass
class Estimates:
    pictures: int = 0
    faces: int = 0
    problems: list[str] = field(default_factory=list)


def _facing_the_camera(seen: Gaze) -> Attention:
    head, gaze = seen.head, seen.gaze
    return Attention(
        seen.stamp_ns,
        seen.sighting,
        head=head and replace(head, axes=FACING_FROM_OPTICAL @ head.axes),
        gaze=gaze and replace(gaze, vector=FACING_FROM_OPTICAL @ gaze.vector),
        eye_openness=seen.lid_gap_m and openness(seen.lid_gap_m),
    )


def estimate(
    inputs: Sequence[Path], out: Path, settings: Settings, progress: Progress
) -> Estimates:
    """A picture that cannot be read gets no row, and does not stop the rest."""
    files = [file for path in inputs for file in (list_pictures(path) if path.is_dir() else [path])]
    if out.is_dir() or out.resolve() in {file.resolve() for file in files}:
        raise InputError(f"--out must name a CSV file to write, not {out}")
    optics, face_stage, gaze_stage = Optics(settings.camera), FaceStage(settings), GazeStage()
    totals, rows = Estimates(), []
    try:
        for done, file in enumerate(files, 1):
            try:
                seen = gaze_stage.step(face_stage.still(optics.frame(0, read_picture(file))))
            except InputError as error:
                totals.problems.append(str(error))
                continue
            rows.append([as_text(file.name), *measure_cells(_facing_the_camera(seen))])
            totals.pictures += 1
            totals.faces += seen.sighting is Sighting.DRIVER
            progress(done, len(files))
    finally:
        if rows:
            write_csv(out, ("file", *MEASURE_COLUMNS), rows)
    return totals
