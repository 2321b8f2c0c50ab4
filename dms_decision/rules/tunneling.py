"""Percent road centre, and the stare of a driver whose mind is elsewhere. After Victor's."""

from __future__ import annotations

from collections import deque
from typing import Sequence

import numpy as np

from dms_core.judgements import EventType
from dms_core.rule_settings import TunnelingSettings
from dms_core.stamps import to_ns
from dms_decision.road_centre import in_road_centre
from dms_decision.rules.base import Finding, Rule, Situation

_SAMPLE_NS, _UPDATE_NS = to_ns(0.095), to_ns(0.995)
_LEAST_SEEN = 0.5  # of the window
_HYSTERESIS = 0.04


class GazeTunneling(Rule):
    def __init__(self, settings: TunnelingSettings) -> None:
        self._settings = settings
        self._window_ns = to_ns(settings.window_s)
        # Each sample's stamp, gaze about the road's centre as yaw + i pitch, and length.
        self._stamps: deque[int] = deque()
        self._places: deque[complex] = deque()
        self._weights: deque[int] = deque()
        self._unsampled_ns = 0
        self._next_update_ns: int | None = None
        self._findings: Sequence[Finding] = ()
        self.share: float | None = None

    def step(self, now: Situation) -> Sequence[Finding]:
        if not now.attention:
            return self._findings
        gaze, angles = now.attention.gaze, now.look.angles_deg
        if self._next_update_ns is None:
            self._next_update_ns = now.stamp_ns + self._window_ns
        # A gaze that is as uncertain as the centre is wide says nothing of it.
        if gaze and angles and gaze.sigma_deg < self._settings.radius_deg:
            self._unsampled_ns += now.frame_ns
            if self._unsampled_ns >= _SAMPLE_NS:
                self._stamps.append(now.stamp_ns)
                self._places.append(complex(angles[0] - now.look.bend_deg, angles[1]))
                self._weights.append(self._unsampled_ns)
                self._unsampled_ns = 0
        if now.stamp_ns >= self._next_update_ns:
            self._next_update_ns = now.stamp_ns + _UPDATE_NS
            self._update(now.stamp_ns)
        return self._findings

    def _update(self, stamp_ns: int) -> None:
        while self._stamps and self._stamps[0] <= stamp_ns - self._window_ns:
            for samples in (self._stamps, self._places, self._weights):
                samples.popleft()
        seen = sum(self._weights) >= _LEAST_SEEN * self._window_ns
        self.share = self._share_in_centre() if seen else None
        if self.share is None or self.share <= self._settings.share - _HYSTERESIS:
            self._findings = ()
        elif self.share > self._settings.share:
            detail = f"{self.share:.0%} of the gaze on the road's centre"
            self._findings = (Finding(EventType.GAZE_TUNNELING, self._stamps[0], detail),)

    def _share_in_centre(self) -> float:
        places, weights = np.array(self._places), np.array(self._weights, float)
        inside = in_road_centre(places, weights, self._settings.radius_deg)
        return float(weights[inside].sum() / weights.sum())
