import numpy as np
import pytest
from helpers import LAP, MIRROR, ROAD
from hypothesis import given, settings
from hypothesis import strategies as st

from dms_core.configuration import settings_from
from dms_core.errors import InputError
from dms_core.geometry import FACING_FROM_OPTICAL, direction, rotation, yaw_pitch
from dms_core.judgements import Eyes
from dms_core.measurements import Direction, Estimate, Gaze, HeadPose, Sighting
from dms_core.stamps import to_ns
from dms_core.vehicle import KMH, Gear, VehicleState
from dms_decision.cabin import load_cabin
from dms_decision.zone_stage import ZoneStage


class Car:
    """Shows a zone stage a driver through a camera mounted at some angles."""

    def __init__(self, mounting=(-29, 16, 0), **given):
        self.stage = ZoneStage(settings_from({k.replace("__", "."): v for k, v in given.items()}))
        self.to_camera = (rotation(*mounting) @ FACING_FROM_OPTICAL).T
        self.frame, self.reports = 0, {}

    def look(self, seconds, at, kmh=50, gap_m=0.009, sigma=6.0, driver_id=1, head_share=0.6):
        head = HeadPose(
            self.to_camera @ rotation(*np.multiply(at, head_share)), np.eye(3)[2], 3, 0.04
        )
        gaze, lids = Direction(self.to_camera @ direction(*at), sigma), Estimate(gap_m, 0.001)
        for _ in range(max(1, round(10 * seconds))):
            self.frame += 1
            stamp_ns = to_ns(self.frame / 10)
            self.stage.add_vehicle(VehicleState(stamp_ns, kmh * KMH, **self.reports))
            result = self.stage.step(Gaze(stamp_ns, Sighting.DRIVER, driver_id, head, gaze, lids))
        return result


def test_each_zone_holds_its_own_centre_on_either_side():
    left, right = (load_cabin(settings_from({"driver.side": side})) for side in ("left", "right"))
    for cabin in (left, right):
        assert all(cabin.zone_at(*centre) == name for name, centre in cabin.centres.items())
    assert (left.zone_at(39, -12), right.zone_at(-39, -12)) == ("left_mirror", "right_mirror")
    assert (left.zone_at(-35, 0), right.zone_at(35, 0), left.zone_at(0, 60)) == ("road",) * 2 + (
        "other",
    )


@pytest.mark.parametrize(
    ("zone", "message"),
    [
        ("name: a, kind: away, yaw_deg: [-9, 9]", "no zone is of kind 'road'"),
        ("name: a, kind: road, yaw_deg: [9, -9]", r"\[low, high\]"),
        ("name: '=1+1', kind: road, yaw_deg: [-9, 9]", "zones.0.name"),
    ],
)
def test_a_bad_cabin_is_explained(tmp_path, zone, message):
    path, rest = tmp_path / "cabin.yaml", "pitch_deg: [-9, 9], centre_deg: [0, 0]"
    path.write_text(f"format_version: 1\nside: left\nzones: [{{{zone}, {rest}}}]")
    with pytest.raises(InputError, match=message):
        load_cabin(settings_from({"zone.cabin_file": str(path)}))


@settings(max_examples=25)
@given(st.tuples(st.floats(-45, 45), st.floats(-30, 25), st.floats(-30, 30)))
def test_straight_ahead_is_found_for_any_mounting(mounting):
    car = Car(mounting)
    early = car.look(3, ROAD)
    assert (early.calibrated, early.zone) == (False, "unknown")
    car.look(2, MIRROR)
    assert car.look(5, ROAD).calibrated
    assert yaw_pitch(car.look(0.1, MIRROR).gaze.vector) == pytest.approx(MIRROR, abs=0.5)


def test_nothing_is_learned_while_the_car_drives_itself():
    car = Car()
    car.look(12, ROAD)
    car.reports = {"automated": True}
    car.look(100, (-10, -15), gap_m=0.005)
    after = car.look(0.1, ROAD, gap_m=0.0045)
    assert yaw_pitch(after.gaze.vector) == pytest.approx(ROAD, abs=0.1)
    assert after.eye_openness.value == pytest.approx(0.5, abs=0.02)


