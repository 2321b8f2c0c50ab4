"""The `dms` command. Each subcommand imports what it needs, so that `--help` stays quick."""

import io
import sys
from pathlib import Path
from typing import List, Optional, Sequence

import typer
from typing_extensions import Annotated

from dms_core.errors import InputError, one_line
from dms_core.process import prepare_libraries
from dms_tools.cli_options import (
    Assignments,
    CameraInfo,
    Config,
    Device,
    OtherCameras,
    OutFolder,
    ProfileName,
    Signs,
    Source,
    Speed,
    Vehicle,
    flag,
    named,
    settings_of,
)

app = typer.Typer(
    help="A driver monitor: gaze zones, distraction, sleep, missed signs and takeover readiness.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

_BAD_INPUT = 2
_INTERRUPTED = 130


@app.command()
def demo(
    out: OutFolder = Path("dms_demo"),
    video: Annotated[bool, typer.Option(help="Write annotated.mp4 too.")] = True,
    assignments: Assignments = None,
) -> None:
    """Analyse the embedded sample drive."""
    from dms_core.resources import resource

    sample = resource("dms_sim/sample/video.mp4")
    tables = {name: sample.with_name(f"{name}.csv") for name in ("vehicle", "signs")}
    settings = settings_of(None, assignments, **tables)
    from dms_tools.analysis import Job, Options
    from dms_tools.analyze_command import analyze_one

    analyze_one(Job(sample, out, settings, Options(video=video, force=True)))


@app.command()
def analyze(
    out: OutFolder,
    inputs: Annotated[
        Optional[List[Path]], typer.Argument(metavar="INPUT...", show_default=False)
    ] = None,
    manifest: Annotated[Optional[Path], named("The drives, in place of INPUTs.", "CSV")] = None,
    vehicle: Vehicle = None,
    speed: Speed = None,
    signs: Signs = None,
    segments: Annotated[Optional[Path], named("Labelled spans, to measure each.", "CSV")] = None,
    camera_info: CameraInfo = None,
    config: Config = None,
    assignments: Assignments = None,
    profile: ProfileName = None,
    cameras: OtherCameras = None,
    video: Annotated[bool, flag("video", "Write annotated.mp4 too.")] = False,
    bag: Annotated[bool, flag("bag", "Write the results as a bag too.")] = False,
    hindsight: Annotated[bool, flag("hindsight", "Calibrate on the whole drive first.")] = False,
    force: Annotated[bool, flag("force", "Redo drives whose results still hold.")] = False,
    jobs: Annotated[
        Optional[int],
        typer.Option(help="Drives at a time [default: one a core]", min=1, show_default=False),
    ] = None,
    scheduler: Annotated[Optional[str], named("A Dask cluster to run on.", "ADDRESS")] = None,
) -> None:
    """Analyse videos, folders of frames, ROS bags or gaze tables, and compare them."""
    given = {"vehicle": vehicle, "speed": speed, "signs": signs, "segments": segments}
    settings = settings_of(
        config, assignments, profile=profile, cameras=cameras, camera_info=camera_info, **given
    )
    from dms_tools.analysis import Job, Options
    from dms_tools.analyze_command import analyze_many, analyze_one

    options, inputs = Options(video, bag, hindsight, force), inputs or []
    if len(inputs) == 1 and not manifest:
        analyze_one(Job(inputs[0], out, settings, options), scheduler)
    elif status := analyze_many(inputs, manifest, out, settings, options, jobs, scheduler):
        raise typer.Exit(status)


@app.command()
def report(
    folders: Annotated[List[Path], typer.Argument(metavar="RESULTS...", show_default=False)],
    out: Annotated[Optional[Path], named("A folder or a page [default: RESULTS]", "PATH")] = None,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Draw a drive's report afresh from its results, or compare many drives."""
    settings = settings_of(config, assignments)
    from dms_tools import terminal
    from dms_tools.report.rebuild import rebuild_report

    page, problems = rebuild_report(folders, out, settings)
    for problem in problems:
        terminal.complain(problem)
    terminal.say(f"The report is in {page}")
    if problems:
        raise typer.Exit(_BAD_INPUT)


@app.command()
def calibrate(
    source: Source = None,
    profile: ProfileName = None,
    zones: Annotated[Optional[str], named("Do only these zones, and keep the rest.", "A,B")] = None,
    rounds: Annotated[int, typer.Option(help="How often each zone is asked.", min=2, max=20)] = 3,
    labels: Annotated[Optional[Path], named("Where the driver looked, and when.", "CSV")] = None,
    speech: Annotated[
        bool, typer.Option("--speech", help="The driver says each zone's name or number.")
    ] = False,
    audio: Annotated[Optional[Path], named("The speech, if INPUT has no sound.", "FILE")] = None,
    prompts: Annotated[
        bool, typer.Option("--prompts", help="Only list the prompts and their times.")
    ] = False,
    cameras: OtherCameras = None,
    camera_info: CameraInfo = None,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Fit the zones to a parked driver, live or from a recording."""
    given = {"source": source, "profile": profile, "cameras": cameras, "camera_info": camera_info}
    settings = settings_of(config, assignments, **given)
    if not (prompts or settings.profile.name):
        raise InputError("name the profile to write with --profile")
    from dms_tools.calibration import command

    request = command.Request(zones, rounds, labels, speech, audio)
    (command.list_prompts if prompts else command.run)(request, settings)


@app.command()
def estimate(
    inputs: Annotated[List[Path], typer.Argument(metavar="IMAGE|DIR...", show_default=False)],
    out: Annotated[Path, named("The table to write.", "CSV")],
    camera_info: CameraInfo = None,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Measure head pose, gaze and lids in single pictures."""
    settings = settings_of(config, assignments, camera_info=camera_info)
    from dms_tools import estimation, terminal

    with terminal.progress_bar("pictures") as progress:
        totals = estimation.estimate(inputs, out, settings, progress)
    if totals.faces:
        terminal.out.print(f"A face in {totals.faces} of {totals.pictures} pictures: {out}")
    if totals.problems:
        more = len(totals.problems) - 1
        raise InputError(totals.problems[0] + (f" (and {more} more were skipped)" if more else ""))
    if not totals.faces:
        raise InputError(f"no face was found in any of the {totals.pictures} rows of {out}")


@app.command()
def evaluate(
    folders: Annotated[List[Path], typer.Argument(metavar="DIR...", show_default=False)],
    peer: Annotated[Optional[Path], named("Another gaze network, to score too.", "ONNX")] = None,
    adapter: Annotated[Optional[Path], named("How to run the peer.", "YAML")] = None,
    people: Annotated[
        Optional[Path], named("Each subject's groups, such as glasses.", "CSV")
    ] = None,
    euro_ncap: Annotated[
        bool, typer.Option("--euro-ncap", help="Render Euro NCAP's matrix into DIR, and score it.")
    ] = False,
    drivers: Annotated[int, typer.Option(help="How many act out the matrix.", min=1, max=100)] = 6,
    out: Annotated[Optional[Path], named("Write the figures here too.", "JSON")] = None,
    camera_info: CameraInfo = None,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Score dms, and a peer, on labelled pictures, clips or drives."""
    settings = settings_of(config, assignments, camera_info=camera_info)
    from dms_perception.peer import Peer
    from dms_tools import terminal
    from dms_tools.evaluation import sets

    if adapter and not peer:
        raise InputError("--adapter describes a peer; name one with --peer")
    if out and (out.is_dir() or out.suffix.lower() != ".json"):
        raise InputError(f"--out must name a .json file to write, not {out}")
    if euro_ncap and (peer or len(folders) > 1):
        raise InputError("--euro-ncap takes one DIR, and no --peer")
    found, scores = folders if euro_ncap else sets.find_sets(folders), {}
    other = Peer(peer, adapter) if peer else None
    for folder in found:
        try:
            with terminal.progress_bar(folder.name) as progress:
                if euro_ncap:
                    from dms_tools.evaluation.ncap import score_matrix

                    scores[str(folder)] = score_matrix(folder, drivers, settings, progress)
                else:
                    scores[str(folder)] = sets.score_set(folder, settings, other, people, progress)
        except InputError as error:
            terminal.complain(error)
            continue
        terminal.show_scores(str(folder), scores[str(folder)])
        if out:
            sets.write_scores(out, scores)
    if len(scores) < len(found):
        raise typer.Exit(_BAD_INPUT)


@app.command()
def live(
    source: Device = None,
    speed: Annotated[Optional[float], named("The speed to pretend [default: 60]", "KMH")] = None,
    port: Annotated[int, typer.Option(help="0 for any that is free.", min=0, max=65535)] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
    camera_info: CameraInfo = None,
    config: Config = None,
    assignments: Assignments = None,
    profile: ProfileName = None,
) -> None:
    """Watch a webcam, on a page served to this machine only. Needs no ROS."""
    given = {"source": source, "speed": speed, "camera_info": camera_info, "profile": profile}
    settings = settings_of(config, assignments, **given)
    from dms_tools.live.command import run_live

    run_live(settings, port, browser)


@app.command()
def doctor(
    source: Device = None,
    benchmark: Annotated[
        bool, typer.Option("--benchmark", help="Instead, time each provider on the sample drive.")
    ] = False,
    camera_info: CameraInfo = None,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Check ROS, the models, the providers, the camera and its view of the driver."""
    settings = settings_of(config, assignments, source=source, camera_info=camera_info)
    from dms_tools.doctor.command import run_doctor

    if not run_doctor(settings, benchmark):
        raise typer.Exit(_BAD_INPUT)


@app.command()
def run(
    source: Source = None,
    vehicle: Vehicle = None,
    speed: Speed = None,
    signs: Signs = None,
    camera_info: CameraInfo = None,
    config: Config = None,
    assignments: Assignments = None,
    profile: ProfileName = None,
    namespace: Annotated[str, typer.Option(help="The nodes' namespace.")] = "dms",
    record: Annotated[Optional[Path], named("Keep the results, with no pictures.", "DIR")] = None,
    chime: Annotated[bool, typer.Option("--chime", help="Sound the warnings.")] = False,
) -> None:
    """Run all ROS 2 nodes in one process, and print warnings and readiness."""
    given = {"vehicle": vehicle, "speed": speed, "signs": signs, "camera_info": camera_info}
    settings = settings_of(
        config, assignments, source=source, profile=profile, record=record, **given
    )
    from dms_tools import terminal

    try:
        from dms_ros.together import run_together

        run_together(settings, namespace, chime, terminal.out.print)
    except ImportError as error:
        raise InputError(
            f"'dms run' needs ROS 2 and dms_msgs, but {sys.executable} cannot import "
            f"{error.name}; source your workspace, or use 'dms analyze'"
        ) from error


@app.command()
def simulate(
    script: Annotated[
        Optional[Path],
        typer.Argument(help="The script [default: the sample drive's]", show_default=False),
    ] = None,
    out: OutFolder = Path("dms_simulation"),
    bag: Annotated[bool, typer.Option("--bag", help="Write a ROS 2 bag, not a video.")] = False,
    pictures: Annotated[
        Optional[int],
        typer.Option(help="Render this many labelled pictures, not a drive.", min=1, max=1_000_000),
    ] = None,
    seed: Annotated[int, typer.Option(help="Chooses the --pictures.", min=0)] = 0,
    assignments: Assignments = None,
) -> None:
    """Render a scripted drive, or random faces, with the exact truth."""
    settings = settings_of(None, assignments)
    from dms_core.resources import resource
    from dms_tools import simulation, terminal

    if pictures:
        if script or bag:
            raise InputError("--pictures takes no script and writes no bag")
        from dms_tools.rendered_pictures import write_pictures

        with terminal.progress_bar("pictures") as progress:
            write_pictures(out, pictures, seed, progress)
        terminal.out.print(f"The pictures are in {out}")
        return
    script = script or resource("dms_sim/sample/script.yaml")
    with terminal.progress_bar(script.name) as progress:
        simulation.write_simulation(script, out, settings, bag, progress)
    terminal.out.print(f"The drive is in {out}")


@app.command()
def train(
    network: Annotated[
        str, typer.Argument(metavar="NETWORK", help="eye or lane-change", show_default=False)
    ],
    data: Annotated[
        Path,
        typer.Argument(
            metavar="DATA",
            help="eye: keeps the renders and the checkpoint. lane-change: holds the drives.",
            show_default=False,
        ),
    ],
    out: Annotated[Path, named("The network to write.", "ONNX")],
    seed: Annotated[int, typer.Option(min=0, max=2**31)] = 0,
    faces: Annotated[int, typer.Option(help="How many to render.", min=4, max=5_000_000)] = 64_000,
    steps: Annotated[int, typer.Option(help="How many batches to learn from.", min=1)] = 26_000,
    method: Annotated[
        Optional[str], named("lane-change: normal or dtw [default: the better]", "NAME")
    ] = None,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Train the eye network on renders, or lane-change intent on drives."""
    settings = settings_of(config, assignments)
    if network not in ("eye", "lane-change"):
        raise InputError(f"there is no network named '{network}'; expected eye or lane-change")
    if method and network != "lane-change":
        raise InputError("--method goes with lane-change")
    if out.is_dir() or out.suffix.lower() != ".onnx":
        raise InputError(f"--out must name an .onnx file to write, not {out}")
    from dms_tools import terminal

    if network == "lane-change":
        from dms_tools.lane_change.training import train as train_intent

        with terminal.progress_bar("drives") as progress:
            outcome = train_intent(data, out, method, settings, progress)
        terminal.show_scores(f"{outcome.drives} drives, each held out in turn", outcome.scores)
        terminal.say(f"The '{outcome.method}' model is in {out}; set lane_change.model to use it")
        return
    try:
        from dms_training.eye.training import Recipe, build
    except ImportError as error:
        raise InputError("training needs the 'train' extra: pip install '.[train]'") from error
    build(Recipe(seed, faces, steps), data, out, settings.models, terminal.progress_bar)
    terminal.out.print(f"The network is in {out}; use it with --set gaze.model={out}")


@app.command()
def models(
    folder: Annotated[
        Optional[Path],
        typer.Argument(help="Where to keep them [default: your cache]", show_default=False),
    ] = None,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Fetch, check and convert the face models ahead of time."""
    settings = settings_of(config, assignments, folder=folder)
    from dms_perception.model_store import load_models, model_folder
    from dms_tools import terminal

    place = model_folder(settings.models)
    load_models(place, upgrade=True)
    terminal.out.print(f"The face models are ready in {place}")


def main(arguments: Optional[Sequence[str]] = None) -> int:
    prepare_libraries()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Users' names may not fit the locale.
    arguments = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    try:
        return app(arguments, prog_name="dms", standalone_mode=False) or 0
    except (KeyboardInterrupt, typer.Abort):
        return _INTERRUPTED
    except (InputError, OSError) as error:
        problem = one_line(error)
    except Exception as error:
        if not hasattr(error, "format_message"):  # Typer does not export its usage error.
            raise
        problem = " ".join(error.format_message().split())
    print(f"dms: {problem}", file=sys.stderr)
    return _BAD_INPUT
