"""Fits a profile to a driver's labelled glances."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass
from typing import Sequence

import numpy as np

from dms_core.errors import InputError
from dms_core.geometry import Array, angle_deg
from dms_core.judgements import UNKNOWN_ZONE
from dms_core.measurements import TYPICAL_LID_GAP_M
from dms_core.settings import Settings
from dms_decision.cabin import Angles, Cabin, load_cabin
from dms_decision.posture import Posture
from dms_decision.profile import CameraProfile, Features, Guided, GuidedGlance, Profile
from dms_decision.steady_zone import confidence_ratio
from dms_decision.zone_classifier import FEATURES, SAME_SEAT_M
from dms_tools.calibration import classifiers
from dms_tools.calibration.classifiers import Example
from dms_tools.calibration.examples import Seen, examples_of, middle, usual_posture
from dms_tools.calibration.prompts import Label
from dms_tools.calibration.scores import ZoneScores
from dms_tools.progress import Progress, unwatched

_GOOD_RECALL, _LEAST_GLANCES = 0.9, 2
# Below these, the labels are not where the driver looked, and geometry alone is safer.
_LEAST_STRICT, _LEAST_TWO_CLASS = 0.6, 0.85
_SAME_AHEAD_DEG = 6.0
_FURTHEST_DEG = 40.0  # No car has a zone this far from where the cabin file puts it.


@dataclass(frozen=True)
class Trial:
    """One classifier's chances for each frame, cross-validated."""

    method: str
    features: Features
    zones: list[str]
    truth: list[str]
    chances: Array

    def scores(self, cabin: Cabin, least_ratio: float = 1.0) -> ZoneScores:
        sure = (confidence_ratio(self.chances) >= least_ratio) & self.chances.any(1)
        named = np.where(sure, np.array(self.zones)[self.chances.argmax(1)], UNKNOWN_ZONE)
        return ZoneScores(cabin, self.truth, named.tolist())

    @property
    def merit(self) -> tuple[float, float]:
        """The share that is right to the nearest point, and then how surely."""
        real = np.array(self.zones) == np.array(self.truth)[:, None]
        right = real[np.arange(len(real)), self.chances.argmax(1)].mean()
        return round(float(right), 2), -float(np.square(self.chances - real).sum(1).mean())


@dataclass(frozen=True)
class Outcome:
    cabin: Cabin
    trials: list[Trial]  # the best first
    to_repeat: list[str]
    problem: str | None  # why the profile is not fit to keep
    profile: Profile


def compare(examples: Sequence[Example], progress: Progress = unwatched) -> list[Trial]:
    zones = sorted({each.zone for each in examples})
    truth = [each.zone for each in examples for _ in each.angles]
    trials: list[Trial] = []
    for method in classifiers.METHODS:
        for features in FEATURES:
            chances = classifiers.cross_validate(method, features, examples)
            trials.append(Trial(method, features, zones, truth, chances))
            progress(len(trials), len(classifiers.METHODS) * len(FEATURES))
    return sorted(trials, key=lambda trial: trial.merit, reverse=True)


def _cameras(seen: Seen, labels: Sequence[Label], cabin: Cabin) -> list[CameraProfile | None]:
    cameras = range(max(camera for camera, _ in seen) + 1)
    postures = [usual_posture(seen, camera, labels, cabin) for camera in cameras]
    lids = {"lid_gap_m": TYPICAL_LID_GAP_M, "lids_seen_s": 0.0}  # Only driving shows their usual.
    return [
        CameraProfile(posture=each.rows.round(5).tolist(), guided=True, **lids) if each else None
        for each in postures
    ]


def _posture(profile: Profile) -> Posture | None:
    first = profile.cameras[0] if profile.cameras else None
    return Posture(np.array(first.posture)) if first else None


def _has_moved(before: Profile, now: Posture) -> bool:
    then = _posture(before)
    if not (then and before.guided) or angle_deg(then.gaze, now.gaze) > _SAME_AHEAD_DEG:
        return True
    return math.dist(now.camera_m, before.guided.camera_m) > SAME_SEAT_M


def _problem(cabin: Cabin, scores: ZoneScores, places: dict[str, Angles]) -> str | None:
    if scores.strict < _LEAST_STRICT or scores.two_class < _LEAST_TWO_CLASS:
        return "too few glances were told apart; did the driver follow the prompts or labels?"
    astray = [
        zone for zone, at in places.items() if math.dist(at, cabin.centres[zone]) > _FURTHEST_DEG
    ]
    if astray:
        return (
            f"the glances at {', '.join(astray)} went elsewhere; check the labels and driver.side"
        )
    return None


def calibrate(
    seen: Seen,
    labels: Sequence[Label],
    settings: Settings,
    before: Profile | None = None,
    amend: bool = False,
    progress: Progress = unwatched,
) -> Outcome:
    """To `amend` is to replace only the zones of these labels in the calibration of `before`."""
    cabin = load_cabin(settings)
    profile = Profile(
        side=settings.driver.side,
        zones=list(cabin.named),
        cameras=_cameras(seen, labels, cabin),
        glances=before.glances if before else {},
    )
    posture = _posture(profile)
    if posture is None:
        raise InputError(f"the driver's eyes were not seen at rest on '{cabin.ahead.name}'")
    earlier = before.guided if before and amend else None
    if before and earlier:
        if _has_moved(before, posture):
            raise InputError("the seat or the camera has moved since; calibrate every zone again")
        profile = profile.model_copy(update={"cameras": before.cameras})
    examples, places = examples_of(seen, labels, settings, profile)
    if earlier:
        examples += [
            Example(g.zone, np.array(g.angles)) for g in earlier.glances if g.zone not in places
        ]
        places = {**earlier.places, **places}
    glances = Counter(each.zone for each in examples)
    if len(glances) < 2:
        raise InputError("a calibration needs glances at two zones at least")

    trials = compare(examples, progress)
    best, scores = trials[0], trials[0].scores(cabin)
    guided = Guided(
        method=best.method,
        features=best.features,
        aims={z: middle([middle(e.angles) for e in examples if e.zone == z]) for z in best.zones},
        places=places,
        camera_m=earlier.camera_m if earlier else posture.camera_m.round(4).tolist(),
        glances=[GuidedGlance(zone=e.zone, angles=e.angles.round(2).tolist()) for e in examples],
        model=classifiers.to_onnx(classifiers.fit(best.method, best.features, examples)),
    )
    asked = {label.zone for label in labels} | set(glances)
    to_repeat = [
        zone
        for zone in cabin.named
        if zone in asked
        and (glances[zone] < _LEAST_GLANCES or scores.share(zone, zone) < _GOOD_RECALL)
    ]
    profile = profile.model_copy(update={"guided": guided})
    return Outcome(cabin, trials, to_repeat, _problem(cabin, scores, places), profile)
