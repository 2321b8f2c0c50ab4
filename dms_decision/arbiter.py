"""Turns the rules' findings into events, and picks the one warning that the driver gets."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, replace
from typing import Sequence

from dms_core.judgements import DriverWarning, Event, EventType, Level
from dms_core.rule_settings import WarningSettings
from dms_core.stamps import step_ns, to_seconds
from dms_decision.policies import Policy
from dms_decision.rules.base import Finding
from dms_decision.vehicle_history import Car

# Among warnings of one level, these come first, and the rest in the order of their numbers. A
# blind monitor must get to say so, though a sign or drowsiness may be shown for minutes.
_FIRST = {EventType.HANDOVER: -2, EventType.DEGRADED: -1}


@dataclass
class _Episode:
    event: Event
    stage: int
    level: Level = Level.LOG  # What it is allowed now; the event keeps the highest.
    told_ns: int = 0  # Time as the driver's one warning.


class Arbiter:
    def __init__(self, settings: WarningSettings) -> None:
        self._settings = settings
        self._ids = itertools.count(1)
        self._episodes: dict[tuple[EventType, str], _Episode] = {}
        self._told: _Episode | None = None
        self._previous_ns: int | None = None
        self.warning = DriverWarning()
        self.alarms: frozenset[EventType] = frozenset()  # Masked ones included.

    def step(
        self, stamp_ns: int, findings: Sequence[Finding], car: Car, policy: Policy
    ) -> tuple[Event, ...]:
        """Returns the events that began, rose or ended."""
        if self._told:
            self._told.told_ns += step_ns(self._previous_ns, stamp_ns)
        self._previous_ns = stamp_ns
        if not (findings or self._episodes):
            return ()
        before, self._episodes, changed = self._episodes, {}, []
        for finding in sorted(findings, key=lambda each: _FIRST.get(each.type, each.type)):
            key = (finding.type, finding.subject)
            known = before.pop(key, None)
            episode = self._episodes[key] = known or self._begin(finding, stamp_ns)
            episode.level = self._level(episode, finding, car, policy)
            event = episode.event
            if not known or episode.level > event.level or finding.stage > episode.stage:
                level, episode.stage = max(episode.level, event.level), finding.stage
                episode.event = replace(event, level=level, detail=finding.detail)
                changed.append(episode.event)
        self._choose()
        ended = (episode.event for episode in before.values())
        return (*(replace(e, end_ns=max(stamp_ns, e.start_ns)) for e in ended), *changed)

    def _begin(self, finding: Finding, stamp_ns: int) -> _Episode:
        times = (min(finding.onset_ns, stamp_ns), stamp_ns, None)
        event = Event(next(self._ids), finding.type, Level.LOG, *times, finding.detail)
        return _Episode(event, finding.stage)

    def _level(self, episode: _Episode, finding: Finding, car: Car, policy: Policy) -> Level:
        slack_kmh = self._settings.speed_hysteresis_kmh if episode.level else 0.0
        if not policy.allows(finding.type, car, slack_kmh):
            return Level.LOG
        clause, told_s = policy.clauses[finding.type], to_seconds(episode.told_ns)
        level = min(clause.level, finding.most)
        if level.is_alarm and told_s >= clause.urgent_after_s:
            level = Level.URGENT
        if told_s % clause.repeat_s >= clause.sound_s:
            level = min(level, Level.INFO)
        return level if finding.in_sight else min(level, episode.event.level)

    def _choose(self) -> None:
        allowed = [episode for episode in self._episodes.values() if episode.level]
        self.alarms = frozenset(each.event.type for each in allowed if each.level.is_alarm)
        self._told, self.warning = None, DriverWarning()
        if allowed:
            loudest = max(allowed, key=lambda episode: episode.level)
            # A request to take over is never masked; it borrows the level of what it masks.
            told = allowed[0] if allowed[0].event.type is EventType.HANDOVER else loudest
            self._told = told
            self.warning = DriverWarning(
                told.event.type, loudest.level, told.event.detail, told.stage
            )
