"""The eye network's layers. docs/eye_network.md describes its inputs and outputs."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from dms_perception.eye_crops import HEIGHT, WIDTH
from dms_training.eye.examples import KEYPOINTS

_FEATURES = 160
# Outputs are scaled so that the last layers work with numbers near 1.
_GAP_MM, _KEYPOINT_PX, _ANGLE = 5.0, 10.0, 0.4
_BLACK_LEVEL = 24.0
_LEAST_CONTRAST = 0.02  # Keeps a blank crop from being stretched into a pattern.


class Reading(NamedTuple):
    """Angles are yaw and pitch in radians, in the crops' axes. All rows are (face, eye, ...)."""

    gaze: Tensor
    gaze_reach: Tensor  # The truth lies within this angle nine times in ten.
    head: Tensor
    gap_mm: Tensor
    gap_reach_mm: Tensor
    visible_logit: Tensor
    shut_logit: Tensor
    # These two only help it to learn.
    own_gaze: Tensor
    keypoints: Tensor


def _convolution(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, size, stride, padding=1, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs))


class _Stage(nn.Module):
    """Halves the picture, then refines it with a residual pair."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.halve = _convolution(inputs, outputs, stride=2)
        self.first, self.second = _convolution(outputs, outputs), _convolution(outputs, outputs)

    def forward(self, picture: Tensor) -> Tensor:
        picture = self.halve(picture).relu_()
        return (self.second(self.first(picture).relu_()) + picture).relu_()


class EyeNetwork(nn.Module):
    """One set of layers reads both eyes: the right one is mirrored to look like a left one."""

    mirror: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            _convolution(1, 16, stride=2, size=4),
            nn.ReLU(inplace=True),
            _Stage(16, 32),
            _Stage(32, 64),
            _convolution(64, 96, stride=2),
            nn.ReLU(inplace=True),
            nn.Flatten(),
            nn.Linear(96 * (WIDTH // 16) * -(-HEIGHT // 16), _FEATURES, bias=False),
            nn.BatchNorm1d(_FEATURES),
            nn.ReLU(inplace=True),
        )
        # Lids and visibility come from one eye alone, so that they work on a lone crop too.
        self.alone = nn.Linear(_FEATURES, 6 + 2 * KEYPOINTS)
        self.together = nn.Sequential(
            nn.Linear(2 * _FEATURES + 2, 128),
            nn.ReLU(),
            nn.Linear(128, 96),
            nn.ReLU(),
            nn.Linear(96, 5),
        )
        self.register_buffer("mirror", torch.tensor([[-1.0, 1.0], [1.0, 1.0]]), persistent=False)

    def forward(self, eyes: Tensor, mesh_head: Tensor) -> Reading:
        """`eyes` is (face, 2, height, width) in grey levels, and `mesh_head` is (face, 2)."""
        eyes = torch.cat([eyes[:, :1].flip(3), eyes[:, 1:]], 1).reshape(-1, 1, HEIGHT, WIDTH)
        eyes = (eyes + _BLACK_LEVEL).log()  # so that a glint does not flatten a dim eye
        eyes = eyes - eyes.mean((2, 3), keepdim=True)
        eyes = eyes / (eyes.abs().mean((2, 3), keepdim=True) + _LEAST_CONTRAST)
        features = self.trunk(eyes).reshape(-1, 2, _FEATURES)
        head = mesh_head[:, None] * self.mirror / _ANGLE
        alone = self.alone(features)
        together = self.together(torch.cat([features, features.flip(1), 3 * head], 2))
        # Each eye has now given an answer for the pair; the mean is the same in a mirror.
        return Reading(
            gaze=(_ANGLE * self.mirror * together[..., :2]).mean(1),
            gaze_reach=_ANGLE * functional.softplus(together[..., 2].mean(1) - 1),
            head=(_ANGLE * self.mirror * (together[..., 3:] + head)).mean(1),
            gap_mm=_GAP_MM * (alone[..., 0] + 1),
            gap_reach_mm=2 * functional.softplus(alone[..., 1]),
            visible_logit=2 * alone[..., 2] + 2,
            shut_logit=2 * alone[..., 5] - 1,
            own_gaze=_ANGLE * self.mirror * alone[..., 3:5],
            keypoints=_KEYPOINT_PX
            * self.mirror[:, None]
            * alone[..., 6:].reshape(-1, 2, KEYPOINTS, 2),
        )
