"""How well learned patterns tell driving glances from inattention: glance_patterns.py

The drivers are simulated gaze tracks. Their errors are sized after the eye network's on renders.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import roc_auc_score

from dms_core.geometry import direction
from dms_core.judgements import GlanceKind
from dms_core.measurements import CabinGaze, Direction
from dms_core.process import prepare_libraries
from dms_core.settings import Settings
from dms_core.stamps import to_ns
from dms_core.workers import workers
from dms_decision.zone_stage import ZoneStage

DRIVERS, FPS, LESSONS, TESTS = 40, 20, (6, 10, 20, 40), 120
# Mean seconds. The first three are from studies of drivers; the others are our estimates.
SIX = {
    **{"left_mirror": 1.1, "right_mirror": 0.75, "cluster": 0.62, "center_stack": 1.2},
    **{"rear_mirror": 0.8, "steering_wheel": 0.7},
}
# Euro NCAP's places that no driving calls for, with the phones beside the instruments.
ELSEWHERE = [
    *((-13, -50), (14, -45), (-18, -45), (-36, -43), (30, -27), (18, -22), (-23, -15)),
    *((-53, -23), (-53, -40), (-82, 4)),
]
_CAR_DEG, _GLANCE_DEG, _FRAME_DEG = 3.0, 2.2, 1.0  # errors: for each place, glance and frame


@dataclass
class Trial:
    kind: str  # one of the six, or "elsewhere", or "lingering" at one of the six
    by_geometry: str
    by_pattern: str
    misfits: dict[str, tuple[float, ...]]  # in all, by the series alone, and without it


class Driver:
    def __init__(self, seed: int) -> None:
        self.random, self.stage, self.frame = np.random.default_rng(seed), ZoneStage(Settings()), 0
        self.gain = self.random.normal(0.93, 0.08, 2)
        self.places = {z: self.seen(self.stage.cabin.centres[z]) for z in SIX}
        self.elsewhere = [self.seen(at) for at in ELSEWHERE]
        self.pace, self.gaze = np.exp(self.random.normal(0, 0.15)), np.zeros(2)

    def seen(self, at: tuple[float, float]) -> np.ndarray:
        return self.random.normal(self.gain * at, _CAR_DEG)

    def look(self, at: np.ndarray, seconds: float) -> list:
        aim, frames = self.random.normal(at, _GLANCE_DEG), []
        for _ in range(round(seconds * FPS)):
            self.frame += 1
            self.gaze += 0.7 * (aim - self.gaze)
            gaze = Direction(direction(*self.random.normal(self.gaze, _FRAME_DEG)), 4.5)
            blinks = self.random.random() < 0.03
            row = CabinGaze(to_ns(self.frame / FPS), None if blinks else gaze)
            frames.append(self.stage.step_table(row))
        return frames

    def check(self, zone: str) -> list:
        return self.look(self.places[zone], SIX[zone] * self.pace * self.random.lognormal(0, 0.22))

    def learn(self, rounds: int) -> None:
        """One glance in eight is not a check, and nothing says which."""
        for _ in range(rounds):
            for zone in SIX:
                self.look(np.zeros(2), 2.4)
                self.check(zone)
            self.look(np.zeros(2), 2.4)
            self.stray()

    def stray(self) -> tuple[str, list]:
        if self.random.random() < 0.7:
            at = self.elsewhere[self.random.integers(len(ELSEWHERE))]
            return "elsewhere", self.look(at, self.random.uniform(0.7, 3.0))
        at = self.places[self.random.choice(list(SIX))]
        fixations = self.random.uniform(0.5, 0.9, self.random.integers(3, 6))
        return "lingering", [frame for seconds in fixations for frame in self.look(at, seconds)]

    def trial(self, zone: str | None) -> Trial:
        # Too soon after the last to be learned from, so that a test teaches nothing.
        self.look(np.zeros(2), 0.6)
        finder = self.stage.finder
        before = finder.last_glance
        kind, frames = (zone, self.check(zone)) if zone else self.stray()
        zones = [frame.zone for frame in frames]
        verdicts = [f.glance for f in frames + self.look(np.zeros(2), 0.6) if f.glance]
        is_driving = verdicts and verdicts[-1].kind is GlanceKind.DRIVING
        misfits = (
            {} if finder.last_glance is before else finder.patterns.misfits(finder.last_glance)
        )
        return Trial(
            kind,
            max(sorted(set(zones)), key=zones.count),
            verdicts[-1].pattern if is_driving else "",
            {name: (m.total, m.shape, np.hypot(m.place, m.length)) for name, m in misfits.items()},
        )


def run(seed: int) -> list[list[Trial]]:
    driver, trials, learned = Driver(seed), [], 0
    for rounds in LESSONS:
        driver.learn(rounds - learned)
        learned = rounds
        trials.append([driver.trial(zone) for zone in [*SIX, *[None] * 6] * (TESTS // 12)])
    return trials


def report(rounds: int, trials: list[Trial]) -> None:
    real = np.array([trial.kind in SIX for trial in trials])

    def auc(which: int) -> float:
        """Of each of the six against all other glances, averaged, as in the paper."""
        scores = {z: [-t.misfits.get(z, (99,) * 3)[which] for t in trials] for z in SIX}
        return np.mean([roc_auc_score([t.kind == z for t in trials], scores[z]) for z in SIX])

    patterns = np.array([bool(trial.by_pattern) for trial in trials])
    geometry = np.array([trial.by_geometry in SIX for trial in trials])
    timed = geometry & np.array([bool(trial.misfits) for trial in trials])
    print(
        f"{rounds} glances a zone: patterns {np.mean(patterns == real):.1%} (checks "
        f"{patterns[real].mean():.1%}, inattention {1 - patterns[~real].mean():.1%}), AUC "
        f"{auc(0):.3f}, series alone {auc(1):.3f}, without it {auc(2):.3f}; geometry "
        f"{np.mean(geometry == real):.1%}, with a 2 s limit {np.mean(timed == real):.1%}"
    )


if __name__ == "__main__":
    prepare_libraries()
    with workers() as submit:
        drivers = [
            job.result() for job in [submit(run, seed) for seed in range(200, 200 + DRIVERS)]
        ]
    for index, lessons in enumerate(LESSONS):
        report(lessons, [trial for driver in drivers for trial in driver[index]])
