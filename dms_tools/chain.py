"""The stages, chained with no ROS between them."""

from __future__ import annotations

import logging
from dataclasses import dataclass
from typing import TYPE_CHECKING, Callable, Iterable, Iterator

from dms_core.configuration import changed
from dms_core.judgements import Attention, Decision
from dms_core.measurements import CabinGaze, Face, Frame, Gaze
from dms_core.settings import Settings
from dms_core.stamps import to_ns
from dms_core.vehicle import RoadSigns, VehicleState
from dms_decision.monitor_stage import TICK_NS, MonitorStage
from dms_decision.profile import Profile
from dms_decision.zone_stage import ZoneStage
from dms_io.recording import Sample

if TYPE_CHECKING:
    from dms_perception.face_stage import FaceStage
    from dms_perception.gaze_stage import GazeStage
    from dms_perception.pupil import PupilWatch

# Every default timer has run out by now, so a longer gap costs no more ticks.
_SETTLED_NS = to_ns(60.0)


@dataclass
class Step:
    decision: Decision
    is_frame: bool = True  # False for a tick across a gap.
    seen: tuple[Frame, Face, Gaze] | None = None  # by the first camera
    pupil_mm: float | None = None


@dataclass(frozen=True)
class Perceived:
    """What perception made of a frame, which may stand in for it."""

    source: int
    gaze: Gaze
    pupil_mm: float | None


class Perception:
    """A face stage for each camera, and the gaze stage. A gaze table loads none of them."""

    def __init__(self, settings: Settings, with_pupil: bool = False) -> None:
        self._settings, self._with_pupil = settings, with_pupil
        self.faces: dict[int, FaceStage] = {}
        self._gaze: GazeStage | None = None
        self._pupil: PupilWatch | None = None

    def prepare(self, source: int = 0) -> dict[str, str]:
        """Loads a camera's networks ahead of its first frame, and says what runs each."""
        from dms_perception.face_stage import FaceStage
        from dms_perception.gaze_stage import GazeStage

        # A seat region is a part of the first camera's picture.
        anywhere = changed(self._settings, "driver", seat_region=None)
        self.faces[source] = FaceStage(anywhere if source else self._settings)
        self._gaze = self._gaze or GazeStage(self._settings)
        return {**self.faces[source].devices, **self._gaze.devices}

    def step(self, frame: Frame) -> tuple[Face, Gaze]:
        if frame.source not in self.faces:
            devices = set(self.prepare(frame.source).values())
            if devices != {"cpu"}:
                logging.getLogger("dms").info("Inference on %s", ", ".join(sorted(devices)))
        assert self._gaze
        face = self.faces[frame.source].step(frame)
        return face, self._gaze.step(face)

    def perceived(self, frame: Frame, face: Face, gaze: Gaze) -> Perceived:
        """Two cameras would differ in their scale, so only the first measures the pupil."""
        if frame.source or not self._with_pupil:
            return Perceived(frame.source, gaze, None)
        if self._pupil is None:
            from dms_perception.pupil import PupilWatch

            self._pupil = PupilWatch()
        return Perceived(frame.source, gaze, self._pupil.step(frame, face, gaze))


class Chain:
    """`amend` may replace what the gaze stage measured, to try another estimator in its place."""

    def __init__(
        self,
        settings: Settings,
        amend: Callable[[Frame, Face, Gaze], Gaze] | None = None,
        profile: Profile | None = None,
        zone: ZoneStage | None = None,
        perception: Perception | None = None,
    ) -> None:
        self._amend = amend
        self.perception = perception or Perception(settings)
        self.zone = zone or ZoneStage(settings, profile)
        self._monitor = MonitorStage(settings)
        self._last_ns: int | None = None
        self._ticked_ns: int | None = None
        self._seen: tuple[Frame, Face, Gaze] | None = None
        self._pupil_mm: float | None = None

    def run(self, samples: Iterable[Sample | Perceived]) -> Iterator[Step]:
        for sample in samples:
            if isinstance(sample, VehicleState):
                self.zone.add_vehicle(sample)
                self._monitor.add_vehicle(sample)
            elif isinstance(sample, RoadSigns):
                self._monitor.add_signs(sample)
            elif isinstance(sample, CabinGaze):
                self._pupil_mm = sample.pupil_mm
                yield from self._decide([self.zone.step_table(sample)])
            else:
                seen = sample if isinstance(sample, Perceived) else self._perceive(sample)
                self._pupil_mm = self._pupil_mm if seen.source else seen.pupil_mm
                yield from self._decide(self.zone.step_camera(seen.source, seen.gaze))
        yield from self._decide(self.zone.flush())

    def tick(self, stamp_ns: int) -> Decision | None:
        """For a live camera that is silent."""
        self._ticked_ns = stamp_ns
        return self._monitor.tick(stamp_ns)

    def finish(self) -> Decision:
        return self._monitor.stop(self._last_ns or 0)

    def _perceive(self, frame: Frame) -> Perceived:
        face, gaze = self.perception.step(frame)
        self._seen = self._seen if frame.source else (frame, face, gaze)
        gaze = self._amend(frame, face, gaze) if self._amend else gaze
        return self.perception.perceived(frame, face, gaze)

    def _decide(self, frames: Iterable[Attention]) -> Iterator[Step]:
        for attention in frames:
            fresh_until_ns = self._monitor.fresh_until_ns
            if fresh_until_ns is not None and fresh_until_ns < attention.stamp_ns:
                yield from self._ticks(fresh_until_ns, attention.stamp_ns)
            if decision := self._monitor.step(attention):
                self._last_ns = attention.stamp_ns
                step = Step(decision, True, self._seen, self._pupil_mm)
                self._seen = self._pupil_mm = None
                yield step

    def _ticks(self, first_ns: int, stamp_ns: int) -> Iterator[Step]:
        if self._ticked_ns is not None:
            first_ns = max(first_ns, self._ticked_ns + TICK_NS)
        end_ns = min(stamp_ns, first_ns + _SETTLED_NS)
        for tick_ns in range(first_ns, end_ns, TICK_NS):
            if decision := self._monitor.tick(tick_ns):
                yield Step(decision, is_frame=False)
