"""A driver, cameras and a zone stage, with exact geometry and no pictures."""

import numpy as np

from dms_core.configuration import settings_from
from dms_core.geometry import FACING_FROM_OPTICAL, direction, rotation, yaw_pitch
from dms_core.measurements import Direction, Estimate, Gaze, HeadPose, Sighting
from dms_core.stamps import to_ns
from dms_core.vehicle import KMH, VehicleState
from dms_decision.monitor_stage import MonitorStage
from dms_decision.zone_stage import ZoneStage
from dms_sim.person import eye_point
from dms_sim.view import CAMERA_PLACES


class Camera:
    def __init__(self, place):
        self.position = np.array(CAMERA_PLACES[place][0])
        self.axes = rotation(*yaw_pitch(self.position)) @ FACING_FROM_OPTICAL
        self.reach_deg = 180  # of the head's turn from it

    def knock(self, yaw, pitch, roll=0):
        self.axes = rotation(yaw, pitch, roll) @ self.axes

    def see(self, stamp_ns, head_axes, eyes, gaze, sigma, gap_m):
        to_camera = self.position - eyes
        facing = head_axes[:, 0] @ to_camera / np.linalg.norm(to_camera)
        if facing < np.cos(np.radians(self.reach_deg)):
            return Gaze(stamp_ns, Sighting.NO_FACE, 1)
        head = HeadPose(self.axes.T @ head_axes, -to_camera @ self.axes, 3, 0.04)
        lids = Estimate(gap_m, 0.001)
        return Gaze(stamp_ns, Sighting.DRIVER, 1, head, Direction(gaze @ self.axes, sigma), lids)


class Rig:
    def __init__(self, *places, fps=10, noise=0.0, profile=None, **given):
        self.settings = settings_from({k.replace("__", "."): v for k, v in given.items()})
        self.stage, self.monitor = ZoneStage(self.settings, profile), MonitorStage(self.settings)
        self.cameras = [Camera(place) for place in places or ["column"]]
        self.dead = set()
        self.fps, self.noise, self.random = fps, noise, np.random.default_rng(0)
        self.seat, self.offset, self.gap_m = np.zeros(3), (0, 0), 0.009
        self.frame, self.decisions, self.seen = 0, [], []

    @property
    def t(self):
        return self.frame / self.fps

    @property
    def alarms(self):
        return {e.type.name.lower() for d in self.decisions for e in d.events if e.level.is_alarm}

    def since(self, t):
        return [decision for decision in self.decisions if decision.stamp_ns > to_ns(t)]

    def look(self, seconds, at, head_share=0.6, kmh=50, lean=(0, 0, 0), sigma=4.0):
        """`at` is a direction, or a zone's name, or a direction and a distance."""
        if isinstance(at, str):
            at = (*self.stage.cabin.centres[at], self.stage.cabin.distances_m.get(at, 1e6))
        head_axes = rotation(*np.multiply(at[:2], head_share))
        eyes = eye_point(head_axes, self.seat + lean)
        angles = yaw_pitch(at[2] * direction(*at[:2]) - eyes) if len(at) == 3 else at
        for _ in range(max(1, round(seconds * self.fps))):
            gaze = direction(*self.random.normal(np.add(angles, self.offset), self.noise))
            view = (head_axes, eyes, gaze, sigma, self.gap_m)
            self.send(kmh, lambda camera, stamp_ns, view=view: camera.see(stamp_ns, *view))
        return self.decisions[-1].driver.attention

    def leave(self, seconds):
        for _ in range(round(seconds * self.fps)):
            self.send(0, lambda _, stamp_ns: Gaze(stamp_ns, Sighting.NO_FACE, 1))

    def send(self, kmh, measure):
        self.frame += 1
        car = VehicleState(to_ns(self.t), kmh * KMH)
        self.stage.add_vehicle(car)
        self.monitor.add_vehicle(car)
        for number, camera in enumerate(self.cameras):
            if number not in self.dead:
                self.seen.append((number, measure(camera, car.stamp_ns)))
                judged = self.stage.step_camera(*self.seen[-1])
                self.decisions += filter(None, map(self.monitor.step, judged))

    def drive(self, seconds, checks=("left_mirror", "rear_mirror", "cluster")):
        """Watches the road, with a check every six seconds."""
        for index in range(round(seconds / 6)):
            self.look(3, "road")
            self.look(0.8, checks[index % len(checks)])
            attention = self.look(2.2, "road")
        return attention

    def error_deg(self):
        """Of a look straight ahead."""
        noise, self.noise = self.noise, 0.0
        gaze, self.noise = self.look(1, "road").gaze, noise
        return np.hypot(*yaw_pitch(gaze.vector))
