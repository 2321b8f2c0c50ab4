"""A simulated drive: each frame with its exact truth."""

from __future__ import annotations

import math
from contextlib import closing
from dataclasses import replace
from typing import Hashable, Iterator, Mapping

import numpy as np

from dms_core.geometry import Array, direction
from dms_core.measurements import CameraModel, Frame
from dms_core.stamps import to_seconds
from dms_sim.behaviour import Moment, act
from dms_sim.eyeball import Eyeball
from dms_sim.lighting import Light
from dms_sim.person import Outfit, Person, Pose
from dms_sim.renderer import Renderer
from dms_sim.script import Script
from dms_sim.sensor import Sensor
from dms_sim.view import CAMERA_PLACES, FACE, SEAT_SPACING_M, View

_REMEMBERED_FRAMES = 150
_CABIN_BRIGHTNESS = {"day": 0.1, "side": 0.1, "dusk": 0.02, "infrared": 0.004}
_CORNEA_INDEX, _IRIS_SETBACK_MM = 1.35, 0.6  # as in shaders/eye.frag


def camera_of(script: Script) -> CameraModel:
    return CameraModel.from_fov(script.width, script.height, script.fov_deg)


def _passenger_pose(t: float, seat: Array) -> Pose:
    yaw, pitch = 20 * math.sin(0.6 * t), -8 + 8 * math.sin(0.35 * t)
    return Pose((yaw, pitch, 0.0), direction(1.3 * yaw, 1.3 * pitch), seat=seat)


def _cornea_magnification(ball: Eyeball) -> float:
    """How much larger than it is the pupil looks from the front: about 1.12."""
    depth = ball.cornea_centre + ball.cornea_radius - ball.iris_depth + _IRIS_SETBACK_MM
    return 1 / (1 - depth / ball.cornea_radius * (1 - 1 / _CORNEA_INDEX))


def simulate(
    script: Script,
    zones: Mapping[str, tuple[float, float]],
    distances_m: Mapping[str, float] | None = None,
) -> Iterator[tuple[Frame, Moment]]:
    """The last two arguments are those of `act`."""
    mirrored = np.array([1.0, 1.0 if script.side == "left" else -1.0, 1.0])
    place = (
        CAMERA_PLACES[script.camera] if isinstance(script.camera, str) else (script.camera, FACE)
    )
    view = View(camera_of(script), *mirrored * np.array(place))
    random = np.random.default_rng([script.driver, 1])
    kind = "infrared" if script.infrared else script.light
    light = replace(Light.draw(kind, view.position, random), backdrop=_CABIN_BRIGHTNESS[kind])
    sensor = Sensor.draw(script.harshness, random) if script.harshness else Sensor()
    with closing(Renderer(script.width, script.height)) as renderer:
        driver = Person(script.driver, Outfit(script.glasses, script.mask, script.fringe))
        passenger = None if script.passenger is None else Person(script.passenger)
        apparent_per_radius = 2 * _cornea_magnification(driver.ball)
        if script.pupil_mm is not None:
            light = replace(light, pupil_mm=script.pupil_mm / apparent_per_radius)
        pupil_mm = light.pupil_mm * apparent_per_radius

        def draw(moment: Moment) -> Array:
            figures = [] if moment.hidden else [driver.posed(moment.pose)]
            if passenger:
                seat = mirrored * (0.0, -SEAT_SPACING_M, 0.0)
                figures.append(passenger.posed(_passenger_pose(to_seconds(moment.stamp_ns), seat)))
            return renderer.render(view, light, figures)[0]

        lately: dict[Hashable, tuple[Pose, Array]] = {}
        for moment in act(script, zones, distances_m):
            is_new = moment.beat not in lately
            pose, clean = (moment.pose, draw(moment)) if is_new else lately.pop(moment.beat)
            if script.reuse_frames:
                lately[moment.beat] = (pose, clean)
                if len(lately) > _REMEMBERED_FRAMES:
                    del lately[next(iter(lately))]
            image = sensor.record(clean, random)
            truth = replace(moment, pose=pose, pupil_mm=pupil_mm)
            yield Frame(moment.stamp_ns, image, view.camera), truth
