"""Complaints about other monitors, tried on rendered drivers. Numbered as in docs/faults.md."""

import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from helpers import Outcome

from dms_core.configuration import settings_from
from dms_core.geometry import yaw_pitch
from dms_core.judgements import Calibration, Eyes, ReadinessState
from dms_core.measurements import Sighting
from dms_decision.cabin import load_cabin
from dms_sim.drive import simulate
from dms_sim.person import Person
from dms_sim.script import Script
from dms_tools.chain import Chain

pytest.importorskip("moderngl", reason="the extra 'sim' is not installed")

FPS, SETTLING_S = 10, 3
ROAD = {"for_s": 1}


def filmed_drive(*steps, alter=lambda image, index: image, driver=31, **script):
    """It begins with enough of the road to find straight ahead."""
    settings = settings_from({"zone.calibration_s": 2, "driver.side": script.get("side", "left")})
    given = {"fps": FPS, "driver": driver, "harshness": 0.2, "reuse_frames": True, **script}
    cabin = load_cabin(settings)
    drive = simulate(Script(steps=[ROAD] * SETTLING_S + list(steps), **given), cabin.centres)
    samples = (
        sample
        for index, (frame, moment) in enumerate(drive)
        for sample in (moment.vehicle, replace(frame, image=alter(frame.image, index)))
    )
    decisions = [step.decision for step in Chain(settings).run(samples)]
    events = {event.id: event for decision in decisions for event in decision.events}
    return Outcome(list(events.values()), decisions)


def settled(outcome):
    return [decision.driver.attention for decision in outcome.decisions[SETTLING_S * FPS :]]


def scaled(gain):
    return lambda image, index: cv2.convertScaleAbs(image, alpha=gain(index))


def with_a_phone(image, _):
    return cv2.rectangle(image.copy(), (400, 200), (500, 400), (230, 230, 230), -1)


def in_a_reflective_jacket(image, _):
    """The camera exposes for the jacket."""
    return cv2.rectangle(image // 4, (150, 400), (490, 480), (255, 255, 255), -1)


def in_the_corner(image, _):
    shift = np.array([[1.0, 0, 190], [0, 1, 130]])
    return cv2.warpAffine(image, shift, (640, 480), borderMode=cv2.BORDER_REPLICATE)


NARROW_EYED = min(range(30, 80), key=lambda seed: Person(seed).lids.opening)
WATCHFUL = {
    "2 glasses at night": {"infrared": True, "glasses": "clear"},
    "3 narrow eyes at night": {"infrared": True, "driver": NARROW_EYED},
    "4 glasses": {"glasses": "clear"},
    "5 a passenger who looks about": {"passenger": 32, "camera": "centre", "fov_deg": 90},
    "6 right-hand drive": {"side": "right", "camera": "mirror"},
    "7 a phone in view": {"alter": with_a_phone},
    "8 a mask": {"mask": True},
    "9 a reflective jacket": {"infrared": True, "alter": in_a_reflective_jacket},
    "10 headlights": {"light": "dusk", "alter": scaled(lambda index: (0.6, 2.0)[index // 7 % 2])},
    "13 a short driver": {"alter": in_the_corner},
}


@pytest.mark.parametrize("scene", WATCHFUL.values(), ids=list(WATCHFUL))
def test_a_driver_who_watches_the_road_is_followed_and_left_in_peace(scene):
    outcome = filmed_drive(*[ROAD] * 6, **scene)
    assert outcome.events == []
    assert {each.sighting for each in settled(outcome)} == {Sighting.DRIVER}
    assert outcome.decisions[-1].readiness.state is ReadinessState.READY


def test_1_eyes_washed_out_by_the_sun_behind_sunglasses_raise_no_alarm():
    glare = scaled(lambda index: 6 if index >= SETTLING_S * FPS else 1)
    assert not filmed_drive(*[ROAD] * 7, infrared=True, glasses="dark", alter=glare).alarms


def test_11_a_drive_starts_with_no_alarm_and_says_that_it_is_learning():
    outcome = filmed_drive(ROAD, ROAD, camera="mirror")
    states = [decision.driver.attention.calibration for decision in outcome.decisions]
    assert (outcome.events, states[0], states[-1]) == ([], Calibration.LEARNING, Calibration.AHEAD)


def test_12_watching_cross_traffic_at_a_stop_is_not_even_shown():
    look = {"for_s": 1, "look": "left_window"}
    outcome = filmed_drive({"for_s": 1, "speed_kmh": 0}, ROAD, *[look] * 7, speed_kmh=20)
    assert settled(outcome)[-1].zone == "left_window"
    assert not any(decision.warning.level for decision in outcome.decisions)


@pytest.mark.parametrize("camera", ["column", "a_pillar"])
def test_15_17_18_closed_eyes_are_a_sleep_from_ahead_and_from_the_side(camera):
    outcome = filmed_drive(*[{"for_s": 1, "eyes": "closed"}] * 4, camera=camera)
    assert outcome.starts("sleep") == pytest.approx([SETTLING_S + 3], abs=0.4)


def test_16_flicks_back_to_the_road_do_not_reset_the_timer():
    away = [{"for_s": 1.8, "look": "center_stack"}, {"for_s": 0.7}]
    assert "short_distraction" in filmed_drive(*away * 7).alarms


def test_19_a_look_down_is_down_and_no_closure():
    looks = settled(filmed_drive({"for_s": 1.5, "look": (0, -35), "head_share": 0.3}))[5:]
    shut = [each for each in looks if each.eyes is Eyes.CLOSED]
    assert len(shut) <= 2  # a blink
    assert max(yaw_pitch(each.gaze.vector)[1] for each in looks if each.gaze) < -25


def test_20_a_large_angle_is_read_at_its_size():
    looks = settled(filmed_drive({"for_s": 1.5, "look": (50, 0)}))[5:]
    yaws = [yaw_pitch(each.gaze.vector)[0] for each in looks if each.gaze]
    assert np.median(yaws) == pytest.approx(50, abs=6)


def test_21_no_release_of_mediapipe_is_imported():
    code = (
        "import sys; sys.modules['mediapipe'] = None\n"
        "from dms_core.settings import Settings; from dms_tools.chain import Perception\n"
        "print(len(Perception(Settings()).prepare()))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "4\n"
