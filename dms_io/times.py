"""Times as people write them, and where they fall in a drive."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import datetime, timezone
from decimal import Decimal
from enum import Enum

from dms_core.errors import InputError
from dms_core.settings import ReplaySettings
from dms_core.stamps import NS_PER_S, to_ns

_HOUR_NS, _DAY_NS = 3600 * NS_PER_S, 86_400 * NS_PER_S
_MAX_DRIVE_S = 30 * 86_400
_UNIX_S = (1e8, 4e9)  # 1973 to 2096
_UNITS_PER_S = (1, 10**3, 10**6, 10**9)
_WRITTEN = re.compile(
    r"""(?: (?P<first>\d{1,4}) (?P<mark>[-/.]) (?P<middle>\d\d?) (?P=mark) (?P<last>\d{1,4})
            (?:T|,?\s+) )?
        (?: (?P<hours>\d{1,3}) : )? (?P<minutes>\d{1,3}) : (?P<seconds>[0-5]\d)
        (?: [.,] (?P<fraction>\d+) )?
        \s* (?P<half>[AP]M)? \s* (?P<zone>Z|UTC|[+-]\d\d(?::?\d\d)?)?""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


class Clock(Enum):
    """What a time counts from, with the words that messages use."""

    ELAPSED = "in seconds"
    DAY = "a time of day"
    LOCAL = "a date with no time zone"
    UNIX = "Unix time, or a date with its time zone"


