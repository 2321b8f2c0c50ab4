"""What a look means for driving, given the cabin and what the car is doing."""

from __future__ import annotations

import math
from dataclasses import dataclass

from dms_core.geometry import yaw_pitch
from dms_core.judgements import Attention, Eyes, ZoneKind
from dms_core.settings import Settings
from dms_core.stamps import to_ns
from dms_core.vehicle import TurnSignal
from dms_decision.cabin import OTHER_ZONE, load_cabin
from dms_decision.spell import BRIDGED_NS, Spell
from dms_decision.vehicle_history import Car

_SIDE_DEG = 20.0
_LOW_DEG = -15.0  # An unnamed place below this is where a phone may be held or docked.
# Time that counts as phone use is time off the road in any case, so a fair chance is enough.
_PHONE_CHANCE = 0.25


@dataclass
class Look:
    """`None` means that the frame does not show it."""

    closed: bool | None = None
    off_road: bool | None = None  # The road includes the bend ahead.
    distracted: bool | None = None  # Off the road, and not a look aside that driving calls for.
    role: str = "none"  # The zone's, when it is off the road.
    angles_deg: tuple[float, float] | None = None  # The yaw and pitch of a gaze that has a zone.
    bend_deg: float = 0.0  # How far left of straight ahead the road's centre lies.
    blinking: bool = False  # Closed, but so far for no longer than a blink.
    at_phone: bool = False  # Where a phone may be held.

    @property
    def attentive(self) -> bool | None:
        """Whether the eyes are open and on the road."""
        if self.closed or self.off_road:
            return False
        return None if self.closed is None or self.off_road is None else True

    def is_back(self, away: bool | None) -> bool | None:
        """The contrary of a rule's `away`, but a blink speaks neither for nor against it."""
        return None if away is None or self.blinking else not away


class LookReader:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings.road_center
        self._watch_speed_kmh = settings.distraction.min_speed_kmh
        self._cabin = load_cabin(settings)
        self._phones = {zone for zone, role in self._cabin.roles.items() if role == "phone"}
        self._low_phones = {OTHER_ZONE, *self._phones}
        self.start_over()

    def start_over(self) -> None:
        self._away = Spell()
        self._excused_ns = 0
        self._open_ns = -math.inf

    def read(self, attention: Attention, car: Car, frame_ns: int) -> Look:
        closed = None if attention.eyes is Eyes.UNKNOWN else attention.eyes is Eyes.CLOSED
        if closed is False:
            self._open_ns = attention.stamp_ns
        bend_deg, kind = self._bend_deg(car), attention.zone_kind
        if kind is ZoneKind.UNKNOWN:
            blinking = bool(closed) and attention.stamp_ns - self._open_ns < BRIDGED_NS
            return Look(closed, bend_deg=bend_deg, blinking=blinking)
        angles = yaw_pitch(attention.gaze.vector) if attention.gaze else None
        off_road = kind is not ZoneKind.ROAD and not (angles and self._in_bend(*angles, bend_deg))

        # The allowance is for the whole glance, so that a flick to the road does not renew it.
        self._away.update(attention.stamp_ns, off_road)
        self._away.held = self._away.onset_ns is not None
        if self._away.onset_ns is None:
            self._excused_ns = 0
        if not off_road:
            return Look(closed, False, False, "none", angles, bend_deg)

        role = self._cabin.roles.get(attention.zone, "none")
        phones = self._low_phones if angles and angles[1] < _LOW_DEG else self._phones
        chance = sum(chance for zone, chance in attention.chances if zone in phones)
        at_phone = attention.zone in phones or chance >= _PHONE_CHANCE
        aside = kind is ZoneKind.DRIVING and role != "instruments"
        excused = aside and angles is not None and self._is_called_for(angles[0], car)
        if excused and car.reaches(self._watch_speed_kmh):
            self._excused_ns += frame_ns
            excused = self._excused_ns <= to_ns(self._settings.side_look_s)
        return Look(closed, True, not excused, role, angles, bend_deg, at_phone=at_phone)

    def _bend_deg(self, car: Car) -> float:
        """The bearing of a point along a circle is half the turn that it takes to get there."""
        if not car.yaw_rate_rps:
            return 0.0
        bearing_deg = math.degrees(car.yaw_rate_rps) * self._settings.look_ahead_s / 2
        return max(-self._settings.max_bend_deg, min(self._settings.max_bend_deg, bearing_deg))

    def _in_bend(self, yaw: float, pitch: float, bend_deg: float) -> bool:
        """A zone in front of the windscreen, such as the mirror, is no road however it bends."""
        off_road_deg = self._cabin.off_road_deg
        return (
            bool(bend_deg)
            and not off_road_deg(yaw - bend_deg, pitch)
            and off_road_deg(yaw, pitch) > 0
        )

    def _is_called_for(self, yaw: float, car: Car) -> bool:
        if abs(yaw) < _SIDE_DEG or car.automated:
            return False
        signalled = car.reported.turn_signal is (TurnSignal.LEFT if yaw > 0 else TurnSignal.RIGHT)
        return signalled or not car.reaches(self._settings.junction_speed_kmh)
