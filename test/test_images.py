"""From a camera driver's message to an upright frame."""

import itertools
import json
import struct
import subprocess
import zlib
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from helpers import SAMPLE, filmed, read_rows, write_video
from hypothesis import given
from hypothesis import strategies as st

from dms_core.configuration import settings_from
from dms_core.errors import InputError
from dms_core.judgements import Eyes, ReadinessState, Reason
from dms_core.lens import rays_through
from dms_core.measurements import CameraModel, Frame, Sighting
from dms_core.settings import CameraSettings, Settings
from dms_core.stamps import to_ns, to_seconds
from dms_io import live
from dms_io.image_messages import ImageDecoder
from dms_io.inputs import open_input
from dms_io.pixels import ENCODINGS
from dms_io.strobe import Strobe
from dms_io.upright import upright, upright_from_optical
from dms_tools.chain import Chain

MOUNTED = {"mounting.yaw_deg": -21, "mounting.pitch_deg": -8}


def decode(message, **settings):
    return ImageDecoder(CameraSettings(**settings)).decode(message, 0)[0][1]


def message(encoding, rows, channels, big_endian=False, **more):
    data = np.array(rows, np.uint8)
    padded = np.pad(data, ((0, 0), (0, 6)))
    size = {
        "height": len(data),
        "width": data.shape[1] // channels,
        "step": padded.shape[1],
        **more,
    }
    return SimpleNamespace(
        encoding=encoding, data=padded.tobytes(), is_bigendian=big_endian, **size
    )


@pytest.mark.parametrize(
    "red",
    [
        message("bgr8", [[0, 0, 255] * 4] * 4, 3),
        message("8UC4", [[0, 0, 255, 9] * 4] * 4, 4),
        message("rgb8", [[255, 0, 0] * 4] * 4, 3),
        message("rgba8", [[255, 0, 0, 9] * 4] * 4, 4),
        message("rgba16", [[255, 15, 0, 0, 0, 0, 255, 255] * 4] * 4, 8),
        message("yuv422", [[90, 81, 240, 81] * 2] * 4, 2),
        message("yuv422_yuy2", [[81, 90, 81, 240] * 2] * 4, 2),
        message("nv12", [[81] * 4] * 4 + [[90, 240] * 2] * 2, 1, height=4),
        message("nv21", [[81] * 4] * 4 + [[240, 90] * 2] * 2, 1, height=4),
        message("bayer_rggb8", [[255, 0] * 2, [0] * 4] * 2, 1),
        message("bayer_gbrg8", [[0] * 4, [255, 0] * 2] * 2, 1),
    ],
    ids=lambda each: each.encoding,
)
def test_red_is_red_in_every_encoding_with_padded_rows(red):
    image = decode(red)
    assert image.shape == (4, 4, 3)
    assert image[1, 1].tolist() == pytest.approx([0, 0, 255], abs=2)


BRIDGE = """
import json, sys
from cv_bridge import CvBridge
from sensor_msgs.msg import Image
bridge, answers = CvBridge(), []
for fields in json.load(sys.stdin):
    image = Image(**{**fields, "data": bytes(fields["data"])})
    answers.append(bridge.imgmsg_to_cv2(image, "bgr8").tolist())
json.dump(answers, sys.stdout)
"""
# It takes no other names for these, so it is given the same pixels under one that it knows.
BRIDGE_NAMES = {
    **{
        f"{bits}UC{n}": f"{name}{bits}"
        for bits in (8, 16)
        for n, name in ((1, "mono"), (3, "bgr"), (4, "bgra"))
    },
    **dict.fromkeys(("uyvy", "yuyv", "yuv422_yuy2"), "yuv422"),
}


def test_every_encoding_decodes_as_cv_bridge_has_it():
    def bridge(code, text=""):
        return subprocess.run(
            ["/usr/bin/python3", "-I", "-c", code], input=text, capture_output=True, text=True
        )

    if bridge("import cv_bridge").returncode:
        pytest.skip("needs Debian's python3-cv-bridge")
    random, ours, theirs = np.random.default_rng(0), [], []
    for encoding, (size, channels, _) in ENCODINGS.items():
        for big_endian in (False, True)[:size] if not encoding.startswith("nv") else ():
            rows = random.integers(0, 256, (8, 10 * size * channels), np.uint8)
            ours.append(message(encoding, rows, size * channels, big_endian))
            if "yuy" in encoding:
                rows = rows.view(np.uint16).byteswap().view(np.uint8)
            known = BRIDGE_NAMES.get(encoding, encoding)
            fields = {**vars(ours[-1]), "encoding": known, "step": rows.shape[1]}
            theirs.append({**fields, "data": rows.ravel().tolist()})
    answers = json.loads(bridge(BRIDGE, json.dumps(theirs)).stdout)
    assert len(answers) == len(ours) > 35
    for each, answer in zip(ours, answers):
        image = np.atleast_3d(decode(each)).astype(int)
        assert np.abs(image - answer).max() <= 1, each.encoding


