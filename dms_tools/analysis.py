"""Analyses one recorded drive into a folder of results."""

from __future__ import annotations

import csv
import itertools
import tempfile
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Iterable, Iterator

from dms_core.errors import InputError
from dms_core.settings import Settings
from dms_decision.cabin import load_cabin
from dms_decision.hindsight import FirstPass
from dms_decision.profile import Profile
from dms_decision.profile_store import chosen_profile
from dms_decision.zone_stage import ZoneStage
from dms_io import results as files
from dms_io.car.frames import mounting_of
from dms_io.inputs import open_input
from dms_io.recording import Recording
from dms_io.results import Results, read_summary, write_json
from dms_io.segments import Span, own_spans, read_spans
from dms_io.times import Timebase
from dms_tools import hindsight
from dms_tools.chain import Chain, Perception, Step
from dms_tools.progress import Progress, unwatched
from dms_tools.provenance import named_files, provenance
from dms_tools.report.drive import write_drive_report
from dms_tools.study.objects import ObjectWatch
from dms_tools.study.stored import open_study
from dms_tools.study.study import Study
from dms_tools.study.tables import write_tables

if TYPE_CHECKING:
    from dms_io.bags.results import ResultsBag
    from dms_io.video import VideoWriter

_INTERRUPTED = "the analysis was interrupted"


@dataclass(frozen=True)
class Options:
    video: bool = False
    bag: bool = False
    hindsight: bool = False
    force: bool = False  # Analyse even a drive whose results still hold.


@dataclass(frozen=True)
class Job:
    source: Path
    folder: Path
    settings: Settings
    options: Options = Options()
    participant: str | None = None
    group: str | None = None


@dataclass(frozen=True)
class Analysis:
    folder: Path
    summary: dict[str, Any]  # Its `problem` is set if the input was faceless or broke off.
    events: list[tuple[str, ...]]  # The rows of events.csv.
    skipped: bool

    @classmethod
    def in_folder(cls, folder: Path, skipped: bool = False) -> Analysis:
        with (folder / files.EVENTS_NAME).open(encoding="utf-8", newline="") as file:
            return cls(
                folder, read_summary(folder), list(map(tuple, csv.reader(file)))[1:], skipped
            )

    def check(self) -> None:
        if self.summary["problem"]:
            kept = f"results for {self.summary['duration_s']:.1f} s are in {self.folder}"
            raise InputError(f"{self.summary['problem']} ({kept})")


