"""Videos, picture folders, bags and live sources."""

import sqlite3
import struct
import threading
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace
from unittest import mock

import cv2
import numpy as np
import pytest
from helpers import ROOT, SAMPLE, write_video
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from dms_core.configuration import settings_from
from dms_core.errors import InputError
from dms_core.measurements import CameraModel, Frame
from dms_core.settings import CameraSettings
from dms_core.stamps import to_ns
from dms_core.vehicle import VehicleState
from dms_io import live
from dms_io.bags.types import make_message
from dms_io.bags.writer import BagWriter
from dms_io.inputs import open_input
from dms_io.source_names import is_live, printable
from dms_io.to_messages import Encoder
from dms_io.video import VideoWriter

CORNER = np.zeros((48, 64, 3), np.uint8)
CORNER[:16, :16] = 255
CAMERA = CameraModel(64, 48, 70.0, 71.0, 30.0, 20.0, (-0.1, 0.0, 0.0, 0.0, 0.0))
ENCODER = Encoder(make_message, "camera")


def samples(path, **given):
    settings = settings_from({name.replace("__", "."): value for name, value in given.items()})
    return list(open_input(path, settings).samples)


def test_a_video_keeps_its_uneven_stamps(tmp_path):
    stamps = [to_ns(t) for t in (0, 0.02, 0.1, 0.9, 1.0)]
    with closing(VideoWriter(tmp_path / "a.mp4")) as writer:
        for stamp_ns in stamps:
            writer.write(stamp_ns, CORNER)
    assert [frame.stamp_ns for frame in samples(tmp_path / "a.mp4")] == stamps


def test_a_video_is_turned_as_its_header_says(tmp_path):
    path = write_video(tmp_path / "a.mp4", [CORNER] * 2)
    content, one = bytearray(path.read_bytes()), 1 << 16
    # The track's display matrix, as a phone held upright writes it: a quarter turn clockwise.
    matrix_at = content.index(b"tkhd") + 44
    struct.pack_into(">9i", content, matrix_at, 0, one, 0, -one, 0, 0, 0, 0, 1 << 30)
    path.write_bytes(content)
    frame = samples(path)[0]
    assert (frame.camera.width, frame.camera.height) == (48, 64)
    assert frame.image[:12, -12:].min() > 200


def test_a_video_whose_tags_are_not_text_still_opens(tmp_path):
    path = write_video(tmp_path / "a.mp4", [CORNER] * 2)
    path.write_bytes(path.read_bytes().replace(b"VideoHandler", b"Vid\xe9oHandler"))
    assert len(samples(path)) == 2


def test_a_calibration_file_is_scaled_to_the_picture_or_refused(tmp_path):
    info = str(SAMPLE / "camera.yaml")
    frame = samples(write_video(tmp_path / "a.mp4", [CORNER]), camera__info_file=info)[0]
    assert frame.camera.fx == pytest.approx(55.43, abs=0.01)
    with pytest.raises(InputError, match="for 640x480, not 64x32"):
        samples(write_video(tmp_path / "b.mp4", [CORNER[:32]]), camera__info_file=info)


@pytest.mark.parametrize(
    ("names", "stamps"),
    [
        (["f9", "f10"], [0, 100_000_000]),
        (["1700000000.25", "1700000000.5"], [1700000000_250000000, 1700000000_500000000]),
        (["1700000000000000001", "1700000000000000002"], [17 * 10**17 + 1, 17 * 10**17 + 2]),
    ],
)
def test_a_folder_is_in_counting_order_and_names_may_be_stamps(tmp_path, names, stamps):
    for level, name in enumerate(names):
        cv2.imwrite(str(tmp_path / f"{name}.png"), np.full((8, 8), level, np.uint8))
    frames = samples(tmp_path, replay__folder_fps=10)
    assert [(f.stamp_ns, f.image[0, 0]) for f in frames] == list(zip(stamps, (0, 1)))


def write_bag(path, *messages):
    with closing(BagWriter(path, "camera")) as writer:
        for index, (topic, message) in enumerate(messages):
            writer.write_message(topic, to_ns(100 + index), message)
    return path


def image_at(t, topic="/cabin/image_raw"):
    return topic, ENCODER.image(Frame(to_ns(t), CORNER, CAMERA))


def test_a_bag_comes_in_order_of_stamps_with_its_calibration(tmp_path):
    info = ("/cabin/camera_info", ENCODER.camera_info(Frame(0, CORNER, CAMERA)))
    late = ("/car", ENCODER.vehicle_state(VehicleState(to_ns(5), 8.0)))
    bag = write_bag(tmp_path / "bag", image_at(5), info, image_at(5), late, image_at(6))
    vehicle, first, second = samples(bag)
    assert (vehicle.speed_mps, first.camera, second.stamp_ns) == (8.0, CAMERA, to_ns(6))
    assert (first.image == CORNER).all()
    states = [s for s in samples(bag, replay__speed_kmh=36) if isinstance(s, VehicleState)]
    assert [state.speed_mps for state in states] == pytest.approx([None, 10, 10])


