import csv
import itertools
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

from dms_core.configuration import settings_from
from dms_core.geometry import direction, rotation
from dms_core.judgements import label
from dms_core.measurements import CabinGaze, Direction
from dms_core.stamps import to_ns, to_seconds
from dms_core.vehicle import KMH, VehicleState
from dms_io.recording import stamp_order
from dms_io.video import VideoWriter
from dms_tools.chain import Chain

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "dms_sim" / "sample"

ROAD, MIRROR, LAP = (0, 0), (39, -12), (-8, -50)
CLUSTER, STACK, LEFT_WINDOW, RIGHT_WINDOW = (-3, -23), (-32, -20), (70, 0), (-75, 0)
CLOSED, HIDDEN, NO_FRAMES = "closed", "hidden", "no frames"

at_each_rate = pytest.mark.parametrize("fps", [10, 30, 60])


def read_rows(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_video(path, images, fps=20):
    with closing(VideoWriter(path, nominal_fps=fps)) as writer:
        for index, image in enumerate(images):
            writer.write(to_ns(index / fps), image)
    return path


def filmed(images):
    """With a sensor's noise, without which a repeated picture is a frozen camera."""
    random = np.random.default_rng(0)
    return [
        np.clip(image + random.normal(0, 2, image.shape), 0, 255).astype(np.uint8)
        for image in images
    ]


def near(*times):
    return pytest.approx(list(times), abs=0.15)


def head_only(yaw, pitch):
    """The face is tracked, but not the eyes."""
    return {"gaze": None, "eye_openness": None, "face": True, "head_axes": rotation(yaw, pitch)}


def gaze_row(stamp_ns, doing, sigma=3.0):
    """`doing` may also be fields to change in a look at the road."""
    if isinstance(doing, dict):
        return replace(gaze_row(stamp_ns, ROAD, sigma), **doing)
    if doing in (CLOSED, HIDDEN):
        return CabinGaze(stamp_ns, eye_openness=0.0 if doing == CLOSED else None, has_lids=True)
    return CabinGaze(stamp_ns, Direction(direction(*doing), sigma), None, 1.0, True)


@dataclass
class Outcome:
    events: list
    decisions: list

    def of(self, kind):
        return [event for event in self.events if label(event.type) == kind]

    def starts(self, kind):
        return [to_seconds(event.start_ns) for event in self.of(kind)]

    def ends(self, kind):
        return [to_seconds(event.end_ns) for event in self.of(kind)]

    def levels(self, kind):
        return [label(event.level) for event in self.of(kind)]

    @property
    def alarms(self):
        return {label(event.type) for event in self.events if event.level.is_alarm}

    def told(self):
        """Each change in what the driver is told, as its time and "level type"."""
        changes = itertools.groupby(self.decisions, lambda decision: decision.warning)
        firsts = [next(same) for _, same in changes][1:]
        words = [f"{label(d.warning.level)} {label(d.warning.type)}" for d in firsts]
        times = [to_seconds(decision.stamp_ns) for decision in firsts]
        return times, [word.replace("log none", "none") for word in words]

    def at(self, t):
        return [decision for decision in self.decisions if decision.stamp_ns <= to_ns(t)][-1]

    def readiness(self, t):
        return label(self.at(t).readiness.state)

    def warning(self, t):
        return label(self.at(t).warning.type)


def drive(*story, fps=30, kmh=50, signs=(), sigma=3.0, policy="euro_ncap", settings=(), **car):
    """`story` is pairs of seconds and what the driver does, and dicts of what the car then reports.

    `kmh` may be a function of time.
    """
    samples, start, car = list(signs), 0.0, {"kmh": kmh, **car}
    for part in story:
        if isinstance(part, dict):
            car.update(part)
            continue
        seconds, doing = part
        kmh, reported = car["kmh"], {name: value for name, value in car.items() if name != "kmh"}
        for frame in range(round(start * fps), round((start + seconds) * fps)):
            stamp_ns = to_ns(frame / fps)
            speed = kmh(frame / fps) if callable(kmh) else kmh
            if speed is not None:
                samples.append(VehicleState(stamp_ns, speed * KMH, **reported))
            if doing != NO_FRAMES:
                samples.append(gaze_row(stamp_ns, doing, sigma))
        start += seconds
    chain = Chain(settings_from({"warnings.policy": policy, **dict(settings)}))
    decisions = [step.decision for step in chain.run(sorted(samples, key=stamp_order))]
    changes = [event for decision in decisions for event in decision.events] + [
        *chain.finish().events
    ]
    return Outcome(list({event.id: event for event in changes}.values()), decisions)
