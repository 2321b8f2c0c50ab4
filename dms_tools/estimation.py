"""Measures pictures one by one, with nothing carried between them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Sequence

from dms_core.errors import InputError
from dms_core.geometry import FACING_FROM_OPTICAL
from dms_core.judgements import Attention
from dms_core.measurements import Face, Frame, Gaze, Sighting
from dms_core.settings import Settings
from dms_decision.eyelids import level_gap, openness
from dms_io.optics import Optics
from dms_io.pictures import list_pictures, read_picture
from dms_io.pixels import Depth
from dms_io.results import MEASURE_COLUMNS, measure_cells, write_csv
from dms_io.tables import as_text
from dms_perception.face_stage import FaceStage
from dms_perception.gaze_stage import GazeStage
from dms_perception.landmarks import OUTER_CORNERS
from dms_tools.progress import Progress


@dataclass
class Estimates:
    pictures: int = 0
    faces: int = 0
    problems: list[str] = field(default_factory=list)


class Stills:
    def __init__(self, settings: Settings) -> None:
        camera = settings.camera
        self._optics, self._bits = Optics(camera), camera.bit_depth
        self._face, self._gaze = FaceStage(settings), GazeStage(settings)
        self._lens_is_stated = bool(camera.info_file) or "fov_deg" in camera.model_fields_set

    def measure(self, file: Path) -> tuple[Frame, Face, Gaze]:
        frame = self._optics.frame(0, read_picture(file, Depth(self._bits)))
        face = self._face.still(frame)
        if face.landmarks is not None and not self._lens_is_stated:
            # A loose picture may be a crop, or from any lens. The line from the face to the camera
            # is the one direction that it shows by itself.
            x, y, _ = face.landmarks[OUTER_CORNERS].mean(0).tolist()
            face = replace(face, camera=replace(face.camera, cx=x, cy=y))
        return frame, face, self._gaze.step(face)


def _facing_the_camera(seen: Gaze) -> Attention:
    head, gaze, gap = seen.head, seen.gaze, level_gap(seen)
    return Attention(
        seen.stamp_ns,
        seen.sighting,
        head=head and replace(head, axes=FACING_FROM_OPTICAL @ head.axes),
        gaze=gaze and replace(gaze, vector=FACING_FROM_OPTICAL @ gaze.vector),
        eye_openness=gap and openness(gap),
    )


def estimate(
    inputs: Sequence[Path], out: Path, settings: Settings, progress: Progress
) -> Estimates:
    """A picture that cannot be read gets no row, and does not stop the rest."""
    files = [file for path in inputs for file in (list_pictures(path) if path.is_dir() else [path])]
    if out.is_dir() or out.resolve() in {file.resolve() for file in files}:
        raise InputError(f"--out must name a CSV file to write, not {out}")
    stills, totals, rows = Stills(settings), Estimates(), []
    try:
        for done, file in enumerate(files, 1):
            try:
                _, _, seen = stills.measure(file)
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
