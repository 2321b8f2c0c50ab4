"""Muon for a network's large weights and AdamW for the rest: it learns more from each batch."""

from __future__ import annotations

from typing import Mapping

import torch
from torch import Tensor, nn

_DECAY = 0.08
_LEAST_SIDE = 32


def _as_matrix(weight: Tensor) -> Tensor:
    """A view of the same memory, since Muon takes only matrices. Kernels are channels-last."""
    return weight.movedim(1, -1).reshape(len(weight), -1)


class Optimiser:
    def __init__(self, network: nn.Module) -> None:
        self._network = network
        self._large: list[tuple[Tensor, Tensor]] = []
        small = []
        for weight in network.parameters():
            if weight.ndim > 1 and min(_as_matrix(weight).shape) >= _LEAST_SIDE:
                self._large.append((weight, _as_matrix(weight.detach())))
            else:
                small.append(weight)
        matrices = [matrix for _, matrix in self._large]
        self._parts = {
            "muon": torch.optim.Muon(matrices, weight_decay=_DECAY, adjust_lr_fn="match_rms_adamw"),
            "adam": torch.optim.AdamW(small, betas=(0.9, 0.98), weight_decay=0, fused=True),
        }

    def step(self, rate: float) -> None:
        """Applies the gradients, and clears them."""
        for weight, matrix in self._large:
            assert weight.grad is not None
            matrix.grad = _as_matrix(weight.grad)
        for part in self._parts.values():
            part.param_groups[0]["lr"] = rate
            part.step()
        self._network.zero_grad()

    def state(self) -> dict[str, Tensor]:
        return {
            f"{name}:{index}:{key}": tensor
            for name, part in self._parts.items()
            for index, tensors in part.state_dict()["state"].items()
            for key, tensor in tensors.items()
        }

    def restore(self, state: Mapping[str, Tensor]) -> None:
        for name, part in self._parts.items():
            saved = part.state_dict()
            for path, tensor in state.items():
                if path.startswith(f"{name}:"):
                    _, index, key = path.split(":")
                    saved["state"].setdefault(int(index), {})[key] = tensor
            part.load_state_dict(saved)
