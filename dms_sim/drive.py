"""A simulated drive: each frame with its exact truth."""

from __future__ import annotations

import math
from contextlib import closing
from typing import Iterator, Mapping

import numpy as np

from dms_core.geometry import Array, direction
from dms_core.measurements import CameraModel, Frame
from dms_core.stamps import to_seconds
from dms_sim.behaviour import Moment, act
from dms_sim.person import Person, Pose
from dms_sim.renderer import Renderer
from dms_sim.script import Script

_SEAT_SPACING_M = 0.72
_FACE = (0.0, 0.0, -0.04)
# Where each camera stands and what it is aimed at: metres from the eyes, in left-hand drive.
CAMERA_PLACES = {
    "column": ((0.58, 0.0, -0.21), _FACE),
    "dashboard": ((0.65, -0.25, -0.14), _FACE),
    "a_pillar": ((0.52, 0.3, -0.02), _FACE),
    "mirror": ((0.55, -0.3, 0.12), _FACE),
    "centre": ((0.62, -_SEAT_SPACING_M / 2, 0.05), (0.0, -_SEAT_SPACING_M / 2, -0.04)),
}


def camera_of(script: Script) -> CameraModel:
    return CameraModel.from_fov(script.width, script.height, script.fov_deg)


def _passenger_pose(t: float, seat: Array) -> Pose:
    yaw, pitch = 20 * math.sin(0.6 * t), -8 + 8 * math.sin(0.35 * t)
    return Pose((yaw, pitch, 0.0), direction(1.3 * yaw, 1.3 * pitch), seat=seat)


def simulate(
    script: Script, zones: Mapping[str, tuple[float, float]]
) -> Iterator[tuple[Frame, Moment]]:
    """`zones` gives the yaw and pitch of each zone's centre."""
    mirrored = np.array([1.0, 1.0 if script.side == "left" else -1.0, 1.0])
    position, target = mirrored * np.array(CAMERA_PLACES[script.camera])
    camera = camera_of(script)
    with closing(Renderer(camera, position, target, script.infrared)) as renderer:
        driver = Person(script.driver)
        passenger = None if script.passenger is None else Person(script.passenger)
        for moment in act(script, zones):
            people = [] if moment.hidden else [(driver, moment.pose)]
            if passenger:
                seat = mirrored * (0.0, -_SEAT_SPACING_M, 0.0)
                people.append((passenger, _passenger_pose(to_seconds(moment.stamp_ns), seat)))
            yield Frame(moment.stamp_ns, renderer.render(people), camera), moment
