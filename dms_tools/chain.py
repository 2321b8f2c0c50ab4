"""The stages, chained with no ROS between them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Callable, Iterable, Iterator

from dms_core.judgements import Decision, Event
from dms_core.measurements import CabinGaze, Face, Frame, Gaze
from dms_core.settings import Settings
from dms_core.stamps import to_ns
from dms_core.vehicle import RoadSigns, VehicleState
from dms_decision.monitor_stage import TICK_NS, MonitorStage
from dms_decision.zone_stage import ZoneStage
from dms_io.recording import Sample

if TYPE_CHECKING:
    from dms_perception.face_stage import FaceStage
    from dms_perception.gaze_stage import GazeStage

# Every default timer has run out by now, so a longer gap costs no more ticks.
_SETTLED_NS = to_ns(60.0)


@dataclass(frozen=True)
class Step:
    decision: Decision
    is_frame: bool = True  # False for a tick across a gap.
    seen: tuple[Frame, Face, Gaze] | None = None


class Chain:
    """`amend` may replace what the gaze stage measured, to try another estimator in its place."""

    def __init__(
        self, settings: Settings, amend: Callable[[Frame, Face, Gaze], Gaze] | None = None
    ) -> None:
        self._settings, self._amend = settings, amend
        self.zone = ZoneStage(settings)
        self._monitor = MonitorStage(settings)
        self._last_ns: int | None = None

    @cached_property
    def face(self) -> FaceStage:
        from dms_perception.face_stage import FaceStage  # A gaze table needs no networks.

        return FaceStage(self._settings)

    @cached_property
    def _gaze(self) -> GazeStage:
        from dms_perception.gaze_stage import GazeStage

        return GazeStage(self._settings)

    def run(self, samples: Iterable[Sample]) -> Iterator[Step]:
        for sample in samples:
            if isinstance(sample, VehicleState):
                self.zone.add_vehicle(sample)
                self._monitor.add_vehicle(sample)
            elif isinstance(sample, RoadSigns):
                self._monitor.add_signs(sample)
            else:
                yield from self._ticks_until(sample.stamp_ns)
                yield from self._frame(sample)

    def finish(self) -> tuple[Event, ...]:
        return self._monitor.stop(self._last_ns or 0).events

    def _frame(self, sample: Frame | CabinGaze) -> Iterator[Step]:
        seen = None
        if isinstance(sample, Frame):
            face = self.face.step(sample)
            seen = (sample, face, self._gaze.step(face))
            attention = self.zone.step(self._amend(*seen) if self._amend else seen[2])
        else:
            attention = self.zone.step_table(sample)
        if decision := self._monitor.step(attention):
            self._last_ns = sample.stamp_ns
            yield Step(decision, seen=seen)

    def _ticks_until(self, stamp_ns: int) -> Iterator[Step]:
        first_ns = self._monitor.fresh_until_ns
        if first_ns is None:
            return
        end_ns = min(stamp_ns, first_ns + _SETTLED_NS)
        for tick_ns in range(first_ns, end_ns, TICK_NS):
            if decision := self._monitor.tick(tick_ns):
                yield Step(decision, is_frame=False)
