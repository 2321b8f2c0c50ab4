"""Judges lid gaps against the driver's own open eyes."""

from __future__ import annotations

import numpy as np

from dms_core.geometry import yaw_pitch
from dms_core.judgements import Eyes
from dms_core.measurements import TYPICAL_LID_GAP_M, Estimate, Gaze

_BIN_M = 0.00025
_NARROWEST_M, _WIDEST_M = 0.004, 0.016
# The baseline is fixed early, because a running one would follow the driver into sleepiness.
_LEARNING_S = 120.0
_TRUSTED_S = 1.0
_BASELINE_SHARE = 0.6  # A little above the median, which blinks pull down.
_HYSTERESIS = 0.15
_DOUBTFUL_SIGMA = 0.25  # Lids seen this poorly count as open only if they clear shut by a sigma.
# The upper lid follows the eye down, further than the lower one does.
_NARROWING_PER_DEG, _LOWEST_GAZE_DEG = 0.009, 40.0


def level_gap(seen: Gaze) -> Estimate | None:
    """The lid gap as it would be with the gaze level, so that a look down is not a closure."""
    if not (seen.lid_gap_m and seen.gaze and seen.head):
        return seen.lid_gap_m
    _, pitch_deg = yaw_pitch(seen.gaze.vector @ seen.head.axes)
    share = 1 + _NARROWING_PER_DEG * max(-_LOWEST_GAZE_DEG, min(0.0, pitch_deg))
    return Estimate(seen.lid_gap_m.value / share, seen.lid_gap_m.sigma / share)


def openness(gap_m: Estimate, baseline_m: float = TYPICAL_LID_GAP_M) -> Estimate:
    return Estimate(min(1.0, gap_m.value / baseline_m), gap_m.sigma / baseline_m)


class OpenEyeBaseline:
    def __init__(self, gap_m: float = TYPICAL_LID_GAP_M, learned_s: float = 0.0) -> None:
        self.gap_m, self.learned_s = gap_m, learned_s
        self._seconds = np.zeros(round(_WIDEST_M / _BIN_M) + 1)
        self._seconds[round(min(gap_m, _WIDEST_M) / _BIN_M)] = learned_s

    def learn(self, gap_m: float, step_s: float) -> None:
        if gap_m < _NARROWEST_M or self.learned_s > _LEARNING_S:
            return
        self._seconds[round(min(gap_m, _WIDEST_M) / _BIN_M)] += step_s
        self.learned_s += step_s
        if self.learned_s >= _TRUSTED_S:
            rank_s = _BASELINE_SHARE * self.learned_s
            self.gap_m = _BIN_M * float(self._seconds.cumsum().searchsorted(rank_s))


class LidState:
    def __init__(self, closed_below: float) -> None:
        self._closed_below = closed_below
        self._eyes = Eyes.UNKNOWN

    def judge(self, share_open: Estimate | None) -> Eyes:
        if share_open is None:
            self._eyes = Eyes.UNKNOWN
        else:
            # Noise must not break a closure into blinks, so lids must rise by more than the noise.
            margin = min(_HYSTERESIS, share_open.sigma) if self._eyes is Eyes.CLOSED else 0.0
            clearance = share_open.value - self._closed_below
            if clearance <= margin:
                self._eyes = Eyes.CLOSED
            else:
                in_doubt = share_open.sigma > max(_DOUBTFUL_SIGMA, clearance)
                self._eyes = Eyes.UNKNOWN if in_doubt else Eyes.OPEN
        return self._eyes
