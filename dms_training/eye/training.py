"""Trains the eye network on rendered examples. A run that is stopped resumes where it was."""

from __future__ import annotations

import logging
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Callable, ContextManager, Sequence

import numpy as np
import torch
from torch.utils.data import DataLoader

from dms_core.geometry import Array
from dms_core.resources import written_atomically
from dms_core.settings import ModelSettings
from dms_perception.model_store import load_models, model_folder
from dms_training.eye.batches import Batch, choose_pairs, make_batch
from dms_training.eye.examples import PER_PERSON, gather_examples
from dms_training.eye.export import write_onnx
from dms_training.eye.losses import WEIGHTS, losses
from dms_training.eye.network import EyeNetwork
from dms_training.optimiser import Optimiser

Progress = Callable[[int, int], None]

_PAIRS = 32
_PEAK_RATE, _WARM_UP = 3e-3, 0.02
# A last part of the training adds views from above and the side, where most errors are made.
_AWKWARD_FACES, _AWKWARD_STEPS, _GENTLER = 0.375, 0.27, 0.3
_CHECKPOINT_STEPS = 2000

_log = logging.getLogger("dms")


@dataclass(frozen=True)
class Recipe:
    seed: int
    faces: int
    steps: int


class _Batches:
    """Each step's batch depends on the seed and the step alone. Each set gives an equal part."""

    def __init__(self, sets: Sequence[Array], seed: int) -> None:
        self._sets, self._seed = sets, seed

    def __getitem__(self, step: int) -> Batch:
        random, pairs = np.random.default_rng([self._seed, step]), _PAIRS // len(self._sets)
        chosen = [each[choose_pairs(len(each), pairs, random)] for each in self._sets]
        return make_batch(np.concatenate(chosen), random)


def _save(path: Path, network: EyeNetwork, optimiser: Optimiser, step: int) -> None:
    state = {**network.state_dict(), **optimiser.state(), "step": torch.tensor(step)}
    with written_atomically(path) as partial, partial.open("wb") as file:
        np.savez(file, **{name: tensor.numpy() for name, tensor in state.items()})


def _resume(path: Path, network: EyeNetwork, optimiser: Optimiser) -> int:
    with np.load(path) as file:
        state = {name: torch.from_numpy(file[name]) for name in file}
    network.load_state_dict({name: state[name] for name in network.state_dict()})
    optimiser.restore(state)
    return int(state["step"])


def train(
    sets: Sequence[Array],
    recipe: Recipe,
    checkpoint: Path,
    progress: Progress,
    trained: EyeNetwork | None = None,
) -> EyeNetwork:
    """It goes on, more gently, from a network that is `trained` already."""
    torch.manual_seed(recipe.seed)
    network = trained or EyeNetwork().to(memory_format=torch.channels_last)
    peak_rate = _PEAK_RATE * (_GENTLER if trained else 1.0)
    optimiser = Optimiser(network)
    done = _resume(checkpoint, network, optimiser) if checkpoint.exists() else 0
    # One core prepares the batches, and the others learn from them.
    torch.set_num_threads(max(1, (os.cpu_count() or 1) - 1))
    steps = range(done + 1, recipe.steps + 1)
    loader = DataLoader(_Batches(sets, recipe.seed), None, sampler=steps, num_workers=1)
    for step, batch in zip(steps, loader):
        parts = losses(network(batch["eyes"], batch["mesh_head"]), batch)
        total = torch.stack([WEIGHTS[name] * loss for name, loss in parts.items()]).sum()
        if not total.isfinite():  # The checkpoint is still sound.
            raise FloatingPointError(f"the loss is {total.item()} at step {step}")
        torch.autograd.backward(total)
        share = step / recipe.steps
        optimiser.step(peak_rate * min(share / _WARM_UP, 1.005 - share))
        if step % _CHECKPOINT_STEPS == 0 or step == recipe.steps:
            _save(checkpoint, network, optimiser, step)
            _log.info("Step %d of %d: loss %.2f", step, recipe.steps, total.item())
        progress(step, recipe.steps)
    return network


def build(
    recipe: Recipe,
    folder: Path,
    out: Path,
    models: ModelSettings,
    progress_bar: Callable[[str], ContextManager[Progress]],
) -> None:
    faces = load_models(model_folder(models), upgrade=True)
    with progress_bar("rendering") as progress:
        examples = gather_examples(folder, faces, recipe.seed, recipe.faces, progress)
    checkpoint = folder / f"checkpoint-{recipe.seed}-{recipe.faces}-{recipe.steps}.npz"
    with progress_bar("training") as progress:
        network = train([examples], recipe, checkpoint, progress)
    count, steps = round(_AWKWARD_FACES * recipe.faces), round(_AWKWARD_STEPS * recipe.steps)
    last = Recipe(recipe.seed, max(PER_PERSON, count), max(1, steps))
    with progress_bar("rendering awkward views") as progress:
        awkward = gather_examples(folder, faces, last.seed, last.faces, progress, awkward=True)
    with progress_bar("training on both") as progress:
        checkpoint = checkpoint.with_name(f"awkward-{checkpoint.name}")
        network = train([examples, awkward], last, checkpoint, progress, network)
    write_onnx(network, out, asdict(recipe))
