import numpy as np
import pytest
from helpers import LAP, ROAD, at_each_rate
from hypothesis import given, settings
from hypothesis import strategies as st
from rig import Rig

from dms_core.geometry import yaw_pitch
from dms_core.judgements import Calibration, ReadinessState
from dms_core.settings import MountingSettings

PHONES = [LAP, (14, -45), (0, -35), (-36, -43), (30, -27), (-4, -21), (-23, -17)]


def is_ready(decision):
    return decision.readiness.state is ReadinessState.READY


@pytest.mark.parametrize("phone", PHONES)
@pytest.mark.parametrize(("cycle_s", "head_share"), [(2.5, 0.1), (5, 0.85), (10, 0.6)])
def test_a_phone_watched_for_most_of_two_minutes_never_becomes_the_road(phone, cycle_s, head_share):
    rig, on_phone = Rig("mirror", noise=1.5), []
    while rig.t < 120:
        start = rig.t
        rig.look(0.6 * cycle_s, phone, head_share)
        on_phone += [decision.driver.attention.zone for decision in rig.since(start)]
        rig.look(0.4 * cycle_s, ROAD)
    assert "road" not in on_phone
    assert rig.decisions[300].driver.attention.calibrated
    assert rig.error_deg() < 2


def test_eyes_that_are_lowered_from_the_start_are_not_on_the_road():
    rig = Rig()
    assert not rig.look(72, LAP, head_share=0.3).calibrated
    assert not any(map(is_ready, rig.decisions))
    assert rig.look(48, ROAD).zone == "road"
    assert rig.look(1, LAP).zone == "lap"


def test_a_bowed_head_that_was_taken_for_straight_ahead_gives_way_to_the_road():
    rig = Rig()
    rig.look(20, (0, -35), head_share=0.9)
    assert rig.look(8, ROAD).zone == "road"


@pytest.mark.parametrize("side", ["left", "right"])
def test_early_long_looks_in_the_interior_mirror_are_not_the_road(side):
    rig = Rig(driver__side=side)
    rig.look(4, ROAD)
    rig.look(4, "rear_mirror")
    assert rig.look(14, ROAD).calibrated
    for _ in range(7):
        assert rig.look(2.25, "rear_mirror").zone == "rear_mirror"
        rig.look(1, ROAD)
    assert rig.error_deg() < 0.5


def test_it_reports_its_state_and_is_not_ready_before_it_knows_straight_ahead():
    rig = Rig()
    halfway = rig.look(4, ROAD)
    assert (halfway.calibration, halfway.zone) == (Calibration.LEARNING, "unknown")
    assert halfway.calibration_progress == pytest.approx(0.5, abs=0.05)
    assert not any(map(is_ready, rig.decisions))
    assert rig.look(6, ROAD).calibration is Calibration.AHEAD
    assert is_ready(rig.decisions[-1])
    assert rig.drive(100).calibration is Calibration.PLACES


@at_each_rate
@pytest.mark.parametrize("knock", [(0, -16), (0, 20), (25, 0), (-12, 12, 8)])
def test_a_knocked_camera_is_noticed_before_it_raises_an_alarm(knock, fps):
    rig = Rig("dashboard", fps=fps, noise=1.5)
    rig.drive(18)
    rig.cameras[0].knock(*knock)
    assert rig.look(2.6, ROAD).calibration is Calibration.RECOVERING
    assert not is_ready(rig.decisions[-1])
    assert rig.drive(12).calibrated
    assert rig.error_deg() < 1.5
    assert not rig.alarms


@pytest.mark.parametrize("knock", [(0, -6), (5, 0), (0, 0, 20)])
def test_a_nudged_camera_is_followed_within_a_minute(knock):
    rig = Rig(noise=1.0)
    rig.drive(300)
    rig.cameras[0].knock(*knock)
    rig.drive(60)
    assert rig.error_deg() < 1.5
    assert rig.look(1, "right_mirror").zone == "right_mirror"


