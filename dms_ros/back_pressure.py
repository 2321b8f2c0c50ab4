"""Slows a replay to what the nodes can take, so that no frame is lost."""

from __future__ import annotations

import threading
from collections import deque
from typing import Any

from dms_core.judgements import Reason
from dms_io import from_messages

_IN_FLIGHT = 3  # Fewer than any queue holds.
_PATIENCE_S = 5.0


class BackPressure:
    """A frame is done when readiness answers it. If nothing answers, the replay runs free."""

    def __init__(self) -> None:
        self._sent: deque[int] = deque(maxlen=_IN_FLIGHT)
        self._changed = threading.Condition()
        self._answered = True

    def on_readiness(self, message: Any) -> None:
        if Reason.NO_INPUT in message.reasons:
            return
        with self._changed:
            self._answered = True
            while self._sent and self._sent[0] <= from_messages.stamp_ns(message):
                self._sent.popleft()
            self._changed.notify()

    def make_room_for(self, stamp_ns: int) -> None:
        with self._changed:
            if self._answered:
                self._answered = self._changed.wait_for(self._has_room, _PATIENCE_S)
            self._sent.append(stamp_ns)

    def _has_room(self) -> bool:
        return len(self._sent) < _IN_FLIGHT
