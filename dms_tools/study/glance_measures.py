"""The measures of glances, modelled on ISO 15007 and on NHTSA's guidelines for devices."""

from __future__ import annotations

import math
from collections import Counter
from typing import Any, Dict, Union

import numpy as np

from dms_core.geometry import Array
from dms_core.settings import StudySettings
from dms_decision.zone_glances import CLOSED, SLACK_S, cut_glances, runs
from dms_tools.study.fixations import LEAST_HZ, Fixations, apart_deg
from dms_tools.study.intervals import clipped, lengths_in, merged
from dms_tools.study.track import Track

Figures = Dict[str, Union[float, int, bool, None]]
LONG_GLANCE_S, MOST_LONG_SHARE, MOST_TOTAL_S = 2.0, 0.15, 12.0
_MOST_LOST_SHARE = 0.15  # With more lost, the glances that were seen cannot pass a criterion.
_LISTED_SEQUENCES = 10


def mean(values: Array) -> float | None:
    known = values[~np.isnan(values)]
    return float(known.sum()) / len(known) if len(known) else None


def per_minute(count: int, seconds: float) -> float | None:
    return 60 * count / seconds if seconds > 0 else None


def _bits(shares: Array) -> Array:
    """The entropy along the last axis."""
    return (shares * np.log2(1 / np.where(shares > 0, shares, 1))).sum(-1)


