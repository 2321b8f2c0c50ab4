"""What every rule takes and gives."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import AbstractSet, Sequence

from dms_core.judgements import Attention, EventType, Level
from dms_core.vehicle import RoadSigns
from dms_decision.look import Look
from dms_decision.policies import Policy
from dms_decision.spell import Spell
from dms_decision.vehicle_history import Car


@dataclass
class Situation:
    stamp_ns: int
    frame_ns: int  # The time that this frame stands for; zero when time has passed without one.
    attention: Attention | None  # None without a frame
    look: Look
    car: Car
    signs: Sequence[RoadSigns]  # those that are new since the last situation
    policy: Policy
    alarms: AbstractSet[EventType]  # those that were on in the last situation

    def may_warn(self, kind: EventType) -> bool:
        return self.policy.allows(kind, self.car)


@dataclass(frozen=True)
class Finding:
    """An event lasts for as long as its rule goes on finding it."""

    type: EventType
    onset_ns: int
    detail: str
    subject: str = ""  # Tells apart findings of one type.
    most: Level = Level.URGENT  # The policy may allow less.
    stage: int = 0
    in_sight: bool = True  # If it is only held over from earlier frames, its level cannot rise.


def held_over(findings: Sequence[Finding]) -> Sequence[Finding]:
    return findings and [replace(f, in_sight=False) if f.in_sight else f for f in findings]


class Rule(ABC):
    @abstractmethod
    def step(self, now: Situation) -> Sequence[Finding]:
        """A frame's stamp may precede that of a situation without one."""


class SpellRule(Rule):
    """Finds a behaviour that has lasted too long, until it is seen to stop."""

    def __init__(self, spell: Spell | None = None) -> None:
        self._spell = spell or Spell()
        self._findings: Sequence[Finding] = ()

    @abstractmethod
    def _evidence(self, now: Situation) -> bool | None: ...

    @abstractmethod
    def _check(self, onset_ns: int, now: Situation) -> Finding | None:
        """The finding that the spell amounts to so far."""

    def step(self, now: Situation) -> Sequence[Finding]:
        spell, evidence = self._spell, None
        if now.attention:
            evidence = self._evidence(now)
            spell.update(now.stamp_ns, evidence)
        if spell.onset_ns is None:
            self._findings = ()
        elif evidence and (finding := self._check(spell.onset_ns, now)):
            spell.held, self._findings = True, (finding,)
        else:
            self._findings = held_over(self._findings)
        return self._findings
