"""The order and times in which a parked driver is asked to look at the zones."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Sequence

LEAD_IN_S, PROMPT_S = 5.0, 3.0
REACTION_S = 1.2  # to take in a prompt and turn to it
# Drivers glance in both ways, so a classifier has to meet both.
MANNERS = ("as you would when driving", "turning your head", "mostly with your eyes")


@dataclass(frozen=True)
class Label:
    """The driver looks at `zone` for most of this time, in seconds from the first frame."""

    start_s: float
    end_s: float
    zone: str


@dataclass(frozen=True)
class Prompt:
    at_s: float
    zone: str
    manner: str

    @property
    def label(self) -> Label:
        return Label(self.at_s + REACTION_S, self.at_s + PROMPT_S, self.zone)


def schedule(zones: Sequence[str], rounds: int) -> list[Prompt]:
    return [
        Prompt(LEAD_IN_S + PROMPT_S * (lap * len(zones) + index), zone, MANNERS[lap % len(MANNERS)])
        for lap in range(rounds)
        for index, zone in enumerate(zones)
    ]