def from_number(value: float, text: str) -> tuple[Clock, int]:
    """Seconds, or Unix time in any usual unit. Raises ValueError, whose text says what to do."""
    if abs(value) < _UNIX_S[0]:
        return Clock.ELAPSED, to_ns(value)
    for per_s in _UNITS_PER_S:
        if _UNIX_S[0] <= value / per_s <= _UNIX_S[1]:  # A float would lose its last digits.
            return Clock.UNIX, round(Decimal(text) * (NS_PER_S // per_s))
    raise ValueError("give it in seconds")


def from_words(text: str) -> tuple[Clock, int]:
    """A clock's reading, with or without a date. Raises ValueError likewise."""
    parts = _WRITTEN.fullmatch(text)
    if parts is None:
        raise ValueError("give seconds, Unix time, 14:05:09.25 or 2026-03-31 14:05:09.25")
    fraction_ns = int((parts["fraction"] or "").ljust(9, "0")[:9])
    if parts["hours"] is None:
        if parts["first"] or parts["half"] or parts["zone"] or not parts["fraction"]:
            raise ValueError("give hours, minutes and seconds, as in 0:01:30")
        seconds = 60 * int(parts["minutes"]) + int(parts["seconds"])
        return Clock.ELAPSED, seconds * NS_PER_S + fraction_ns
    hours, minutes = int(parts["hours"]), int(parts["minutes"])
    if minutes > 59 or (parts["half"] and not 1 <= hours <= 12):
        raise ValueError("no clock shows that")
    if parts["half"]:
        hours = hours % 12 + 12 * (parts["half"].upper() == "PM")
    of_day_ns = (3600 * hours + 60 * minutes + int(parts["seconds"])) * NS_PER_S + fraction_ns
    if not parts["first"]:
        if parts["zone"]:
            raise ValueError("give its date too, or no time zone")
        return Clock.DAY, of_day_ns
    stamp_ns = _midnight_ns(parts) + of_day_ns
    if not parts["zone"]:
        return Clock.LOCAL, stamp_ns
    digits = re.sub(r"\D", "", parts["zone"]).ljust(4, "0")
    ahead_ns = (3600 * int(digits[:2]) + 60 * int(digits[2:])) * NS_PER_S
    return Clock.UNIX, stamp_ns + (ahead_ns if parts["zone"][0] == "-" else -ahead_ns)


def _midnight_ns(parts: re.Match[str]) -> int:
    first, middle, last = (int(parts[name]) for name in ("first", "middle", "last"))
    if len(parts["first"]) == 4:
        year, month, day = first, middle, last
    elif len(parts["last"]) == 4 and (parts["mark"] == "." or first > 12 or first == middle):
        day, month, year = first, middle, last
    elif len(parts["last"]) == 4 and middle > 12:
        month, day, year = first, middle, last
    else:
        raise ValueError("the day and month may be either way round; write it as 2026-03-31")
    midnight_s = datetime(year, month, day, tzinfo=timezone.utc).timestamp()
    if not 0 <= midnight_s <= _UNIX_S[1]:
        raise ValueError("expected a year from 1970 to 2096")
    return int(midnight_s) * NS_PER_S


def nearest_day(of_day_ns: int, near_ns: int) -> int:
    """A time of day, moved by whole days, since a drive may go on past midnight."""
    return of_day_ns + _DAY_NS * round((near_ns - of_day_ns) / _DAY_NS)


@dataclass(frozen=True)
class Timebase:
    """Turns the times of a table that goes with a drive into times from its first frame."""

    starts: tuple[tuple[Clock, int], ...] = ()  # The first frame's time, on each known clock.
    offset_ns: int = 0

    @classmethod
    def of(cls, replay: ReplaySettings, first_ns: int, clock: Clock | None) -> Timebase:
        """`clock` is that of `first_ns`, if the recording says."""
        is_unix = _UNIX_S[0] <= first_ns / NS_PER_S <= _UNIX_S[1]
        starts = [(clock or (Clock.UNIX if is_unix else Clock.ELAPSED), first_ns)]
        if replay.start_time:
            starts.insert(0, _stated(replay.start_time))
        # A local date tells the time of day too, which Unix time does not.
        starts += [(Clock.DAY, at_ns % _DAY_NS) for kind, at_ns in starts if kind is Clock.LOCAL]
        return cls(tuple(starts), to_ns(replay.time_offset_s))

    def zero_ns(self, clock: Clock, first_ns: int) -> int:
        """What to take from the times of a table that begins so. Raises ValueError."""
        starts = dict(reversed(self.starts))
        if clock is Clock.ELAPSED:
            if abs(first_ns + self.offset_ns) > to_ns(_MAX_DRIVE_S):
                raise ValueError("give seconds from the first frame, or check replay.time_offset_s")
            start_ns = 0
        elif clock is Clock.UNIX and abs(first_ns + self.offset_ns) < to_ns(_MAX_DRIVE_S):
            start_ns = 0  # The offset says when the drive began.
        elif clock is not Clock.DAY and clock in starts:
            start_ns = starts[clock]
        elif clock is not Clock.UNIX and Clock.DAY in starts:
            # A table may begin hours into a drive, but hardly long before it.
            start_ns = nearest_day(starts[Clock.DAY], first_ns - 6 * _HOUR_NS)
            if (
                clock is Clock.DAY
                and first_ns < _HOUR_NS
                and abs(first_ns - start_ns) > 6 * _HOUR_NS
            ):
                raise ValueError("that may be a stopwatch's time or a time of day; give seconds")
        elif clock is Clock.DAY and first_ns < _HOUR_NS:
            start_ns = 0  # A stopwatch.
        else:
            raise ValueError(
                f"that is {clock.value}, and the recording does not say when it began by that "
                "clock; set replay.start_time in that form, or give seconds from the first frame"
            )
        return start_ns - self.offset_ns


def _stated(text: str) -> tuple[Clock, int]:
    try:
        number = text.strip().replace(",", ".")
        stated = from_words(text.strip()) if ":" in text else from_number(float(number), number)
        if stated[0] is Clock.ELAPSED:
            raise ValueError("give a time of day, a date or Unix time, or use replay.time_offset_s")
    except ValueError as error:
        raise InputError(f"setting replay.start_time is '{text}': {error}") from error
    return stated
