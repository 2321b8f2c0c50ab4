"""Ways in which perception nodes fail for their users, numbered as in docs/faults.md."""

import itertools
import math
import os
import signal
import sys
from dataclasses import replace

import av
import cv2
import numpy as np
import pytest
from helpers import filmed, write_video

from dms_core.measurements import CameraModel, Sighting
from dms_core.stamps import to_ns
from dms_io.from_messages import stamp_ns
from dms_io.to_messages import Encoder


class Driver:
    """Another camera driver, before a face node."""

    def __init__(self, graph, frames, *parameters, **options):
        from dms_ros.messages import make_message

        self.graph, self.make, self.encoder = graph, make_message, Encoder(make_message, "theirs")
        self.faces = graph.listen("face")
        self._stamps = itertools.count(to_ns(1000), to_ns(0.05))
        self._frames = itertools.cycle(
            [replace(f, image=cv2.resize(f.image, (320, 240))) for f in frames]
        )
        graph.start("face", *parameters, **options)

    def frame(self):
        return replace(next(self._frames), stamp_ns=next(self._stamps))

    def answer_to(self, publisher, message_of):
        """Sends pictures until the face node has answered one of them."""
        first_ns = next(self._stamps)
        self.graph.until(
            lambda: self.faces and stamp_ns(self.faces[-1]) > first_ns,
            lambda: publisher.publish(message_of(self.frame())),
        )
        return self.faces[-1]

    def raw(self, encoding, pixels_of, **fields):
        def message_of(frame):
            message, rows = self.encoder.image(frame), np.ascontiguousarray(pixels_of(frame.image))
            rows = np.pad(
                rows.view(np.uint8).reshape(240, -1), ((0, 0), (0, 12)), constant_values=255
            )
            given = {"encoding": encoding, "step": rows.shape[1], "data": rows.ravel(), **fields}
            return self.make(
                "sensor_msgs/Image", header=message.header, height=240, width=320, **given
            )

        return message_of


def test_1_a_wrong_topic_is_explained_and_any_qos_is_heard(graph, road_frames):
    from rclpy.qos import qos_profile_sensor_data
    from sensor_msgs.msg import Image

    driver = Driver(graph, road_frames)
    graph.publisher("image_raw", "cabin/image")
    graph.until(lambda: f"{graph.namespace}/cabin/image" in graph.log("face"))
    assert f"nothing publishes {graph.namespace}/image_raw" in graph.log("face")
    lossy = graph.node.create_publisher(Image, "image_raw", qos_profile_sensor_data)
    graph.until(lambda: "best_effort QoS" in graph.status("face: status").message)
    assert driver.answer_to(lossy, driver.encoder.image).sighting.value == Sighting.DRIVER


def test_2_every_large_frame_arrives(graph, road_frames, tmp_path):
    images = [cv2.resize(frame.image, (1920, 1440)) for frame in road_frames]
    driver = Driver(graph, road_frames)
    driver.answer_to(graph.publisher("image_raw"), driver.encoder.image)
    source = f"camera.source:={write_video(tmp_path / 'a.mp4', images)}"
    assert graph.wait_for(graph.start("camera", source, "replay.rate:=100")) == 0
    graph.until(lambda: sum(face.image_width == 1920 for face in driver.faces) == len(images))
    graph.until(lambda: "input_rate_hz" in graph.status("face: status").values)


def mosaic(image):
    rows, columns = np.indices(image.shape[:2])
    return image[rows, columns, 2 - rows % 2 - columns % 2]


def grey(image):
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def yuyv(image):
    y, v, u = cv2.split(cv2.cvtColor(image, cv2.COLOR_BGR2YCrCb))
    u[:, 1::2] = v[:, ::2]
    return np.dstack([y, u])


def test_3_4_5_encodings_padding_and_byte_order_show_the_same_face_and_bad_ones_are_counted(
    graph, road_frames
):
    still = [replace(road_frames[0], image=image) for image in filmed([road_frames[0].image] * 7)]
    driver, camera = Driver(graph, still), graph.publisher("image_raw")
    for bad, why in [
        (driver.raw("32FC1", mosaic), "'32FC1' is not supported"),
        (driver.raw("mono8", mosaic, step=999), "does not make a 320x240 mono8"),
    ]:
        graph.until(
            lambda why=why: why in graph.status("face: status").message,
            lambda bad=bad: camera.publish(bad(driver.frame())),
        )
    assert (int(graph.status("face: status").values["malformed"]) > 1, driver.faces) == (True, [])
    forms = [
        driver.raw("rgb8", lambda image: image[..., ::-1]),
        driver.raw("yuv422_yuy2", yuyv),
        driver.raw("bayer_rggb8", mosaic),
        driver.raw("8UC1", grey),
        driver.raw("16UC1", lambda image: grey(image).astype("<u2") * 4),
        driver.raw(
            "mono16", lambda image: (grey(image).astype("u2") * 16).astype(">u2"), is_bigendian=1
        ),
    ]
    meshes = [np.array(driver.answer_to(camera, form).landmarks) for form in forms]
    assert all(np.abs(mesh - meshes[0]).mean() < 1 for mesh in meshes)


