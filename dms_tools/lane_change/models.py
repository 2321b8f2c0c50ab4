"""The review's two methods, each fitted into an ONNX model that needs nothing else."""

from __future__ import annotations

import math
from typing import Callable, Mapping

import numpy as np
import onnx.parser
from onnx import numpy_helper
from sklearn.covariance import ledoit_wolf

from dms_core.geometry import Array
from dms_decision.lane_change import CLASSES, GLANCES, METADATA, OUTPUT, SCANPATH, SCANPATH_POINTS

# Some glances are never seen in a class, whose variance would then be nil.
_LEAST_VARIANCE = 0.1
_MOST_PER_CLASS = 300  # Each kept scanpath is compared five times a second.
_FAR = 1e12
_HEADER = '<ir_version: 8, opset_import: ["" : 16]>'  # What a Xavier's ONNX Runtime reads.

_NORMAL = """
normal (float[{size}] {input}) => (float[3] {output}) {{
    offsets = Sub({input}, means)
    whitened = MatMul(offsets, whitening)
    squares = ReduceSumSquare<axes = [1, 2], keepdims = 0>(whitened)
    likelihoods = Sub(log_scales, squares)
    {output} = Softmax(likelihoods)
}}"""
# The table of dynamic time warping is filled one antidiagonal at a time, for all scanpaths at once.
_NEIGHBOURS = """
neighbours (float[{points}, 2] {input}) => (float[3] {output}) {{
    query = Reshape({input}, query_shape)
    differences = Sub(query, scanpaths)
    squares = ReduceSumSquare<axes = [2], keepdims = 0>(differences)
    flat = Reshape(squares, flat_shape)
    padded = Concat<axis = 0>(flat, far)
    diagonals = Gather(padded, cells)
    last, before_last = Scan<num_scan_inputs = 1, body = step (newer, older, costs)
                                                          => (filled, kept) {{
        above = Gather(newer, shifted)
        corner = Gather(older, shifted)
        cheapest = Min(newer, above, corner)
        filled = Add(cheapest, costs)
        kept = Identity(newer)
    }}>(edge, origin, diagonals)
    distances = Gather(last, end)
    nearest, indices = TopK<largest = 0>(distances, neighbours)
    reach = ReduceMax(nearest)
    within = LessOrEqual(distances, reach)
    voters = Cast<to = 1>(within)
    votes = MatMul(voters, ballots)
    total = ReduceSum(votes)
    {output} = Div(votes, total)
}}"""


def _model(graph: str, constants: Mapping[str, Array]) -> onnx.ModelProto:
    model = onnx.parser.parse_model(_HEADER + graph)
    for name, values in constants.items():
        kind = np.float32 if values.dtype.kind == "f" else np.int64
        model.graph.initializer.append(numpy_helper.from_array(values.astype(kind), name))
    onnx.helper.set_model_props(model, METADATA)
    return model


def fit_normal(features: Array, classes: Array) -> onnx.ModelProto:
    """After Martin et al.: a multivariate normal for each class, all taken as equally likely."""
    groups = [features[classes == index].astype(float) for index in range(len(CLASSES))]
    means = np.array([group.mean(0) for group in groups])
    spread = np.sqrt(np.mean([group.var(0) for group in groups], 0) + means.var(0))
    spread[spread < 1e-6] = 1.0
    floor = _LEAST_VARIANCE * np.eye(len(spread))
    roots = [np.linalg.cholesky(ledoit_wolf(group / spread)[0] + floor) for group in groups]
    constants = {
        "means": means[:, None],
        "whitening": np.array([(np.linalg.inv(root) / spread).T for root in roots]) / math.sqrt(2),
        "log_scales": np.array([-np.log(root.diagonal()).sum() for root in roots]),
    }
    return _model(_NORMAL.format(size=len(spread), input=GLANCES, output=OUTPUT), constants)


def fit_neighbours(scanpaths: Array, classes: Array) -> onnx.ModelProto:
    """After Long et al.: the nearest scanpaths vote, each class with the same weight in all."""
    random, points = np.random.default_rng(0), SCANPATH_POINTS
    groups = (np.flatnonzero(classes == index) for index in range(len(CLASSES)))
    kept = np.concatenate([random.permutation(group)[:_MOST_PER_CLASS] for group in groups])
    ballots = np.eye(len(CLASSES))[classes[kept]]
    # Slot 0 of each antidiagonal is the table's border, and slot i + 1 is the query's point i.
    own = np.arange(-1, points)
    other = np.arange(2 * points - 1)[:, None] - own
    inside = (own >= 0) & (other >= 0) & (other < points)
    edge = np.full((points + 1, len(kept)), _FAR)
    constants = {
        "scanpaths": scanpaths[kept].transpose(1, 2, 0),
        "ballots": ballots / ballots.sum(0),
        "neighbours": np.array([round(math.sqrt(len(kept)))]),
        "query_shape": np.array([points, 1, 2, 1]),
        "flat_shape": np.array([points * points, -1]),
        "far": edge[:1],
        "cells": np.where(inside, own * points + other, points * points),
        "shifted": np.maximum(own, 0),
        "edge": edge,
        "origin": edge * (own >= 0)[:, None],
        "end": np.array(points),
    }
    return _model(_NEIGHBOURS.format(points=points, input=SCANPATH, output=OUTPUT), constants)


# Each method's input, and how it is fitted.
METHODS: dict[str, tuple[str, Callable[[Array, Array], onnx.ModelProto]]] = {
    "normal": (GLANCES, fit_normal),
    "dtw": (SCANPATH, fit_neighbours),
}
