"""Eyes that stay shut: a microsleep, which gives way to sleep. Modelled on Euro NCAP's."""

from __future__ import annotations

from dms_core.judgements import Attention, EventType
from dms_core.settings import SleepSettings
from dms_decision.rules.base import Finding, SpellRule
from dms_decision.spell import is_closed
from dms_decision.vehicle_history import Motion


class EyeClosure(SpellRule):
    _evidence = staticmethod(is_closed)

    def __init__(self, settings: SleepSettings) -> None:
        super().__init__()
        self._stages = (
            (EventType.SLEEP, settings.sleep_s),
            (EventType.MICROSLEEP, settings.microsleep_s),
        )

    def _check(self, onset_ns: int, attention: Attention, motion: Motion) -> Finding | None:
        for kind, limit_s in self._stages:
            if self._spell.seconds >= limit_s:
                return Finding(kind, onset_ns, f"eyes closed for {limit_s:g} s")
        return None
