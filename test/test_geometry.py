import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dms_core import geometry
from dms_core.measurements import CameraModel
from dms_core.stamps import Order, StampOrder, to_ns

angles = st.tuples(st.floats(-179, 179), st.floats(-85, 85), st.floats(-179, 179))


def test_yaw_is_left_pitch_is_up_and_roll_lowers_the_right_side():
    assert geometry.direction(90, 0) == pytest.approx([0, 1, 0])
    assert geometry.direction(0, 90) == pytest.approx([0, 0, 1])
    assert geometry.rotation(0, 0, 90)[:, 1] == pytest.approx([0, 0, 1])


def test_positive_yaw_is_towards_the_right_of_the_image():
    assert geometry.yaw_pitch(geometry.FACING_FROM_OPTICAL @ [1, 0, -1]) == pytest.approx((45, 0))


@given(angles)
def test_angles_and_quaternions_round_trip(turn):
    axes = geometry.rotation(*turn)
    assert np.linalg.det(axes) == pytest.approx(1)
    assert geometry.yaw_pitch_roll(axes) == pytest.approx(turn, abs=1e-6)
    assert geometry.from_quaternion(*geometry.to_quaternion(axes)) == pytest.approx(axes, abs=1e-9)
    assert geometry.axes_along(2 * axes[:, 0], axes[:, :2].sum(1)) == pytest.approx(axes, abs=1e-9)


def test_a_calibration_scales_only_to_the_same_shape():
    camera = CameraModel.from_fov(640, 480, 90)
    assert camera.fx == pytest.approx(320)
    assert camera.resized(320, 240) == CameraModel.from_fov(320, 240, 90)
    assert camera.resized(640, 360) is None


def test_stamps_tell_a_late_frame_from_a_rewind():
    order = StampOrder()
    places = [order.place(to_ns(t)) for t in (5, 6, 6, 5.5, 7, 0, 0.1)]
    next_, repeat, rewind = Order
    assert places == [next_, next_, repeat, repeat, next_, rewind, next_]
