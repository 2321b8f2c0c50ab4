"""Whether a network, as converted and loaded, still gives the answers that it should."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, Callable, Dict, Mapping, Sequence

import cv2
import numpy as np

from dms_core.geometry import Array

# The pictures are cut from the sample drive, at 1 s and 27 s.
FACE_FILE, EYES_FILE, OUTPUTS_FILE = (
    Path(__file__).with_name(f"reference_{name}")
    for name in ("face.png", "eyes.png", "outputs.json")
)
Answers = Dict[str, Array]
Probe = Callable[[Any], Answers]  # Runs a session on the reference pictures.

# Well above the rounding of half precision, and well below what could change a decision.
_TOLERANCES = {
    "box": 1.5,  # pixels
    "score": 0.3,  # a logit
    "mesh": 0.75,  # pixels
    "presence": 0.05,
    "gaze": 0.015,  # radians
    "gaze_reach": 0.015,
    "gap_mm": 0.25,
    "gap_reach_mm": 0.25,
    "visible": 0.05,
}
_MESH_STRIDE = 13  # Takes x, y and depth in turn.


def _face(session: Any, lowest: float) -> dict[str, Array]:
    picture = np.asarray(cv2.imread(str(FACE_FILE)))
    # Not OpenCV's resizing, which differs between its releases.
    picks = np.linspace(0, len(picture) - 1, session.get_inputs()[0].shape[-1]).astype(int)
    planes = picture[picks][:, picks, ::-1].transpose(2, 0, 1)[None] / 255
    return {"image": (lowest + (1 - lowest) * planes).astype(np.float32, order="C")}


def probe_detector(session: Any) -> Answers:
    boxes, scores = session.run(["boxes", "scores"], _face(session, -1.0))
    weights = np.exp(scores.ravel() - scores.max())
    return {"box": weights @ boxes[0] / weights.sum(), "score": scores.max((0, 1))}


def probe_mesh(session: Any) -> Answers:
    mesh, presence = session.run(["mesh", "presence"], _face(session, 0.0))
    return {"mesh": mesh.ravel()[::_MESH_STRIDE], "presence": np.tanh(presence.ravel() / 2) / 2}


def probe_eyes(session: Any) -> Answers:
    """On a pair of open eyes, and a pair of shut ones."""
    shape = session.get_inputs()[0].shape
    pairs = np.asarray(cv2.imread(str(EYES_FILE), cv2.IMREAD_GRAYSCALE), np.float32)
    names = ["gap_mm", "gap_reach_mm", "visible", "gaze", "gaze_reach"]
    ahead = np.zeros((1, 2), np.float32)
    opened, shut = (
        session.run(names, {"eyes": pair, "mesh_head": ahead}) for pair in pairs.reshape(2, *shape)
    )
    both = [np.append(*each) for each in zip(opened[:3], shut)]
    return dict(zip(names, [*both, *(each.ravel() for each in opened[3:])]))


def stored_answers(name: str) -> Answers:
    stored: Mapping[str, Sequence[float]] = json.loads(OUTPUTS_FILE.read_bytes())["networks"][name]
    return {output: np.array(values) for output, values in stored.items()}


def discrepancy(answers: Answers, expected: Answers) -> str:
    """Empty if they agree."""
    for name, values in expected.items():
        error = float(np.abs(answers[name] - values).max())
        if not error <= _TOLERANCES[name]:  # NaN fails this too.
            return f"its {name} is off by {error:.3g}, where {_TOLERANCES[name]:g} is allowed"
    return ""
