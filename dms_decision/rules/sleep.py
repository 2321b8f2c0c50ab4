"""Eyes that stay shut: a microsleep, which gives way to sleep. Modelled on Euro NCAP's."""

from __future__ import annotations

from dms_core.judgements import EventType
from dms_core.rule_settings import SleepSettings
from dms_decision.rules.base import Finding, Situation, SpellRule
from dms_decision.spell import Spell


class EyeClosure(SpellRule):
    def __init__(self, settings: SleepSettings) -> None:
        super().__init__(Spell(bridges_unseen=False))
        self._stages = (
            (EventType.SLEEP, settings.sleep_s),
            (EventType.MICROSLEEP, settings.microsleep_s),
        )

    def _evidence(self, now: Situation) -> bool | None:
        return now.look.closed

    def _check(self, onset_ns: int, now: Situation) -> Finding | None:
        for kind, limit_s in self._stages:
            if self._spell.seconds >= limit_s:
                return Finding(kind, onset_ns, f"eyes closed for {limit_s:g} s")
        return None
