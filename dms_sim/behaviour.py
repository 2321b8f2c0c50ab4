"""Turns a script into the movement of the driver, the car and the signs."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass
from typing import Hashable, Iterator, Mapping

import numpy as np

from dms_core.errors import InputError
from dms_core.geometry import direction, rotation, yaw_pitch
from dms_core.stamps import to_ns
from dms_core.vehicle import KMH, RoadSign, RoadSigns, SignType, VehicleState
from dms_sim.person import Pose, eye_point
from dms_sim.script import Script, Step

# Time constants: a saccade takes under a tenth of a second, a head turn under half of one.
_EYE_LAG_S, _HEAD_LAG_S, _LID_LAG_S = 0.025, 0.13, 0.025
_BODY_LAG_S = 0.3
_BLINK_S = 0.15
_FIXATION_SPREAD_DEG = (1.8, 0.9)
_ACCELERATION_MPS2 = 3.0
_HAND_OVER_EYES = (10.0, 0.0, 90.0)
_SIGN_LAST_SEEN_M = (14.0, 7.0, 2.0)  # ahead, towards the kerb, up


@dataclass(frozen=True)
class Moment:
    stamp_ns: int
    pose: Pose
    hidden: bool
    vehicle: VehicleState
    signs: RoadSigns
    beat: Hashable  # The same for each frame that stands at one place in a repeated step.
    pupil_mm: float | None = None  # The apparent diameter, once the moment has been drawn.


def _approach(lag_s: float, step_s: float) -> float:
    return 1 - math.exp(-step_s / lag_s)


def _steps_by_frame(script: Script) -> Iterator[tuple[float, int, float]]:
    """Each frame's time, its step's index, and the time left in that step."""
    ends = list(itertools.accumulate(step.for_s for step in script.steps))
    for frame in range(script.frame_count):
        t = frame / script.fps
        index = min(int(np.searchsorted(ends, t + 1e-9)), len(ends) - 1)
        yield t, index, ends[index] - t


def _sign(step: Step, index: int, ahead_m: float, kerb: float) -> tuple[RoadSign, ...]:
    if step.sign is None:
        return ()
    x, y, z = _SIGN_LAST_SEEN_M
    limit = step.sign.speed_limit_kmh and step.sign.speed_limit_kmh * KMH
    kind = SignType[step.sign.type.upper()]
    return (RoadSign(str(index + 1), kind, (x + ahead_m, kerb * y, z), limit),)


def check_targets(script: Script, zones: Mapping[str, tuple[float, float]]) -> None:
    for number, step in enumerate(script.steps, 1):
        if isinstance(step.look, str) and step.look not in (*zones, "sign"):
            raise InputError(f"step {number} looks at '{step.look}', not one of {', '.join(zones)}")


def act(
    script: Script,
    zones: Mapping[str, tuple[float, float]],
    distances_m: Mapping[str, float] | None = None,
) -> Iterator[Moment]:
    """`zones` gives the yaw and pitch of each zone's centre. One with no distance is far away."""
    random = np.random.default_rng(script.driver)
    step_s = 1 / script.fps
    kerb = -1.0 if script.side == "left" else 1.0
    gaze, head, wander = np.zeros((3, 2))
    lean = np.zeros(3)
    openness, next_blink_s, next_fixation_s = 1.0, 2.0, 0.0
    speed = wanted_speed = script.speed_kmh * KMH
    for t, index, left_s in _steps_by_frame(script):
        step = script.steps[index]
        if step.speed_kmh is not None:
            wanted_speed = step.speed_kmh * KMH
        change = _ACCELERATION_MPS2 * step_s
        speed += min(change, max(-change, wanted_speed - speed))
        signs = _sign(step, index, speed * left_s, kerb)

        if t >= next_fixation_s:
            wander = random.normal(0, _FIXATION_SPREAD_DEG)
            next_fixation_s = t + random.uniform(0.3, 0.9)
        if step.look == "sign":
            target = np.array(yaw_pitch(np.array(signs[0].position)))
        else:
            target = np.array(
                zones[step.look] + wander if isinstance(step.look, str) else step.look
            )
        head = head + _approach(_HEAD_LAG_S, step_s) * (step.head_share * target - head)
        lean = lean + _approach(_BODY_LAG_S, step_s) * (step.lean_m - lean)
        if distances_m and isinstance(step.look, str) and step.look in distances_m:
            point = distances_m[step.look] * direction(*target)
            target = np.array(yaw_pitch(point - eye_point(rotation(*head), lean)))
        gaze = gaze + _approach(_EYE_LAG_S, step_s) * (target - gaze)

        if t >= next_blink_s + _BLINK_S:
            next_blink_s = t + random.uniform(2.5, 5.0)
        shut = step.eyes == "closed" or t >= next_blink_s
        openness += _approach(_LID_LAG_S, step_s) * ((not shut) - openness)

        mouth = math.sin(math.pi * left_s / step.for_s) ** 2 if step.yawn else 0.0
        sway = 0.006 * np.sin(t * np.array([0.5, 0.7, 1.1]))
        roll = 1.5 * math.sin(0.4 * t)
        laugh = float(step.expression == "laugh")
        pose = Pose(
            (head[0], head[1], roll),
            direction(*gaze),
            openness,
            max(mouth, 0.3 * laugh),
            lean + sway,
            squint=0.8 * (step.expression == "squint"),
            smile=laugh,
            hand=_HAND_OVER_EYES if step.hand else None,
        )
        stamp_ns = to_ns(t)
        vehicle = VehicleState(stamp_ns, speed)
        before = script.steps[max(0, index - 1)]
        beat = (before.look, before.eyes, step, int((step.for_s - left_s) * script.fps + 1e-6))
        yield Moment(stamp_ns, pose, step.hidden, vehicle, RoadSigns(stamp_ns, signs), beat)
