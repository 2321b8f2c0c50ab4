"""The figures of a node's main input, for its diagnostics."""

from __future__ import annotations

import statistics
import time

from dms_core.stamps import to_seconds


class Meter:
    def __init__(self) -> None:
        self.dropped = 0  # since the start
        self._heard_at = self._read_at = time.monotonic()
        self._received = 0
        self._latencies_ns: list[int] = []
        self.latency_s = 0.0  # As last read.

    @property
    def age_s(self) -> float:
        return time.monotonic() - self._heard_at

    def heard(self, count: int = 1) -> None:
        self._heard_at = time.monotonic()
        self._received += count

    def finished(self, latency_ns: int) -> None:
        self._latencies_ns.append(latency_ns)

    def read(self) -> dict[str, object]:
        """Rates and latencies are over the time since the last reading."""
        now, latencies_ns = time.monotonic(), self._latencies_ns
        span_s = max(now - self._read_at, 1e-3)
        values: dict[str, object] = {
            "input_age_s": round(self.age_s, 3),
            "input_rate_hz": round(self._received / span_s, 1),
            "output_rate_hz": round(len(latencies_ns) / span_s, 1),
            "dropped": self.dropped,
        }
        self.latency_s = to_seconds(int(statistics.median(latencies_ns or [0])))
        if latencies_ns:
            values["latency_ms"] = round(1000 * self.latency_s, 1)
            values["latency_max_ms"] = round(1000 * to_seconds(max(latencies_ns)), 1)
        self._read_at, self._received, self._latencies_ns = now, 0, []
        return values
