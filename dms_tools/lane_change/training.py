"""`dms train lane-change`: scores both methods on drives that they did not see, and keeps one."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

import numpy as np

from dms_core.errors import InputError
from dms_core.judgements import LaneChange, label
from dms_core.onnx_session import open_session
from dms_core.resources import written_atomically
from dms_core.settings import Settings
from dms_decision.lane_change import CLASSES, IntentModel
from dms_tools.evaluation.measures import Figures
from dms_tools.lane_change.examples import Example, find_drives, read_examples
from dms_tools.lane_change.models import METHODS
from dms_tools.progress import Progress

BASELINE = "any mirror glance"
_MOST_FOLDS = 50
_LEAST_PER_CLASS = 3


@dataclass(frozen=True)
class Outcome:
    method: str
    drives: int
    scores: dict[str, Figures]


def _fit(method: str, examples: Sequence[Example]) -> bytes:
    name, fit = METHODS[method]
    usable = [(each.inputs[name], CLASSES.index(each.truth)) for each in examples if each.inputs]
    classes = np.array([index for _, index in usable], int)
    for kind, count in zip(CLASSES, np.bincount(classes, minlength=len(CLASSES))):
        if count < _LEAST_PER_CLASS:
            what = "keeping the lane" if kind is LaneChange.KEEP else f"'lane change {label(kind)}'"
            raise InputError(
                f"too few examples of {what}: it takes {_LEAST_PER_CLASS} besides any one drive's"
            )
    return bytes(fit(np.array([inputs for inputs, _ in usable]), classes).SerializeToString())


def _held_out(method: str, drives: Sequence[Sequence[Example]]) -> list[LaneChange]:
    answers: dict[int, list[LaneChange]] = {}
    for fold in range(min(len(drives), _MOST_FOLDS)):
        held = range(fold, len(drives), _MOST_FOLDS)
        others = [each for index, drive in enumerate(drives) if index not in held for each in drive]
        model = IntentModel(open_session(_fit(method, others)))
        answers.update({i: [model.judge(each.inputs).change for each in drives[i]] for i in held})
    return [answer for index in sorted(answers) for answer in answers[index]]


def _by_mirrors(example: Example) -> LaneChange:
    """The side of the last side mirror. The rear mirror names none, and so counts as left."""
    sides = [zone.startswith("right") for zone in example.mirrors if not zone.startswith("rear")]
    if not example.mirrors:
        return LaneChange.KEEP
    return LaneChange.RIGHT if sides and sides[-1] else LaneChange.LEFT


def _score(examples: Sequence[Example], answers: Sequence[LaneChange]) -> Figures:
    """No answer announces no change, so it is right only where the lane was kept."""
    truth = np.array([each.truth for each in examples])
    said = np.array([answer or LaneChange.KEEP for answer in answers])
    recalls = {label(kind): float((said[truth == kind] == kind).mean()) for kind in CLASSES}
    noticed = float((said[truth != LaneChange.KEEP] != LaneChange.KEEP).mean())
    return {
        **{f"examples {label(kind)}": int((truth == kind).sum()) for kind in CLASSES},
        "unanswered": sum(not answer for answer in answers),
        **{f"recall_share {name}": recall for name, recall in recalls.items()},
        "balanced_share three classes": sum(recalls.values()) / len(recalls),
        "balanced_share change or keep": (noticed + recalls["keep"]) / 2,
    }


def train(
    data: Path, out: Path, method: str | None, settings: Settings, progress: Progress
) -> Outcome:
    """With no `method`, it keeps the one that did better on the drives held out."""
    if method not in (None, *METHODS):
        raise InputError(f"there is no method named '{method}'; expected {' or '.join(METHODS)}")
    tables, drives = find_drives(data), []
    for table in tables:
        drives.append(read_examples(table, settings))
        progress(len(drives), len(tables))
    examples = [each for drive in drives for each in drive]
    scores = {name: _score(examples, _held_out(name, drives)) for name in METHODS}
    method = method or max(
        scores, key=lambda name: scores[name]["balanced_share three classes"] or 0
    )
    scores[BASELINE] = _score(examples, [_by_mirrors(each) for each in examples])
    with written_atomically(out) as partial:
        partial.write_bytes(_fit(method, examples))
    return Outcome(method, len(drives), scores)
