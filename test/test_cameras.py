import itertools

import numpy as np
import pytest
from helpers import ROAD, SAMPLE, at_each_rate, read_rows, write_video
from hypothesis import given
from hypothesis import strategies as st
from rig import Rig

from dms_core.geometry import yaw_pitch
from dms_core.judgements import Eyes, ReadinessState
from dms_core.measurements import TRAIL_SIGMA_DEG, Direction, Estimate, Gaze, HeadPose, Sighting
from dms_core.settings import Settings
from dms_core.stamps import to_ns
from dms_decision.camera_queue import CameraQueue
from dms_decision.camera_view import View
from dms_decision.fusion import fuse
from dms_decision.zone_stage import ZoneStage
from dms_io.inputs import open_input


def pair(**options):
    rig = Rig("a_pillar", "mirror", **options)
    for camera in rig.cameras:
        camera.reach_deg = 72
    rig.look(10, ROAD)
    return rig


def test_two_cameras_follow_a_head_that_either_alone_would_lose():
    rig = pair()
    for yaw in range(-90, 91, 15):
        assert yaw_pitch(rig.look(0.5, (yaw, 0), 1.0).gaze.vector) == pytest.approx(
            (yaw, 0), abs=0.5
        )
    rig.dead = {0}
    assert rig.look(1, (90, 0), 1.0).gaze is None


@at_each_rate
@pytest.mark.parametrize("lost", [0, 1])
def test_losing_a_camera_costs_no_frame_and_no_readiness(lost, fps):
    rig = pair(fps=fps)
    rig.dead = {lost}
    rig.look(3, ROAD)
    rig.dead = set()
    rig.look(3, ROAD)
    stamps = [decision.stamp_ns for decision in rig.since(10)]
    assert stamps == [to_ns(10 + frame / fps) for frame in range(1, 6 * fps + 1)]
    assert {decision.readiness.state for decision in rig.since(10)} == {ReadinessState.READY}


def view(yaw, sigma, open_share=1.0, **more):
    gaze = Direction(np.array([np.cos(np.radians(yaw)), np.sin(np.radians(yaw)), 0]), sigma)
    return View(0, Sighting.DRIVER, True, None, gaze, Estimate(open_share, 0.1), **more)


def test_gazes_are_weighed_by_their_certainty_and_a_wild_one_is_left_out():
    assert yaw_pitch(fuse([view(0, 3), view(10, 6)]).gaze.vector)[0] == pytest.approx(2, abs=0.05)
    assert yaw_pitch(fuse([view(0, 3), view(60, 6)]).gaze.vector)[0] == pytest.approx(0)


def test_a_camera_that_has_not_found_straight_ahead_adds_no_gaze():
    unplaced = View(0, Sighting.DRIVER, False, None, view(40, 2).gaze, Estimate(1, 0.1))
    assert yaw_pitch(fuse([unplaced, view(0, 5)]).gaze.vector)[0] == pytest.approx(0)


def test_shut_eyes_count_when_only_one_camera_sees_them():
    rig = pair()
    rig.cameras[0].reach_deg, rig.gap_m = 0, 0.0
    assert rig.look(4, ROAD).eyes is Eyes.CLOSED
    assert "sleep" in rig.alarms


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 300)), max_size=60))
def test_every_frame_leaves_the_queue_once_and_in_its_cameras_order(arrivals):
    queue, clocks, sent, instants = CameraQueue(), [0, 0, 0], [[], [], []], []
    for camera, step_ms in arrivals:
        clocks[camera] += step_ms * 1_000_000
        sent[camera].append(clocks[camera])
        instants += queue.add(camera, Gaze(clocks[camera], Sighting.NO_FACE))
    instants += queue.flush()
    assert [[i[c].stamp_ns for i in instants if c in i] for c in range(3)] == sent


def test_a_camera_on_an_earlier_clock_takes_over_when_the_other_stops():
    stage, told = ZoneStage(Settings()), []
    for frame in range(40):
        if frame < 20:
            told += stage.step_camera(0, Gaze(to_ns(1000 + frame / 10), Sighting.NO_FACE))
        told += stage.step_camera(1, Gaze(to_ns(frame / 10), Sighting.NO_FACE))
    stamps = [attention.stamp_ns for attention in told]
    assert stamps[:20] == [to_ns(1000 + frame / 10) for frame in range(20)]
    assert stamps[-15:] == [to_ns(frame / 10) for frame in range(25, 40)]


def test_analyze_goes_on_with_the_second_camera_when_the_first_is_covered(dms, tmp_path):
    frames = itertools.islice(open_input(SAMPLE / "video.mp4", Settings()).samples, 70)
    images = [frame.image for frame in frames]
    first = write_video(tmp_path / "a.mp4", [*images[:40], *(0 * each for each in images[40:])])
    second = write_video(tmp_path / "b.mp4", images)
    options = ("--out", tmp_path, "--speed", 50, "--set", "zone.calibration_s=1")
    assert dms("analyze", first, "--camera", second, *options)[0] == 0
    rows = read_rows(tmp_path / "frames.csv")
    assert len(rows) == 70
    assert {row["face"] for row in rows} == {"1"}
    assert rows[-1]["zone"] == "road"
    status, lines = dms("analyze", first, "--camera", tmp_path / "none.mp4", *options)
    assert (status, "none.mp4: no such file" in lines[-1]) == (2, True)


@pytest.mark.parametrize("trailing", [0, 1])
def test_a_trail_in_one_camera_and_no_face_in_the_other_is_never_the_road(trailing):
    rig = pair()

    def measure(camera, stamp_ns):
        if camera is not rig.cameras[trailing]:
            return Gaze(stamp_ns, Sighting.NO_FACE, 1)
        head = HeadPose(camera.axes.T, -camera.position @ camera.axes, TRAIL_SIGMA_DEG, 0.1)
        return Gaze(stamp_ns, Sighting.NO_FACE, 1, head, Direction(head.axes[:, 0], 14))

    for _ in range(20):
        rig.send(50, measure)
    assert {decision.driver.attention.zone for decision in rig.since(10.2)} == {"unknown"}
