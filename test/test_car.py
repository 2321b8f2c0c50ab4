"""The car's state, signs, frames and map, from other programs' messages."""

import math

import car_messages as car
import numpy as np
import pytest
from helpers import CLUSTER, LAP, ROAD, drive
from hypothesis import given
from hypothesis import strategies as st

from dms_core.configuration import settings_from
from dms_core.errors import InputError
from dms_core.geometry import FACING_FROM_OPTICAL, rotation
from dms_core.settings import Settings
from dms_core.stamps import to_ns
from dms_core.vehicle import KMH, MPH, Gear, RoadSign, RoadSigns, SignType, TurnSignal
from dms_decision.vehicle_history import VehicleHistory
from dms_io.car.frames import CarFrames, mounting_of, pose_matrix
from dms_io.car.lane_map import LaneMap
from dms_io.car.sign_classes import SignClasses
from dms_io.car.sign_sources import SignSources
from dms_io.car.vehicle_reports import VehicleReports
from dms_io.from_messages import stamp_ns, type_name


class Dashboard:
    def __init__(self):
        settings = Settings().vehicle
        self.reports, self._history = VehicleReports(settings), VehicleHistory(settings)

    def hear(self, *messages):
        for message in messages:
            self._history.add(self.reports.read(type_name(message), message, stamp_ns(message)))
        return self._history.car_at(stamp_ns(messages[-1]))


@pytest.mark.parametrize("kind", [car.velocity, car.odometry, car.twist_stamped])
def test_each_kind_of_report_gives_the_speed_and_the_turn(kind):
    now = Dashboard().hear(kind(5, -12.5, 0.25))
    assert (now.speed_mps, now.assumed, now.yaw_rate_rps) == (12.5, False, 0.25)
    assert Dashboard().hear(kind(5, math.nan)).assumed


@pytest.mark.parametrize("speed", [0, 20])
def test_odometry_with_an_empty_twist_goes_by_its_pose(speed):
    poses = [
        car.odometry(n / 50, 0, position=(0.6 * speed * n / 50, 0.8 * speed * n / 50, 0))
        for n in range(30)
    ]
    assert Dashboard().hear(poses[0]).assumed
    assert Dashboard().hear(*poses).speed_mps == pytest.approx(speed)


def test_autowares_reports_make_one_state():
    now = (
        Dashboard()
        .hear(
            car.report("Gear", 9, report=21),
            car.report("TurnIndicators", 9, report=3),
            car.report("ControlMode", 9, mode=1),
            car.report("Steering", 9.5, steering_tire_angle=0.1),
            car.velocity(10, 3.0),
        )
        .reported
    )
    assert (now.gear, now.turn_signal, now.automated) == (Gear.REVERSE, TurnSignal.RIGHT, True)
    assert now.steering_rad == pytest.approx(1.5)


@pytest.mark.parametrize(
    ("mode", "automated"), list(enumerate([None, True, False, False, False, None, None]))
)
def test_only_the_autonomous_mode_is_automated_and_a_fault_is_not_manual(mode, automated):
    modes = [car.report("ControlMode", t, mode=each) for t, each in ((1, 1), (2, mode))]
    assert Dashboard().hear(*modes, car.velocity(2.2, 9)).reported.automated is automated


def test_a_report_sent_on_change_holds_but_one_that_was_repeated_lapses():
    speeds = [car.velocity(t / 10, 20) for t in range(1000, 1100)]
    once = Dashboard()
    assert once.hear(speeds[0], car.report("ControlMode", 3, mode=1), *speeds[1:]).automated
    once.reports.forget("ControlModeReport")
    assert not once.hear(car.velocity(110.2, 20)).automated
    repeated = [car.report("ControlMode", t, mode=1) for t in (99.8, 99.9)]
    assert Dashboard().hear(*repeated, *speeds[:10]).automated
    assert not Dashboard().hear(*repeated, *speeds[:25]).automated


def sources(*messages, **given):
    settings = settings_from({f"sign_source.{name}": value for name, value in given.items()})
    frames = CarFrames(settings)
    signs = SignSources(settings, frames)
    for message in messages:
        (frames.add if type_name(message) == "TFMessage" else signs.add_camera)(message)
    return signs


def read(signs, message):
    return signs.read("topic", message, stamp_ns(message)).signs


@given(st.floats(15, 80), st.floats(-8, 8), st.floats(0, 4))
def test_a_detection_is_placed_from_the_drivers_eyes(x, y, z):
    posed = [*(car.ROAD_CAMERA_PLACE - car.EYES), 4, -6, 0]
    for signs, seen in [
        (sources(), car.seen_in_3d),
        (sources(car.CAR, car.ROAD_INFO), car.seen_in_2d),
        (sources(car.ROAD_INFO, pose=posed), car.seen_in_2d),
    ]:
        (sign,) = read(signs, seen(1, ("2", (x, y, z))))
        assert sign.position == pytest.approx((x, y, z), abs=0.02)
        assert (sign.type, sign.speed_limit_mps, signs.problem) == (
            SignType.SPEED_LIMIT,
            50 * KMH,
            "",
        )


