"""Analyses one recorded drive into a folder of results."""

from __future__ import annotations

import itertools
import os
from contextlib import closing, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Callable, Sequence

from dms_core.errors import InputError
from dms_core.settings import Settings
from dms_decision.profile_store import chosen_profile
from dms_io.car.frames import mounting_of
from dms_io.drawing import Caption, annotate
from dms_io.inputs import open_input
from dms_io.results import RESULT_FILES, Results
from dms_tools.chain import Chain, Step

if TYPE_CHECKING:
    from dms_io.bags.results import ResultsBag
    from dms_io.video import VideoWriter

VIDEO_NAME, BAG_NAME = "annotated.mp4", "bag"
# Told how many frames are done, and of about how many.
Progress = Callable[[int, "int | None"], None]


def unwatched(done: int, total: int | None) -> None:
    """Progress that nobody is shown."""


@dataclass(frozen=True)
class Analysis:
    folder: Path
    summary: dict[str, Any]  # Its `problem` is set if the input was faceless or broke off.
    events: list[tuple[str, ...]]  # The rows of events.csv.


def output_folders(inputs: Sequence[Path], out: Path) -> list[Path]:
    """One input writes into `out`; several write below it, and never share a folder."""
    if len(inputs) == 1:
        return [out]
    # A link keeps its own name, so it is not resolved.
    paths = [Path(os.path.normpath(path.absolute())) for path in inputs]
    parent = os.path.commonpath([path.parent for path in paths])
    if len(set(paths)) < len(paths):
        raise InputError(f"{max(paths, key=paths.count)} is given twice")
    names = [path.relative_to(parent) for path in paths]
    stems = [n if p.is_dir() else n.with_suffix("") for n, p in zip(names, paths)]
    while len(set(stems)) < len(stems):  # a.mp4 and a.avi keep their suffixes.
        stems = [name if stems.count(stem) > 1 else stem for name, stem in zip(names, stems)]
    return [out / stem for stem in stems]


def _protect_inputs(source: Path, folder: Path, settings: Settings) -> None:
    outputs = {(folder / name).resolve() for name in (*RESULT_FILES, VIDEO_NAME)}
    for path in (source, settings.replay.vehicle_csv, settings.replay.signs_csv):
        if Path(path).resolve() in outputs:
            raise InputError(f"the results would overwrite {path}; choose another --out")


def analyze(
    source: Path,
    folder: Path,
    settings: Settings,
    video: bool = False,
    progress: Progress = unwatched,
    bag: bool = False,
) -> Analysis:
    """Raises InputError, and leaves `folder` as it was, if not one frame can be analysed."""
    _protect_inputs(source, folder, settings)
    if bag:
        from dms_io.bags.mcap_writer import check_replaceable  # Slow to import.

        check_replaceable(folder / BAG_NAME)
    chain = Chain(settings, profile=chosen_profile(settings))
    recording = open_input(source, settings, chain.zone.cabin.kinds)
    if video and not recording.has_images:
        raise InputError(f"{source}: a gaze table has no pictures for --video")
    placed = recording.cabin_from_optical
    if placed is not None and (mounting := mounting_of(placed, settings)):
        chain.zone.offer(mounting)
    steps = chain.run(recording.samples)
    first = next(steps)
    results = Results(folder, first.decision.stamp_ns)
    problem: str | None = "the analysis was interrupted"
    results_bag = _results_bag(folder) if bag else None
    try:
        with _video_writer(folder) if video else nullcontext() as writer:
            for step in itertools.chain([first], steps):
                _record(step, results, writer)
                if results_bag:
                    results_bag.add(step.decision, step.is_frame)
                progress(results.frames, recording.frame_count)
        problem = None
        if recording.has_images and not results.faces:
            why = chain.perception.faces[0].choice.why_not
            problem = f"{source}: no driver was found in any of its {results.frames} frames: {why}"
    except InputError as error:
        problem = str(error)
    finally:
        last = chain.finish()
        results.add_events(last.events)
        summary = results.close(source, recording.sources, problem)
        if results_bag:
            results_bag.close(last)
    return Analysis(folder, summary, results.event_rows())


def _video_writer(folder: Path) -> closing[VideoWriter]:
    from dms_io.video import VideoWriter  # PyAV is slow to import.

    return closing(VideoWriter(folder / VIDEO_NAME))


def _results_bag(folder: Path) -> ResultsBag:
    from dms_io.bags.results import ResultsBag

    return ResultsBag(folder / BAG_NAME)


def _record(step: Step, results: Results, writer: VideoWriter | None) -> None:
    results.add_events(step.decision.events)
    if step.is_frame:
        results.add_frame(step.decision)
    if writer and step.seen:
        frame, face, gaze = step.seen
        writer.write(frame.stamp_ns, annotate(frame.image, face, gaze, Caption.of(step.decision)))