def test_reversing_teaches_nothing():
    car = Car()
    car.reports = {"gear": Gear.REVERSE}
    assert not car.look(20, MIRROR, kmh=20).calibrated


def test_a_parked_car_teaches_nothing():
    car = Car()
    assert not car.look(60, LAP, kmh=0).calibrated
    assert car.look(10, ROAD).zone == "road"


def test_a_wandering_gaze_is_no_calibration():
    car = Car()
    for _ in range(10):
        for target in (ROAD, (-45, 0), (-30, -25)):
            assert not car.look(1, target).calibrated


def test_a_long_stare_at_the_lap_does_not_become_the_road():
    car = Car(mounting=(0, -20, 0))
    car.look(10, ROAD)
    assert car.look(60, LAP).zone == "lap"


def test_a_mounting_counts_from_the_first_frame_and_is_never_unlearned():
    car = Car(mounting__yaw_deg=-29, mounting__pitch_deg=16)
    first = car.look(0.1, LAP, kmh=0)
    assert first.calibrated
    assert yaw_pitch(first.gaze.vector) == pytest.approx(LAP)
    assert car.look(120, (-32, -23)).zone == "center_stack"


def test_a_small_offset_from_the_mounting_is_learned():
    car = Car(mounting__yaw_deg=-29, mounting__pitch_deg=8)
    assert yaw_pitch(car.look(10, ROAD).gaze.vector) == pytest.approx(ROAD, abs=0.1)


def test_another_driver_starts_uncalibrated():
    car = Car()
    assert car.look(10, ROAD).calibrated
    assert not car.look(1, ROAD, driver_id=2).calibrated


def test_an_uncertain_gaze_must_be_well_off_the_road_to_count():
    car = Car(mounting__yaw_deg=-29, mounting__pitch_deg=16)
    zones = [car.look(0.1, (0, pitch), sigma=14).zone for pitch in (0, -15, -25)]
    assert zones == ["road", "unknown", "cluster"]


def test_narrow_eyes_are_open_and_the_baseline_does_not_follow_drooping_lids():
    car = Car()
    assert car.look(130, ROAD, gap_m=0.005).eye_openness.value == pytest.approx(1)
    assert car.look(400, ROAD, gap_m=0.004).eye_openness.value == pytest.approx(0.8)
    assert car.look(0.1, ROAD, gap_m=0.0015).eyes is Eyes.OPEN
    closed = car.look(0.1, ROAD, gap_m=0.0005)
    assert (closed.eyes, closed.zone, closed.gaze) == (Eyes.CLOSED, "unknown", None)


def test_lids_that_follow_the_eyes_down_are_not_closing():
    car = Car()
    car.look(10, ROAD)
    lowered = car.look(0.1, (0, -35), gap_m=0.006, head_share=0)
    assert (lowered.eyes, lowered.zone) == (Eyes.OPEN, "steering_wheel")
    assert lowered.eye_openness.value > 0.95
    assert car.look(0.1, ROAD, gap_m=0.006).eye_openness.value == pytest.approx(2 / 3)


@pytest.mark.parametrize("stated", [{}, {"mounting__yaw_deg": -29, "mounting__pitch_deg": 16}])
@pytest.mark.parametrize("offset", [-14, 9])
def test_a_drivers_own_gaze_offset_is_learned_and_kept_from_the_head(stated, offset):
    car = Car(**stated)
    settled = car.look(12, (0, offset), head_share=0)
    assert yaw_pitch(settled.gaze.vector) == pytest.approx((0, 0), abs=0.1)
    assert settled.head.axes == pytest.approx(np.eye(3), abs=0.01)
    head = HeadPose(car.to_camera, np.eye(3)[2], 3, 0.04)
    by_head = (Sighting.DRIVER, 1, head, Direction(head.axes[:, 0], 14))
    blink, hidden = (car.stage.step(Gaze(to_ns(t), *by_head)) for t in (12.1, 12.6))
    assert blink.gaze is None
    assert yaw_pitch(hidden.gaze.vector) == pytest.approx((0, 0), abs=0.1)
