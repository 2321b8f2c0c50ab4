"""Gathers the frames that several cameras took at one instant."""

from __future__ import annotations

import math
from collections import defaultdict, deque
from typing import Dict

from dms_core.measurements import Gaze
from dms_core.stamps import Order, StampOrder, to_ns

Instant = Dict[int, Gaze]  # by the camera's number

_TOGETHER_NS = to_ns(0.012)
_PATIENCE_NS = to_ns(0.095)
_LIVE_NS = to_ns(0.25)  # A camera that has been silent for longer is not waited for.


class CameraQueue:
    def __init__(self) -> None:
        self._waiting: dict[int, deque[Gaze]] = defaultdict(deque)
        self._orders: dict[int, StampOrder] = defaultdict(StampOrder)
        self._told_ns: int | None = None
        self._behind_since_ns: dict[int, int] = {}

    def add(self, camera: int, seen: Gaze) -> list[Instant]:
        if self._orders[camera].place(seen.stamp_ns) is Order.REWIND:
            self._waiting.clear()
            self._told_ns = None
        self._waiting[camera].append(seen)
        return self._take(seen.stamp_ns)

    def flush(self) -> list[Instant]:
        return self._take(math.inf)

    def is_overtaken(self, stamp_ns: int, instant: Instant) -> bool:
        """Whether a later instant has been told already, by a camera that is still running."""
        if self._told_ns is not None and stamp_ns <= self._told_ns:
            since_ns = min(self._behind_since_ns.setdefault(c, stamp_ns) for c in instant)
            if stamp_ns - since_ns < _LIVE_NS:
                return True
        self._told_ns = stamp_ns
        self._behind_since_ns.clear()
        return False

    def _take(self, now_ns: float) -> list[Instant]:
        instants = []
        while ready := {camera: queue for camera, queue in self._waiting.items() if queue}:
            first_ns = min(queue[0].stamp_ns for queue in ready.values())
            silences_ns = (
                first_ns - (o.latest_ns or 0) for c, o in self._orders.items() if c not in ready
            )
            is_awaited = any(_TOGETHER_NS < silence_ns < _LIVE_NS for silence_ns in silences_ns)
            if is_awaited and abs(now_ns - first_ns) < _PATIENCE_NS:
                break
            due = (c for c, queue in ready.items() if queue[0].stamp_ns - first_ns <= _TOGETHER_NS)
            instants.append({camera: ready[camera].popleft() for camera in due})
        return instants
