"""Scores on a drive with exact truth: the gaze, the zones, and the staged events."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Iterator

import numpy as np

from dms_core.configuration import changed
from dms_core.errors import InputError
from dms_core.geometry import Array, angle_deg, direction
from dms_core.judgements import Decision, Event, EventType, Level, ReadinessState, label
from dms_core.settings import Settings
from dms_core.stamps import to_seconds
from dms_io.inputs import open_input
from dms_io.tables import Row, Table, plain_name
from dms_perception.peer import Peer
from dms_tools.chain import Chain
from dms_tools.evaluation.measures import Figures, mean, mean_recall
from dms_tools.evaluation.systems import PRODUCT, with_peer_gaze
from dms_tools.progress import Progress

_IN_TIME_S = 1.0
# A staged episode, about its due time: the longest behaviour with no stated onset, and its tail.
_LONGEST_S, _TAIL_S = 4.0, 3.0
_RECOVERY_S, _SETTLING_S = 5.0, 30.0
_ZONES_FROM_S = 10.0  # From then on, a zone that is not known counts as wrong.
_SAME_FRAME_S = 0.02
_BESIDE = {
    "vehicle.csv": ("replay", "vehicle_csv"),
    "signs.csv": ("replay", "signs_csv"),
    "camera.yaml": ("camera", "info_file"),
}


@dataclass(frozen=True)
class _Staged:
    onset_s: float
    due_s: float
    type: EventType
    name: str


def _read_staged(path: Path) -> list[_Staged]:
    table = Table(path, key="due")
    table.require("type")
    staged = []
    for row in table:
        due_s, kind = row.required("due"), row.constant("type", EventType)
        if not kind:
            raise row.error("a staged event needs its type")
        name = " ".join(filter(None, (f"{due_s:g} s", label(kind), row.text("target"))))
        onset_s = row.number("onset")
        staged.append(
            _Staged(due_s - _LONGEST_S if onset_s is None else onset_s, due_s, kind, name)
        )
    return staged


def _with_files_beside(settings: Settings, folder: Path) -> Settings:
    for name, (section, key) in _BESIDE.items():
        if (folder / name).exists() and not getattr(getattr(settings, section), key):
            settings = changed(settings, section, **{key: str(folder / name)})
    return settings


def _run(
    source: Path, settings: Settings, chain: Chain, progress: Progress
) -> tuple[list[Decision], list[Event]]:
    recording, frames, events = open_input(source, settings), [], {}
    for step in chain.run(recording.samples):
        events.update({event.id: event for event in step.decision.events})
        if step.is_frame:
            frames.append(step.decision)
            progress(len(frames), recording.frame_count)
    return frames, list(events.values())


def _times(frames: list[Decision]) -> Array:
    return np.array([to_seconds(frame.stamp_ns - frames[0].stamp_ns) for frame in frames])


def _paired(frames: list[Decision], truth: list[Row]) -> Iterator[tuple[Decision, Row, str]]:
    """The frames in which the truth has a zone: the eyes are open and at rest."""
    times = _times(frames)
    for row in truth:
        t, zone = row.required("t"), row.text("zone")
        index = min(int(times.searchsorted(t - _SAME_FRAME_S / 2)), len(frames) - 1)
        if zone is not None and abs(times[index] - t) <= _SAME_FRAME_S:
            yield frames[index], row, plain_name(zone)


def _ready_on_road(frames: list[Decision], truth: list[Row], staged: list[_Staged]) -> float | None:
    return mean(
        frame.readiness.state is ReadinessState.READY
        for frame, row, zone in _paired(frames, truth)
        if zone == "road"
        and (t := row.required("t")) >= _SETTLING_S
        and not any(0 <= t - each.due_s <= _RECOVERY_S for each in staged)
    )


def _gaze_figures(frames: list[Decision], truth: list[Row]) -> Figures:
    errors, off_road_errors, zones, true_zones = [], [], [], []
    for frame, row, zone in _paired(frames, truth):
        attention = frame.driver.attention
        if row.required("t") >= _ZONES_FROM_S:
            zones.append(plain_name(attention.zone))
            true_zones.append(zone)
        if attention.calibrated and attention.gaze:
            real = direction(row.required("gaze_yaw_deg"), row.required("gaze_pitch_deg"))
            errors.append(angle_deg(attention.gaze.vector, real))
            off_road_errors += errors[-1:] * (zone != "road")
    return {
        "frames": len(frames),
        "calibrated_share": mean(frame.driver.attention.calibrated for frame in frames),
        "error_deg": mean(errors),
        "off_road_error_deg": mean(off_road_errors),
        "zone_mean_recall_share": mean_recall(zones, true_zones),
    }


def _event_figures(frames: list[Decision], events: list[Event], staged: list[_Staged]) -> Figures:
    def seconds(stamp_ns: int) -> float:
        return to_seconds(stamp_ns - frames[0].stamp_ns)

    def is_staged(stamp_ns: int, after_s: float) -> bool:
        return any(each.onset_s <= seconds(stamp_ns) <= each.due_s + after_s for each in staged)

    lags: Figures = {}
    for each in staged:
        told = (event for event in events if event.type is each.type and event.level > Level.LOG)
        lag = min((seconds(event.start_ns) - each.due_s for event in told), key=abs, default=np.inf)
        lags[f"lag_s [{each.name}]"] = lag if abs(lag) <= _IN_TIME_S else None
    alarms = [event for event in events if event.level >= Level.WARNING]
    attentive = (frame for frame in frames if not is_staged(frame.stamp_ns, _RECOVERY_S))
    times = _times(frames)
    # A driver who has missed a sign may well be fit to take over.
    unfit = (each for each in staged if each.type is not EventType.MISSED_SIGN)
    when_due = (frames[abs(times - each.due_s).argmin()].readiness for each in unfit)
    return {
        "staged": len(staged),
        "raised_in_time": sum(lag is not None for lag in lags.values()),
        **lags,
        "alarms_elsewhere": sum(not is_staged(alarm.start_ns, _TAIL_S) for alarm in alarms),
        "ready_when_due": sum(each.state is ReadinessState.READY for each in when_due),
        "ready_elsewhere_share": mean(f.readiness.state is ReadinessState.READY for f in attentive),
    }


def score_drive(
    folder: Path, settings: Settings, peer: Peer | None, progress: Progress
) -> dict[str, Figures]:
    table = Table(folder / "truth.csv")
    table.require("gaze_yaw_deg", "gaze_pitch_deg", "zone")
    truth = list(table)
    staged = _read_staged(folder / "staged.csv") if (folder / "staged.csv").exists() else None
    source = min([*folder.glob("video.*"), *folder.glob("bag")], default=None)
    if source is None:
        raise InputError(f"{folder}: there is no video.mp4 or bag beside truth.csv")
    settings = _with_files_beside(settings, folder)
    chains = {PRODUCT: Chain(settings)}
    if peer:
        chains[peer.name] = Chain(settings, partial(with_peer_gaze, peer))
    scores = {}
    for name, chain in chains.items():
        frames, events = _run(source, settings, chain, progress)
        scores[name] = _gaze_figures(frames, truth)
        if staged is not None:
            scores[name].update(_event_figures(frames, events, staged))
            scores[name]["ready_on_road_share"] = _ready_on_road(frames, truth, staged)
    return scores
