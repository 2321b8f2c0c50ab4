"""A synthesised voice in a noisy cabin. It needs piper-tts, which no extra installs."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, Sequence

import numpy as np

from dms_core.geometry import Array

VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")
_TAIL_S = 3.0


@lru_cache(maxsize=None)
def _voice(name: str) -> Any:
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    path = f"en/{name.replace('-', '/')}/{name}.onnx"
    return PiperVoice.load(
        *(hf_hub_download("rhasspy/piper-voices", path + end) for end in ("", ".json"))
    )


def _said(text: str, voice: str, rate_hz: int) -> Array:
    from piper import SynthesisConfig

    # Without its own noise, the synthesiser says the same on every run.
    steady = SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0, length_scale=1.1)
    (chunk,) = _voice(voice).synthesize(f"{text}.", steady)
    sound = chunk.audio_float_array
    count = round(len(sound) * rate_hz / chunk.sample_rate)
    return np.fft.irfft(np.fft.rfft(sound)[: count // 2 + 1], count)


def _cabin_noise(count: int, rate_hz: int, random: np.random.Generator) -> Array:
    """A fan's hiss over a rumble, and an idling engine."""
    hz, t = np.fft.rfftfreq(count, 1 / rate_hz), np.arange(count) / rate_hz
    fan = np.fft.irfft(np.fft.rfft(random.standard_normal(count)) / np.sqrt(hz + 50), count)
    engine = sum(np.sin(2 * np.pi * 28 * order * t + order) / order for order in range(1, 8))
    noise = fan / fan.std() * (1 + 0.1 * np.sin(0.7 * t)) + 0.5 * engine
    return noise / noise.std()


def narrate(
    lines: Sequence[tuple[float, str]], voice: str, snr_db: float, rate_hz: int, seed: int
) -> Array:
    """Each line is said from its time. The ratio is of the voice, while it speaks, to the noise."""
    random = np.random.default_rng(seed)
    audio = 10 ** (-snr_db / 20) * _cabin_noise(
        round((lines[-1][0] + _TAIL_S) * rate_hz), rate_hz, random
    )
    for at_s, text in lines:
        sound, start = _said(text, voice, rate_hz), round(at_s * rate_hz)
        speaking = np.flatnonzero(abs(sound) > 0.05 * abs(sound).max())
        level = sound[speaking[0] : speaking[-1]].std()
        sound = sound[: len(audio) - start]
        audio[start : start + len(sound)] += sound / level * random.uniform(0.8, 1.25)
    return (0.9 * audio / abs(audio).max()).astype(np.float32)
