"""The options that several of the `dms` commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, List, Optional

import typer
from typing_extensions import Annotated

if TYPE_CHECKING:
    from dms_core.settings import Settings


def named(text: str, metavar: str) -> Any:
    return typer.Option(help=text, metavar=metavar, show_default=False)


Config = Annotated[Optional[Path], named("A settings file, like config/dms.yaml.", "YAML")]
Vehicle = Annotated[Optional[Path], named("The car's speed over time.", "CSV")]
Signs = Annotated[Optional[Path], named("The road signs in sight over time.", "CSV")]
CameraInfo = Annotated[Optional[Path], named("A ROS camera calibration.", "YAML")]
Speed = Annotated[Optional[float], named("A constant speed, in place of --vehicle.", "KMH")]
OutFolder = Annotated[Path, typer.Option(help="The folder to write into.", metavar="DIR")]
Assignments = Annotated[
    Optional[List[str]],
    typer.Option("--set", help="Change one setting; may be repeated.", metavar="KEY=VALUE"),
]
Source = Annotated[
    Optional[str],
    typer.Argument(
        metavar="[INPUT]",
        help="A device, GStreamer pipeline, URL, video, folder or bag [default: camera.source]",
        show_default=False,
    ),
]
Device = Annotated[
    Optional[str],
    typer.Argument(
        metavar="[DEVICE]",
        help="A device, GStreamer pipeline, URL or video [default: camera.source]",
        show_default=False,
    ),
]
ProfileName = Annotated[Optional[str], named("The driver's profile.", "NAME")]
OtherCameras = Annotated[
    Optional[List[str]],
    typer.Option(
        "--camera",
        help="Another camera's recording of the drive, or topic of its bag; may be repeated.",
        metavar="INPUT",
    ),
]


def flag(name: str, text: str) -> Any:
    return typer.Option(f"--{name}", help=text)


def settings_of(
    config: Optional[Path], assignments: Optional[List[str]], **given: Any
) -> "Settings":
    from dms_tools.option_settings import settings_with
    from dms_tools.terminal import show_log

    show_log()
    return settings_with(config, assignments or (), given)
