"""The zone stage for two passes over a recording: the first learns, and the second only applies."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from dms_core.geometry import Array
from dms_core.measurements import Direction, Gaze, HeadPose
from dms_core.settings import MountingSettings, Settings
from dms_core.stamps import to_ns
from dms_decision.camera_queue import Instant
from dms_decision.camera_view import CameraView, View
from dms_decision.eyelids import OpenEyeBaseline
from dms_decision.gaze_memory import is_above
from dms_decision.posture import Posture
from dms_decision.profile import CameraProfile, Profile
from dms_decision.straight_ahead import Change, StraightAhead
from dms_decision.vehicle_history import Car
from dms_decision.zone_finder import ZoneFinder
from dms_decision.zone_stage import ZoneStage

_NOTE_NS = to_ns(3.0)
_SAME_PLACE_M, _LOWER_IN_THE_HEAD_DEG = 0.06, 3.0


@dataclass
class _Stretch:
    """A part of the drive with one camera, seat and driver."""

    start_ns: int
    cause: Change | None
    lids: OpenEyeBaseline  # The first pass goes on teaching it.
    ahead: StraightAhead
    postures: list[Array] = field(default_factory=list)

    @property
    def usual(self) -> Posture | None:
        return Posture.median(self.postures) if self.postures else None

    def corrects(self, earlier: _Stretch) -> bool:
        """Whether nothing moved between them, and a phone had been taken for the road."""
        now, before = self.usual, earlier.usual
        if not (self.cause is Change.CAMERA and now and before and is_above(now, before)):
            return False
        were_lowered = before.lowered_deg > now.lowered_deg + _LOWER_IN_THE_HEAD_DEG
        return were_lowered and now.moved_m(before) < _SAME_PLACE_M


class _NotingView(CameraView):
    def __init__(
        self, settings: Settings, mounting: MountingSettings, known: CameraProfile | None
    ) -> None:
        super().__init__(settings, mounting, known)
        self.stretches: list[_Stretch] = []
        self._unsure_since_ns: int | None = None
        self._due_ns: int | None = None

    def step(self, seen: Gaze, car: Car) -> View:
        view, ahead, now_ns = super().step(seen, car), self.ahead, seen.stamp_ns
        if self.change or not self.stretches:
            # A change that explains a doubt took place when the doubt began.
            start_ns = now_ns if self._unsure_since_ns is None else self._unsure_since_ns
            self.stretches.append(_Stretch(start_ns, self.change, self._baseline, ahead.held()))
            self._unsure_since_ns = self._due_ns = None
        stretch = self.stretches[-1]
        if not ahead.is_in_doubt:
            self._unsure_since_ns = None
        elif self._unsure_since_ns is None:
            self._unsure_since_ns = now_ns
        is_due = self._due_ns is None or now_ns >= self._due_ns
        if ahead.is_settled and ahead.usual and not ahead.is_in_doubt and is_due:
            stretch.postures.append(ahead.usual.rows)
            stretch.ahead, stretch.lids = ahead.held(), self._baseline
            self._due_ns = now_ns + _NOTE_NS
        elif ahead.calibrated and not (stretch.postures or stretch.ahead.calibrated):
            stretch.ahead = ahead.held()  # The car's transforms were borne out.
        return view


class _FixedView(CameraView):
    def __init__(self, settings: Settings, stretches: list[_Stretch]) -> None:
        super().__init__(settings, MountingSettings(), None)
        self._coming: list[tuple[int, StraightAhead, OpenEyeBaseline]] = []
        source: _Stretch | None = None
        for stretch in reversed(stretches):
            source = source if source and source.corrects(stretch) else stretch
            self._coming.append((stretch.start_ns, source.ahead.held(source.usual), source.lids))

    def step(self, seen: Gaze, car: Car) -> View:
        while self._coming and self._coming[-1][0] <= seen.stamp_ns:
            _, self.ahead, self._baseline = self._coming.pop()
        return super().step(seen, car)

    def _recognise(self, seen: Gaze, head: HeadPose) -> None:
        """The first pass did."""

    def _learn_lids(self, gap_m: float, step_s: float) -> None:
        """Likewise."""

    def _learn_ahead(self, gaze: Direction, head: HeadPose, step_s: float) -> None:
        """Likewise."""


class FirstPass(ZoneStage):
    def __init__(self, settings: Settings, profile: Profile | None) -> None:
        super().__init__(settings, profile)
        self._noting: dict[int, _NotingView] = {}
        self._finders = [(-np.inf, self.finder)]  # One for each driver, from when they sat down.

    def _make_camera(
        self, index: int, mounting: MountingSettings, known: CameraProfile | None
    ) -> CameraView:
        self._noting[index] = _NotingView(self._settings, mounting, known)
        return self._noting[index]

    def _heed(self, change: Change) -> None:
        super()._heed(change)
        if change is Change.DRIVER:
            views = (view for view in self._noting.values() if view.change is change)
            self._finders.append((max(v.stretches[-1].start_ns for v in views), self.finder))

    def second_pass(self) -> ZoneStage:
        views = {i: _FixedView(self._settings, v.stretches) for i, v in self._noting.items()}
        finders = [(start_ns, finder.held()) for start_ns, finder in self._finders]
        return _SecondPass(self._settings, views, finders)


class _SecondPass(ZoneStage):
    def __init__(
        self,
        settings: Settings,
        views: dict[int, _FixedView],
        finders: list[tuple[float, ZoneFinder]],
    ) -> None:
        super().__init__(settings)
        self._fixed, self._coming, self.finder = views, finders[:0:-1], finders[0][1]

    def _make_camera(
        self, index: int, mounting: MountingSettings, known: CameraProfile | None
    ) -> CameraView:
        return self._fixed.get(index) or super()._make_camera(index, mounting, known)

    def _watch(self, instant: Instant) -> Car:
        while self._coming and self._coming[-1][0] <= max(s.stamp_ns for s in instant.values()):
            self.finder = self._coming.pop()[1]
        return super()._watch(instant)
