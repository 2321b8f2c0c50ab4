"""What the eye network is asked to get right."""

from __future__ import annotations

from typing import Mapping

import torch
from torch import Tensor
from torch.nn import functional

from dms_perception.eye_network import REACH_SHARE
from dms_training.eye.network import Reading

_IRIS_SHOWS_MM = 1.2
_HIDDEN, _CLEAR = 0.25, 0.65  # shares of the eye that show
_TYPICAL_REACH = 0.15
# Shut eyes and hidden ones are the rarer kinds, but matter as much.
_SHUT_WEIGHT, _HIDDEN_WEIGHT = 6.0, 4.0
WEIGHTS = {
    "gaze": 6.0,
    "drift": 8.0,
    "gaze_reach": 4.0,
    "own_gaze": 2.0,
    "head": 2.0,
    "gap": 0.35,
    "gap_reach": 0.2,
    "visible": 0.8,
    "shut": 0.8,
    "keypoints": 0.5,
}


def _error(angles: Tensor, truth: Tensor) -> Tensor:
    """The chord from the true direction, whose length is about the angle between them."""
    yaw, pitch = angles.unbind(-1)
    vector = torch.stack([pitch.cos() * yaw.cos(), pitch.cos() * yaw.sin(), pitch.sin()], -1)
    return vector - truth


def _length(errors: Tensor) -> Tensor:
    return (errors.square().sum(-1) + 1e-5).sqrt()


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / (weights.sum() + 1e-3)


def _quantile_loss(reach: Tensor, miss: Tensor) -> Tensor:
    """Least when the right share of misses lies within reach."""
    excess = miss.detach() - reach
    return torch.maximum(REACH_SHARE * excess, (REACH_SHARE - 1) * excess)


def losses(reading: Reading, truth: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Rows come in pairs, each of one person."""
    visible = ((truth["clearness"] - _HIDDEN) / (_CLEAR - _HIDDEN)).clamp(0, 1)
    has_gaze = truth["gap_mm"] > _IRIS_SHOWS_MM
    looking = visible * has_gaze
    either = looking.amax(1).clamp(min=0.1) * has_gaze.any(1)
    gaze_error = _error(reading.gaze, truth["gaze"])
    gaze_miss = _length(gaze_error)
    # In a car each driver's own offset is learned, so what counts most is that it holds steady.
    drift = _length(gaze_error[::2] - gaze_error[1::2])
    # Pictures that cannot tell should not drown those that can.
    telling = (_TYPICAL_REACH / reading.gaze_reach.detach()).clamp(0.1, 2).sqrt()
    # A shut eye may read below zero, so that noise does not lift it open.
    gap = torch.where(truth["gap_mm"] > 0.01, reading.gap_mm, reading.gap_mm.clamp(min=-0.3))
    gap_miss = (gap - truth["gap_mm"]).abs()
    shut = (1.5 - truth["gap_mm"] / 1.8).clamp(0, 1)
    keypoint_miss = (reading.keypoints - truth["keypoints"]).abs().sum(3)
    return {
        "gaze": _mean(gaze_miss, either * telling),
        "drift": _mean(drift, (either * telling).reshape(-1, 2).prod(1)),
        "gaze_reach": _mean(_quantile_loss(reading.gaze_reach, gaze_miss), has_gaze.any(1)),
        "own_gaze": _mean(_length(_error(reading.own_gaze, truth["gaze"][:, None])), looking),
        "head": _length(_error(reading.head, truth["head"])).mean(),
        "gap": _mean(gap_miss, visible + 0.05),
        "gap_reach": _quantile_loss(reading.gap_reach_mm, gap_miss).mean(),
        "visible": functional.binary_cross_entropy_with_logits(
            -reading.visible_logit, 1 - visible, pos_weight=torch.tensor(_HIDDEN_WEIGHT)
        ),
        "shut": functional.binary_cross_entropy_with_logits(
            reading.shut_logit, shut, visible, pos_weight=torch.tensor(_SHUT_WEIGHT)
        ),
        "keypoints": _mean(keypoint_miss[..., 1], looking) / 3
        + _mean(keypoint_miss[..., [0, 2, 3, 4, 5]].mean(2), visible),
    }