def protect(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    written = {path.resolve() for path in outputs}
    for path in inputs:
        if path.resolve() in written:
            raise InputError(f"the results would overwrite {path}; choose another --out")


def analyze(job: Job, progress: Progress = unwatched) -> Analysis:
    """Raises InputError, and leaves the folder as it was, if not one frame can be analysed."""
    source, folder, settings, options = job.source, job.folder, job.settings, job.options
    outputs = (folder / name for name in (*files.RESULT_FILES, files.VIDEO_NAME))
    protect([source, *named_files(settings).values()], outputs)
    if options.bag:
        from dms_io.bags.mcap_writer import check_replaceable  # Slow to import.

        check_replaceable(folder / files.BAG_NAME)
    profile, cabin = chosen_profile(settings), load_cabin(settings)
    recording = open_input(source, settings, cabin.kinds)
    if options.video and not recording.has_images:
        raise InputError(f"{source}: a gaze table has no pictures for --video")
    asked = {"video": options.video, "bag": options.bag, "hindsight": options.hindsight}
    made_from = provenance(source, folder, settings, cabin, recording.has_images, asked)
    if not options.force and _keep(job, made_from):
        return Analysis.in_folder(folder, skipped=True)

    summary, spans = _run(job, profile, recording, progress)
    summary.update(participant=job.participant, group=job.group, segment_problem=None)
    if spans is None and not recording.has_images:
        try:
            spans = own_spans(source)
        except InputError as error:  # The column may mean something else.
            summary["segment_problem"] = str(error)
    study = Study(folder, settings, cabin, spans or (), recording.has_images)
    write_tables(study, folder)
    summary.update(study.summary(), has_images=recording.has_images, provenance=made_from)
    _publish(study, summary, folder)
    return Analysis.in_folder(folder)


def _publish(study: Study, summary: dict[str, Any], folder: Path) -> None:
    write_drive_report(study, summary, folder, folder / files.REPORT_NAME)
    write_json(folder / files.SUMMARY_NAME, summary)  # Last, as it vouches for the rest.


def _keep(job: Job, made_from: dict[str, Any]) -> bool:
    """Whether the folder has whole results made from the same. It corrects their labels."""
    folder, options = job.folder, job.options
    extras = [files.VIDEO_NAME] * options.video + [files.BAG_NAME] * options.bag
    with suppress(InputError):
        summary = read_summary(folder)
        is_whole = all((folder / name).exists() for name in (*files.RESULT_FILES, *extras))
        if is_whole and summary.get("provenance") == made_from and not summary["problem"]:
            if (summary.get("participant"), summary.get("group")) != (job.participant, job.group):
                summary.update(participant=job.participant, group=job.group)
                _publish(open_study(folder, summary, job.settings), summary, folder)
            return True
    return False


def _offer_mounting(zones: ZoneStage, recording: Recording, settings: Settings) -> None:
    placed = recording.cabin_from_optical
    if placed is not None and (mounting := mounting_of(placed, settings)):
        zones.offer(mounting)


def _steps(
    job: Job,
    profile: Profile | None,
    recording: Recording,
    objects: ObjectWatch,
    progress: Progress,
    stack: ExitStack,
) -> tuple[Chain, Iterator[Step]]:
    settings, perception = job.settings, Perception(job.settings, with_pupil=True)
    if not job.options.hindsight:
        chain = Chain(settings, profile=profile, perception=perception)
        _offer_mounting(chain.zone, recording, settings)
        return chain, chain.run(objects.tap(recording.samples))
    zones = FirstPass(settings, profile)
    spool = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    _offer_mounting(zones, recording, settings)
    hindsight.calibrate(zones, perception, recording, spool, progress)
    again = objects.tap(open_input(job.source, settings, zones.cabin.kinds).samples)
    if job.options.video:  # Drawing takes the landmarks, which are not kept.
        perception = Perception(settings, with_pupil=True)
    chain = Chain(settings, zone=zones.second_pass(), perception=perception)
    return chain, chain.run(again if job.options.video else hindsight.as_perceived(again, spool))


def _run(
    job: Job, profile: Profile | None, recording: Recording, progress: Progress
) -> tuple[dict[str, Any], list[Span] | None]:
    """Writes what is decided frame by frame. Returns its summary, and the spans that were given."""
    source, folder, replay = job.source, job.folder, job.settings.replay
    objects, spans = ObjectWatch(job.settings), None
    with ExitStack() as stack:
        chain, steps = _steps(job, profile, recording, objects, progress, stack)
        first = next(steps)
        first_ns = first.decision.stamp_ns
        if replay.segments_csv:
            timebase = Timebase.of(replay, first_ns, recording.clock)
            spans = read_spans(Path(replay.segments_csv).expanduser(), timebase)
        results, problem = Results(folder, first_ns), None
        bag = _results_bag(folder) if job.options.bag else None
        writer = stack.enter_context(_video_writer(folder)) if job.options.video else None
        try:
            for step in itertools.chain([first], steps):
                _record(step, results, objects, writer)
                if bag:
                    bag.add(step.decision, step.is_frame)
                progress(results.frames, recording.frame_count)
            if recording.has_images and not results.faces:
                why, count = chain.perception.faces[0].choice.why_not, results.frames
                problem = f"{source}: no driver was found in any of its {count} frames: {why}"
        except InputError as error:
            problem = str(error)
        finally:
            last = chain.finish()
            results.add_events(last.events)
            objects.write(folder, first_ns)
            summary = results.close(source, recording.sources, problem)
            write_json(folder / files.SUMMARY_NAME, {**summary, "problem": problem or _INTERRUPTED})
            if bag:
                bag.close(last)
    return summary, spans


def _video_writer(folder: Path) -> closing[VideoWriter]:
    from dms_io.video import VideoWriter  # PyAV is slow to import.

    return closing(VideoWriter(folder / files.VIDEO_NAME))


def _results_bag(folder: Path) -> ResultsBag:
    from dms_io.bags.results import ResultsBag

    return ResultsBag(folder / files.BAG_NAME)


def _record(step: Step, results: Results, objects: ObjectWatch, writer: VideoWriter | None) -> None:
    if step.decision.events:
        results.add_events(step.decision.events)
    if step.is_frame:
        results.add_frame(step.decision, step.pupil_mm)
        objects.step(step.decision)
    if writer and step.seen:
        from dms_io.drawing import Caption, annotate  # A gaze table does without OpenCV.

        frame, face, gaze = step.seen
        writer.write(frame.stamp_ns, annotate(frame.image, face, gaze, Caption.of(step.decision)))
