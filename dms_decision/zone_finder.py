"""From a gaze in the cabin to its zone and the kind of glance, learning from each glance."""

from __future__ import annotations

import math
from dataclasses import dataclass

from dms_core.geometry import Array, yaw_pitch
from dms_core.judgements import UNKNOWN_ZONE, GlanceKind, GlanceVerdict, ZoneKind
from dms_core.measurements import Direction, HeadPose
from dms_core.settings import ZoneSettings
from dms_core.stamps import to_ns
from dms_decision.cabin import Cabin
from dms_decision.glance_patterns import MATCH, GlancePatterns
from dms_decision.glances import Glance, GlanceCutter
from dms_decision.places import Places
from dms_decision.posture import leans
from dms_decision.profile import Profile
from dms_decision.steady_zone import SteadyZone
from dms_decision.zone_classifier import ZoneClassifier
from dms_decision.zone_map import ZoneMap

# Only a short glance after a good look at the road is surely a check, and fit to learn from.
_CHECK_S, _ROAD_BEFORE_S = 1.5, 2.0
_REPEAT_NS = to_ns(5.0)  # To go back to one place sooner is to read something there.
NOT_TRACKED_DEG = 13.9  # A gaze this uncertain is the head's, or inferred.


@dataclass(frozen=True)
class Finding:
    zone: str = UNKNOWN_ZONE
    chances: tuple[tuple[str, float], ...] = ()


class ZoneFinder:
    def __init__(self, settings: ZoneSettings, cabin: Cabin, profile: Profile) -> None:
        self._settings, self._cabin, self._profile = settings, cabin, profile
        self._learns = True
        self.guided = profile.guided
        self.places = Places(cabin, profile.checks)
        self.patterns = GlancePatterns(cabin, profile.glances)
        self.seated_as_guided = True
        self._draw_map()
        self._classifier = self.guided and ZoneClassifier(self.guided, self._map.names)
        self._steady = SteadyZone(cabin, self._map.names, settings)
        self._cutter = GlanceCutter(cabin, self.patterns.examples)
        self._checked_ns: dict[str, int] = {}
        self.last_glance: Glance | None = None

    def learned(self) -> Profile:
        learned = {
            "checks": {name: list(each) for name, each in self.places.checks.items()},
            "glances": {name: list(each) for name, each in self.patterns.examples.items()},
        }
        return self._profile.model_copy(update=learned)

    def held(self) -> ZoneFinder:
        """One that starts from all that this has learned, and learns no more."""
        held = ZoneFinder(self._settings, self._cabin, self.learned())
        held._learns = False
        return held

    def _draw_map(self) -> None:
        guided = self.guided.places if self.guided else {}
        self._map = ZoneMap(self._cabin, {**guided, **self.places.centres})

    def find(self, stamp_ns: int, gaze: Direction | None, head: HeadPose | None) -> Finding:
        if gaze is None or gaze.sigma_deg > self._settings.max_sigma_deg:
            return Finding()
        chances = self._classified(gaze, head)
        if chances is None:
            eye = head.position if head else None
            chances = self._map.chances(yaw_pitch(gaze.vector), gaze.sigma_deg, eye)
        zone, chances = self._steady.step(stamp_ns, chances, gaze)
        return Finding(zone, tuple(zip(self._map.names, chances.tolist())))

    def _classified(self, gaze: Direction, head: HeadPose | None) -> Array | None:
        if not (self._classifier and head and self.seated_as_guided):
            return None
        # It was shown neither a driver who leans, nor one whose eyes are hidden.
        if leans(head) or gaze.sigma_deg > NOT_TRACKED_DEG:
            return None
        return self._classifier.chances(gaze, head)

    def judge_glance(
        self, stamp_ns: int, zone: str, gaze: Direction | None, head: HeadPose | None, driving: bool
    ) -> GlanceVerdict | None:
        """For every frame. It learns only while the driver is `driving`."""
        angles = yaw_pitch(gaze.vector) if gaze else None
        eye = head.position if head else None
        glance = self._cutter.step(stamp_ns, zone, angles, eye)
        if glance is None:
            overlong = self._settings.glance_patterns and self._cutter.is_overlong
            return GlanceVerdict(GlanceKind.INATTENTION) if overlong else None
        self.last_glance = glance
        is_repeat = 0 <= stamp_ns - self._checked_ns.get(glance.zone, -math.inf) < _REPEAT_NS
        self._checked_ns[glance.zone] = stamp_ns
        verdict = self._verdict(glance, may_excuse=not is_repeat)
        is_check = glance.seconds <= _CHECK_S and glance.road_before_s >= _ROAD_BEFORE_S
        if self._learns and driving and is_check and not is_repeat:
            if self._settings.glance_patterns:
                self.patterns.learn(glance)
            # Nothing that is seen through the windscreen may pull a mirror onto the road.
            if self._settings.learn_places and not glance.on_rim and self.places.learn(glance):
                self._draw_map()
        return verdict

    def _verdict(self, glance: Glance, may_excuse: bool) -> GlanceVerdict | None:
        if not (self._settings.glance_patterns and self.patterns.knows(glance.zone)):
            return None
        misfits = self.patterns.misfits(glance)
        pattern = min(misfits, key=lambda name: misfits[name].total)
        if misfits[pattern].total > MATCH:
            return None if glance.on_rim else GlanceVerdict(GlanceKind.INATTENTION)
        kinds = self._cabin.kinds
        is_for_driving = all(
            kinds[name] is not ZoneKind.AWAY for name in (pattern, *glance.visited)
        )
        excused = may_excuse and is_for_driving and glance.seconds <= _CHECK_S
        return GlanceVerdict(GlanceKind.DRIVING, pattern, glance.seconds * excused)