def test_the_cabins_own_frame_outranks_the_usual_place_of_the_eyes():
    signs = sources(car.static(("base_link", "dms_cabin", car.EYES + (1, 0, 1), np.eye(3))))
    assert read(signs, car.seen_in_3d(1, ("stop", (30, 2, 2))))[0].position == pytest.approx(
        (29, 2, 1)
    )


@pytest.mark.parametrize(
    ("known", "message", "count", "problem"),
    [
        (
            [car.CAR],
            car.seen_in_2d(1, ("2", (30, -5, 1))),
            0,
            "no CameraInfo has the frame 'road_optical'",
        ),
        (
            [car.ROAD_INFO],
            car.seen_in_2d(1, ("2", (30, -5, 1))),
            1,
            "assumed to look straight ahead",
        ),
        ([car.CAR], car.seen_in_3d(1, ("2", (30, -5, 1)), frame="map"), 0, "'map' is not fixed"),
        ([car.CAR], car.seen_in_2d(1), 0, "no CameraInfo"),
        ([], car.seen_in_3d(1, ("bus", (30, -5, 1))), 0, "'bus' is no known class"),
    ],
)
def test_detections_that_cannot_be_used_say_why(known, message, count, problem):
    signs = sources(*known)
    assert len(read(signs, message)) == count
    assert problem in signs.problem


def test_what_cannot_be_a_sign_ahead_is_left_out():
    signs = sources(car.CAR, car.ROAD_INFO)
    assert not read(signs, car.seen_in_2d(1, ("0", (20, -3, 0)), height_m=1.8))  # a person, to COCO
    unfit = [
        ("2", (-30, 2, 1)),
        ("2", (30, math.nan, 1)),
        ("2", (30, 2, 1), "", 0.2),
        ("2", -car.EYES),
    ]
    assert not read(signs, car.seen_in_3d(1, *unfit))


@pytest.mark.parametrize("fps", [5, 10, 30])
@pytest.mark.parametrize("speed", [8, 35])
def test_signs_without_ids_are_tracked_through_a_gap_and_a_wrong_class(fps, speed):
    signs, names, random = sources(), {}, np.random.default_rng(0)
    for index in range(int(55 / speed * fps)):
        x = 65 - speed * index / fps
        near = [("5" if index == 3 else "2", (x, -5, 2)), ("9", (x, -5, 1.2)), ("2", (x, 6, 2))]
        order = [n for n in random.permutation(3) if (n, index) != (2, 2)]
        for n, sign in zip(
            order, read(signs, car.seen_in_3d(index / fps, *(near[n] for n in order)))
        ):
            names.setdefault(n, set()).add((sign.id, sign.speed_limit_mps))
    assert [[limit for _, limit in names[n]] for n in range(3)] == [[50 * KMH], [None], [50 * KMH]]
    assert len(set.union(*names.values())) == 3
    assert read(signs, car.seen_in_3d(30, near[0]))[0].id == "t4"


def test_a_detectors_ids_are_kept_unless_two_share_one():
    found = [("2", (30, -5, 2), "a"), ("2", (30, 5, 2), "b"), ("2", (60, -5, 2), "b")]
    assert [sign.id for sign in read(sources(), car.seen_in_3d(1, *found))] == ["a", "t1", "t2"]


@pytest.mark.parametrize(
    ("name", "kind", "limit"),
    [
        ("8", "SPEED_LIMIT", 120 * KMH),
        ("00014", "STOP", None),
        ("32", "END_OF_LIMIT", None),
        ("42", "OTHER", None),
        ("de274", "SPEED_LIMIT", 30 * KMH),
        ("de274-130", "SPEED_LIMIT", 130 * KMH),
        ("de274_1-20", "SPEED_LIMIT", 20 * KMH),
        ("usR2-1-55", "SPEED_LIMIT", 55 * MPH),
        ("usR1-2", "YIELD", None),
        ("Stop Sign", "STOP", None),
    ],
)
def test_the_shipped_classes(name, kind, limit):
    assert SignClasses("").meaning(name) == (SignType[kind], limit)


def test_a_class_file_keeps_its_names_as_typed_or_says_what_is_wrong(tmp_path):
    path = tmp_path / "classes.yaml"
    path.write_text("classes:\n  014: stop\n  no: Yield\n  slow: {speed_limit_mph: 20}\n")
    meanings = list(map(SignClasses(str(path)).meaning, ["14", "no", "slow", "12"]))
    assert meanings == [
        (SignType.STOP, None),
        (SignType.YIELD, None),
        (SignType.SPEED_LIMIT, 20 * MPH),
        None,
    ]
    for text, why in [
        ("a: speed_limit", "has speed_limit_kmh"),
        ("1: stop, 01: stop", "given twice"),
    ]:
        path.write_text(f"classes: {{{text}}}")
        with pytest.raises(InputError, match=why):
            SignClasses(str(path))


