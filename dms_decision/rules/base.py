"""What every rule takes and gives."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Sequence

from dms_core.judgements import Attention, EventType
from dms_core.vehicle import RoadSigns
from dms_decision.spell import Spell
from dms_decision.vehicle_history import Motion


@dataclass(frozen=True)
class Situation:
    stamp_ns: int
    attention: Attention | None  # None when time has passed without a frame
    motion: Motion
    signs: Sequence[RoadSigns]  # those that are new since the last situation


@dataclass(frozen=True)
class Finding:
    """An event lasts for as long as its rule goes on finding it."""

    type: EventType
    onset_ns: int
    detail: str
    subject: str = ""  # Tells apart findings of one type that overlap.
    harmless: bool = False  # Worth logging, but never worth telling the driver.


class Rule(ABC):
    @abstractmethod
    def step(self, now: Situation) -> Sequence[Finding]: ...


class SpellRule(Rule):
    """Finds a behaviour that has lasted too long, until it is seen to stop."""

    def __init__(self) -> None:
        self._spell = Spell()
        self._findings: Sequence[Finding] = ()

    @abstractmethod
    def _evidence(self, attention: Attention) -> bool | None: ...

    @abstractmethod
    def _check(self, onset_ns: int, attention: Attention, motion: Motion) -> Finding | None:
        """The finding that the spell amounts to so far."""

    def step(self, now: Situation) -> Sequence[Finding]:
        if now.attention is None:
            return self._findings
        spell, evidence = self._spell, self._evidence(now.attention)
        spell.update(now.stamp_ns, evidence)
        if spell.onset_ns is None:
            self._findings = ()
        elif evidence:
            finding = self._check(spell.onset_ns, now.attention, now.motion)
            if finding:
                spell.held, self._findings = True, (finding,)
        return self._findings
