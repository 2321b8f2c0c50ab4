"""Fits zone classifiers with scikit-learn, compares them by glance, and exports one."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import Any, Callable, Sequence

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from dms_core.geometry import Array
from dms_decision.profile import Features
from dms_decision.zone_classifier import FEATURES, INPUT

_PER_GLANCE = 24
# A glance's frames share one error, so each is scattered as the next glance there would be.
_SCATTER_DEG = (2.0, 2.0, 4.0, 4.0)
_KERNEL_DEG = 14.0
_MOST_FOLDS = 5
_OPSETS = {"": 16, "ai.onnx.ml": 1}  # What a Xavier's ONNX Runtime reads.
METHODS: dict[str, Callable[[], Any]] = {
    "knn": lambda: KNeighborsClassifier(15),
    "forest": lambda: RandomForestClassifier(60, min_samples_leaf=3, random_state=0),
    "svm": lambda: SVC(C=2.0, gamma=0.5 / _KERNEL_DEG**2, probability=True, random_state=0),
}


@dataclass(frozen=True)
class Example:
    """One glance."""

    zone: str
    angles: Array  # for each frame, the yaw and pitch of the gaze and then of the head


def fit(method: str, features: Features, examples: Sequence[Example]) -> Any:
    """The model's classes are the zones' names, sorted."""
    random = np.random.default_rng(0)
    rows = np.vstack([random.choice(each.angles, _PER_GLANCE) for each in examples])
    rows = random.normal(rows, _SCATTER_DEG)[:, FEATURES[features]].astype(np.float32)
    zones = np.repeat([each.zone for each in examples], _PER_GLANCE)
    with warnings.catch_warnings():
        # The successor of the SVM's `probability` does not export to one ONNX operator.
        warnings.simplefilter("ignore", FutureWarning)
        return METHODS[method]().fit(rows, zones)


def cross_validate(method: str, features: Features, examples: Sequence[Example]) -> Array:
    """Each frame's chances for the sorted zones, from a model that saw no frame of its glance."""
    zones, seen, folds = (
        sorted({each.zone for each in examples}),
        dict.fromkeys((each.zone for each in examples), 0),
        [],
    )
    for each in examples:
        folds.append(seen[each.zone] % _MOST_FOLDS)
        seen[each.zone] += 1
    frames = np.vstack([each.angles for each in examples])[:, FEATURES[features]]
    frame_folds = np.repeat(folds, [len(each.angles) for each in examples])
    chances = np.zeros((len(frames), len(zones)))
    for fold in set(folds):
        others = [each for each, its_fold in zip(examples, folds) if its_fold != fold]
        if len({each.zone for each in others}) > 1:
            model, held_out = fit(method, features, others), frame_folds == fold
            columns = [zones.index(zone) for zone in model.classes_]
            chances[np.ix_(held_out, columns)] = model.predict_proba(frames[held_out])
    return chances


def to_onnx(model: Any) -> bytes:
    from skl2onnx import convert_sklearn
    from skl2onnx.common.data_types import FloatTensorType

    inputs = [(INPUT, FloatTensorType([None, model.n_features_in_]))]
    options = {"zipmap": False}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)
        exported = convert_sklearn(model, "zones", inputs, target_opset=_OPSETS, options=options)
    return bytes(exported.SerializeToString())
