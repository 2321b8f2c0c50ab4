"""Bags as recorders really leave them, and the bag of results."""

import json
import shutil
import sqlite3
import struct
from contextlib import closing
from fractions import Fraction

import av
import car_messages as car
import mcap.reader
import mcap.writer
import numpy as np
import pytest
import yaml
import zstandard
from helpers import read_rows
from rosbags import rosbag1
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from dms_core.configuration import settings_from
from dms_core.errors import InputError
from dms_core.judgements import EventType, ReadinessState, label
from dms_core.measurements import CameraModel, Frame
from dms_core.stamps import to_ns
from dms_core.vehicle import VehicleState
from dms_io.bags.types import make_message, typestore
from dms_io.inputs import open_input

CAMERA = CameraModel(64, 48, 70.0, 71.0, 30.0, 20.0)
COUNT = 60


def image(index):
    pixels = np.random.default_rng(index).integers(0, 256, (48, 64), np.uint8)
    return car.ENCODER.image(Frame(to_ns(100 + index / 10), pixels, CAMERA))


def story(indexes=range(COUNT)):
    for index in indexes:
        t = 100 + index / 10
        yield t, "/odom", car.odometry(t, 20.0)
        yield t, "/image", image(index)


def read(path, **given):
    """The frames and speeds, as far as they go, and what ended them."""
    found, problem = [], ""
    try:
        found.extend(open_input(path, settings_from(given)).samples)
    except InputError as error:
        problem = str(error)
    speeds = {each.speed_mps for each in found if isinstance(each, VehicleState)}
    return [each for each in found if isinstance(each, Frame)], speeds, problem


def write_mcap(path, messages, pack=bytes, **options):
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        writer, channels = mcap.writer.Writer(file, chunk_size=10_000, **options), {}
        writer.start("ros2")
        for t, topic, message in messages:
            kind = message.__msgtype__
            if topic not in channels:
                definition = typestore().generate_msgdef(kind, ros_version=2)[0].encode()
                schema = writer.register_schema(kind, "ros2msg", definition)
                channels[topic] = writer.register_channel(topic, "cdr", schema)
            content = pack(bytes(typestore().serialize_cdr(message, kind)))
            writer.add_message(channels[topic], to_ns(t), content, to_ns(t))
        writer.finish()
    return path


def write_sqlite(path, messages):
    """As Humble's recorder leaves it when killed: no metadata.yaml, and no definitions."""
    car.write_bag(path.with_name("whole"), messages)
    with closing(sqlite3.connect(path.with_name("whole") / "whole.db3")) as database, database:
        database.execute("DROP TABLE message_definitions")
    shutil.move(str(path.with_name("whole") / "whole.db3"), str(path))
    shutil.rmtree(path.with_name("whole"))
    return path


def write_ros1(path, messages, compression=None):
    store, writer = get_typestore(Stores.ROS1_NOETIC), rosbag1.Writer(path)
    writer.chunk_threshold = 10_000
    if compression:
        writer.set_compression(rosbag1.Writer.CompressionFormat[compression])
    with writer:
        connections = {}
        for t, topic, message in messages:
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            content = typestore().cdr_to_ros1(typestore().serialize_cdr(message, kind), kind)
            writer.write(connections[topic], to_ns(t), content)
    return path


def zstd(path):
    packed = path.with_name(f"{path.name}.zstd")
    packed.write_bytes(zstandard.compress(path.read_bytes()))
    path.unlink()
    return packed


WRITERS = {
    "sqlite": lambda at, messages: write_sqlite(at.with_suffix(".db3"), messages),
    "sqlite, compressed": lambda at, messages: zstd(write_sqlite(at.with_suffix(".db3"), messages)),
    "mcap": lambda at, messages: write_mcap(at.with_suffix(".mcap"), messages),
    "mcap, compressed": lambda at, messages: zstd(write_mcap(at.with_suffix(".mcap"), messages)),
    "mcap, each message compressed": lambda at, messages: write_mcap(
        at.with_suffix(".mcap"), messages, zstandard.compress
    ),
    "mcap, no chunks": lambda at, messages: write_mcap(
        at.with_suffix(".mcap"), messages, use_chunking=False, use_statistics=False
    ),
    "ros 1": lambda at, messages: write_ros1(at.with_suffix(".bag"), messages),
    "ros 1, bz2": lambda at, messages: write_ros1(at.with_suffix(".bag"), messages, "BZ2"),
    "ros 1, lz4": lambda at, messages: write_ros1(at.with_suffix(".bag"), messages, "LZ4"),
}
each_format = pytest.mark.parametrize("write", WRITERS.values(), ids=list(WRITERS))


