"""Which events may reach the driver, and how. Whatever a policy leaves out is only logged."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Mapping

from dms_core.judgements import EventType, Level
from dms_core.settings import Settings
from dms_decision.vehicle_history import Car

AUTOMATED = "alks"


@dataclass(frozen=True)
class Clause:
    level: Level  # The highest. A finding may ask for less.
    min_speed_kmh: float = 0.0
    urgent_after_s: float = math.inf
    # A state that lasts for minutes sounds briefly, is then only shown, and later sounds again.
    sound_s: float = math.inf
    repeat_s: float = math.inf


@dataclass(frozen=True)
class Policy:
    name: str
    clauses: Mapping[EventType, Clause]

    def allows(self, kind: EventType, car: Car, slack_kmh: float = 0.0) -> bool:
        clause = self.clauses.get(kind)
        if clause is None or (car.off_duty and kind is not EventType.HANDOVER):
            return False
        return car.reaches(clause.min_speed_kmh - slack_kmh)


def make_policies(settings: Settings) -> dict[str, Policy]:
    drowsiness, asleep_kmh = settings.drowsiness, settings.sleep.min_speed_kmh
    always = {
        EventType.HANDOVER: Clause(Level.URGENT),
        EventType.UNRESPONSIVE: Clause(Level.URGENT, asleep_kmh),
        EventType.SLEEP: Clause(Level.URGENT, asleep_kmh),
        EventType.MICROSLEEP: Clause(Level.WARNING, asleep_kmh),
        EventType.DROWSY: Clause(
            Level.WARNING,
            drowsiness.min_speed_kmh,
            sound_s=drowsiness.sound_s,
            repeat_s=drowsiness.repeat_s,
        ),
        EventType.DEGRADED: Clause(Level.INFO),
    }
    distracted = Clause(Level.WARNING, settings.distraction.min_speed_kmh)
    escalating = Clause(Level.WARNING, urgent_after_s=settings.warnings.escalate_s)
    own: dict[str, dict[EventType, Clause]] = {
        "euro_ncap": {
            EventType.LONG_DISTRACTION: distracted,
            EventType.SHORT_DISTRACTION: distracted,
            EventType.PHONE_USE: distracted,
            EventType.ROAD_CENTER: distracted,
            EventType.MISSED_SIGN: Clause(Level.WARNING),
            EventType.SPEEDING: Clause(Level.INFO),
        },
        "addw": {EventType.ADDW: replace(escalating, min_speed_kmh=settings.addw.min_speed_kmh)},
        "dcas": {EventType.EYES_OFF: Clause(Level.URGENT, settings.eyes_off.min_speed_kmh)},
        "attend": {
            EventType.ATTEND: replace(escalating, min_speed_kmh=settings.attend.min_speed_kmh)
        },
        # A car that drives itself through a jam needs its driver awake at a standstill too.
        AUTOMATED: {kind: replace(clause, min_speed_kmh=0.0) for kind, clause in always.items()},
    }
    return {name: Policy(name, {**always, **clauses}) for name, clauses in own.items()}
