"""How often named zones are right. `unknown` always counts as wrong."""

from __future__ import annotations

from collections import Counter
from typing import Sequence

from dms_core.judgements import UNKNOWN_ZONE, ZoneKind
from dms_decision.cabin import Cabin


class ZoneScores:
    def __init__(self, cabin: Cabin, truth: Sequence[str], named: Sequence[str]) -> None:
        self.confusion = Counter(zip(truth, named))
        self._frames = Counter(truth)

        def share(pairs: list[tuple[str, str]]) -> float:
            return sum(self.confusion[pair] for pair in pairs) / len(truth)

        def is_road(zone: str) -> bool:
            return cabin.kinds[zone] is ZoneKind.ROAD

        known = [(real, got) for real, got in self.confusion if got != UNKNOWN_ZONE]
        self.answered = share(known)
        self.strict = share([(real, got) for real, got in known if real == got])
        self.loose = share([pair for pair in known if cabin.are_neighbours(*pair)])
        self.two_class = share([(a, b) for a, b in known if is_road(a) == is_road(b)])

    def share(self, real: str, got: str) -> float:
        """Of the frames that were truly on `real`."""
        return self.confusion[real, got] / max(1, self._frames[real])
