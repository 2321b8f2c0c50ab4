"""The chime node: lets the driver hear a warning, and hear that the monitor has died."""

from __future__ import annotations

import time
from typing import Any

from dms_core.judgements import Level
from dms_core.status import Status, warning_if
from dms_io import from_messages
from dms_io.chime import MONITOR_LOST, TUNES, Chime
from dms_ros.stage_node import StageNode

_PERIOD_S = 0.1
_DEAD_S = 2.0  # A warning that nobody is left to clear must not sound for ever.


class ChimeNode(StageNode):
    NAME = "chime"

    def prepare(self) -> None:
        self._chime = Chime(self.settings.output.player)

    def connect(self) -> None:
        self._level, self._has_lived = Level.LOG, False
        self.while_active.callback(self._chime.close)
        self.subscribe("warning", self._on_warning)
        self.subscribe("readiness", self._on_readiness)
        self.every(_PERIOD_S, self._sound)

    def _on_warning(self, message: Any) -> None:
        self._level = from_messages.warning(message).level
        self._sound()

    def _on_readiness(self, _: Any) -> None:
        self._has_lived = True
        self.meter.heard()

    def _sound(self) -> None:
        if self._has_lived:
            tune = MONITOR_LOST if self.meter.age_s > _DEAD_S else TUNES.get(self._level)
            self._chime.sound(tune, time.monotonic())

    def statuses(self) -> dict[str, Status]:
        if self._chime.problem:
            self.warn_now_and_then(self._chime.problem)
        return {"status": warning_if(self._chime.problem, self.meter.read())}