def test_6_a_compressed_sibling_is_named_and_can_be_used(graph, road_frames):
    from sensor_msgs.msg import CompressedImage

    camera = graph.node.create_publisher(CompressedImage, "image_raw/compressed", 5)
    driver, topic = Driver(graph, road_frames), f"{graph.namespace}/image_raw/compressed"
    graph.until(lambda: f"image_topic:={topic}" in graph.status("face: status").message)
    graph.processes["face"].terminate()
    graph.wait_for(graph.processes["face"])
    graph.start("face", remap=[f"image_raw:={topic}"])
    broken = CompressedImage(format="jpeg", data=b"\xff\xd8")
    graph.until(lambda: "damaged" in graph.log("face"), lambda: camera.publish(broken))

    def packed(frame):
        data, header = (
            cv2.imencode(".jpg", frame.image)[1].ravel(),
            driver.encoder.header(frame.stamp_ns),
        )
        return driver.make("sensor_msgs/CompressedImage", header=header, format="jpeg", data=data)

    assert driver.answer_to(camera, packed).sighting.value == Sighting.DRIVER


def test_6_a_video_topic_is_joined_at_its_next_key_frame(graph, road_frames):
    from sensor_msgs.msg import CompressedImage

    camera = graph.node.create_publisher(CompressedImage, "image_raw", 30)
    driver, encoder = Driver(graph, road_frames), av.CodecContext.create("libx264", "w")
    encoder.width, encoder.height, encoder.pix_fmt = 320, 240, "yuv420p"
    encoder.options = {"g": "15", "tune": "zerolatency"}

    def packed(frame):
        (packet,) = encoder.encode(av.VideoFrame.from_ndarray(frame.image, format="bgr24"))
        return CompressedImage(
            header=driver.encoder.header(frame.stamp_ns), format="h264", data=bytes(packet)
        )

    assert driver.answer_to(camera, packed).sighting.value == Sighting.DRIVER


def test_7_a_missing_zero_or_mismatched_calibration_gives_way_and_a_later_one_counts(
    graph, road_frames
):
    driver = Driver(graph, road_frames)
    camera, infos = graph.publisher("image_raw"), graph.publisher("camera_info")

    def send(*lens):
        frame = replace(driver.frame(), camera=CameraModel(*lens))
        infos.publish(driver.encoder.camera_info(frame))
        camera.publish(driver.encoder.image(frame))

    guessed = driver.answer_to(camera, driver.encoder.image).intrinsics[0]
    graph.until(lambda: "no calibration" in graph.log("face"), lambda: send(320, 240, 0, 0, 0, 0))
    graph.until(
        lambda: "is for 320x180" in graph.log("face"), lambda: send(320, 180, 99, 99, 160, 90)
    )
    assert {face.intrinsics[0] for face in driver.faces} == {guessed}
    graph.until(lambda: graph.status("face: status").values.get("lens") == "camera.fov_deg")
    graph.until(
        lambda: driver.faces[-1].intrinsics[0] == 250, lambda: send(640, 480, 500, 500, 320, 240)
    )
    graph.until(lambda: graph.status("face: status").values["lens"] == "calibrated")


def test_8_zero_stamps_are_replaced_and_repeated_ones_are_dropped(graph, road_frames):
    from dms_core.judgements import Attention

    driver, camera = Driver(graph, road_frames), graph.publisher("image_raw")
    face = driver.answer_to(camera, lambda frame: driver.encoder.image(replace(frame, stamp_ns=0)))
    assert (face.header.stamp.sec > 1e9, "no stamps" in graph.log("face")) == (True, True)
    zones, states = graph.publisher("zone"), graph.listen("driver_state")
    graph.start("monitor")
    graph.until(lambda: states and zones.get_subscription_count())
    first = driver.encoder.zone(Attention(to_ns(5), zone="heard"))
    graph.until(
        lambda: any(each.attention.zone == "heard" for each in states), lambda: zones.publish(first)
    )
    for t in (5, 4.9, 5.1):
        zones.publish(driver.encoder.zone(Attention(to_ns(t), zone="heard")))
    graph.until(
        lambda: (
            [stamp_ns(each) for each in states if each.attention.zone == "heard"]
            == [to_ns(5), to_ns(5.1)]
        )
    )
    graph.until(lambda: int(graph.status("monitor: status").values.get("dropped", 0)) >= 2)


@pytest.mark.parametrize(
    ("is_simulated", "why"), [("true", "no /clock"), ("false", "set use_sim_time")]
)
def test_10_a_clock_that_does_not_fit_the_stamps_is_reported_and_stops_nothing(
    graph, road_frames, is_simulated, why
):
    driver, camera = (
        Driver(graph, road_frames, f"use_sim_time:={is_simulated}"),
        graph.publisher("image_raw"),
    )
    graph.until(
        lambda: driver.faces and why in graph.status("face: status").message,
        lambda: camera.publish(driver.encoder.image(driver.frame())),
    )


