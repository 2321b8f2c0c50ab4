"""Turns labelled spans into glances at rest, first in each camera's frame and then the cabin's."""

from __future__ import annotations

import math
from bisect import bisect_left
from typing import List, Sequence, Tuple

import numpy as np

from dms_core.configuration import changed
from dms_core.geometry import Array, rotation, unit
from dms_core.measurements import Gaze
from dms_core.settings import Settings
from dms_core.stamps import to_seconds
from dms_core.vehicle import VehicleState
from dms_decision.cabin import Angles, Cabin
from dms_decision.posture import Posture, rows_of
from dms_decision.profile import Profile
from dms_decision.zone_classifier import angles_of
from dms_decision.zone_stage import ZoneStage
from dms_tools.calibration.classifiers import Example
from dms_tools.calibration.prompts import Label

Seen = List[Tuple[int, Gaze]]  # each frame with its camera's number, in the order of their stamps

_AT_REST_DEG, _ASTRAY_DEG = 6.0, 14.0
_LEAST_FRAMES, _MOST_FRAMES = 3, 20


def middle(points: Sequence[Sequence[float]] | Array) -> Angles:
    yaw, pitch = np.median(points, 0)[:2].round(1).tolist()
    return yaw, pitch


def _at_rest(gazes: Array) -> Array:
    """The indices of the frames in the glance's main fixation, if most of them are."""
    if len(gazes) < _LEAST_FRAMES:
        return np.zeros(0, int)
    near = gazes @ unit(np.median(gazes, 0)) > np.cos(np.radians(_AT_REST_DEG))
    is_glance = near.sum() >= max(_LEAST_FRAMES, len(gazes) / 2)
    resting = np.flatnonzero(near & is_glance)
    return resting[:: -(-len(resting) // _MOST_FRAMES) or 1]


def _within(times: Sequence[float], label: Label) -> slice:
    return slice(bisect_left(times, label.start_s), bisect_left(times, label.end_s))


def usual_posture(seen: Seen, camera: int, labels: Sequence[Label], cabin: Cabin) -> Posture | None:
    """From the glances straight ahead."""
    first_ns = seen[0][1].stamp_ns
    frames = [
        (to_seconds(each.stamp_ns - first_ns), rows_of(each.gaze, each.head))
        for number, each in seen
        if number == camera and each.gaze and each.head and each.lid_gap_m
    ]
    times, rows = [t for t, _ in frames], np.reshape([each for _, each in frames], (-1, 4, 3))
    spans = (rows[_within(times, label)] for label in labels if label.zone == cabin.ahead.name)
    glances = [span[kept].mean(0) for span in spans if len(kept := _at_rest(span[:, 0]))]
    if not glances:
        return None
    posture = Posture.median(glances)
    ahead = posture.axes @ rotation(*cabin.ahead.centre_deg).T[:, 0]
    return Posture(np.array([ahead, *posture.rows[1:]]))


def examples_of(
    seen: Seen, labels: Sequence[Label], settings: Settings, profile: Profile
) -> tuple[list[Example], dict[str, Angles]]:
    """The glances as the zone stage sees them, and where in the cabin each zone was found."""
    # Parked, and with no vehicle data to say so: nothing is to be learned on the way.
    stage, frames = ZoneStage(changed(settings, "vehicle", timeout_s=1e9), profile), []
    first_ns = seen[0][1].stamp_ns
    stage.add_vehicle(VehicleState(first_ns, 0.0))
    for camera, each in seen:
        frames += stage.step_camera(camera, each)
    usable = [
        (to_seconds(frame.stamp_ns - first_ns), frame.gaze, frame.head)
        for frame in (*frames, *stage.flush())
        if frame.gaze and frame.head and frame.eye_openness and frame.chances
    ]
    times, examples = [t for t, _, _ in usable], []
    for label in labels:
        span = usable[_within(times, label)]
        resting = [span[index] for index in _at_rest(np.array([g.vector for _, g, _ in span]))]
        if resting:
            angles = np.array([angles_of(gaze, head) for _, gaze, head in resting])
            met_by = stage.cabin.named[label.zone].met_by
            met = middle([met_by(head.position, gaze.vector) for _, gaze, head in resting])
            examples.append((Example(label.zone, angles), met))
    places: dict[str, list[Angles]] = {}
    for example, met in examples:
        places.setdefault(example.zone, []).append(met)
    usual = {zone: middle(points) for zone, points in places.items()}

    def is_mislabelled(zone: str, met: Angles) -> bool:
        """Far from its zone's other glances, and just where another zone's are."""
        is_astray = len(places[zone]) >= 3 and math.dist(met, usual[zone]) > _ASTRAY_DEG
        return is_astray and any(math.dist(met, at) < _AT_REST_DEG for at in usual.values())

    return [each for each, met in examples if not is_mislabelled(each.zone, met)], usual