@pytest.mark.parametrize("has_definitions", [True, False])
def test_a_bag_of_release_0_1_opens_whole(tmp_path, has_definitions):
    kind, state = "dms_msgs/msg/VehicleState", VehicleState(to_ns(5), 8.0, automated=True)
    definition = (ROOT / f"{kind}.msg").read_text().partition("uint8 accelerator")[0]
    old = get_typestore(Stores.ROS2_HUMBLE)
    old.register(get_types_from_msg(definition, kind))
    with mock.patch("dms_io.bags.writer.typestore", lambda: old):
        bag = write_bag(tmp_path / "bag", ("/car", ENCODER.vehicle_state(state)), image_at(5))
    if not has_definitions:
        with closing(sqlite3.connect(bag / "bag.db3")) as database, database:
            database.execute("DELETE FROM message_definitions")
    assert samples(bag)[0] == state


def test_a_second_topic_of_a_bag_is_a_second_camera_with_its_own_stamps(tmp_path):
    side = "/side/image_raw"
    bag = write_bag(tmp_path / "bag", image_at(1), image_at(1.5, side), image_at(2))
    frames = samples(bag, replay__image_topic="/cabin/image_raw", replay__other_cameras=[side])
    assert [(f.stamp_ns, f.source) for f in frames] == [
        (to_ns(1), 0),
        (to_ns(1.5), 1),
        (to_ns(2), 0),
    ]


def test_a_bag_with_two_cameras_asks_which(tmp_path):
    bag = write_bag(tmp_path / "bag", image_at(1), image_at(2, "/road/image_raw"))
    with pytest.raises(InputError, match="one of /cabin/image_raw, /road/image_raw"):
        samples(bag)
    assert samples(bag, replay__image_topic="/road/image_raw")[0].stamp_ns == to_ns(2)


def test_images_without_stamps_take_the_time_of_recording(tmp_path):
    bag = write_bag(tmp_path / "bag", *[image_at(0)] * 3)
    assert [frame.stamp_ns for frame in samples(bag)] == [to_ns(t) for t in (100, 101, 102)]


def test_stamps_that_count_from_zero_are_kept_whatever_clock_recorded_them(tmp_path):
    bag = write_bag(tmp_path / "bag", image_at(0), image_at(1), image_at(2))
    assert [frame.stamp_ns for frame in samples(bag)] == [to_ns(t) for t in (0, 1, 2)]


def test_a_bag_that_jumps_back_or_has_broken_images_says_so(tmp_path):
    with pytest.raises(InputError, match=r"jump back in time after 1\.0 s"):
        samples(write_bag(tmp_path / "a", image_at(8), image_at(9), image_at(1)))
    topic, message = image_at(2)
    with pytest.raises(InputError, match="1 images were skipped"):
        samples(write_bag(tmp_path / "b", image_at(1), (topic, replace(message, height=99))))


def test_live_sources_are_told_from_files_and_keep_their_passwords():
    secrets = ["rtsp://me:secret@car:554/a?key=secret", "rtspsrc user-pw=secret ! decodebin"]
    assert all(map(is_live, ["0", "/dev/video2", "nvarguscamerasrc ! nvvidconv", *secrets]))
    assert not any(map(is_live, ["drive.mp4", "wow!.mp4", "/dev/shm/drive.mp4", "a/b ! c"]))
    assert not any("secret" in printable(source) for source in secrets)


def count_until_it_stops(source):
    pictures = []
    with pytest.raises(InputError, match="stopped giving pictures"):
        for picture in live.live_pictures(CameraSettings(source=source)):
            pictures.append(picture)
    return len(pictures)


def test_pictures_that_queued_up_in_a_stall_are_never_delivered(monkeypatch):
    stop, delivered, problems, clock = threading.Event(), [], [], SimpleNamespace(now=0.0)

    def pictures(_):
        for index in range(30):
            clock.now += 3.0 if index in (1, 20) else 0.03
            yield index

    monkeypatch.setattr(live, "live_pictures", pictures)
    monkeypatch.setattr(live, "time", SimpleNamespace(monotonic=lambda: clock.now))
    live.keep_watching(
        CameraSettings(), stop, delivered.append, lambda e: (problems.append(str(e)), stop.set())
    )
    assert (delivered, problems) == (list(range(20)), ["the camera stalled for 3.0 s"])


def test_a_url_gives_its_pictures(tmp_path):
    assert count_until_it_stops(write_video(tmp_path / "a.mp4", [CORNER] * 5).as_uri()) == 5


def test_a_gstreamer_pipeline_gives_its_pictures():
    pipeline = "videotestsrc is-live=true num-buffers=5 ! videoscale"
    try:
        live.check_supported(pipeline)
    except InputError:
        pytest.skip("this OpenCV has no GStreamer")
    assert count_until_it_stops(pipeline) > 0
