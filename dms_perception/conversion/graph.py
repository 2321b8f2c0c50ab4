"""An ONNX graph under construction."""

from __future__ import annotations

from typing import Any, Mapping, Sequence

import numpy as np
import onnx
from onnx import helper, numpy_helper

# The newest that the Xavier's ONNX Runtime and TensorRT load, and the first with GridSample.
_OPSET = 16
_IR_VERSION = 8


class Graph:
    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def floats(self, values: Any) -> str:
        return self._constant(np.asarray(values, np.float32))

    def integers(self, values: Any) -> str:
        return self._constant(np.asarray(values, np.int64))

    def _constant(self, values: Any) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(values, name))
        return name

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        """Appends a node and returns the name of its result."""
        name = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def model(
        self, input_shape: Sequence[int], outputs: Mapping[str, tuple[str, Sequence[int]]]
    ) -> onnx.ModelProto:
        """`outputs` gives each public name its value and shape. The input is named `image`."""
        kind = onnx.TensorProto.FLOAT
        exits = [helper.make_node("Identity", [v], [name]) for name, (v, _) in outputs.items()]
        graph = helper.make_graph(
            self._nodes + exits,
            "face",
            [helper.make_tensor_value_info("image", kind, input_shape)],
            [helper.make_tensor_value_info(name, kind, s) for name, (_, s) in outputs.items()],
            self._constants,
        )
        opsets = [helper.make_opsetid("", _OPSET)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        onnx.checker.check_model(model)
        return model