@each_format
def test_a_split_bag_with_no_metadata_is_read_whole_and_in_order(tmp_path, write):
    for part in range(12):
        write(tmp_path / f"drive_{part}", story(range(5 * part, 5 * part + 5)))
    frames, speeds, problem = read(tmp_path)
    assert (len(frames), speeds, problem) == (COUNT, {20}, "")
    assert all((frame.image.ravel() == image(n).data).all() for n, frame in enumerate(frames))


@each_format
def test_a_bag_that_was_cut_short_is_read_as_far_as_it_goes(tmp_path, write):
    path = write(tmp_path / "drive", story(range(200)))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    frames, speeds, problem = read(path)
    assert (100 < len(frames) < 170, speeds) == (True, {20})
    assert f"cut short, in {path.name}" in problem


@each_format
@pytest.mark.parametrize("size", [10, 100])
def test_a_bag_with_nothing_left_says_so_in_one_line(dms, tmp_path, write, size):
    path = write(tmp_path / "drive", story(range(2)))
    path.write_bytes(path.read_bytes()[:size])
    status, (line,) = dms("analyze", path, "--out", tmp_path / "out")
    assert (status, "cut short" in line) == (2, True)


def test_a_missing_file_of_a_bag_is_named_and_the_rest_are_read(tmp_path):
    for part in (0, 2):
        write_mcap(tmp_path / f"a_{part}.mcap", story(range(5 * part, 5 * part + 5)))
    listed = {"version": 9, "relative_file_paths": [f"a/a_{part}.mcap" for part in range(3)]}
    (tmp_path / "metadata.yaml").write_text(yaml.dump({"rosbag2_bagfile_information": listed}))
    frames, _, problem = read(tmp_path)
    assert (len(frames), "lacks its file a_1.mcap" in problem) == (10, True)


def test_a_ros_1_bag_that_was_never_closed_is_read(tmp_path):
    content = bytearray(write_ros1(tmp_path / "a.bag", story()).read_bytes())
    at = content.index(b"index_pos=") + len("index_pos=")
    (index_at,) = struct.unpack_from("<Q", content, at)
    struct.pack_into("<Q", content, at, 0)
    (tmp_path / "b.bag.active").write_bytes(content[:index_at])
    frames, speeds, problem = read(tmp_path / "b.bag.active")
    assert (len(frames), speeds, "cut short" in problem) == (COUNT, {20}, True)


def test_ros_1s_camera_info_is_a_calibration(tmp_path):
    info = (100, "/camera_info", car.ENCODER.camera_info(Frame(to_ns(100), None, CAMERA)))
    assert read(write_ros1(tmp_path / "a.bag", [info, *story(range(2))]))[0][0].camera == CAMERA


def video_packets(codec, b_frames):
    encoder = av.CodecContext.create(codec, "w")
    encoder.width, encoder.height, encoder.pix_fmt, encoder.time_base = (
        64,
        48,
        "yuv420p",
        Fraction(1, 10),
    )
    own = "log-level=none:open-gop=0:min-keyint=10:" if codec == "libx265" else ""
    encoder.options = {"g": "10", "bf": str(b_frames), f"{codec[3:]}-params": f"{own}scenecut=0"}
    for index in range(30):
        frame = av.VideoFrame.from_ndarray(
            np.full((48, 64, 3), 100 + 2 * index, np.uint8), format="bgr24"
        )
        frame.pts = index
        yield from encoder.encode(frame)
    yield from encoder.encode(None)


def video_message(kind, t, codec, packet):
    data, header = np.frombuffer(bytes(packet), np.uint8), car.header(t, "cabin_optical")
    form = {"libx264": "h264", "libx265": "h265"}[codec]
    if kind == "CompressedImage":
        return make_message("sensor_msgs/CompressedImage", header=header, format=form, data=data)
    if kind == "CompressedVideo":
        fields = {"timestamp": header.stamp, "frame_id": "cabin_optical", "format": form}
        return make_message("foxglove_msgs/CompressedVideo", data=data, **fields)
    fields = {"width": 64, "height": 48, "pts": packet.pts, "flags": 0, "is_bigendian": False}
    return make_message(
        "ffmpeg_image_transport_msgs/FFMPEGPacket",
        header=header,
        encoding=codec,
        data=data,
        **fields,
    )


@pytest.mark.parametrize(
    ("kind", "codec", "b_frames"),
    [
        ("CompressedImage", "libx264", 0),
        ("CompressedVideo", "libx264", 0),
        ("FFMPEGPacket", "libx264", 2),
        ("FFMPEGPacket", "libx265", 0),
    ],
)
def test_a_video_topic_that_starts_between_key_frames_keeps_each_pictures_stamp(
    tmp_path, kind, codec, b_frames
):
    packets = list(video_packets(codec, b_frames))[4:]
    messages = [
        (n, "/video", video_message(kind, 100 + p.pts / 10, codec, p))
        for n, p in enumerate(packets)
    ]
    frames, _, problem = read(write_sqlite(tmp_path / "a.db3", messages))
    assert ([frame.stamp_ns for frame in frames], problem) == (
        [to_ns(100 + n / 10) for n in range(10, 30)],
        "",
    )
    assert [frame.image.mean() for frame in frames] == pytest.approx(range(120, 160, 2), abs=4)


