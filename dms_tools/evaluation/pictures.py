"""Scores on labelled pictures: of faces, for gaze or head pose, and of single eyes."""

from __future__ import annotations

import cv2
import numpy as np

from dms_core.geometry import FACING_FROM_OPTICAL, Array, yaw_pitch
from dms_core.measurements import Gaze
from dms_core.settings import Settings
from dms_decision.eyelids import openness
from dms_io.pictures import read_picture
from dms_perception import eye_crops
from dms_perception.eye_network import GAZE_REACH_SIGMAS, EyeNetwork
from dms_perception.patches import to_grey
from dms_perception.peer import Peer
from dms_tools.estimation import Stills
from dms_tools.evaluation import measures
from dms_tools.evaluation.labels import Labels, subject
from dms_tools.evaluation.measures import Figures, mean
from dms_tools.evaluation.systems import PRODUCT, with_peer_gaze
from dms_tools.progress import Progress

# Past these angles, sets that were posed by eye say little of where the head really pointed.
_HEAD_REACH_DEG = (75.0, 30.0)
_FACING = np.array([1.0, 0.0, 0.0])


def _measure(
    labels: Labels, settings: Settings, peer: Peer | None, progress: Progress
) -> dict[str, list[Gaze]]:
    stills = Stills(settings)
    seen: dict[str, list[Gaze]] = {}
    for done, row in enumerate(labels.rows, 1):
        frame, face, gaze = stills.measure(labels.file(row, "images"))
        seen.setdefault(PRODUCT, []).append(gaze)
        if peer:
            seen.setdefault(peer.name, []).append(with_peer_gaze(peer, frame, face, gaze))
        progress(done, len(labels.rows))
    return seen


def _angles(vectors: list[Array | None]) -> Array:
    nothing = (np.nan, np.nan)
    return np.array([nothing if v is None else yaw_pitch(FACING_FROM_OPTICAL @ v) for v in vectors])


def _gaze_figures(labels: Labels, seen: list[Gaze], states_sigma: bool) -> Figures:
    truth = labels.numbers("gaze_yaw_deg", "gaze_pitch_deg")
    raw = _angles([gaze.gaze.vector if gaze.gaze else None for gaze in seen])
    versions = {"": raw}
    if labels.has("subject"):
        people = [subject(row) for row in labels.rows]
        versions["personal_"] = measures.without_personal_offset(raw, truth, people)
    figures: Figures = {"pictures": len(seen), "measured_share": mean(~np.isnan(raw[:, 0]))}
    for axis, name in enumerate(("yaw", "pitch")):
        figures[f"{name}_slope"] = measures.slope(raw[:, axis], truth[:, axis])
        figures[f"{name}_bias_deg"] = mean(raw[:, axis] - truth[:, axis])
    errors = {prefix: measures.errors_deg(angles, truth) for prefix, angles in versions.items()}
    if states_sigma:
        figures["inside_90_region_share"] = mean(
            error <= GAZE_REACH_SIGMAS * gaze.gaze.sigma_deg
            for error, gaze in zip(errors[""], seen)
            if gaze.gaze
        )
    for prefix, angles in versions.items():
        figures[f"{prefix}nine_class_share"] = measures.nine_class_share(angles, truth)
    groups = labels.groups()
    for prefix, values in errors.items():
        figures.update(
            {f"{prefix}error_deg{name}": mean(values[rows]) for name, rows in groups.items()}
        )
    return figures


def score_gaze(
    labels: Labels, settings: Settings, peer: Peer | None, progress: Progress
) -> dict[str, Figures]:
    labels.numbers(
        "gaze_yaw_deg", "gaze_pitch_deg"
    )  # A bad label is reported before the long part.
    seen = _measure(labels, settings, peer, progress)
    return {name: _gaze_figures(labels, gazes, name == PRODUCT) for name, gazes in seen.items()}


def score_head(labels: Labels, settings: Settings, progress: Progress) -> Figures:
    truth = labels.numbers("head_yaw_deg", "head_pitch_deg")
    kept = np.flatnonzero((abs(truth) <= _HEAD_REACH_DEG).all(1))
    if not len(kept):
        return {"pictures": 0}
    labels.rows = [labels.rows[index] for index in kept]
    seen = _measure(labels, settings, None, progress)[PRODUCT]
    errors = abs(
        _angles([gaze.head.axes[:, 0] if gaze.head else None for gaze in seen]) - truth[kept]
    )
    figures: Figures = {"pictures": len(seen), "found_share": mean(~np.isnan(errors[:, 0]))}
    figures["pitch_error_deg"] = mean(errors[:, 1])
    figures.update(
        {f"yaw_error_deg{name}": mean(errors[rows, 0]) for name, rows in labels.groups().items()}
    )
    return figures


def _as_crop(picture: Array) -> Array:
    """The picture's whole width, and the middle of its height."""
    height, width = picture.shape[:2]
    size = (eye_crops.WIDTH, max(1, round(height * eye_crops.WIDTH / width)))
    shrunk = cv2.resize(to_grey(picture), size, interpolation=cv2.INTER_AREA)
    rows = np.arange(eye_crops.HEIGHT) + (len(shrunk) - eye_crops.HEIGHT) // 2
    return shrunk.take(rows, axis=0, mode="clip")


def score_eyes(labels: Labels, settings: Settings, progress: Progress) -> Figures:
    """Every picture is known to show an eye, so the lids are read even where it seems hidden."""
    truth = [row.flag("closed") for row in labels.rows]
    if None in truth:
        raise labels.rows[truth.index(None)].error("closed is empty")
    network = EyeNetwork(settings.gaze)
    closed: list[bool | None] = []
    where_seen: list[bool | None] = []
    for done, row in enumerate(labels.rows, 1):
        # Which eye it is goes unsaid, so it is read as both.
        crops = np.array([_as_crop(read_picture(labels.file(row, "images")))] * 2)
        for answers, reading in (
            (closed, network.read(crops, _FACING, known_to_show=True)),
            (where_seen, network.read(crops, _FACING)),
        ):
            share = None if reading is None else openness(reading.lid_gap_m).value
            answers.append(None if share is None else share <= settings.zone.closed_below)
        progress(done, len(truth))
    figures: Figures = {"pictures": len(truth)}
    for name, state in (("open", False), ("closed", True)):
        figures[f"{name}_recall_share"] = mean(
            x is state for x, y in zip(closed, truth) if y is state
        )
    for name, rows in labels.groups().items():
        recall = measures.mean_recall([closed[i] for i in rows], [truth[i] for i in rows])
        figures[f"balanced_share{name}"] = recall
    figures["seen_share"] = mean(answer is not None for answer in where_seen)
    figures["seen_and_right_share"] = measures.mean_recall(where_seen, truth)
    return figures
