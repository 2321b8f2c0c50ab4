"""Finds when somebody speaks, by the energy in the voice's band over the cabin's steady noise."""

from __future__ import annotations

from typing import Tuple

import numpy as np

from dms_core.geometry import Array
from dms_io.audio import RATE_HZ

Span = Tuple[float, float]  # seconds

_WINDOW, _HOP = 512, 256
_BAND_HZ = (150.0, 4000.0)
_SMOOTHED = 5  # hops
_NOISE_SHARE = 0.3  # People who name zones are silent for more of the time than this.
_START_DB, _GO_ON_DB = 3.0, 1.5  # over the noise
_RANGE_DB = 30.0  # In a silent cabin, a breath or a click is this much weaker than the voice.
_PAUSE_S, _SHORTEST_S = 0.6, 0.12


def _levels_db(audio: Array) -> Array:
    frames = np.lib.stride_tricks.sliding_window_view(audio, _WINDOW)[::_HOP]
    band = slice(*(round(hz * _WINDOW / RATE_HZ) for hz in _BAND_HZ))
    taper, parts = np.hanning(_WINDOW), np.array_split(frames, len(frames) // 4096 + 1)
    power = np.vstack([np.float32(abs(np.fft.rfft(part * taper)[:, band]) ** 2) for part in parts])
    # Each frequency is weighed against its own noise, so that an engine's hum hides nothing.
    whitened = (power / (np.quantile(power, _NOISE_SHARE, axis=0) + 1e-9)).mean(1)
    levels = 10 * np.log10(np.convolve(whitened, np.ones(_SMOOTHED), "same") + 1e-9)
    return levels - max(np.quantile(levels, _NOISE_SHARE), np.quantile(levels, 0.97) - _RANGE_DB)


def voice_spans(audio: Array) -> list[Span]:
    if len(audio) < _SMOOTHED * _WINDOW:
        return []
    levels, hop_s = _levels_db(audio), _HOP / RATE_HZ
    edges = np.flatnonzero(np.diff(levels > _GO_ON_DB, prepend=False, append=False))
    spans: list[Span] = []
    for first, last in edges.reshape(-1, 2).tolist():
        if levels[first:last].max() >= _START_DB:
            start_s, end_s = (first + 0.5) * hop_s, (last + 0.5) * hop_s
            if spans and start_s - spans[-1][1] < _PAUSE_S:
                start_s = spans.pop()[0]
            spans.append((start_s, end_s))
    return [(start_s, end_s) for start_s, end_s in spans if end_s - start_s >= _SHORTEST_S]