def test_twelve_bits_in_sixteen_fill_the_range_in_either_byte_order():
    assert decode(message("mono16", [[255, 15, 0, 8]], 2)).tolist() == [[255, 128]]
    assert decode(message("16UC1", [[15, 255, 8, 0]], 2, True)).tolist() == [[255, 128]]
    assert decode(message("mono16", [[255, 15, 0, 8]], 2), bit_depth=13).tolist() == [[127, 64]]


def test_a_dark_frame_stays_dark_and_a_hot_pixel_dims_nothing():
    decoder, lit = ImageDecoder(CameraSettings()), np.full((200, 200), 3000, "<u2")
    lit[0, 0] = 65535
    messages = (message("mono16", frame.view(np.uint8), 2) for frame in (lit, lit // 10))
    assert [decoder.decode(each, 0)[0][1][9, 9] for each in messages] == [187, 19]


@pytest.mark.parametrize(
    ("bad", "why"),
    [
        (message("32FC1", [[0] * 4], 4), "'32FC1' is not supported"),
        (message("bgr8", [[0] * 6], 3, step=5), "does not make"),
        (message("nv12", [[0] * 4] * 4, 1), "does not make"),
        (message("mono8", [[0]], 1, width=100_000, height=100_000), "past the limit"),
        (SimpleNamespace(format="jpeg", data=b"\xff\xd8 and no more"), "damaged"),
        (SimpleNamespace(format="av1", data=b"1", timestamp=None), "'av1' is not supported"),
    ],
)
def test_a_bad_image_is_named(bad, why):
    with pytest.raises(InputError, match=why):
        decode(bad)


def test_a_small_file_that_claims_a_huge_picture_is_refused_unread():
    png = bytearray(cv2.imencode(".png", np.zeros((8, 8), np.uint8))[1])
    struct.pack_into(">II", png, 16, 20_000, 20_000)
    struct.pack_into(">I", png, 29, zlib.crc32(png[12:29]))
    with pytest.raises(InputError, match="past the limit"):
        decode(SimpleNamespace(format="png", data=bytes(png)))


@pytest.mark.parametrize(
    ("form", "packed"),
    [
        ("png", np.full((4, 4, 3), (0, 0, 255))),
        ("rgb8; png compressed bgr8", np.full((4, 4, 3), (0, 0, 255))),
        ("rgb8; png compressed rgb8", np.full((4, 4, 3), (255, 0, 0))),
        ("bayer_rggb8; png compressed ", np.array([[255, 0] * 2, [0] * 4] * 2)),
    ],
)
def test_red_is_red_when_compressed(form, packed):
    data = cv2.imencode(".png", packed.astype(np.uint8))[1]
    assert decode(SimpleNamespace(format=form, data=data))[1, 1].tolist() == [0, 0, 255]


@given(
    st.booleans(),
    st.sampled_from([-90, 0, 90, 180, 270]),
    st.lists(st.floats(-0.02, 0.02), min_size=14, max_size=14),
    st.sampled_from([0, 4, 5, 8, 12, 14]),
)
def test_a_pixel_keeps_its_ray_when_the_picture_is_set_upright(mirrored, degrees, terms, count):
    camera = CameraModel(64, 48, 70.0, 75.0, 28.0, 26.0, tuple(terms[:count]), count == 4)
    image, settings = (
        np.zeros((48, 64), np.uint8),
        CameraSettings(mirrored=mirrored, rotate_deg=degrees),
    )
    image[7, 50] = 255
    frame = upright(Frame(0, image, camera), settings)
    assert frame.image.shape == (frame.camera.height, frame.camera.width)
    before = rays_through(np.array([[50.0, 7.0]]), camera)[0] * (-1 if mirrored else 1, 1, 1)
    after = rays_through(np.argwhere(frame.image)[:, ::-1].astype(float), frame.camera)[0]
    assert after == pytest.approx(upright_from_optical(settings) @ before, abs=3e-4)


def test_a_turned_and_mirrored_video_gives_the_same_angles(dms, road_frames, tmp_path):
    images = [frame.image for frame in road_frames[:20]]
    turned = [cv2.flip(cv2.rotate(image, cv2.ROTATE_90_COUNTERCLOCKWISE), 1) for image in images]
    options = [f"--set={name}={value}" for name, value in MOUNTED.items()]
    assert (
        dms("analyze", write_video(tmp_path / "a.mp4", images), "--out", tmp_path / "a", *options)[
            0
        ]
        == 0
    )
    options += ["--set=camera.rotate_deg=90", "--set=camera.mirrored=true"]
    assert (
        dms("analyze", write_video(tmp_path / "b.mp4", turned), "--out", tmp_path / "b", *options)[
            0
        ]
        == 0
    )
    plain, other = (read_rows(tmp_path / name / "frames.csv")[-1] for name in "ab")
    for column in ("head_yaw_deg", "head_roll_deg", "gaze_yaw_deg", "gaze_pitch_deg"):
        assert float(other[column]) == pytest.approx(float(plain[column]), abs=2)


def kept(levels, fps):
    strobe = Strobe()
    frames = (
        (to_ns(index / fps), np.full((8, 8), level, np.uint8)) for index, level in enumerate(levels)
    )
    return [int(image[0, 0]) for stamp_ns, image in frames if not strobe.is_unlit(stamp_ns, image)]


@pytest.mark.parametrize(("fps", "dark"), [(10, 1), (30, 1), (30, 2), (60, 1), (60, 3)])
def test_a_strobes_dark_frames_are_left_out_but_a_dead_lamp_is_not(fps, dark):
    assert kept(([120] + [15] * dark) * 20, fps)[1 + dark :] == [120] * 19
    assert kept(([120] + [15] * dark) * 20 + [16] * fps, fps).count(16) >= 0.8 * fps


def test_a_tunnel_or_one_shadow_loses_no_frame():
    levels = [120] * 10 + [15] + [120] * 30 + [15] * 30 + [120] * 5
    assert kept(levels, 30) == levels


def test_a_strobed_video_is_ready_throughout(dms, road_frames, tmp_path):
    images = [image for frame in road_frames for image in (frame.image, frame.image // 12)]
    options = [f"--set={name}={value}" for name, value in MOUNTED.items()]
    assert (
        dms("analyze", write_video(tmp_path / "a.mp4", images, 40), "--out", tmp_path, *options)[0]
        == 0
    )
    rows = [row for row in read_rows(tmp_path / "frames.csv") if float(row["t"]) > 0.5]
    assert (len(rows), {(row["face"], row["readiness"]) for row in rows}) == (29, {("1", "ready")})


def decisions_on(images, camera, fps):
    frames = (Frame(to_ns(index / fps), image, camera) for index, image in enumerate(images))
    return [step.decision for step in Chain(settings_from(MOUNTED)).run(frames)]


@pytest.mark.parametrize("fps", [10, 30, 60])
@pytest.mark.parametrize("fault", ["frozen", "frozen under a clock", "black"])
def test_a_dead_picture_ends_ready_within_half_a_second(road_frames, fps, fault):
    image = road_frames[10].image
    alive = filmed([image] * fps)
    dead = [0 * image if fault == "black" else alive[-1].copy() for _ in range(fps)]
    for index, each in enumerate(dead if "clock" in fault else ()):
        cv2.putText(each, str(index), (5, 40), cv2.FONT_HERSHEY_SIMPLEX, 1.5, (255, 255, 255), 3)
    decisions = decisions_on(alive + dead + alive, road_frames[0].camera, fps)
    last_ns = decisions[fps - 1].stamp_ns
    ready = [d for d in decisions[: 2 * fps] if d.readiness.state is ReadinessState.READY]
    assert 0 <= to_seconds(ready[-1].stamp_ns - last_ns) < 0.35
    reason = Reason.NO_DRIVER if fault == "black" else Reason.FROZEN
    assert decisions[2 * fps - 1].readiness.reasons == (reason,)
    assert decisions[-1].readiness.state is ReadinessState.READY


def test_a_picture_that_freezes_in_a_blink_is_no_sleep(road_frames):
    samples = open_input(SAMPLE / "video.mp4", Settings()).samples
    blink = next(itertools.islice(samples, 40, None)).image
    images = [frame.image for frame in road_frames] + [blink] * 140
    decisions = decisions_on(images, road_frames[0].camera, 20)
    assert decisions[41].driver.attention.eyes is Eyes.CLOSED
    assert [event.detail for each in decisions for event in each.events] == ["picture frozen"]


def test_a_frozen_picture_stays_so_through_a_key_frame(road_frames):
    first, second = filmed([road_frames[10].image] * 2)
    decisions = decisions_on([first] * 20 + [second] * 20, road_frames[0].camera, 20)
    assert {each.driver.attention.sighting for each in decisions[6:]} == {Sighting.FROZEN}


def test_a_device_is_given_its_format_size_rate_and_exposure(monkeypatch, caplog):
    asked = {}

    class Capture:
        def __init__(self, *_):
            self.set, self.release = asked.__setitem__, lambda: None

        def isOpened(self):  # noqa: N802
            return True

        def get(self, key):
            return 25 if key == cv2.CAP_PROP_FPS else asked[key]

        def read(self):
            return True, "picture"

    monkeypatch.setattr(cv2, "VideoCapture", Capture)
    assert (next(live.live_pictures(CameraSettings())), asked) == ("picture", {})
    next(
        live.live_pictures(
            CameraSettings(pixel_format="Y16", width=1280, height=720, fps=60, exposure_ms=8)
        )
    )
    assert list(asked.items()) == [
        (cv2.CAP_PROP_FOURCC, cv2.VideoWriter_fourcc(*"Y16 ")),
        (cv2.CAP_PROP_FRAME_WIDTH, 1280),
        (cv2.CAP_PROP_FRAME_HEIGHT, 720),
        (cv2.CAP_PROP_FPS, 60),
        (cv2.CAP_PROP_AUTO_EXPOSURE, 1),
        (cv2.CAP_PROP_EXPOSURE, 80),
    ]
    assert [record.args for record in caplog.records] == [("fps",)]
