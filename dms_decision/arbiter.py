"""Turns the rules' findings into events, and picks the one warning that the driver gets."""

from __future__ import annotations

import itertools
from dataclasses import replace
from typing import Iterable

from dms_core.judgements import DriverWarning, Event, EventType, Level
from dms_core.settings import Settings
from dms_core.vehicle import KMH
from dms_decision.rules.base import Finding
from dms_decision.vehicle_history import Motion


class Arbiter:
    def __init__(self, settings: Settings) -> None:
        distraction_kmh, sleep_kmh = (
            settings.distraction.min_speed_kmh,
            settings.sleep.min_speed_kmh,
        )
        # Each type's level, and the speed below which it is only logged.
        self._policy = {
            EventType.SLEEP: (Level.URGENT, sleep_kmh),
            EventType.MICROSLEEP: (Level.WARNING, sleep_kmh),
            EventType.LONG_DISTRACTION: (Level.WARNING, distraction_kmh),
            EventType.ROAD_CENTER: (Level.WARNING, distraction_kmh),
            EventType.MISSED_SIGN: (Level.WARNING, 0.0),
            EventType.SPEEDING: (Level.INFO, 0.0),
            EventType.DEGRADED: (Level.INFO, 0.0),
        }
        self._ids = itertools.count(1)
        self._active: dict[tuple[EventType, str], Event] = {}
        self.warning = DriverWarning()

    def step(self, stamp_ns: int, findings: Iterable[Finding], motion: Motion) -> tuple[Event, ...]:
        """Returns the events that began, rose or ended."""
        before, self._active, self.warning = self._active, {}, DriverWarning()
        changed = []
        for finding in sorted(findings, key=lambda finding: finding.type):
            level = self._level(finding, motion)
            key = (finding.type, finding.subject)
            event = before.pop(key, None)
            if event is None:
                times = (finding.onset_ns, stamp_ns, None)
                event = Event(next(self._ids), finding.type, level, *times, finding.detail)
                changed.append(event)
            elif level > event.level:
                event = replace(event, level=level)
                changed.append(event)
            self._active[key] = event
            if level > self.warning.level:
                self.warning = DriverWarning(event.type, level, event.detail)
        ended = (replace(e, end_ns=max(stamp_ns, e.start_ns)) for e in before.values())
        return (*ended, *changed)

    def _level(self, finding: Finding, motion: Motion) -> Level:
        level, min_speed_kmh = self._policy[finding.type]
        # Messages hold speeds in single precision, which must not tip one across the threshold.
        too_slow = motion.speed_mps < min_speed_kmh * KMH - 1e-4
        return Level.LOG if finding.harmless or too_slow else level