def test_the_speed_comes_from_the_best_source_or_the_choices_are_listed(tmp_path):
    def bag(name, *more):
        return car.write_bag(tmp_path / name, [*((100, *each) for each in more), *story(range(2))])

    wish, twist = ("/cmd_vel", car.twist_stamped(100, 0)), ("/twist", car.twist_stamped(100, 9))
    hands = ("/hands", car.ENCODER.vehicle_state(VehicleState(to_ns(100), hands_on=True)))
    assert read(bag("a", twist, hands))[1] == {None, 20}
    assert read(bag("b", ("/speed", car.velocity(100, 7))))[1] == {7}
    assert (
        read(car.write_bag(tmp_path / "c", [(100, *wish), (100, "/image", image(0))]))[1] == set()
    )
    two = bag("d", ("/gps/odom", car.odometry(100, 3)))
    assert "vehicle.topics to one of /gps/odom, /odom" in read(two)[2]
    assert read(two, **{"vehicle.topics": "gps/odom"})[1:] == ({3}, "")
    assert read(two, **{"replay.speed_kmh": 36})[1:] == ({10}, "")
    assert "names /typo" in read(two, **{"vehicle.topics": "/typo"})[2]


@pytest.mark.parametrize(
    ("topics", "source", "problem"),
    [
        (["/detections"], "/detections", ""),
        (["/detections", "/traffic_signs"], "/traffic_signs", ""),
        (["/objects"], "", "one of /objects"),
        (["/left", "/right"], "", "one of /left, /right"),
    ],
)
def test_detections_are_taken_for_signs_only_where_that_is_clear(tmp_path, topics, source, problem):
    found = [(100, topic, car.seen_in_3d(100, ("2", (30, -5, 2)))) for topic in topics]
    sources = open_input(
        car.write_bag(tmp_path / "a", [*found, *story(range(2))]), settings_from({})
    ).sources
    assert (sources.signs, bool(sources.sign_problem)) == (source, bool(problem))
    assert problem in sources.sign_problem


@pytest.fixture(scope="module")
def autoware_bag(road_frames, tmp_path_factory):
    return write_sqlite(tmp_path_factory.mktemp("bag") / "a.db3", car.autoware_drive(road_frames))


def test_an_autoware_bag_needs_no_settings(dms, autoware_bag, tmp_path):
    assert dms("analyze", autoware_bag, "--out", tmp_path)[0] == 0
    row, (event,) = read_rows(tmp_path / "frames.csv")[20], read_rows(tmp_path / "events.csv")
    assert [row[key] for key in ("speed_kmh", "gear", "zone", "readiness")] == [
        "90.00",
        "drive",
        "road",
        "ready",
    ]
    assert (event["type"], event["level"]) == ("missed_sign", "warning")
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (summary["sign_source"], summary["sign_problem"]) == ("/road/signs", None)


def test_a_missing_sign_source_is_in_the_summary(dms, tmp_path):
    (tmp_path / "a.csv").write_text("t,zone\n0,road\n")
    assert dms("analyze", tmp_path / "a.csv", "--out", tmp_path)[0] == 0
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (summary["sign_source"], summary["sign_problem"]) == (None, "no sign source")


def test_the_bag_of_results_opens_by_its_own_definitions(dms, autoware_bag, tmp_path):
    for _ in range(2):
        assert dms("analyze", autoware_bag, "--out", tmp_path, "--bag")[0] == 0
    with AnyReader([tmp_path / "bag"]) as reader:
        messages = [
            (c.topic, reader.deserialize(data, c.msgtype)) for c, _, data in reader.messages()
        ]
    states = [label(ReadinessState(m.state)) for topic, m in messages if topic == "/dms/readiness"]
    assert states == [row["readiness"] for row in read_rows(tmp_path / "frames.csv")] + ["unknown"]
    events = [(m.type.value, m.ended) for topic, m in messages if topic == "/dms/events"]
    assert events == [(EventType.MISSED_SIGN, False), (EventType.MISSED_SIGN, True)]
    with (tmp_path / "bag" / "results_0.mcap").open("rb") as file:
        summary = mcap.reader.make_reader(file).get_summary()
    assert summary.statistics.message_count == len(messages)
    assert not any(
        b"uint8[] data" in each.data or b"crops" in each.data for each in summary.schemas.values()
    )


def test_results_never_replace_another_bag(dms, tmp_path):
    bag = car.write_bag(tmp_path / "bag", story(range(2)))
    status, (line,) = dms("analyze", bag, "--out", tmp_path, "--bag")
    assert (status, "never overwritten" in line, len(read(bag)[0])) == (2, True, 2)
