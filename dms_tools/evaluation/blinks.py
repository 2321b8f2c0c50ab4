"""Scores on clips whose blinks are labelled by frame."""

from __future__ import annotations

from bisect import bisect_left
from pathlib import Path

import numpy as np

from dms_core.settings import Settings
from dms_decision.blinks import BlinkCounter
from dms_io.inputs import open_input
from dms_io.tables import Table
from dms_tools.chain import Chain
from dms_tools.evaluation.labels import Labels
from dms_tools.evaluation.measures import Figures, count_overlaps
from dms_tools.progress import Progress


def _blinks(clip: Path, settings: Settings) -> list[tuple[int, int]]:
    """First and last frames. A closure that either end of the clip cuts off is left out."""
    counter, stamps, blinks = BlinkCounter(), [], []
    for step in Chain(settings).run(open_input(clip, settings).samples):
        if step.is_frame:
            stamps.append(step.decision.stamp_ns)
            began_ns = counter.step(step.decision.driver.attention)
            if began_ns is not None:
                blinks.append((bisect_left(stamps, began_ns), len(stamps) - 2))
    return blinks


def score_blinks(clips: Labels, settings: Settings, progress: Progress) -> Figures:
    table = Table(clips.table.path.with_name("blinks.csv"), key="file")
    table.require("first_frame", "last_frame")
    truth: dict[str | None, list[tuple[int, int]]] = {row.text("file"): [] for row in clips.rows}
    for row in table:
        if row.text("file") not in truth:
            raise row.error(f"clips.csv does not list {row.text('file')}")
        span = (round(row.required("first_frame")), round(row.required("last_frame")))
        truth[row.text("file")].append(span)
    counts = np.zeros((len(clips.rows), 3), int)
    for index, row in enumerate(clips.rows):
        found, real = _blinks(clips.file(row, "clips"), settings), truth[row.text("file")]
        counts[index] = len(real), len(found), count_overlaps(found, real)
        progress(index + 1, len(counts))
    figures: Figures = dict(zip(("blinks", "found", "matched"), counts.sum(0).tolist()))
    for name, rows in clips.groups().items():
        labelled, counted, matched = counts[rows].sum(0).tolist()
        figures[f"f1{name}"] = 2 * matched / (labelled + counted) if labelled + counted else None
    return figures
