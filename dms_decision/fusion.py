"""Joins what several cameras show, by how sure each one is."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Sequence

from dms_core.geometry import angle_deg, axes_along, unit
from dms_core.measurements import Direction, Estimate, HeadPose, Sighting
from dms_core.stamps import to_ns
from dms_decision.camera_view import View

FRESH_NS = to_ns(0.11)  # A camera's last view stands in for this long.
_OBLIQUE_DEG = 50.0  # A face turned this far from a camera is read half as well.
_DISAGREEMENT_SIGMAS = 2.5
# What a frozen camera lately showed must be taken back, unless another sees the driver.
_TELLING = {Sighting.DRIVER: -2, Sighting.FROZEN: -1}


def _weight(sigma: float, view: View) -> float:
    return (max(sigma, 1e-3) * (1 + (view.oblique_deg / _OBLIQUE_DEG) ** 4)) ** -2


def _gaze(views: Sequence[View]) -> Direction | None:
    """Errors are largely the driver's own, and shared, so the best camera's sigma stands."""
    seen = [(_weight(v.gaze.sigma_deg, v), v.gaze) for v in views if v.gaze]
    if not seen:
        return None
    _, best = max(seen, key=lambda pair: pair[0])
    total = sum(
        weight * gaze.vector
        for weight, gaze in seen
        if angle_deg(gaze.vector, best.vector)
        <= _DISAGREEMENT_SIGMAS * math.hypot(gaze.sigma_deg, best.sigma_deg)
    )
    return Direction(unit(best.vector * 1e-12 + total), best.sigma_deg)


def _head(views: Sequence[View]) -> HeadPose | None:
    seen = [(_weight(v.head.sigma_deg, v), v.head) for v in views if v.head]
    if not seen:
        return None
    _, best = max(seen, key=lambda pair: pair[0])
    agreeing = [(w, h) for w, h in seen if angle_deg(h.axes[:, 0], best.axes[:, 0]) < 20]
    total = sum(weight for weight, _ in agreeing)
    axes = sum((w / total * h.axes for w, h in agreeing), 0 * best.axes)
    position = sum((w / total * h.position for w, h in agreeing), 0 * best.position)
    return replace(best, axes=axes_along(axes[:, 0], axes[:, 1]), position=position)


def _openness(views: Sequence[View]) -> Estimate | None:
    seen = [(_weight(v.openness.sigma, v), v.openness) for v in views if v.openness]
    if not seen:
        return None
    total = sum(weight for weight, _ in seen)
    value = sum(weight * lids.value for weight, lids in seen) / total
    return Estimate(value, min(lids.sigma for _, lids in seen))


def fuse(views: Sequence[View]) -> View:
    if len(views) == 1:
        return views[0]
    placed = [view for view in views if view.calibrated] or views
    fitted = [view for view in placed if view.head and not view.is_trail] or placed
    with_eyes = [view for view in fitted if view.openness]
    # From above, lowered lids look shut. A camera that follows the gaze knows better.
    looking = [view for view in with_eyes if view.gaze]
    clearest = min(views, key=lambda view: (_TELLING.get(view.sighting, 0), view.oblique_deg))
    return replace(
        clearest,
        stamp_ns=max(view.stamp_ns for view in views),
        calibrated=placed[0].calibrated,
        head=_head(fitted),
        gaze=_gaze(with_eyes or fitted),
        # Lids count even from a camera that has not found straight ahead.
        openness=_openness(looking or with_eyes or views),
    )
