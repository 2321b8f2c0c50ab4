"""Sounds the driver's warning through a player such as aplay."""

from __future__ import annotations

import io
import shlex
import shutil
import subprocess
import wave
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from dms_core.errors import InputError
from dms_core.judgements import Level

_RATE_HZ = 16_000
_STUCK_S = 5.0


@dataclass(frozen=True)
class Tune:
    pitches_hz: tuple[float, ...]
    note_s: float
    period_s: float  # of its repeats

    def wav(self) -> bytes:
        """Small enough for a pipe to take at once."""
        t = np.arange(round(self.note_s * _RATE_HZ)) / _RATE_HZ
        envelope = np.clip(np.minimum(t, 0.8 * self.note_s - t) / 0.01, 0, 1)  # so as not to click
        sound = np.concatenate([envelope * np.sin(2 * np.pi * hz * t) for hz in self.pitches_hz])
        content = io.BytesIO()
        with wave.open(content, "wb") as file:
            file.setparams((1, 2, _RATE_HZ, 0, "NONE", ""))
            file.writeframes((sound * 26_000).astype("<i2").tobytes())
        return content.getvalue()


TUNES = {
    Level.WARNING: Tune((880, 880), 0.2, 1.5),
    Level.URGENT: Tune((1568, 1245) * 3, 0.11, 0.7),
}
MONITOR_LOST = Tune((660, 523, 392), 0.25, float("inf"))


class Chime:
    def __init__(self, player: str) -> None:
        try:
            self._command = shlex.split(player)
        except ValueError as error:
            raise InputError(f"output.player: {error}") from error
        if not (self._command and shutil.which(self._command[0])):
            raise InputError(f"cannot find output.player, '{player}'; aplay is in alsa-utils")
        self._process: subprocess.Popen[bytes] | None = None
        self._tune: Tune | None = None
        self._began_s = 0.0
        self.problem = ""

    def sound(self, tune: Tune | None, now_s: float) -> None:
        """Call it often, with what should be heard now."""
        process, playing_s = self._process, now_s - self._began_s
        if process and process.poll() is not None:
            failed = f"{self._command[0]} ended with status {process.returncode}; check the speaker"
            self.problem, self._process = failed if process.returncode else "", None
        elif process and playing_s > _STUCK_S:
            self.problem = f"{self._command[0]} hangs; check the speaker"
            self.close()
        if tune and (tune is not self._tune or (not self._process and playing_s >= tune.period_s)):
            self._play(tune, now_s)
        self._tune = tune

    def _play(self, tune: Tune, now_s: float) -> None:
        self.close()
        self._began_s, quiet = now_s, subprocess.DEVNULL
        self._process = subprocess.Popen(
            self._command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet
        )
        assert self._process.stdin
        with suppress(BrokenPipeError), self._process.stdin as pipe:
            pipe.write(tune.wav())

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
        self._process = None
