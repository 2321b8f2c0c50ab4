"""Fixations and the saccades between them, by a speed threshold that is raised above the noise."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dms_core.geometry import Array
from dms_core.settings import StudySettings
from dms_decision.zone_glances import SLACK_S, runs
from dms_tools.study.track import Track

LEAST_HZ, SACCADE_TIMING_HZ = 20, 60
_AVERAGED_HZ = 60  # A faster tracker's samples are averaged down to this before they are compared.
_NOISE_MEDIANS = 3.5  # A normal step is this many times the median in one frame of 5,000.
COARSEST_DEG = 6.0  # A gaze that hides larger saccades than this tells only of glances.
_MERGED_S = 0.075
_LEAST_STEPS = 10


@dataclass(frozen=True)
class Fixations:
    """One entry in each array for each fixation, in order."""

    start: Array
    end: Array
    yaw: Array
    pitch: Array
    zone: Array
    # The saccade that led to it; NaN if the gaze was lost on the way.
    saccade_deg: Array
    saccade_s: Array
    smallest_saccade_deg: float


def apart_deg(yaw: Array, pitch: Array, other_yaw: Array, other_pitch: Array) -> Array:
    """The angle between two gazes, by the haversine, which stays exact for small ones."""
    across, up = (np.sin(np.radians(d) / 2) ** 2 for d in (yaw - other_yaw, pitch - other_pitch))
    level = np.cos(np.radians(pitch)) * np.cos(np.radians(other_pitch))
    return np.degrees(2 * np.arcsin(np.sqrt(np.minimum(1, up + level * across))))


def _steps_deg(yaw: Array, pitch: Array, width: int) -> Array:
    """At each sample, between the mean of the `width` before it and that of as many from it on."""
    means = [np.convolve(angle, np.ones(width) / width, "valid") for angle in (yaw, pitch)]
    steps = apart_deg(*(mean[width:] for mean in means), *(mean[:-width] for mean in means))
    return np.pad(steps, (width, width - 1))


def find_fixations(track: Track, settings: StudySettings, smoothed_deg: float) -> Fixations | str:
    """Or else why they cannot be resolved. `smoothed_deg` is the step that a filter has hidden."""
    frames, width = np.flatnonzero(track.eyes_tracked), 1
    if track.period_s:
        width = max(1, round(1 / (_AVERAGED_HZ * track.period_s)))
    if len(frames) < _LEAST_STEPS * width:
        return "the gaze's direction was not measured"
    if not track.reaches_hz(LEAST_HZ):
        return f"it takes {LEAST_HZ} frames a second"
    start, end = track.start[frames], track.end[frames]
    yaw, pitch = (track[name][frames].astype(float) for name in ("gaze_yaw_deg", "gaze_pitch_deg"))
    steps, gaps_s = _steps_deg(yaw, pitch, width), start - np.roll(end, 1)
    by_speed_deg = settings.saccade_dps * width * track.period_s
    threshold_deg = max(by_speed_deg, _NOISE_MEDIANS * float(np.median(steps)))
    if threshold_deg + smoothed_deg > COARSEST_DEG:
        return f"the gaze's noise hides saccades of up to {threshold_deg + smoothed_deg:.0f}°"

    broken = gaps_s > _MERGED_S + SLACK_S
    firsts, lasts = runs(broken | (steps > threshold_deg))
    long_enough = end[lasts] - start[firsts] >= settings.min_fixation_s - SLACK_S
    firsts, lasts = firsts[long_enough], lasts[long_enough]
    sums = [np.append(0, np.cumsum(angle)) for angle in (yaw, pitch)]

    def places() -> list[Array]:
        return [(total[lasts + 1] - total[firsts]) / (lasts + 1 - firsts) for total in sums]

    def moves_deg() -> Array:
        own = places()
        return apart_deg(*own, *(np.roll(angle, 1) for angle in own))

    # A spike of noise is no saccade, if the gaze is where it was.
    is_soon = start[firsts] - np.roll(end[lasts], 1) <= _MERGED_S + SLACK_S
    heads, tails = runs(~is_soon | (moves_deg() > threshold_deg))
    firsts, lasts = firsts[heads], lasts[tails]

    before, breaks = np.roll(lasts, 1), np.cumsum(broken)
    flight_s = start[firsts] - start[before]
    followed = (breaks[firsts] == breaks[before]) & (flight_s > 0)
    followed &= flight_s <= settings.max_gap_s + track.period_s
    saccade_deg, saccade_s = (np.where(followed, each, np.nan) for each in (moves_deg(), flight_s))
    (at_yaw, at_pitch), zone = places(), track.zone[frames[(firsts + lasts) // 2]]
    smallest_deg = threshold_deg + smoothed_deg
    return Fixations(
        start[firsts], end[lasts], at_yaw, at_pitch, zone, saccade_deg, saccade_s, smallest_deg
    )
