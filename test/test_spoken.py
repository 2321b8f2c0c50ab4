import wave
from fractions import Fraction

import av
import numpy as np
import pytest
from helpers import SAMPLE, read_rows

from dms_io.audio import RATE_HZ, read_audio
from dms_tools.calibration.spoken import phrases_for, spoken_labels
from dms_tools.calibration.voice import voice_spans

ZONES = ["rear_mirror", "road", "left_mirror", "cluster", "center_stack"]
WHISPER = "openai/whisper-tiny"


def write_sound(path, audio, rate_hz=RATE_HZ, channels=1):
    with wave.open(str(path), "wb") as file:
        file.setparams((channels, 2, rate_hz, 0, "NONE", ""))
        file.writeframes((32767 * audio).astype("<i2").repeat(channels).tobytes())
    return path


@pytest.fixture(scope="module")
def narrate():
    for library in ("torch", "transformers", "piper"):
        pytest.importorskip(library)
    from dms_sim.narration import narrate

    return lambda lines, snr_db=10: narrate(lines, "en_US-ljspeech-medium", snr_db, RATE_HZ, 0)


@pytest.fixture(scope="module")
def whisper(narrate):
    from dms_training.speech import Recogniser

    return Recogniser(WHISPER)


@pytest.mark.parametrize("noise", [0.0, 0.001, 0.05])
def test_a_voice_is_found_over_any_steady_noise_and_a_louder_hum(noise):
    t, random = np.arange(10 * RATE_HZ) / RATE_HZ, np.random.default_rng(0)
    speaking = ((t > 2) & (t < 2.5)) | ((t > 2.8) & (t < 3.1)) | ((t > 7) & (t < 7.4))
    voice = 0.03 * speaking * sum(np.sin(2 * np.pi * 130 * n * t) for n in range(2, 20))
    audio = voice + noise * (random.standard_normal(len(t)) + 8 * np.sin(2 * np.pi * 60 * t))
    assert np.ravel(voice_spans(audio)) == pytest.approx([2, 3.1, 7, 7.4], abs=0.08)
    assert voice_spans(audio - voice) == voice_spans(audio[:100]) == []


def test_a_zone_has_a_name_and_a_number():
    phrases = phrases_for(ZONES)
    assert [phrases[said] for said in ("3", "three", "left mirror")] == ["left_mirror"] * 3


def test_any_sound_file_gives_one_channel_at_one_rate(tmp_path):
    tone = 0.5 * np.sin(2 * np.pi * 440 * np.arange(44100) / 44100)
    audio = read_audio(write_sound(tmp_path / "a.wav", tone, 44100, 2), from_first_frame=False)
    assert len(audio) == pytest.approx(RATE_HZ, abs=50)
    assert abs(np.fft.rfft(audio, RATE_HZ)).argmax() == 440


def test_a_videos_sound_is_timed_from_its_first_picture(tmp_path):
    with av.open(str(tmp_path / "a.mkv"), "w") as file:
        pictures, sound = file.add_stream("mjpeg", 10), file.add_stream("pcm_s16le", RATE_HZ)
        pictures.width, pictures.height, pictures.pix_fmt = 16, 16, "yuvj420p"
        picture = av.VideoFrame.from_ndarray(np.zeros((16, 16), np.uint8), "gray")
        loud = av.AudioFrame.from_ndarray(np.full((1, RATE_HZ), 9000, np.int16), "s16", "mono")
        picture.pts, loud.pts, loud.sample_rate = 5, 2 * RATE_HZ, RATE_HZ
        loud.time_base = Fraction(1, RATE_HZ)
        file.mux([*pictures.encode(picture), *sound.encode(loud)])
    audio = read_audio(tmp_path / "a.mkv", from_first_frame=True)
    assert (audio > 0.1).argmax() / RATE_HZ == pytest.approx(1.5, abs=0.01)


def test_names_and_numbers_are_heard_in_noise_and_chatter_is_not(narrate, whisper):
    lines = [(1, "left mirror"), (4, "4"), (7, "is it recording"), (10, "centre stack"), (13, "2")]
    labels = [each.label for each in spoken_labels(narrate(lines), ZONES, whisper)]
    assert [label.zone for label in labels] == ["left_mirror", "cluster", "center_stack", "road"]
    assert [label.start_s for label in labels] == pytest.approx([0.8, 3.8, 9.8, 12.8], abs=0.25)


def test_energy_recovers_the_words_that_the_transcript_leaves_out(narrate, whisper, monkeypatch):
    words = whisper.words
    monkeypatch.setattr(whisper, "words", lambda sound: words(sound)[:1])
    spoken = spoken_labels(narrate([(1, "4"), (4, "left mirror"), (7, "5")]), ZONES, whisper)
    heard = [(each.label.zone, each.recovered) for each in spoken]
    assert heard == [("cluster", False), ("left_mirror", True), ("center_stack", True)]


def test_the_command_calibrates_a_rendered_drive_by_voice(narrate, dms, tmp_path):
    lines = [(2, "9"), (8, "9"), (14.5, "6"), (17.6, "6")]
    sound = write_sound(tmp_path / "voice.wav", narrate(lines))
    options = (SAMPLE / "video.mp4", "--profile", "anna")
    status, lines = dms(
        "calibrate", *options, "--audio", sound, "--set", f"models.speech={WHISPER}"
    )
    assert status == 0, lines
    assert dms("analyze", *options, "--out", tmp_path, "--speed", 0)[0] == 0
    rows = read_rows(tmp_path / "frames.csv")
    assert (rows[0]["zone"], rows[16 * 20]["zone"]) == ("road", "center_stack")
