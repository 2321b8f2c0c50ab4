"""The arithmetic of the scores. Angles are rows of yaw and pitch in degrees, NaN where missing."""

from __future__ import annotations

from typing import Any, Dict, Iterable, Mapping, Sequence, Union

import numpy as np

from dms_core.geometry import Array, angle_deg, direction

# A measure's name, and its value; None where it cannot be had.
Figures = Dict[str, Union[float, int, None]]

_CLASS_EDGES_DEG = ((-7.5, 7.5), (-5.0, 5.0))


def mean(values: Iterable[Any]) -> float | None:
    """Of those that are not NaN."""
    numbers = np.fromiter(values, float)
    numbers = numbers[~np.isnan(numbers)]
    return float(numbers.mean()) if len(numbers) else None


def errors_deg(measured: Array, truth: Array) -> Array:
    errors = [angle_deg(direction(*a), direction(*b)) for a, b in zip(measured, truth)]
    return np.where(np.isnan(measured[:, 0]), np.nan, errors)


def without_personal_offset(measured: Array, truth: Array, subjects: Sequence[str]) -> Array:
    """Takes from each row the mean error of that person's other rows."""
    errors, found = np.nan_to_num(measured - truth), ~np.isnan(measured[:, 0])
    _, person = np.unique(subjects, return_inverse=True)
    sums = np.column_stack([np.bincount(person, axis) for axis in errors.T])[person]
    others = (np.bincount(person, found)[person] - 1)[:, None]
    return measured - np.where(others > 0, (sums - errors) / np.maximum(others, 1), np.nan)


def slope(measured: Array, truth: Array) -> float | None:
    """Of the least-squares line through one angle against its truth."""
    found = ~np.isnan(measured)
    if len(set(truth[found])) < 2:
        return None
    return float(np.polyfit(truth[found], measured[found], 1)[0])


def nine_classes(angles: Array) -> Array:
    """Left, centre or right, by down, level or up, numbered from 0."""
    across, up = (np.digitize(angles[:, axis], _CLASS_EDGES_DEG[axis]) for axis in (0, 1))
    return 3 * across + up


def nine_class_share(measured: Array, truth: Array) -> float | None:
    """A missing gaze is wrong."""
    return mean(~np.isnan(measured[:, 0]) & (nine_classes(measured) == nine_classes(truth)))


def mean_recall(measured: Sequence[object], truth: Sequence[object]) -> float | None:
    pairs = list(zip(measured, truth))
    return mean(mean(got == kind for got, real in pairs if real == kind) for kind in set(truth))


def count_overlaps(found: Iterable[tuple[int, int]], truth: Iterable[tuple[int, int]]) -> int:
    """How many spans, ends included, can be paired off with one that they overlap."""
    waiting, pairs = sorted(truth, reverse=True), 0
    for first, last in sorted(found):
        while waiting and waiting[-1][1] < first:
            waiting.pop()
        if waiting and waiting[-1][0] <= last:
            waiting.pop()
            pairs += 1
    return pairs


def grouped(groups: Mapping[str, Sequence[str | None]]) -> dict[str, Array]:
    """The rows of each group, under a name such as ` [glasses 1]`. The empty name has them all."""
    rows = {"": np.arange(len(next(iter(groups.values()))))}
    for column, labels in groups.items():
        kinds = sorted({label for label in labels if label is not None})
        if len(kinds) > 1:
            rows.update(
                {f" [{column} {kind}]": np.flatnonzero(np.array(labels) == kind) for kind in kinds}
            )
    return rows
