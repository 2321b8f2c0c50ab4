"""The monitor stage's settings. docs/rules.md and docs/readiness.md give their sources."""

from typing import Literal

from pydantic import Field, model_validator

from dms_core.documents import Document, number


def _in_order(section: Document, *names: str) -> None:
    for first, second in zip(names, names[1:]):
        if getattr(section, first) > getattr(section, second):
            raise ValueError(f"{first} is greater than {second}")


class WarningSettings(Document):
    policy: Literal["euro_ncap", "addw", "dcas", "attend"] = Field(
        default="euro_ncap", description="Which rules may warn while the driver drives"
    )
    speed_hysteresis_kmh: float = number(3.0, 0, 20, "How far below its least speed an alarm lasts")
    escalate_s: float = number(3.0, 0.5, 60, "When an unheeded addw or attend alarm turns urgent")


class DistractionSettings(Document):
    long_s: float = number(3.0, 0.5, 30, "One glance off the road that is a long distraction")
    short_s: float = number(10.0, 1, 300, "Time off the road, in all, that is a short distraction")
    phone_s: float = number(10.0, 1, 300, "Time at a phone's places, in all, that is phone use")
    window_s: float = number(30.0, 1, 300, "The span over which those two add up")
    reset: bool = Field(default=True, description="Whether a steady look at the road zeroes them")
    reset_s: float = number(2.0, 0.5, 30, "The length of that look, which also ends their events")
    min_speed_kmh: float = number(20.0, 0, 200, "Below this, distraction is only logged")

    @model_validator(mode="after")
    def _is_ordered(self) -> "DistractionSettings":
        _in_order(self, "short_s", "window_s")
        _in_order(self, "phone_s", "window_s")
        return self


class RoadCenterSettings(Document):
    distance_m: float = number(60.0, 5, 1000, "Travel allowed with the gaze off the road")
    min_s: float = number(2.0, 0.5, 30, "The least time allowed, however fast the car")
    max_s: float = number(6.0, 0.5, 60, "The most time allowed, however slow the car")
    look_ahead_s: float = number(4.0, 0, 10, "How far along a bend the road's centre lies")
    max_bend_deg: float = number(35.0, 0, 90, "The furthest that a bend moves it")
    junction_speed_kmh: float = number(30.0, 0, 200, "Below this, a look to the side is driving")
    side_look_s: float = number(3.0, 0, 30, "How long such a look, or a signalled one, is free")

    @model_validator(mode="after")
    def _is_ordered(self) -> "RoadCenterSettings":
        _in_order(self, "min_s", "max_s")
        return self


class TunnelingSettings(Document):
    radius_deg: float = number(8.0, 2, 30, "The size of the centre, for percent road centre")
    window_s: float = number(60.0, 10, 600, "The span over which it is measured")
    share: float = number(0.92, 0.5, 1, "More of the gaze than this in the centre is tunnelling")


class SleepSettings(Document):
    microsleep_s: float = number(1.0, 0.5, 10, "An eye closure that is a microsleep")
    sleep_s: float = number(3.0, 1, 30, "An eye closure that is sleep")
    min_speed_kmh: float = number(3.0, 0, 200, "Below this, closures are only logged")


class UnresponsiveSettings(Document):
    after_s: float = number(6.0, 1, 60, "Time with the eyes away or closed")
    after_alarm_s: float = number(3.0, 1, 60, "Time to look back after an alarm")
    clear_s: float = number(2.0, 0.5, 30, "Time on the road that ends it")


class DrowsinessSettings(Document):
    window_s: float = number(180.0, 10, 1800, "The span of PERCLOS, and of blink and yawn counts")
    min_seen_s: float = number(60.0, 5, 1800, "Time with the lids in sight that they need")
    first_signs_perclos: float = number(0.075, 0, 1, "The PERCLOS of Karolinska 6")
    perclos: float = number(0.15, 0.01, 1, "The PERCLOS of Karolinska 7, which is drowsy")
    severe_perclos: float = number(0.25, 0.01, 1, "The PERCLOS of Karolinska 8 and 9")
    slow_blink_s: float = number(0.4, 0.1, 1, "A mean blink this long is also Karolinska 6")
    yawns: int = number(3, 1, 100, "So are this many yawns")
    yawn_opening: float = number(0.5, 0.1, 2, "A yawn's gap between the lips, in mouth widths")
    yawn_s: float = number(1.0, 0.2, 10, "How long the mouth must stay so")
    min_speed_kmh: float = number(50.0, 0, 200, "Below this, drowsiness is only logged")
    sound_s: float = number(5.0, 1, 600, "How long its alarm sounds, before it is only shown")
    repeat_s: float = number(300.0, 10, 3600, "When it sounds again")

    @model_validator(mode="after")
    def _is_ordered(self) -> "DrowsinessSettings":
        _in_order(self, "min_seen_s", "window_s")
        return self


