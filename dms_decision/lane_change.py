"""Lane-change intent from the last seconds of glances. docs/lane_change.md has both methods."""

from __future__ import annotations

import math
from collections import deque
from pathlib import Path
from typing import Any

import numpy as np

from dms_core.errors import InputError
from dms_core.geometry import Array, yaw_pitch
from dms_core.judgements import UNKNOWN_ZONE, Attention, Eyes, Intent, LaneChange, ZoneKind
from dms_core.settings import Settings, StudySettings
from dms_core.stamps import NS_PER_S, to_ns
from dms_decision.cabin import Cabin, load_cabin
from dms_decision.zone_glances import CLOSED, LOST, cut_glances

WINDOW_S, SCANPATH_POINTS = 5.0, 25
METADATA = {"dms_network": "lane-change", "format_version": "1"}
GLANCES, SCANPATH, OUTPUT = "glances", "scanpath", "chances"
CLASSES = (LaneChange.KEEP, LaneChange.LEFT, LaneChange.RIGHT)
# Zones are gathered into these, so that a model suits any cabin.
AREAS = ("road", "rear_mirror", "left", "right", "instruments", "elsewhere")
_LEAST_SEEN = 0.25  # of the window
_LONGEST_FRAME_S = 0.25
_PERIOD_NS = to_ns(0.2)
_GLANCE_LIMITS = StudySettings()  # A model must see glances cut as they were in its training.


def _area(cabin: Cabin, zone: str) -> str:
    side, kind, role = zone.partition("_")[0], cabin.kinds[zone], cabin.roles.get(zone)
    if kind is ZoneKind.ROAD:
        return "road"
    if kind is ZoneKind.DRIVING and side in ("left", "right"):
        return side
    return {"mirror": "rear_mirror", "instruments": "instruments"}.get(role or "", "elsewhere")


class RecentGlances:
    """The last five seconds, as the models take them."""

    def __init__(self, cabin: Cabin) -> None:
        self._areas = {zone: AREAS.index(_area(cabin, zone)) for zone in cabin.kinds}
        self._areas[UNKNOWN_ZONE] = LOST
        self._frames: deque[tuple[int, int, float, float]] = deque(maxlen=round(1000 * WINDOW_S))

    def add(self, attention: Attention) -> None:
        area = CLOSED if attention.eyes is Eyes.CLOSED else self._areas.get(attention.zone, LOST)
        gaze = attention.gaze if area >= 0 else None
        yaw, pitch = yaw_pitch(gaze.vector) if gaze else (math.nan, math.nan)
        self._frames.append((attention.stamp_ns, area, yaw, pitch))

    def inputs(self, now_ns: int) -> dict[str, Array] | None:
        """From the frames before `now_ns`. None if the gaze was lost for most of them."""
        frames, since_ns = self._frames, now_ns - to_ns(WINDOW_S)
        while frames and frames[0][0] < since_ns:
            frames.popleft()
        rows = np.array([(at_ns - since_ns, *rest) for at_ns, *rest in frames]).reshape(-1, 4)
        start, areas, angles = rows[:, 0] / NS_PER_S, rows[:, 1].astype(int), rows[:, 2:]
        end = np.minimum(np.append(start[1:], WINDOW_S), start + _LONGEST_FRAME_S)
        aimed = ~np.isnan(angles[:, 0])
        if (end - start)[aimed].sum() < _LEAST_SEEN * WINDOW_S:
            return None
        path = _scanpath(start[aimed], angles[aimed])
        return {GLANCES: _features(start, end, areas), SCANPATH: path}


def _features(start: Array, end: Array, areas: Array) -> Array:
    """For each area: its share of the frames, and its glances' count, least, mean and most length.

    Their square roots are nearer to normal than they are themselves.
    """
    glances = cut_glances(start, end, areas, _GLANCE_LIMITS)
    lengths, features = glances.end - glances.start, np.zeros((len(AREAS), 5), np.float32)
    seconds = np.bincount(areas[areas >= 0], (end - start)[areas >= 0], len(AREAS))
    features[:, 0] = seconds / seconds.sum()
    for area in set(glances.zone.tolist()):
        own = lengths[glances.zone == area]
        features[area, 1:] = len(own), own.min(), own.mean(), own.max()
    return np.sqrt(features.ravel())


def _scanpath(times: Array, angles: Array) -> Array:
    """The mean yaw and pitch in each fifth of a second, with straight lines across the gaps."""
    bins = (times * (SCANPATH_POINTS / WINDOW_S) + 1e-6).astype(int)
    counts = np.bincount(bins)
    filled, points = np.flatnonzero(counts), np.arange(SCANPATH_POINTS)
    means = (np.bincount(bins, axis)[filled] / counts[filled] for axis in angles.T)
    return np.array([np.interp(points, filled, mean) for mean in means], np.float32).T.copy()


class IntentModel:
    def __init__(self, session: Any) -> None:
        self._session, self._input = session, session.get_inputs()[0].name

    @classmethod
    def load(cls, path: Path) -> IntentModel:
        from dms_core.onnx_session import open_file  # Slow to import, and most runs have no model.

        session = open_file(path, METADATA, "dms train lane-change")
        if [given.name for given in session.get_inputs()] not in ([GLANCES], [SCANPATH]):
            raise InputError(f"{path}: its input is neither '{GLANCES}' nor '{SCANPATH}'")
        return cls(session)

    def judge(self, inputs: dict[str, Array] | None) -> Intent:
        if inputs is None:
            return Intent()
        chances = self._session.run([OUTPUT], {self._input: inputs[self._input]})[0].ravel()
        _, left, right = chances.tolist()
        return Intent(CLASSES[int(chances.argmax())], left, right)


class IntentWatch:
    def __init__(self, settings: Settings) -> None:
        self._model = IntentModel.load(Path(settings.lane_change.model).expanduser())
        self._cabin = load_cabin(settings)
        self.start_over()

    def start_over(self) -> None:
        self._recent = RecentGlances(self._cabin)
        self._due_ns: int | None = None
        self._intent = Intent()

    def step(self, attention: Attention) -> Intent:
        if self._due_ns is None or attention.stamp_ns >= self._due_ns:
            self._due_ns = attention.stamp_ns + _PERIOD_NS
            self._intent = self._model.judge(self._recent.inputs(attention.stamp_ns))
        self._recent.add(attention)
        return self._intent
