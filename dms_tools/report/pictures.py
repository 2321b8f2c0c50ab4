"""The numbers behind a drive's timeline and heat map, at a size that a page can hold."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from dms_core.geometry import Array
from dms_core.judgements import ReadinessState, label
from dms_decision.zone_glances import CLOSED, LOST
from dms_tools.report.page import packed
from dms_tools.study.study import Study

_MOST_CELLS = 720_000  # Up to 6 hours at 30 frames a second, each frame has its own.
_MOST_FIXATIONS = 200_000
_UNKNOWN = 255
_KMH_PER_STEP = 2
_YAWS, _PITCHES = np.arange(-100, 101, 2), np.arange(-70, 41, 2)
_READINESS = (ReadinessState.READY, ReadinessState.NOT_READY, ReadinessState.UNKNOWN)


def timeline(study: Study) -> dict[str, Any]:
    """Each lane has a byte for each cell of time."""
    track, kinds = study.track, study.cabin.kinds
    count = max(1, min(_MOST_CELLS, math.ceil(2 * track.duration_s / (track.period_s or 1))))
    middles = (np.arange(count) + 0.5) * (track.duration_s / count)
    frames = np.maximum(0, track.start.searchsorted(middles, "right") - 1)
    missing = middles > track.end[frames]

    def levels(values: Array) -> str | None:
        cells = np.where(missing, np.nan, values[frames]).round().clip(0, _UNKNOWN - 1)
        return None if np.isnan(cells).all() else packed(np.nan_to_num(cells, nan=_UNKNOWN))

    def rows(values: Array, order: list[Any], otherwise: int) -> str:
        cells = np.where(missing, otherwise, values[frames])
        return packed(np.select([cells == code for code in order], range(len(order)), _UNKNOWN))

    seen = set(np.unique(track.zone).tolist()) | {LOST}
    names = {i: (name, label(kinds[name])) for i, name in enumerate(track.zones)}
    order = sorted(names, key=lambda index: kinds[track.zones[index]])
    names.update({CLOSED: ("eyes closed", "closed"), LOST: ("lost", "lost")})
    order = [code for code in (*order, CLOSED, LOST) if code in seen]
    openness = np.where(np.isnan(track["eye_openness"]), track["eyes_open"], track["eye_openness"])
    measured = study.whole["measures"]["perclos"] is not None or CLOSED in seen
    return {
        "duration": track.duration_s or 1,
        "zones": [names[code] for code in order],
        "zone": rows(track.zone, order, LOST),
        "states": [(label(state).replace("_", " "), label(state)) for state in _READINESS],
        "readiness": rows(track["readiness"], list(_READINESS), ReadinessState.UNKNOWN),
        "lids": levels(100 * openness) if measured else None,
        "speed": levels(abs(track["speed_kmh"]) / _KMH_PER_STEP),
        "kmhPerStep": _KMH_PER_STEP,
    }


def cabin(study: Study) -> dict[str, Any]:
    track, shares = study.track, study.whole["zones"]
    zones = [
        {"name": z.name, "yaw": z.yaw_deg, "pitch": z.pitch_deg, "share": shares[z.name]["share"]}
        for z in study.cabin.zones
    ]
    content: dict[str, Any] = {"zones": zones, "heat": None, "scanpath": None}
    placed = track.has_angles & (track.zone >= 0)
    if placed.any():
        pitch = track["gaze_pitch_deg"][placed].clip(_PITCHES[0], _PITCHES[-1])
        yaw = track["gaze_yaw_deg"][placed].clip(_YAWS[0], _YAWS[-1])
        seconds = np.histogram2d(pitch, yaw, [_PITCHES, _YAWS], weights=track.seconds[placed])[0]
        content["heat"] = {
            "yaws": _YAWS.tolist(),
            "pitches": _PITCHES.tolist(),
            "seconds": seconds.round(2).tolist(),
        }
    found = study.fixations
    if found and len(found.start) <= _MOST_FIXATIONS:
        places = (np.round(angle).clip(-127, 127) for angle in (found.yaw, found.pitch))
        left, up = (packed(angle, "i1") for angle in places)
        content["scanpath"] = {"start": packed(found.start, "<f4"), "yaw": left, "pitch": up}
    return content
