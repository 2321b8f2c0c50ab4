"""A head that turns further than the mesh can follow."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import LAP, ROAD, filmed
from rig import Rig

from dms_core.geometry import rotation
from dms_core.judgements import ReadinessState
from dms_core.measurements import TRAIL_SIGMA_DEG, Direction, Frame, Gaze, HeadPose, Sighting
from dms_core.settings import Settings
from dms_core.stamps import to_ns
from dms_decision.cabin import load_cabin
from dms_perception.face_motion import FaceMotion
from dms_perception.face_stage import FaceStage
from dms_perception.patches import Region
from dms_sim.drive import simulate
from dms_sim.script import Script
from dms_tools.chain import Chain


def trail(rig, seconds, head_deg):
    def measure(camera, stamp_ns):
        axes = camera.axes.T @ rotation(*head_deg)
        head = HeadPose(axes, -camera.position @ camera.axes, TRAIL_SIGMA_DEG, 0.1)
        return Gaze(stamp_ns, Sighting.NO_FACE, 1, head, Direction(axes[:, 0], 14))

    for _ in range(round(seconds * rig.fps)):
        rig.send(50, measure)
    return rig.decisions[-1].driver.attention


@pytest.fixture
def rig():
    driving = Rig()
    driving.look(10, ROAD)
    return driving


def test_the_last_look_away_holds_while_the_head_stays_turned(rig):
    rig.look(0.1, LAP)
    assert trail(rig, 4, (0, -16)).zone == "lap"
    assert "long_distraction" in rig.alarms
    assert trail(rig, 0.1, (0, -3)).zone == "unknown"


def test_a_trail_is_never_taken_for_the_road(rig):
    assert trail(rig, 5, (-10, 0)).zone == "unknown"
    assert rig.decisions[-1].readiness.state is ReadinessState.UNKNOWN
    assert not rig.alarms


@pytest.mark.parametrize(
    ("at", "head_share", "sighting", "distracted"),
    [
        ("road", 0.6, Sighting.NO_FACE, False),
        ("left_mirror", 0.6, Sighting.NO_FACE, False),
        ("lap", 0.1, Sighting.NO_FACE, False),
        ("lap", 0.6, Sighting.TOO_DARK, False),
        ("lap", 0.6, Sighting.NO_FACE, True),
    ],
)
def test_a_lost_face_is_a_distraction_only_if_it_was_turning_away(
    rig, at, head_share, sighting, distracted
):
    rig.look(0.5, at, head_share)
    for _ in range(200):
        rig.send(50, lambda _, stamp_ns: Gaze(stamp_ns, sighting, 1))
    assert ("long_distraction" in rig.alarms, bool(rig.alarms)) == (distracted, distracted)
    assert rig.decisions[-1].driver.attention.zone == "unknown"


@pytest.mark.parametrize("shift", [(0, 0), (9, -5), (-40, 22)])
def test_a_faces_motion_is_measured(road_frames, shift):
    image = road_frames[0].image
    moved = np.roll(image, shift[::-1], (0, 1))
    motion = FaceMotion().between(image, moved, Region(320, 240, 220))
    assert (motion.x, motion.y) == pytest.approx(shift, abs=2)
    assert motion.match > 0.9


@pytest.mark.parametrize("speed_px", [12, 40, 150])
def test_something_that_slides_over_the_face_is_no_turn_of_the_head(road_frames, speed_px):
    frame, random = road_frames[0], np.random.default_rng(0)
    cover = random.integers(60, 160, (24, 32, 3), np.uint8).repeat(20, 0).repeat(20, 1)
    samples = [replace(frame, stamp_ns=to_ns(index / 10)) for index in range(90)]
    for index in range(20, 90):
        image, width = frame.image.copy(), min(520, 200 + speed_px * (index - 20))
        image[:, :width] = cover[:, -width:]
        samples[index] = Frame(samples[index].stamp_ns, image, frame.camera)
    noisy = filmed(each.image for each in samples)
    samples = [replace(each, image=image) for each, image in zip(samples, noisy)]
    quick = Settings.model_validate({"zone": {"calibration_s": 1}})
    decisions = [step.decision for step in Chain(quick).run(samples)]
    assert decisions[19].driver.attention.zone == "road"
    assert not [event for d in decisions for event in d.events if event.level.is_alarm]


def test_a_rendered_driver_who_turns_out_of_the_meshs_reach_is_distracted():
    pytest.importorskip("moderngl", reason="the extra 'sim' is not installed")
    away = {"for_s": 3.6, "look": (-82, 4), "head_share": 0.85}
    steps = [{"for_s": 1.8}, away, {"for_s": 1}]
    script = Script.model_validate({"fps": 10, "camera": "a_pillar", "driver": 7, "steps": steps})
    frames = [frame for frame, _ in simulate(script, load_cabin(Settings()).centres)]
    stage = FaceStage(Settings())
    faces = [stage.step(frame) for frame in frames]
    assert faces[40].trail
    assert not faces[-1].trail
    quick = Settings.model_validate({"zone": {"calibration_s": 1}})
    decisions = [step.decision for step in Chain(quick).run(frames)]
    assert decisions[50].driver.attention.zone == "right_window"
    assert "LONG_DISTRACTION" in {event.type.name for d in decisions for event in d.events}
