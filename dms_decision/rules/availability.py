"""Whether a driver is there and awake while the car drives. Modelled on UN R157's availability."""

from __future__ import annotations

from typing import Sequence

from dms_core.geometry import Array, angle_deg
from dms_core.judgements import EventType, Level, Reason
from dms_core.rule_settings import AvailabilitySettings
from dms_core.stamps import to_ns
from dms_decision.blinks import BlinkCounter
from dms_decision.rules.base import Finding, Rule, Situation

_NEEDED = 2
_MOVEMENT_DEG = 10.0  # of the head or the gaze; well above their noise
_DETAILS = {
    Reason.OUT_OF_SEAT: "unavailable: out of the seat",
    Reason.UNBELTED: "unavailable: unbelted",
    Reason.UNAVAILABLE: "unavailable: too few signs of an awake driver",
}


class Availability(Rule):
    """It raises an event only under automation, but readiness always asks it."""

    def __init__(self, settings: AvailabilitySettings, blinks: BlinkCounter) -> None:
        self._settings, self._blinks = settings, blinks
        self._window_ns = to_ns(settings.window_s)
        self._blinks_before = 0
        self._met_ns: dict[str, int] = {}  # When each criterion last held.
        self._rested_at: dict[str, Array] = {}
        self._first_ns: int | None = None
        self._left_seat_ns: int | None = None
        self._raised_ns: int | None = None
        self.available = False
        self.reasons: tuple[Reason, ...] = ()

    def step(self, now: Situation) -> Sequence[Finding]:
        stamp_ns, reported = now.stamp_ns, now.car.reported
        if self._first_ns is None:
            self._first_ns = stamp_ns
        for criterion in self._criteria(now):
            self._met_ns[criterion] = stamp_ns
        # Enough have held in the window if the one that is that far from the latest has.
        latest_ns = sorted(self._met_ns.values())[-_NEEDED:]
        met = len(latest_ns) == _NEEDED and stamp_ns - latest_ns[0] < self._window_ns
        if reported.seated is not False:
            self._left_seat_ns = None
        elif self._left_seat_ns is None:
            self._left_seat_ns = stamp_ns

        left_ns, self.reasons = self._left_seat_ns, ()
        if left_ns is not None and stamp_ns - left_ns > to_ns(self._settings.out_of_seat_s):
            self.reasons += (Reason.OUT_OF_SEAT,)
        if reported.belted is False:
            self.reasons += (Reason.UNBELTED,)
        if not met and stamp_ns - self._first_ns >= self._window_ns:
            self.reasons += (Reason.UNAVAILABLE,)
        self.available = met and not self.reasons
        if not (self.reasons and now.car.automated):
            self._raised_ns = None
            return ()
        if self._raised_ns is None:
            self._raised_ns = stamp_ns
        late = stamp_ns - self._raised_ns >= to_ns(self._settings.urgent_s)
        said = (_DETAILS[self.reasons[0]], "unavailable", Level.URGENT if late else Level.WARNING)
        return (Finding(EventType.UNRESPONSIVE, self._raised_ns, *said, stage=int(late)),)

    def _criteria(self, now: Situation) -> list[str]:
        look, attention = now.look, now.attention
        met = ["controls"] if now.car.controls_touched else []
        if attention is None or look.closed:
            return met
        if look.closed is False:
            met.append("open eyes")
            # A tracker that does not measure the lids cannot be asked for blinks.
            if self._blinks.count != self._blinks_before or attention.eye_openness is None:
                met.append("blinks")
            self._blinks_before = self._blinks.count
        if look.off_road is False or look.role == "mirror":
            met.append("watching")
        if attention.head and self._has_moved("head", attention.head.axes[:, 0]):
            met.append("movement")
        if look.angles_deg and attention.gaze and self._has_moved("gaze", attention.gaze.vector):
            met.append("movement")
        return met

    def _has_moved(self, part: str, pointing: Array) -> bool:
        rested_at = self._rested_at.setdefault(part, pointing)
        moved = rested_at is not pointing and angle_deg(rested_at, pointing) >= _MOVEMENT_DEG
        if moved:
            self._rested_at[part] = pointing
        return moved