@pytest.mark.parametrize("degrees", [0, 90, 180])
def test_a_transform_gives_the_mounting(degrees):
    # A camera that lies on its right side shows the world turned anticlockwise.
    lying = rotation(0, 0, -degrees) @ FACING_FROM_OPTICAL
    placed = pose_matrix(rotation(-29, 16, 3) @ lying, 0)
    mounting = mounting_of(placed, settings_from({"camera.rotate_deg": degrees}))
    assert (mounting.yaw_deg, mounting.pitch_deg, mounting.roll_deg) == pytest.approx((-29, 16, 3))


@pytest.mark.parametrize("axes", [np.eye(3), car.BODY_FROM_OPTICAL, rotation(180, 0)])
def test_a_placeholder_transform_is_no_mounting(axes):
    assert mounting_of(pose_matrix(axes, 0), Settings()) is None


def test_a_ring_of_transforms_ends():
    frames = CarFrames(Settings())
    frames.add(car.static(("a", "b", (1, 0, 0), np.eye(3)), ("b", "a", (1, 0, 0), np.eye(3))))
    assert frames.cabin_from("a") is None


def write_map(path, *lanes):
    """Each is a start and an end along x, a height and a limit. Its right edge runs backwards."""
    parts = []
    for n, (start, end, height, limit) in enumerate(lanes):
        for side, y, xs in (("left", 2, (start, end)), ("right", -2, (end, start))):
            for x in xs:
                tags = {"local_x": 80_000 + x, "local_y": 70_000 + y, "ele": height}
                listed = "".join(f'<tag k="{key}" v="{value}"/>' for key, value in tags.items())
                parts.append(f'<node id="{n}{side}{x}">{listed}</node>')
            points = "".join(f'<nd ref="{n}{side}{x}"/>' for x in xs)
            parts.append(f'<way id="{n}{side}">{points}</way>')
        members = "".join(f'<member role="{side}" ref="{n}{side}"/>' for side in ("left", "right"))
        listed = f'<tag k="type" v="lanelet"/><tag k="speed_limit" v="{limit}"/>'
        parts.append(f"<relation>{members}{listed}</relation>")
    path.write_text(f"<osm>{''.join(parts)}</osm>")
    return path


def test_a_map_gives_the_limit_of_the_lane_that_the_car_is_in(tmp_path):
    lanes = [(0, 250, 0, "50"), (240, 400, 0, "40 mph"), (100, 120, 8, "100 km/h")]
    signs = sources(map_file=str(write_map(tmp_path / "map.osm", *lanes)))
    places = [(10, 1.9, 0), (110, 0, 0), (110, 0, 8), (245, 0, 0), (10, 2.1, 0), (math.nan, 0, 0)]
    poses = [
        car.odometry(t, 9, position=np.add(at, (80_000, 70_000, 0))) for t, at in enumerate(places)
    ]
    limits = [read(signs, pose)[0].speed_limit_mps for pose in poses]
    assert limits == [50 * KMH, 50 * KMH, 100 * KMH, 40 * MPH, None, None]


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (("local_x", "lon"), "local_x"),
        (("</osm>", ""), "not a usable"),
        (('way id="0left"', 'way id="x"'), "lacks '0left'"),
        (("80250", "1e12"), "limit of 20 km"),
    ],
)
def test_a_bad_map_is_explained(tmp_path, change, why):
    path = write_map(tmp_path / "map.osm", (0, 250, 0, "50"))
    path.write_text(path.read_text().replace(*change))
    with pytest.raises(InputError, match=why):
        LaneMap(path)


def mapped(t, kmh):
    return RoadSigns(to_ns(t), (RoadSign("map", SignType.MAP_LIMIT, (0, 0, 0), kmh and kmh * KMH),))


def test_a_maps_limit_shows_speeding_but_is_never_a_missed_sign():
    signs = [mapped(1, 100), mapped(3, 50), mapped(4, 50), mapped(6, None)]
    outcome = drive((3, ROAD), (0.8, LAP), (4, ROAD), kmh=80, signs=signs)
    assert [(e.detail, e.level.name) for e in outcome.events] == [
        ("map_limit 50 km/h, at 80 km/h", "INFO")
    ]
    assert (outcome.starts("speeding"), outcome.ends("speeding")) == ([3], [6])
    assert sum(outcome.at(7).driver.signs) == 0
    looked = drive((4, ROAD), (0.6, CLUSTER), (3, ROAD), kmh=80, signs=signs)
    assert looked.ends("speeding")[0] < 4.5


def test_a_sign_outranks_the_map_until_the_map_changes():
    roadworks = RoadSign("1", SignType.SPEED_LIMIT, (40, 0, 0), 60 * KMH)
    signs = [mapped(0, 120), *(RoadSigns(to_ns(2 + n / 10), (roadworks,)) for n in range(8))]
    outcome = drive((12, ROAD), signs=[*signs, mapped(5, 120), mapped(8, 100)])
    assert [round(outcome.at(t).driver.speed_limit_mps / KMH) for t in (1, 6, 9)] == [120, 60, 100]