def test_a_knock_overrules_a_stated_mounting():
    rig = Rig(mounting__yaw_deg=0, mounting__pitch_deg=-20)
    rig.drive(18)
    rig.cameras[0].knock(0, 25)
    rig.drive(18)
    assert rig.error_deg() < 1


@pytest.mark.parametrize("seat", [(-0.2, 0, 0), (0.12, 0, 0.06), (0, 0, -0.09)])
def test_a_moved_seat_becomes_the_usual_place_within_a_minute(seat):
    rig = Rig(noise=1.0)
    rig.drive(300)
    rig.seat = np.array(seat)
    settled = rig.drive(60, checks=[(39, -12)])
    assert np.linalg.norm(settled.head.position) < 0.02
    assert is_ready(rig.decisions[-1])
    assert not rig.alarms


def test_a_new_driver_in_the_same_seat_is_learned_afresh():
    rig = Rig(noise=1.0)
    assert rig.drive(300).calibration is Calibration.PLACES
    rig.leave(20)
    rig.seat, rig.offset, rig.gap_m = np.array([-0.06, 0, 0.1]), (4, -14), 0.006
    assert not rig.look(1, ROAD).calibrated
    after = rig.drive(24)
    assert (after.calibration, rig.stage.learned()) == (Calibration.AHEAD, None)
    assert after.eye_openness.value == pytest.approx(1)
    assert rig.error_deg() < 1
    assert not rig.alarms


def test_the_same_driver_is_calibrated_at_once_after_a_stop():
    rig = Rig()
    rig.drive(120)
    rig.leave(60)
    assert rig.look(0.1, ROAD).calibration is Calibration.PLACES
    assert rig.look(30, LAP).zone == "lap"
    assert rig.drive(30).calibration is Calibration.PLACES


@settings(max_examples=12)
@given(
    st.tuples(st.floats(-60, 40), st.floats(-60, -20)),
    st.floats(0, 1),
    st.tuples(st.floats(-0.05, 0.2), st.floats(-0.15, 0.15), st.floats(-0.15, 0)),
)
def test_no_stare_downwards_in_any_posture_passes_for_a_change(at, head_share, lean):
    rig = Rig("mirror")
    rig.drive(18)
    stare = rig.look(60, at, head_share, lean=lean)
    assert stare.calibrated
    assert stare.zone != "road"
    assert rig.look(0.1, ROAD).zone == "road"


def test_mirrors_and_instruments_are_found_where_this_car_has_them():
    rig, low_mirror, wide_mirror = Rig(noise=1.0), (42, -26, 0.9), (57, -9, 0.9)
    rig.look(10, ROAD)
    assert rig.look(1, low_mirror).zone == "other"
    rig.drive(60, checks=[low_mirror])
    assert rig.look(1, low_mirror).zone == "left_mirror"
    assert rig.look(1, wide_mirror).zone == "left_window"


def test_a_phone_beside_the_cluster_does_not_become_the_cluster():
    rig, phone = Rig(noise=1.0), (0, -33, 0.55)
    rig.drive(300, checks=[phone, (30, -30, 0.7)])
    assert not rig.stage.finder.places.centres
    assert rig.look(1, phone).zone == "steering_wheel"


@pytest.mark.parametrize(
    ("error_deg", "is_used"), [(0, True), (8, True), (20, False), (-25, False)]
)
def test_a_mounting_from_the_cars_transforms_counts_only_if_the_gaze_bears_it_out(
    error_deg, is_used
):
    rig = Rig()
    yaw, pitch = yaw_pitch(rig.cameras[0].position)
    rig.stage.offer(MountingSettings(yaw_deg=yaw, pitch_deg=pitch + error_deg))
    assert not rig.look(5, (0, -error_deg), kmh=0).calibrated
    assert rig.look(1, "road").calibrated is is_used
    rig.drive(30)
    assert (rig.error_deg() < 2, rig.alarms) == (True, set())
