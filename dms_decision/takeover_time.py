"""How long a driver is expected to take to take over. docs/readiness.md explains the model."""

from __future__ import annotations

import math
from statistics import NormalDist

# Zhang et al., "Determinants of take-over time from automated driving: a meta-analysis of 129
# studies": the overall mean and spread, and what two conditions add. A look away is taken for the
# worse kind, with a device in the hand.
BEST_S, _SPREAD_S = 2.72, 1.45
_EYES_CLOSED_S, _LOOKING_AWAY_S = 1.19, 1.33
_POSTURE_S, _HANDS_OFF_S = 1.0, 0.5  # Our own allowances.

# The spread grows with the mean, so a log-normal's 99th percentile is a fixed multiple of it.
_LOG_SIGMA = math.sqrt(math.log(1 + (_SPREAD_S / BEST_S) ** 2))
BOUND_FACTOR = math.exp(NormalDist().inv_cdf(0.99) * _LOG_SIGMA - _LOG_SIGMA**2 / 2)


def expected_s(away: float, closed: float, out_of_posture: bool, hands_off: bool) -> float:
    """`away` and `closed` run from 0 to 1: how far each condition applies."""
    delays_s = _LOOKING_AWAY_S * away + _EYES_CLOSED_S * closed
    return BEST_S + delays_s + _POSTURE_S * out_of_posture + _HANDS_OFF_S * hands_off
