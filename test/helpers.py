import csv
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from dms_core.geometry import direction
from dms_core.judgements import label
from dms_core.measurements import CabinGaze, Direction
from dms_core.settings import Settings
from dms_core.stamps import to_ns, to_seconds
from dms_core.vehicle import KMH, VehicleState
from dms_io.recording import stamp_order
from dms_io.video import VideoWriter
from dms_tools.chain import Chain

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "dms_sim" / "sample"

ROAD, MIRROR, LAP = (0, 0), (39, -12), (-8, -50)
CLOSED, HIDDEN, NO_FRAMES = "closed", "hidden", "no frames"


def read_rows(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_video(path, images, fps=20):
    with closing(VideoWriter(path, nominal_fps=fps)) as writer:
        for index, image in enumerate(images):
            writer.write(to_ns(index / fps), image)
    return path


def gaze_row(stamp_ns, doing, sigma=3.0):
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

    def at(self, t):
        return [decision for decision in self.decisions if decision.stamp_ns <= to_ns(t)][-1]

    def readiness(self, t):
        return label(self.at(t).readiness.state)

    def warning(self, t):
        return label(self.at(t).warning.type)


def drive(*story, fps=30, kmh=50, signs=(), sigma=3.0):
    """`story` is pairs of seconds and what the driver does. `kmh` may be a function of time."""
    samples, start = list(signs), 0.0
    for seconds, doing in story:
        for frame in range(round(start * fps), round((start + seconds) * fps)):
            stamp_ns = to_ns(frame / fps)
            speed = kmh(frame / fps) if callable(kmh) else kmh
            if speed is not None:
                samples.append(VehicleState(stamp_ns, speed * KMH))
            if doing != NO_FRAMES:
                samples.append(gaze_row(stamp_ns, doing, sigma))
        start += seconds
    chain = Chain(Settings())
    decisions = [step.decision for step in chain.run(sorted(samples, key=stamp_order))]
    changes = [event for decision in decisions for event in decision.events] + [*chain.finish()]
    return Outcome(list({event.id: event for event in changes}.values()), decisions)
