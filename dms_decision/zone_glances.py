"""Cuts a stretch of zones into glances, modelled on ISO 15007: the move to a zone, and the stay."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dms_core.geometry import Array
from dms_core.settings import StudySettings

# In place of a zone's number.
LOST, CLOSED = -1, -2
SLACK_S = 0.004  # Tables round their times, which must not tip one over a threshold.


@dataclass(frozen=True)
class Glances:
    """One entry in each array for each glance. They are in order, and never overlap."""

    zone: Array
    start: Array  # when the gaze left the zone before, if it was followed from there
    arrival: Array
    end: Array
    follows: Array  # Whether the gaze was followed from the glance before.
    bridged_s: Array  # Time after its arrival in which the gaze was not seen in the zone.


@dataclass(frozen=True)
class _Stays:
    zone: Array
    start: Array
    end: Array
    seen_s: Array

    def only(self, kept: Array) -> _Stays:
        return _Stays(self.zone[kept], self.start[kept], self.end[kept], self.seen_s[kept])

    def joined(self, linked: Array) -> _Stays:
        """`linked` says of each stay whether it may go on the one before."""
        firsts, lasts = runs(~linked | (self.zone != np.roll(self.zone, 1)))
        seen_s = np.add.reduceat(self.seen_s, firsts) if len(firsts) else self.seen_s
        return _Stays(self.zone[firsts], self.start[firsts], self.end[lasts], seen_s)


def runs(begins: Array) -> tuple[Array, Array]:
    """The first and the last index of each run. The first entry begins one in any case."""
    if not len(begins):
        return np.zeros(0, int), np.zeros(0, int)
    later = np.flatnonzero(begins[1:]) + 1
    return np.append(0, later), np.append(later, len(begins)) - 1


def cut_glances(start: Array, end: Array, zone: Array, settings: StudySettings) -> Glances:
    """Takes each frame's span in seconds, and its zone's number, or LOST or CLOSED."""
    closed_at = start[zone == CLOSED]

    def linked(stays: _Stays) -> Array:
        left = np.append(-np.inf, stays.end[:-1])[: len(stays.end)]
        blinked = closed_at.searchsorted(stays.start) > closed_at.searchsorted(left - SLACK_S)
        most_s = np.where(
            blinked, max(settings.max_blink_s, settings.max_gap_s), settings.max_gap_s
        )
        return stays.start - left <= most_s + SLACK_S

    stays = _Stays(zone, start, end, end - start).only(zone >= 0)
    stays = stays.joined(linked(stays))
    # What is too short was only passed on the way, or was the tracker's flicker.
    stays = stays.only(stays.seen_s >= settings.min_glance_s - SLACK_S)
    stays = stays.joined(linked(stays))
    follows = linked(stays)
    began = np.where(follows, np.roll(stays.end, 1), stays.start)
    bridged_s = np.maximum(0.0, stays.end - stays.start - stays.seen_s)
    return Glances(stays.zone, began, stays.start, stays.end, follows, bridged_s)
