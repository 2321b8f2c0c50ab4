"""`dms live`, `dms doctor` and the chime."""

import http.client
import json
import shlex
import signal
import subprocess
import sys
import time
import wave
from contextlib import closing
from urllib.parse import urlsplit

import cv2
import numpy as np
import pytest
from helpers import SAMPLE, write_video
from mock_camera import MockCamera

from dms_core.errors import InputError
from dms_core.judgements import Level
from dms_core.settings import Settings
from dms_core.stamps import to_ns
from dms_io.chime import TUNES, Chime
from dms_io.inputs import open_input
from dms_tools.cli import main
from dms_tools.live.watcher import Watcher

PATIENCE_S = 120


def until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def test_a_look_of_three_seconds_is_straight_ahead_and_the_warnings_follow():
    watcher, states = Watcher(Settings()), []
    for frame in open_input(SAMPLE / "video.mp4", Settings()).samples:
        watcher.see(frame.stamp_ns, frame.image)
        states.append(json.loads(json.dumps(watcher.state)))
        if frame.stamp_ns >= to_ns(29):
            break
    assert {(each["readiness"], each["zone"]) for each in states[:58]} == {("unknown", "unknown")}
    assert (states[75]["look_progress"], states[75]["readiness"], states[75]["advice"]) == (
        None,
        "ready",
        [],
    )
    assert [states[n]["zone"] for n in (90, 120, 330)] == ["left_mirror", "road", "center_stack"]
    assert [states[n]["warning"] for n in (300, 360, 530, 575)] == [
        "",
        "long_distraction",
        "microsleep",
        "sleep",
    ]


def test_a_look_that_wanders_starts_again():
    frames, watcher = (
        list(open_input(SAMPLE / "video.mp4", Settings()).samples),
        Watcher(Settings()),
    )
    for frame in frames[40:130]:  # A look in the mirror comes after two seconds.
        watcher.see(frame.stamp_ns, frame.image)
    assert 0.3 < watcher.state["look_progress"] < 0.7


def test_the_page_follows_a_camera_and_is_served_only_with_its_secret(road_frames):
    def ask(name, method="GET"):
        with closing(http.client.HTTPConnection(address.netloc, timeout=PATIENCE_S)) as connection:
            connection.request(method, name if name.startswith("/") else address.path + name)
            reply = connection.getresponse()
            return reply.read() if reply.status == 200 else reply.status

    def state():
        return json.loads(ask("state"))

    with closing(MockCamera([frame.image for frame in road_frames[:35]])) as camera:
        command = [sys.executable, "-u", "-m", "dms_tools", "live", camera.url, "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                address = urlsplit(process.stdout.readline().split()[1])
                assert (address.hostname, b"<canvas" in ask("")) == ("127.0.0.1", True)
                assert [ask(name) for name in ("/", "/picture", "/guess/picture", "../x")] == [
                    404
                ] * 4
                until(lambda: state()["readiness"] == "ready")
                picture = until(lambda: ask("picture"))
                assert cv2.imdecode(np.frombuffer(picture, np.uint8), 1).shape == (480, 640, 3)
                assert "road" in {zone["name"] for zone in json.loads(ask("zones"))}
                camera.mode = "unplugged"
                until(lambda: "no_input" in state()["reasons"] and not ask("picture"))
                assert ask("look", "POST") == b""
                camera.mode = "live"
                until(lambda: state()["look_progress"])
            finally:
                process.send_signal(signal.SIGTERM)
    assert process.returncode == 0


def test_live_names_a_missing_camera(dms):
    status, (line,) = dms("live", "/dev/no_such_camera")
    assert (status, "no such device" in line) == (2, True)


@pytest.mark.parametrize(
    ("change", "status", "remedy"),
    [
        (lambda image: image, 0, "show well"),
        (lambda image: 0 * image, 2, "Add light"),
        (lambda image: 0 * image + 120, 2, "Uncover"),
        (lambda image: cv2.resize(image, (256, 192)), 0, "The face is small"),
        (lambda image: image // 6, 0, "The face is dark"),
        (lambda image: np.roll(image, -250, 1), 2, "driver.side"),
    ],
    ids=range(6),
)
def test_the_doctor_names_the_remedy_for_a_view(
    road_frames, tmp_path, capsys, change, status, remedy
):
    video = write_video(tmp_path / "a.mp4", [change(frame.image) for frame in road_frames[:12]])
    assert main(["doctor", str(video)]) == status
    assert remedy in capsys.readouterr().out.partition("View")[2]


@pytest.mark.parametrize(
    "turn", [cv2.ROTATE_90_CLOCKWISE, cv2.ROTATE_180, cv2.ROTATE_90_COUNTERCLOCKWISE]
)
def test_the_turn_that_the_doctor_names_is_the_right_one(road_frames, tmp_path, capsys, turn):
    video = write_video(
        tmp_path / "a.mp4", [cv2.rotate(frame.image, turn) for frame in road_frames[:12]]
    )
    assert main(["doctor", str(video)]) == 2
    assert f"camera.rotate_deg={270 - 90 * turn}." in capsys.readouterr().out


def test_the_doctor_fails_for_a_missing_camera_or_provider(capsys):
    assert main(["doctor", "/dev/no_such_camera"]) == 2
    assert (
        "FAIL  Camera    cannot open /dev/no_such_camera: no such device" in capsys.readouterr().out
    )
    assert main(["doctor", "--set", "inference.provider=tensorrt"]) == 2
    assert "FAIL  Provider" in capsys.readouterr().out


def test_the_benchmark_runs_the_sample_on_the_cpu(capsys):
    assert main(["doctor", "--benchmark"]) == 0
    assert "frames a second; 4 alarms" in capsys.readouterr().out


def test_the_chime_plays_its_tune_repeats_it_and_reports_a_dead_speaker(tmp_path):
    heard = tmp_path / "heard.wav"
    chime, tune = Chime(shlex.join(["sh", "-c", f"cat >>{heard}"])), TUNES[Level.WARNING]
    chime.sound(None, 0)
    assert not heard.exists()
    chime.sound(tune, 1)
    until(lambda: heard.exists() and heard.read_bytes() == tune.wav())
    with wave.open(str(heard)) as file:
        sound = np.frombuffer(file.readframes(10**6), "<i2")
        assert np.abs(np.fft.rfft(sound)).argmax() * file.getframerate() / len(sound) == 880
    until(lambda: chime.sound(tune, 3) or heard.read_bytes() == 2 * tune.wav())
    chime.close()
    broken = Chime("false")
    until(lambda: broken.sound(tune, 0) or "check the speaker" in broken.problem)
    with pytest.raises(InputError, match="alsa-utils"):
        Chime("no_such_player -q")
