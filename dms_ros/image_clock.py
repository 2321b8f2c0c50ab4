"""The images' clock, carried on by the steady one: the node's may differ, or stop with a bag."""

from __future__ import annotations

from dms_core.stamps import to_ns

LATE_NS = to_ns(0.3)
# A queue of old frames is worked off sooner than this. Frames that keep coming are a replay that
# was paused, whose clock has really fallen behind.
_BACKLOG_NS = to_ns(1.0)
_BREAK_NS = to_ns(0.5)


class ImageClock:
    def __init__(self, stamp_ns: int, steady_ns: int) -> None:
        self._offset_ns = stamp_ns - steady_ns
        self._stamp_ns: int | None = None
        self._arrived_ns = steady_ns
        self._late_since_ns: int | None = None

    def now_ns(self, steady_ns: int) -> int:
        return steady_ns + self._offset_ns

    def is_late(self, stamp_ns: int, steady_ns: int) -> bool:
        """Whether a frame has been held up, as behind a node that was frozen."""
        if self._stamp_ns is None or stamp_ns < self._stamp_ns:
            return False
        is_behind = self.now_ns(steady_ns) - stamp_ns > LATE_NS
        return is_behind and steady_ns - self._run_start_ns(steady_ns) < _BACKLOG_NS

    def _run_start_ns(self, steady_ns: int) -> int:
        """When the unbroken run of late frames began that one arriving now would be part of."""
        if self._late_since_ns is None or steady_ns - self._arrived_ns >= _BREAK_NS:
            return steady_ns
        return self._late_since_ns

    def note(self, stamp_ns: int, steady_ns: int, late: bool) -> None:
        self._late_since_ns = self._run_start_ns(steady_ns) if late else None
        self._offset_ns = self._offset_ns if late else stamp_ns - steady_ns
        self._stamp_ns, self._arrived_ns = stamp_ns, steady_ns
