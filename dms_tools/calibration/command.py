"""Gets a calibration's frames and labels from where the user says, and keeps the profile."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from dms_core.errors import InputError
from dms_core.settings import Settings
from dms_decision.cabin import Cabin, load_cabin
from dms_decision.profile import Profile
from dms_decision.profile_store import DamagedProfileError, ProfileFile
from dms_io.source_names import is_live
from dms_io.tables import plain_name
from dms_tools import terminal
from dms_tools.calibration import display, watching
from dms_tools.calibration.guided import calibrate
from dms_tools.calibration.labels import joined, read_labels
from dms_tools.calibration.prompts import Label, Prompt, schedule


@dataclass(frozen=True)
class Request:
    zones: str | None
    rounds: int
    labels: Path | None
    speech: bool
    audio: Path | None


def _prompts(request: Request, cabin: Cabin) -> list[Prompt]:
    known = {plain_name(zone): zone for zone in cabin.named}
    asked = [plain_name(name) for name in (request.zones or "").split(",") if name.strip()]
    if strange := [name for name in asked if name not in known]:
        raise InputError(f"--zones: '{strange[0]}' is not one of {', '.join(cabin.named)}")
    # Every other zone is measured from straight ahead, so that one is never left out.
    zones = [z for name, z in known.items() if not asked or name in asked or z == cabin.ahead.name]
    return schedule(zones, request.rounds)


def list_prompts(request: Request, settings: Settings) -> None:
    display.show_schedule(_prompts(request, load_cabin(settings)))


def _listen(
    sound: Path, is_the_video: bool, zones: Sequence[str], settings: Settings
) -> list[Label]:
    from dms_io.audio import read_audio
    from dms_tools.calibration.spoken import spoken_labels

    audio = read_audio(sound, from_first_frame=is_the_video)
    try:
        from dms_training.speech import Recogniser
    except ImportError as error:
        raise InputError("--speech needs the 'speech' extra: pip install '.[speech]'") from error
    recogniser = Recogniser(settings.models.speech)
    with terminal.progress_bar("listening") as progress:
        spoken = spoken_labels(audio, zones, recogniser, progress)
    if not spoken:
        raise InputError(f"{sound}: no zone's name or number was heard")
    recovered = sum(each.recovered for each in spoken)
    terminal.out.print(f"Heard {len(spoken)} labels, {recovered} of them by the voice's energy.")
    return joined([each.label for each in spoken])


def _existing(file: ProfileFile) -> Profile | None:
    try:
        return file.load(for_any_cabin=True)
    except DamagedProfileError as error:
        terminal.complain(error)
        return None


def run(request: Request, settings: Settings) -> None:
    cabin, source, file = load_cabin(settings), settings.camera.source, ProfileFile(settings)
    zones, prompts, path = list(cabin.named), _prompts(request, cabin), Path(source).expanduser()
    by_voice = request.speech or request.audio is not None
    if by_voice and request.labels:
        raise InputError("give --labels or --speech, not both")
    if is_live(source) and (by_voice or request.labels or settings.replay.other_cameras):
        raise InputError("--labels, --speech and --camera go with a recording, not a live camera")
    before = _existing(file)
    if before and not file.fits(before):
        before = None

    labels = [prompt.label for prompt in prompts]
    if request.labels:
        labels = read_labels(request.labels, zones)
    elif by_voice:
        labels = _listen(request.audio or path, request.audio is None, zones, settings)
    if is_live(source):
        display.show_instructions(prompts)
        seen = watching.watch_camera(settings, prompts, display.show_prompt)
    else:
        with terminal.progress_bar(path.name) as progress:
            seen = watching.watch_recording(path, settings, progress)
    with terminal.progress_bar("fitting") as progress:
        outcome = calibrate(seen, labels, settings, before, bool(request.zones), progress)
    display.show_outcome(outcome)
    if outcome.problem:
        raise InputError(f"nothing was saved: {outcome.problem}")
    if before is None and file.path.exists():
        terminal.out.print(f"The profile for another cabin is kept as {file.keep_as('old').name}")
    file.save(outcome.profile)
    terminal.out.print(f"The profile is in {file.path}")