class AddwSettings(Document):
    below_deg: float = number(30.0, 10, 80, "The tilt of the plane below which the timer runs")
    aside_deg: float = number(55.0, 10, 90, "It does not run further to the side than this")
    fast_s: float = number(3.5, 0.5, 30, "The time allowed when fast")
    slow_s: float = number(6.0, 0.5, 30, "The time allowed otherwise")
    fast_speed_kmh: float = number(50.0, 0, 200, "The least speed that is fast")
    min_speed_kmh: float = number(20.0, 0, 200, "Below this, addw is only logged")


class EyesOffSettings(Document):
    request_s: float = number(5.0, 1, 60, "Disengagement that brings the eyes-on request")
    escalate_s: float = number(8.0, 1, 60, "Disengagement that escalates it")
    direct_control_s: float = number(13.0, 1, 60, "Disengagement that asks for direct control")
    unavailable_s: float = number(18.0, 1, 60, "Disengagement that is unresponsive")
    back_s: float = number(0.2, 0.05, 0.5, "A look back that restarts the timer, before a request")
    min_speed_kmh: float = number(10.0, 0, 200, "Below this, eyes_off is only logged")

    @model_validator(mode="after")
    def _is_ordered(self) -> "EyesOffSettings":
        _in_order(self, "request_s", "escalate_s", "direct_control_s", "unavailable_s")
        return self


class AttendSettings(Document):
    buffer_s: float = number(2.0, 0.5, 10, "AttenD's full buffer")
    free_s: float = number(1.0, 0, 10, "The part of a mirror or instrument check that is free")
    refill_delay_s: float = number(0.1, 0, 2, "Time back on the road before it refills")
    cone_deg: float = number(45.0, 10, 90, "How far from ahead the field for driving reaches")
    head_down_deg: float = number(22.5, 5, 90, "How far down it reaches, for the head alone")
    lost_s: float = number(0.4, 0, 2, "A shorter loss of tracking changes nothing")
    lost_turn_deg: float = number(20.0, 0, 90, "A head that is lost while turned further drains it")
    min_speed_kmh: float = number(50.0, 0, 200, "Below this, attend is only logged")
    hard_turn_mps2: float = number(3.0, 0.5, 20, "So it is while cornering harder than this")
    quiet_s: float = number(15.0, 0, 300, "And for this long after its last alarm began")


class SignSettings(Document):
    yaw_tolerance_deg: float = number(7.5, 1, 45, "How near, sideways, a gaze must come to a sign")
    pitch_tolerance_deg: float = number(6.6, 1, 45, "How near, vertically, it must come")
    dwell_s: float = number(0.2, 0, 2, "How long it must stay there, or on the speedometer")
    max_sigma_deg: float = number(6.5, 1, 25, "A gaze less certain than this sees no sign")
    speed_margin_kmh: float = number(5.0, 0, 50, "Excess speed that still complies")
    slowing_mps2: float = number(0.5, 0.1, 10, "The least deceleration that counts as slowing")
    stop_speed_kmh: float = number(15.0, 1, 200, "The limit on nearing a stop sign")
    yield_speed_kmh: float = number(35.0, 1, 200, "The limit on nearing a yield sign")
    limit_range_m: float = number(3000.0, 0, 1e6, "How far a limit holds, unless a sign ends it")
    sound_s: float = number(3.0, 1, 60, "How long the alarm for a missed sign sounds")


class DegradedSettings(Document):
    after_s: float = number(5.0, 1, 10, "Time without sight of the eyes before the driver is told")
    error_s: float = number(10.0, 5, 600, "Time without sight of the face before the stack is told")


class AvailabilitySettings(Document):
    window_s: float = number(30.0, 5, 300, "The span that must hold two signs of an awake driver")
    out_of_seat_s: float = number(1.0, 0, 10, "A longer time out of the seat is unavailable")
    urgent_s: float = number(15.0, 1, 60, "When the alarm for an unavailable driver turns urgent")


class ReadinessSettings(Document):
    max_driving_glance_s: float = number(2.0, 0.2, 5, "Longest mirror or instrument check")
    max_away_glance_s: float = number(1.0, 0.2, 5, "Longest glance at anything else")
    max_lean_m: float = number(0.25, 0.05, 2, "Furthest that the head may be from its usual place")
    max_roll_deg: float = number(35.0, 10, 180, "Furthest that it may tilt to a shoulder")
    recovery_s: float = number(1.0, 0, 30, "Time on the road, eyes open, to become ready again")


class HandoverSettings(Document):
    budget_s: float = number(10.0, 1, 600, "The driver's time, if the request states none")
    escalate_s: float = number(4.0, 0, 600, "When the request turns urgent, at the latest")
    eyes_on_s: float = number(0.5, 0.1, 10, "Time on the road, eyes open, that acceptance needs")
