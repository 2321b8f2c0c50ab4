"""PERCLOS, blinks and yawns, and the sleepiness that they suggest. Unseen time never counts."""

from __future__ import annotations

from typing import Sequence

from dms_core.judgements import Attention, Drowsiness, EventType, Sleepiness
from dms_core.rule_settings import DrowsinessSettings, SleepSettings
from dms_core.stamps import to_ns, to_seconds
from dms_core.vehicle import Gear
from dms_decision.blinks import BlinkCounter
from dms_decision.rules.base import Finding, Rule, Situation, SpellRule, held_over
from dms_decision.spell import ROUNDING_NS
from dms_decision.tally import Tally

P80_OPENNESS = 0.2 + 1e-6  # Messages round to single precision.
_RELEASE = 0.8  # The event ends at this share of the PERCLOS that raised it.
_LEAST_BLINKS = 5  # for their mean length to say anything


class Yawn(SpellRule):
    def __init__(self, settings: DrowsinessSettings) -> None:
        super().__init__()
        self._settings = settings
        self.count = 0

    def _evidence(self, now: Situation) -> bool | None:
        # Unlike an alarm, a yawn need not outlast the loss of the face.
        mouth = now.attention.mouth_opening if now.attention else None
        return mouth is not None and mouth.value >= self._settings.yawn_opening

    def _check(self, onset_ns: int, now: Situation) -> Finding | None:
        if self._spell.seconds < self._settings.yawn_s:
            return None
        self.count += not self._spell.held
        return Finding(EventType.YAWN, onset_ns, "the mouth is wide open")


class Drowsy(Rule):
    def __init__(self, settings: DrowsinessSettings, sleep: SleepSettings) -> None:
        self._settings, self._moving_kmh = settings, sleep.min_speed_kmh
        self.blinks, self._yawn = BlinkCounter(), Yawn(settings)
        self._tallies = [Tally(settings.window_s) for _ in range(5)]
        self._findings: Sequence[Finding] = ()
        self._is_counting = False  # A tracker with no lids leaves nothing to keep up to date.
        self.state = Drowsiness()

    def step(self, now: Situation) -> Sequence[Finding]:
        yawned_before, yawns = self._yawn.count, self._yawn.step(now)
        new_yawns, self._findings = self._yawn.count - yawned_before, held_over(self._findings)
        if now.car.reported.gear is Gear.PARK:  # The driver may rest, or be another next time.
            self._findings = ()
            for tally in self._tallies:
                tally.clear()
        if now.attention and (now.attention.eye_openness or new_yawns or self._is_counting):
            counted = self._count(now, now.attention, new_yawns)
            self.state = self._measure()
            self._is_counting = any(tally.total for tally in self._tallies)
            if counted and self.state.perclos is not None:
                self._judge(self.state.perclos)
        return [*self._findings, *yawns]

    def _count(self, now: Situation, attention: Attention, yawns: int) -> bool:
        """Returns whether the lids were seen. Resting them at a standstill is not drowsiness."""
        began_ns, openness = self.blinks.step(attention), attention.eye_openness
        driving = now.car.automated or now.car.reaches(self._moving_kmh)
        amounts = [0, 0, 0, 0, yawns]
        if openness is not None and now.look.closed is not None and driving:
            amounts[:2] = now.frame_ns, now.frame_ns * (openness.value <= P80_OPENNESS)
            if began_ns is not None:
                amounts[2:4] = 1, now.stamp_ns - began_ns
        for tally, amount in zip(self._tallies, amounts):
            tally.add(now.stamp_ns, amount)
        return amounts[0] > 0

    def _measure(self) -> Drowsiness:
        seen_ns, shut_ns, blinks, blinking_ns, yawns = (tally.total for tally in self._tallies)
        limits = self._settings
        if seen_ns + ROUNDING_NS < to_ns(limits.min_seen_s):
            return Drowsiness(yawns=yawns)
        perclos = min(1.0, shut_ns / seen_ns)
        blink_s = to_seconds(blinking_ns) / blinks if blinks else None
        slow = blinks >= _LEAST_BLINKS and blinking_ns >= blinks * to_ns(limits.slow_blink_s)
        if perclos >= limits.perclos:
            severe = perclos >= limits.severe_perclos
            sleepiness = Sleepiness.VERY_SLEEPY if severe else Sleepiness.SLEEPY
        elif perclos >= limits.first_signs_perclos or slow or yawns >= limits.yawns:
            sleepiness = Sleepiness.FIRST_SIGNS
        else:
            sleepiness = Sleepiness.ALERT
        return Drowsiness(sleepiness, perclos, 60 * blinks / to_seconds(seen_ns), blink_s, yawns)

    def _judge(self, perclos: float) -> None:
        if perclos >= self._settings.perclos:
            detail = f"PERCLOS {perclos:.2f}: an estimated Karolinska 7 or more"
            self._findings = (Finding(EventType.DROWSY, self._tallies[1].oldest_ns, detail),)
        elif perclos < _RELEASE * self._settings.perclos:
            self._findings = ()
