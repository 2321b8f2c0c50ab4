"""Writes a trained eye network as the ONNX file that the product loads."""

from __future__ import annotations

import io
import warnings
from pathlib import Path
from typing import Mapping

import onnx
import torch
from torch import Tensor, nn

from dms_core.resources import written_atomically
from dms_perception.eye_crops import HEIGHT, WIDTH
from dms_perception.eye_network import INPUTS, METADATA, OUTPUTS
from dms_training.eye.network import EyeNetwork

_OPSET = 16  # What a Xavier's ONNX Runtime and TensorRT both read.


class _Product(nn.Module):
    def __init__(self, network: EyeNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, eyes: Tensor, mesh_head: Tensor) -> tuple[Tensor, ...]:
        read = self.network(eyes, mesh_head)
        gap_mm = read.gap_mm.relu() * torch.sigmoid(-2 * read.shut_logit)
        visible = read.visible_logit.sigmoid()
        return read.gaze, read.gaze_reach, read.head, gap_mm, read.gap_reach_mm, visible


def write_onnx(network: EyeNetwork, path: Path, recipe: Mapping[str, int]) -> None:
    content, inputs = io.BytesIO(), (torch.zeros(1, 2, HEIGHT, WIDTH), torch.zeros(1, 2))
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but it is the one that writes this opset.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            _Product(network).eval(),
            inputs,
            content,
            input_names=INPUTS,
            output_names=OUTPUTS,
            opset_version=_OPSET,
            dynamo=False,
        )
    model = onnx.load_from_string(content.getvalue())
    onnx.helper.set_model_props(model, {**METADATA, **{k: str(v) for k, v in recipe.items()}})
    with written_atomically(path) as partial:
        partial.write_bytes(model.SerializeToString())
