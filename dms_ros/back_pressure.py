"""Slows a replay to what the nodes can take, so that no frame is lost."""

from __future__ import annotations

import threading
from collections import deque

IN_FLIGHT = (
    3  # Between the camera and readiness. No node drops from so short a queue but the face's.
)
_PATIENCE_S = 3.0


class BackPressure:
    """A frame is done when a node answers it. If nothing answers, the replay runs free."""

    def __init__(self, in_flight: int) -> None:
        self._in_flight = in_flight
        self._sent: deque[int] = deque(maxlen=in_flight)
        self._changed = threading.Condition()
        self._answered = True

    def answer(self, stamp_ns: int) -> None:
        with self._changed:
            self._answered = True
            while self._sent and self._sent[0] <= stamp_ns:
                self._sent.popleft()
            self._changed.notify()

    def make_room_for(self, stamp_ns: int) -> None:
        with self._changed:
            if self._answered:
                self._answered = self._changed.wait_for(self._has_room, _PATIENCE_S)
            self._sent.append(stamp_ns)

    def _has_room(self) -> bool:
        return len(self._sent) < self._in_flight
