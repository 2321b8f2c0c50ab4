"""Reads the operators and weights out of a TFLite file."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Iterable

import numpy as np
import tflite
from flatbuffers import flexbuffers

from dms_core.geometry import Array

_DTYPES = {
    tflite.TensorType.FLOAT32: np.float32,
    tflite.TensorType.FLOAT16: np.float16,
    tflite.TensorType.INT32: np.int32,
}
_INDEX_VECTORS = {
    tflite.SparseIndexVector.Int32Vector: tflite.Int32Vector,
    tflite.SparseIndexVector.Uint16Vector: tflite.Uint16Vector,
    tflite.SparseIndexVector.Uint8Vector: tflite.Uint8Vector,
}
_OPTION_NAMES = {
    code: name for name, code in vars(tflite.BuiltinOptions).items() if isinstance(code, int)
}


@dataclass(frozen=True)
class Operator:
    kind: str
    inputs: list[int]
    output: int
    options: Any  # A TFLite options table, or a dict for a custom operator.


def _read_table(table_type: Any, table: Any) -> Any:
    typed = table_type()
    typed.Init(table.Bytes, table.Pos)
    return typed


class TfliteFile:
    """Tensors are known by their index."""

    def __init__(self, content: bytes) -> None:
        self._model = tflite.Model.GetRootAs(content, 0)
        self._graph = self._model.Subgraphs(0)
        self.input: int = self._graph.Inputs(0)
        self.outputs: dict[str, int] = {
            self._graph.Tensors(index).Name().decode(): index
            for index in self._graph.OutputsAsNumpy().tolist()
        }

    def shape(self, index: int) -> list[int]:
        tensor = self._graph.Tensors(index)
        return [tensor.Shape(axis) for axis in range(tensor.ShapeLength())]

    def weights(self, index: int) -> Array | None:
        """The values of a constant tensor."""
        tensor = self._graph.Tensors(index)
        buffer = self._model.Buffers(tensor.Buffer())
        if not buffer.DataLength():
            return None
        values: Array = buffer.DataAsNumpy().view(_DTYPES[tensor.Type()])
        shape = self.shape(index)
        if tensor.Sparsity() is None:
            return values.reshape(shape)
        # In these models only the last axis is compressed, row by row (CSR).
        axis = tensor.Sparsity().DimMetadata(len(shape) - 1)
        starts = _read_table(_INDEX_VECTORS[axis.ArraySegmentsType()], axis.ArraySegments())
        columns = _read_table(_INDEX_VECTORS[axis.ArrayIndicesType()], axis.ArrayIndices())
        counts = np.diff(starts.ValuesAsNumpy().astype(int))
        dense = np.zeros((len(counts), shape[-1]), values.dtype)
        dense[np.arange(len(counts)).repeat(counts), columns.ValuesAsNumpy()] = values
        return dense.reshape(shape)

    def operators_for(self, outputs: Iterable[int]) -> list[Operator]:
        """The operators that these tensors depend on, in running order."""
        needed, operators = set(outputs), []
        for position in reversed(range(self._graph.OperatorsLength())):
            stored = self._graph.Operators(position)
            if stored.Outputs(0) in needed:
                operators.append(self._operator(stored))
                needed.update(operators[-1].inputs)
        return operators[::-1]

    def _operator(self, stored: Any) -> Operator:
        code = self._model.OperatorCodes(stored.OpcodeIndex())
        kind = tflite.opcode2name(max(code.BuiltinCode(), code.DeprecatedBuiltinCode()))
        options = None
        if kind == "CUSTOM":
            kind = code.CustomCode().decode()
            if stored.CustomOptionsLength():
                options = flexbuffers.Loads(stored.CustomOptionsAsNumpy().tobytes())
        elif stored.BuiltinOptions() is not None:
            table_type = getattr(tflite, _OPTION_NAMES[stored.BuiltinOptionsType()])
            options = _read_table(table_type, stored.BuiltinOptions())
        return Operator(kind, stored.InputsAsNumpy().tolist(), stored.Outputs(0), options)
