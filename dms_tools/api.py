"""The Python API, for notebooks and scripts. It gives what `dms analyze` and `dms report` give.

Only the names in `__all__` are public. docs/python.md shows them in use.
"""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Dict, Mapping, Sequence, Union

from typing_extensions import TypedDict, Unpack

from dms_core.errors import InputError
from dms_core.geometry import Array
from dms_core.settings import Settings
from dms_tools import analysis
from dms_tools.fleet import plan, run
from dms_tools.fleet.comparison import Comparison
from dms_tools.option_settings import settings_with
from dms_tools.report import rebuild
from dms_tools.study.glance_measures import Figures
from dms_tools.study.stored import open_study, read_columns
from dms_tools.study.study import Study, flat

__all__ = [
    *("Drive", "Fleet", "InputError", "Options"),
    *("analyze", "analyze_fleet", "load", "load_fleet", "report"),
]
AnyPath = Union[str, "os.PathLike[str]"]
Columns = Dict[str, Array]


class Options(TypedDict, total=False):
    """Those of `dms analyze`. `settings` is its --set, such as {"driver.side": "right"}."""

    vehicle: AnyPath
    speed: float
    signs: AnyPath
    segments: AnyPath
    camera_info: AnyPath
    profile: str
    cameras: Sequence[AnyPath]
    config: AnyPath
    settings: Mapping[str, Any]
    video: bool
    bag: bool
    hindsight: bool
    force: bool


@dataclass(frozen=True)
class Drive:
    folder: Path
    summary: dict[str, Any] = field(repr=False)  # summary.json
    _settings: Settings = field(repr=False)

    @property
    def measures(self) -> Figures:
        """Over the whole drive, named as in measures.csv. None means unresolved."""
        return flat(self.summary)

    def measure(self, *spans: tuple[float, float]) -> Figures:
        """Over these starts and ends together, in seconds from the first frame."""
        if not spans or not all(len(span) == 2 and span[0] < span[1] for span in spans):
            raise InputError("give each span as (start, end), with the end after the start")
        return flat(self._study.measure(spans))

    def table(self, name: str) -> Columns:
        """A CSV file of the results, such as "glances". `pandas.DataFrame` takes it as it is."""
        return read_columns(self.folder, name)

    @cached_property
    def _study(self) -> Study:
        return open_study(self.folder, self.summary, self._settings)


@dataclass(frozen=True)
class Fleet:
    folder: Path
    drives: dict[str, Drive] = field(repr=False)  # Those that were analysed in full, by name.
    problems: dict[str, str]  # The others.

    def table(self, name: str = "summary") -> Columns:
        return read_columns(self.folder, name)


def _fleet(folder: Path, comparison: Comparison, settings: Settings) -> Fleet:
    drives = {each.name: Drive(each.folder, each.summary, settings) for each in comparison.counted}
    return Fleet(folder, drives, {m.name: m.problem for m in comparison.members if m.problem})


def _understood(options: Options) -> tuple[Settings, analysis.Options]:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"there is no option named '{min(unknown)}'")
    given: dict[str, Any] = dict(options)
    flags = {name: bool(given.pop(name, False)) for name in ("video", "bag", "hindsight", "force")}
    config, changes = given.pop("config", None), given.pop("settings", None)
    return settings_with(config and Path(config), (), given, changes), analysis.Options(**flags)


def analyze(source: AnyPath, out: AnyPath, **options: Unpack[Options]) -> Drive:
    """Raises InputError for bad input. `load` opens what was kept of one that broke off."""
    settings, flags = _understood(options)
    result = analysis.analyze(analysis.Job(_path(source), _path(out), settings, flags))
    result.check()
    return Drive(result.folder, result.summary, settings)


def analyze_fleet(
    drives: Sequence[AnyPath] | AnyPath,
    out: AnyPath,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Unpack[Options],
) -> Fleet:
    """`drives` is a list of inputs, or the path of a manifest. A bad one does not stop the rest."""
    (settings, flags), folder, manifest = _understood(options), _path(out), None
    if jobs is not None and jobs < 1:
        raise InputError("jobs must be at least 1")
    if isinstance(drives, (str, os.PathLike)):
        manifest = _path(drives)
        planned = plan.manifest_jobs(manifest, folder, settings, flags)
    else:
        planned = plan.listed_jobs(list(map(_path, drives)), folder, settings, flags)
    return _fleet(folder, run.analyze_fleet(planned, folder, manifest, jobs, scheduler), settings)


def load(folder: AnyPath, settings: Mapping[str, Any] | None = None) -> Drive:
    """`settings` are only for results from before 0.5, which do not record their cabin."""
    stand_in = settings_with(None, (), {}, settings)
    return Drive(_path(folder), rebuild.measured_summary(_path(folder), stand_in), stand_in)


def load_fleet(folder: AnyPath, settings: Mapping[str, Any] | None = None) -> Fleet:
    stand_in = settings_with(None, (), {}, settings)
    return _fleet(_path(folder), rebuild.open_fleet([_path(folder)], stand_in), stand_in)


def report(
    *folders: AnyPath, out: AnyPath | None = None, settings: Mapping[str, Any] | None = None
) -> Path:
    """Draws one drive's report afresh, or compares many. Returns the page."""
    stand_in = settings_with(None, (), {}, settings)
    return rebuild.rebuild_report(list(map(_path, folders)), _path(out) if out else None, stand_in)[
        0
    ]


def _path(path: AnyPath) -> Path:
    return Path(path).expanduser()  # No shell has done it.
