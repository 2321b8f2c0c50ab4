"""Muon for a network's large weights and AdamW for the rest: it learns more from each batch.

PyTorch's own Muon works in bfloat16, which is ten times slower on processors that lack it.
"""

from __future__ import annotations

from typing import Mapping

import torch
from torch import Tensor, nn

_DECAY, _MOMENTUM = 0.08, 0.95
_LEAST_SIDE = 32
_NOISE_FLOOR = 0.002  # Directions weaker than this share of the whole are not raised in full.
_ADAM_RMS = 0.2  # the usual size of AdamW's steps, so that one rate serves both


def _evened(matrix: Tensor) -> Tensor:
    """The same directions, all of one strength. Its entries have an RMS of about 1."""
    if len(matrix) > matrix.shape[1]:
        return _evened(matrix.T).T
    # In single precision, the faint rows of dead units now and then make this give NaN.
    gram = (matrix @ matrix.T).double()
    floor = _NOISE_FLOOR**2 * gram.trace() + 1e-20
    powers, directions = torch.linalg.eigh(gram + floor * torch.eye(len(gram)))
    gains = (matrix.shape[1] / powers.clamp(min=floor)).sqrt()
    evened: Tensor = ((directions * gains) @ directions.T).float() @ matrix
    return evened


class Optimiser:
    def __init__(self, network: nn.Module) -> None:
        self._network = network
        self._large: list[tuple[Tensor, Tensor]] = []
        small = []
        for weight in network.parameters():
            if min(len(weight), weight[0].numel()) >= _LEAST_SIDE:
                self._large.append((weight, torch.zeros(weight.shape)))
            else:
                small.append(weight)
        self._adam = torch.optim.AdamW(small, betas=(0.9, 0.98), weight_decay=0, fused=True)

    def step(self, rate: float) -> None:
        """Applies the gradients, and clears them."""
        for weight, momentum in self._large:
            assert weight.grad is not None
            momentum.lerp_(weight.grad, 1 - _MOMENTUM)
            ahead = weight.grad.lerp(momentum, _MOMENTUM).flatten(1)
            change = _evened(ahead).reshape(weight.shape)
            weight.detach().mul_(1 - rate * _DECAY).sub_(change, alpha=rate * _ADAM_RMS)
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        self._network.zero_grad()

    def state(self) -> dict[str, Tensor]:
        adam = self._adam.state_dict()["state"]
        return {
            **{f"muon:{index}": momentum for index, (_, momentum) in enumerate(self._large)},
            **{f"adam:{index}:{key}": adam[index][key] for index in adam for key in adam[index]},
        }

    def restore(self, state: Mapping[str, Tensor]) -> None:
        for index, (_, momentum) in enumerate(self._large):
            momentum.copy_(state[f"muon:{index}"])
        adam = self._adam.state_dict()
        for path, tensor in state.items():
            if path.startswith("adam:"):
                _, number, key = path.split(":")
                adam["state"].setdefault(int(number), {})[key] = tensor
        self._adam.load_state_dict(adam)
