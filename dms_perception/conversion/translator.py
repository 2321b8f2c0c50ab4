"""Translates TFLite operators to ONNX. Stock converters fail on these models."""

from __future__ import annotations

from typing import Any, Callable, Mapping, Sequence

import numpy as np
import tflite

from dms_core.geometry import Array
from dms_perception.conversion import attention
from dms_perception.conversion.graph import Graph
from dms_perception.conversion.tflite_file import Operator, TfliteFile

_CHANNELS_FIRST = [0, 3, 1, 2]
_CHANNELS_LAST = [0, 2, 3, 1]


def to_onnx(content: bytes, outputs: Mapping[str, str]) -> bytes:
    """Keeps only `outputs`, which gives each new name the TFLite tensor that it stands for."""
    return _Translator(TfliteFile(content)).translate(outputs)


class _Translator:
    """Every computed 4-D tensor is held channels first, as ONNX wants; TFLite's are last."""

    def __init__(self, source: TfliteFile) -> None:
        self._source = source
        self._graph = Graph()
        self._values = {source.input: "image"}
        self._unpacked: dict[int, Array] = {}

    def translate(self, outputs: Mapping[str, str]) -> bytes:
        source, graph = self._source, self._graph
        rules: dict[str, Callable[[Operator], str]] = {
            "CONV_2D": self._convolution,
            "DEPTHWISE_CONV_2D": self._convolution,
            "PRELU": self._prelu,
            "PAD": self._pad,
            "MAX_POOL_2D": self._max_pool,
            "RESHAPE": self._reshape,
            "RESIZE_BILINEAR": self._resize,
            "STRIDED_SLICE": self._whole_slice,
            "RELU": lambda op: graph.add("Relu", *self._inputs(op)),
            "ADD": lambda op: self._activated(graph.add("Add", *self._inputs(op)), op),
            "MUL": lambda op: self._activated(graph.add("Mul", *self._inputs(op)), op),
            "CONCATENATION": lambda op: graph.add(
                "Concat", *self._inputs(op), axis=op.options.Axis()
            ),
            "DEPTH_TO_SPACE": lambda op: graph.add(
                "DepthToSpace", *self._inputs(op), blocksize=op.options.BlockSize()
            ),
            "Landmarks2TransformMatrix": lambda op: attention.patch_matrix(
                graph, self._first(op), op.options
            ),
            "TransformLandmarks": lambda op: attention.map_points(graph, *self._inputs(op)),
            "TransformTensorBilinear": self._sample_patch,
        }
        tensors = {name: source.outputs[tensor] for name, tensor in outputs.items()}
        for operator in source.operators_for(tensors.values()):
            if operator.kind in ("DEQUANTIZE", "DENSIFY"):
                self._unpacked[operator.output] = self._weights(operator.inputs[0])
            else:
                self._values[operator.output] = rules[operator.kind](operator)
        input_shape = [source.shape(source.input)[axis] for axis in _CHANNELS_FIRST]
        results = {name: (self._as_in_tflite(i), source.shape(i)) for name, i in tensors.items()}
        return bytes(graph.model(input_shape, results).SerializeToString())

    def _weights(self, index: int) -> Array:
        weights = self._unpacked.get(index, self._source.weights(index))
        assert weights is not None
        return weights.astype(np.float32) if weights.dtype == np.float16 else weights

    def _first(self, op: Operator) -> str:
        return self._values[op.inputs[0]]

    def _inputs(self, op: Operator) -> list[str]:
        return [self._values.get(i) or self._graph.floats(self._weights(i)) for i in op.inputs]

    def _as_in_tflite(self, index: int) -> str:
        if len(self._source.shape(index)) != 4:
            return self._values[index]
        return self._graph.add("Transpose", self._values[index], perm=_CHANNELS_LAST)

    def _activated(self, value: str, op: Operator) -> str:
        activation = op.options.FusedActivationFunction() if op.options else 0
        if activation == tflite.ActivationFunctionType.NONE:
            return value
        return self._graph.add({tflite.ActivationFunctionType.RELU: "Relu"}[activation], value)

    def _window(self, op: Operator, kernel: Sequence[int]) -> dict[str, Any]:
        strides = np.array([op.options.StrideH(), op.options.StrideW()])
        before = np.array(self._source.shape(op.inputs[0])[1:3])
        after = np.array(self._source.shape(op.output)[1:3])
        padding = np.maximum((after - 1) * strides + kernel - before, 0)
        pads = np.concatenate([padding // 2, padding - padding // 2])
        return {"kernel_shape": list(kernel), "strides": strides.tolist(), "pads": pads.tolist()}

    def _convolution(self, op: Operator) -> str:
        kernel, bias = self._weights(op.inputs[1]), self._weights(op.inputs[2])
        depthwise = op.kind == "DEPTHWISE_CONV_2D"
        kernel = kernel.transpose([3, 0, 1, 2] if depthwise else _CHANNELS_FIRST)
        result = self._graph.add(
            "Conv",
            self._first(op),
            self._graph.floats(kernel),
            self._graph.floats(bias),
            group=len(kernel) if depthwise else 1,
            **self._window(op, kernel.shape[2:]),
        )
        return self._activated(result, op)

    def _max_pool(self, op: Operator) -> str:
        kernel = [op.options.FilterHeight(), op.options.FilterWidth()]
        return self._graph.add("MaxPool", self._first(op), **self._window(op, kernel))

    # ONNX Runtime has no blocked-layout PRelu or Pad on x86, and would reorder the tensor twice
    # around each. Written as convolutions they stay in that layout, which halves the time.

    def _pointwise(self, value: str, kernel: Array, group: int = 1) -> str:
        weights = self._graph.floats(kernel[:, :, None, None])
        return self._graph.add("Conv", value, weights, group=group, kernel_shape=[1, 1])

    def _prelu(self, op: Operator) -> str:
        slopes = self._weights(op.inputs[1]).reshape(-1, 1)
        rectified = self._graph.add("Relu", self._first(op))
        leak = self._pointwise(self._first(op), slopes, len(slopes))
        return self._graph.add("Add", leak, self._pointwise(rectified, 1 - slopes, len(slopes)))

    def _pad(self, op: Operator) -> str:
        pads = self._weights(op.inputs[1])[_CHANNELS_FIRST]
        if pads.sum() != pads[1, 1]:
            return self._graph.add("Pad", self._first(op), self._graph.integers(pads.T.ravel()))
        channels = self._source.shape(op.inputs[0])[3]
        return self._pointwise(self._first(op), np.eye(channels + pads[1, 1], channels))

    def _reshape(self, op: Operator) -> str:
        shape = self._source.shape(op.output)
        result = self._graph.add(
            "Reshape", self._as_in_tflite(op.inputs[0]), self._graph.integers(shape)
        )
        if len(shape) != 4:
            return result
        return self._graph.add("Transpose", result, perm=_CHANNELS_FIRST)

    def _resize(self, op: Operator) -> str:
        assert op.options.HalfPixelCenters()
        before, after = self._source.shape(op.inputs[0]), self._source.shape(op.output)
        scales = self._graph.floats(np.divide(after, before)[_CHANNELS_FIRST])
        return self._graph.add("Resize", self._first(op), "", scales, mode="linear")

    def _whole_slice(self, op: Operator) -> str:
        assert self._source.shape(op.inputs[0]) == self._source.shape(op.output)
        return self._first(op)

    def _sample_patch(self, op: Operator) -> str:
        features, matrix = self._inputs(op)
        before, after = self._source.shape(op.inputs[0]), self._source.shape(op.output)
        return attention.sample_patch(self._graph, features, matrix, before[1:3], after[1:3])