def test_11_whole_numbers_do_for_floats_and_nonsense_is_named(graph):
    graph.start("monitor", "sleep.sleep_s:=4", "driver.seat_region:=[0, 0, 1, 1]")
    graph.until(
        lambda: "driver.seat_region=[0.0, 0.0, 1.0, 1.0], sleep.sleep_s=4.0" in graph.log("monitor")
    )
    for value in ("true", ".nan", "999"):
        assert graph.wait_for(graph.start("gaze", f"sleep.sleep_s:={value}")) == 2
        (line,) = graph.log("gaze").splitlines()
        assert "sleep.sleep_s" in line


@pytest.mark.parametrize(
    ("key", "logged"), [("/**", "driver.side=right"), ("monitor", "all at their defaults")]
)
def test_12_a_renamed_node_in_a_namespace_takes_its_file_and_logs_what_took_effect(
    graph, tmp_path, key, logged
):
    (tmp_path / "a.yaml").write_text(
        f"{key}:\n  ros__parameters:\n    driver:\n      side: right\n"
    )
    readiness, rules = (
        graph.listen("readiness"),
        ("-r", f"__ns:={graph.namespace}", "-r", "__node:=other"),
    )
    graph.run(
        "monitor",
        graph.prefix / "lib" / "dms" / "monitor",
        "--ros-args",
        *rules,
        "--params-file",
        tmp_path / "a.yaml",
    )
    graph.until(lambda: readiness and f"Settings: {logged}" in graph.log("monitor"))


def with_broken(module, folder):
    (folder / f"{module}.py").write_text(
        f"raise ImportError('_ARRAY_API not found', name='{module}')"
    )
    return {**os.environ, "PYTHONPATH": f"{folder}{os.pathsep}{os.environ['PYTHONPATH']}"}


def test_13_a_broken_cv_bridge_does_not_matter(graph, road_frames, tmp_path):
    driver = Driver(graph, road_frames, env=with_broken("cv_bridge", tmp_path))
    assert (
        driver.answer_to(graph.publisher("image_raw"), driver.encoder.image).sighting.value
        == Sighting.DRIVER
    )


def test_14_a_node_runs_on_the_python_that_built_it_and_names_it(graph, tmp_path):
    env = {**with_broken("onnxruntime", tmp_path), "PATH": os.defpath}
    assert graph.wait_for(graph.start("gaze", env=env)) == 2
    (line,) = graph.log("gaze").splitlines()
    assert (sys.prefix in line, "cannot import onnxruntime" in line) == (True, True)


def test_15_the_device_is_reported_and_one_that_was_asked_for_is_not_replaced(graph):
    from dms_perception.providers import installed_providers

    graph.start("gaze")
    graph.until(lambda: graph.status("gaze: status").values)
    assert graph.status("gaze: status").values["device"].split()[0] in installed_providers()
    if installed_providers() == ["cpu"]:
        assert graph.wait_for(graph.start("face", "inference.provider:=cuda")) == 2
        assert "has only cpu" in graph.log("face")


def test_16_numpy_numbers_and_nan_cross_a_real_topic_unharmed(graph):
    from nav_msgs.msg import Odometry

    from dms_core.judgements import Attention
    from dms_core.measurements import Direction, Estimate
    from dms_ros.messages import make_message

    states, encoder = graph.listen("driver_state"), Encoder(make_message, "test")
    zones, car = graph.publisher("zone"), graph.node.create_publisher(Odometry, "vehicle_state", 5)
    monitor, stamps = graph.start("monitor"), itertools.count(to_ns(9), to_ns(0.05))

    def send(speed):
        odometry, at_ns = Odometry(), next(stamps)
        odometry.header.stamp, odometry.twist.twist.linear.x = encoder.time(at_ns), speed
        car.publish(odometry)
        odd = {
            "gaze": Direction(np.full(3, np.nan), 3),
            "mouth_opening": Estimate(np.float32(0.5), 1),
        }
        zones.publish(encoder.zone(Attention(np.int64(at_ns), **odd)))

    graph.until(
        lambda: (
            states and states[-1].impossible_speeds and states[-1].attention.mouth_opening.valid
        ),
        lambda: send(math.nan),
    )
    seen = states[-1].attention
    assert (seen.gaze.valid, seen.mouth_opening.value, seen.mouth_opening.sigma) == (False, 0.5, 1)
    graph.until(lambda: states[-1].speed == 7, lambda: send(7.0))
    assert monitor.poll() is None


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_18_every_node_ends_cleanly_on_two_signals(graph, tmp_path, number):
    given = (
        "camera.source:=/dev/no_such_camera",
        f"output.record:={tmp_path}",
        "output.player:=cat",
    )
    names = ("camera", "face", "gaze", "zone", "monitor", "markers", "chime", "recorder")
    processes = [graph.start(name, *given) for name in names]
    graph.until(lambda: all(graph.status(f"{name}: status").values for name in names))
    for process in processes * 2:
        process.send_signal(number)
    assert [graph.wait_for(process) for process in processes] == [0] * len(names)
    assert not [name for name in names if "Traceback" in graph.log(name)]