class GlanceMeasures:
    def __init__(self, track: Track, settings: StudySettings, fixations: Fixations | None) -> None:
        self._zones, self._least_s = track.zones, settings.min_glance_s - SLACK_S
        self.glances = glances = cut_glances(track.start, track.end, track.zone, settings)
        # Whether lost data, or an end of the drive, may have hidden a part of it.
        self.is_cut = ~(glances.follows & np.roll(glances.follows, -1))
        off_road = ~track.is_road[glances.zone]
        firsts, lasts = runs(~glances.follows | (off_road != np.roll(off_road, 1)))
        away = off_road[firsts]  # From the mirror to the window is one glance off the road.
        self.off_road = np.column_stack([glances.start[firsts[away]], glances.end[lasts[away]]])
        closed = track.zone == CLOSED
        closed[closed] = self.index_at(track.start[closed]) < 0  # A blink is part of its glance.
        self._closures = merged(np.column_stack([track.start[closed], track.end[closed]]), SLACK_S)
        self.transition_s, self.transition_deg = self._transition_lengths(track, fixations)

    def index_at(self, moments: Array) -> Array:
        """The glance at each; -1 for none."""
        index = self.glances.start.searchsorted(moments + 1e-6) - 1
        return np.where(moments + 1e-6 < np.append(self.glances.end, -np.inf)[index], index, -1)

    def _transition_lengths(self, track: Track, fixations: Fixations | None) -> tuple[Array, Array]:
        glances, count = self.glances, len(self.glances.zone)
        seconds, degrees = np.full((2, count), np.nan)
        if fixations:
            owner = self.index_at((fixations.start + fixations.end) / 2)
            leads = (owner > 0) & (owner == np.roll(owner, 1) + 1)
            seconds[owner[leads]] = fixations.saccade_s[leads]
        elif track.reaches_hz(LEAST_HZ) and not track.has_angles.any():
            seconds = glances.arrival - glances.start
        owner = self.index_at(track.start[track.has_angles])
        stays = (owner >= 0) & (track.zone[track.has_angles] == np.append(glances.zone, -9)[owner])
        if stays.any():
            frames = np.bincount(owner[stays], minlength=count).astype(float)
            frames[frames == 0] = np.nan
            angles = (track[f"gaze_{n}_deg"][track.has_angles][stays] for n in ("yaw", "pitch"))
            yaw, pitch = (np.bincount(owner[stays], angle, count) / frames for angle in angles)
            degrees = apart_deg(yaw, pitch, np.roll(yaw, 1), np.roll(pitch, 1))
        return np.where(glances.follows, seconds, np.nan), np.where(
            glances.follows, degrees, np.nan
        )

    def over(self, spans: Array) -> tuple[Figures, dict[str, Figures], dict[str, Any]]:
        """The whole's figures, each zone's, and the transitions."""
        glances, count = self.glances, len(self._zones)
        pieces, lengths, owners = clipped(glances.start, glances.end, spans)
        duration_s, observed_s = float((spans[:, 1] - spans[:, 0]).sum()), float(lengths.sum())
        closed_s = float(lengths_in(self._closures, spans).sum())
        lost_s = max(0.0, duration_s - observed_s - closed_s)
        dwell_s = np.bincount(glances.zone[pieces], lengths, count)
        bridged_s = glances.bridged_s[pieces] * lengths / (glances.end - glances.start)[pieces]
        # The sliver of a glance that a span's edge cuts off adds its time, but is not counted.
        whole = lengths >= self._least_s
        pieces, lengths, owners = pieces[whole], lengths[whole], owners[whole]
        zone = glances.zone[pieces].astype(int)
        moved = np.zeros(len(pieces), bool)
        moved[1:] = glances.follows[pieces[1:]] & (np.diff(pieces) == 1) & (np.diff(owners) == 0)
        pairs = (np.roll(zone, 1) * count + zone)[moved]
        matrix = np.bincount(pairs, minlength=count * count).reshape(count, count)
        seen = observed_s > 0
        figures: Figures = {
            "duration_s": duration_s,
            "observed_s": observed_s,
            "closed_s": closed_s,
            "lost_s": lost_s,
            "lost_share": lost_s / duration_s if duration_s else None,
            "bridged_s": float(bridged_s.sum()),
            "glances": len(pieces) if seen else None,
            "glances_per_minute": per_minute(len(pieces), observed_s),
            **self._off_road(spans, observed_s, lost_s, duration_s),
            "transitions": len(pairs) if seen else None,
            "transitions_per_minute": per_minute(len(pairs), observed_s),
            "transition_mean_s": mean(self.transition_s[pieces[moved]]),
            "transition_mean_deg": mean(self.transition_deg[pieces[moved]]),
            **self._entropies(dwell_s, matrix),
        }
        zones = {
            name: self._zone(lengths[zone == index], pieces[zone == index], total_s, observed_s)
            for index, (name, total_s) in enumerate(zip(self._zones, dwell_s.tolist()))
        }
        return figures, zones, self._transitions(matrix, pairs, pieces[moved], zone, moved)

    def _zone(self, lengths: Array, pieces: Array, total_s: float, observed_s: float) -> Figures:
        seen, some = observed_s > 0, len(lengths) > 0
        return {
            "glances": len(lengths) if seen else None,
            "per_minute": per_minute(len(lengths), observed_s),
            "min_s": float(lengths.min()) if some else None,
            "mean_s": float(lengths.sum()) / len(lengths) if some else None,
            "max_s": float(lengths.max()) if some else None,
            "total_s": total_s if seen else None,
            "share": total_s / observed_s if seen else None,
            "cut": int(self.is_cut[pieces].sum()) if seen else None,
        }

    def _off_road(self, spans: Array, observed_s: float, lost_s: float, whole_s: float) -> Figures:
        lengths = lengths_in(self.off_road, spans)
        total_s, lengths = float(lengths.sum()), lengths[lengths >= self._least_s]
        mean_s, long_share = mean(lengths), mean((lengths > LONG_GLANCE_S + SLACK_S).astype(float))
        is_seen = observed_s > 0 and lost_s <= _MOST_LOST_SHARE * whole_s

        def verdict(meets: bool, is_sure: bool) -> bool | None:
            return None if meets and not is_sure else meets

        most_s = MOST_TOTAL_S + SLACK_S
        return {
            "eyes_off_road_s": total_s if observed_s else None,
            "eyes_off_road_share": total_s / observed_s if observed_s else None,
            "off_road_glances": len(lengths) if observed_s else None,
            "off_road_per_minute": per_minute(len(lengths), observed_s),
            "off_road_min_s": float(lengths.min()) if len(lengths) else None,
            "off_road_mean_s": mean_s,
            "off_road_max_s": float(lengths.max()) if len(lengths) else None,
            "off_road_over_2s_share": long_share,
            "nhtsa_mean_met": verdict((mean_s or 0) <= LONG_GLANCE_S + SLACK_S, is_seen),
            "nhtsa_long_met": verdict((long_share or 0) <= MOST_LONG_SHARE, is_seen),
            # Any of the lost time may have been off the road.
            "nhtsa_total_met": verdict(
                total_s <= most_s, observed_s > 0 and total_s + lost_s <= most_s
            ),
        }

    def _entropies(self, dwell_s: Array, matrix: Array) -> Figures:
        shares = dwell_s / (dwell_s.sum() or 1)
        following = matrix / np.maximum(1, matrix.sum(1, keepdims=True))
        bits = {"stationary": float(_bits(shares)), "transition": float(shares @ _bits(following))}
        choices = {"stationary": len(shares), "transition": max(2, len(shares) - 1)}
        figures: Figures = {}
        for name, value in bits.items():
            figures[f"{name}_entropy_bits"] = value if dwell_s.any() else None
            normalised = value / math.log2(choices[name])
            figures[f"{name}_entropy_normalised"] = normalised if dwell_s.any() else None
        return figures

    def _transitions(
        self, matrix: Array, pairs: Array, arrivals: Array, zone: Array, moved: Array
    ) -> dict[str, Any]:
        names, rows = self._zones, []
        for pair in np.flatnonzero(matrix).tolist():
            (first, second), own = divmod(pair, len(names)), arrivals[pairs == pair]
            rows.append(
                {
                    **{"from": names[first], "to": names[second], "count": len(own)},
                    "probability": len(own) / int(matrix[first].sum()),
                    "mean_s": mean(self.transition_s[own]),
                    "mean_deg": mean(self.transition_deg[own]),
                }
            )
        thirds = np.flatnonzero(moved & np.roll(moved, 1))
        triples = Counter(zip(*(zone[thirds - back].tolist() for back in (2, 1, 0))))
        sequences = [
            {"zones": [names[index] for index in triple], "count": times}
            for triple, times in triples.most_common(_LISTED_SEQUENCES)
        ]
        return {"transitions": rows, "sequences": sequences}
