"""Every measure of one drive, over the whole of it or over any spans."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Mapping, Sequence

import numpy as np

from dms_core.geometry import Array
from dms_core.judgements import Level, ReadinessState
from dms_core.settings import Settings
from dms_decision.cabin import Cabin
from dms_decision.road_centre import in_road_centre
from dms_decision.rules.drowsiness import P80_OPENNESS
from dms_decision.steady_gaze import NOISE_DEG
from dms_io.results import EVENTS_NAME, FRAMES_NAME
from dms_io.segments import Span
from dms_io.tables import Table
from dms_tools.study.car_spans import PREFIX, car_spans
from dms_tools.study.fixations import SACCADE_TIMING_HZ, Fixations, find_fixations
from dms_tools.study.glance_measures import Figures, GlanceMeasures, mean, per_minute
from dms_tools.study.intervals import FrameSums, Sums, lengths_in, merged, within
from dms_tools.study.objects import read_objects
from dms_tools.study.track import Track

_BLINK_COUNT_HZ, _BLINK_TIMING_HZ = 10, 20
# A mean of fewer frames would be a mean of the easy ones.
_LEAST_CENTRE_SHARE, _LEAST_PUPIL_SHARE = 0.5, 0.25
_DECIMALS = 4
_FIXATION_FIGURES = (
    *("fixations", "fixations_per_minute", "fixation_mean_s"),
    *("saccades", "saccade_mean_deg", "saccade_mean_s", "scanpath_deg"),
)


@dataclass(frozen=True)
class LoggedEvent:
    onset: float
    start: float
    end: float
    type: str
    level: Level
    detail: str


def rounded(content: Any) -> Any:
    if isinstance(content, dict):
        return {name: rounded(value) for name, value in content.items()}
    if isinstance(content, list):
        return list(map(rounded, content))
    return round(content, _DECIMALS) + 0.0 if isinstance(content, float) else content


def flat(measures: Mapping[str, Any]) -> Figures:
    """The measures that are one number each, with names such as zone.road.share."""
    figures = dict(measures["measures"])
    for prefix, key in (("zone", "zones"), ("object", "objects")):
        for owner, own in measures[key].items():
            figures.update({f"{prefix}.{owner}.{name}": value for name, value in own.items()})
    return figures


def _read_events(path: Path) -> list[LoggedEvent]:
    events = [
        LoggedEvent(
            *(row.required("onset"), row.required("start"), row.required("end")),
            *(row.name("type"), row.constant("level", Level), row.name("detail")),
        )
        for row in Table(path, "onset")
    ]
    return sorted(events, key=lambda event: event.start)


class Study:
    def __init__(
        self, folder: Path, settings: Settings, cabin: Cabin, labelled: Sequence[Span], filmed: bool
    ) -> None:
        """The gaze of a drive that was `filmed` has been steadied, which hides small saccades."""
        self.cabin, self._settings = cabin, settings
        self.track = track = Track(folder / FRAMES_NAME, cabin)
        self.events, self._objects = _read_events(folder / EVENTS_NAME), read_objects(folder)
        self._alarms = np.array([event.start for event in self.events if event.level.is_alarm])
        self._looks = {name: merged(each.looks) for name, each in self._objects.items()}
        found = find_fixations(track, settings.study, NOISE_DEG * filmed)
        self.fixations = found if isinstance(found, Fixations) else None
        self._no_fixations = found if isinstance(found, str) else None
        self.glances = GlanceMeasures(track, settings.study, self.fixations)
        blinks = ~np.isnan(track["ended_blink_s"])
        self._blink_ends, self._blinks_s = track.start[blinks], track["ended_blink_s"][blinks]
        self._counts_blinks = track.has("ended_blink_s") and track.reaches_hz(_BLINK_COUNT_HZ)
        self._sums = self._frame_sums()

        spans = [span for span in labelled if not span.label.startswith(PREFIX)]
        end_s = track.duration_s
        spans = [Span(s.label, s.start_s, end_s) if math.isinf(s.end_s) else s for s in spans]
        self.labelled = [span for span in spans if span.end_s > span.start_s]
        self.spans = self.labelled + car_spans(track, settings.vehicle)

    def _frame_sums(self) -> FrameSums:
        track, radius_deg = self.track, self._settings.tunneling.radius_deg
        sums, yaw = FrameSums(track.start, track.seconds), track["gaze_yaw_deg"]
        sums.add("from_head", track.has_angles & ~track.eyes_tracked & (track.zone >= 0))
        sums.add("ready", track["readiness"] == ReadinessState.READY)
        sums.add("eyes_tracked", track.eyes_tracked)
        sums.add_mean("speed", track["speed_kmh"])
        sums.add_mean("gaze_aside", abs(yaw), track.has_angles & (track.zone >= 0))
        sums.add_mean("head_aside", abs(track["head_yaw_deg"]), track.calibrated)
        openness = track["eye_openness"]
        sums.add_mean("shut", openness <= P80_OPENNESS, ~np.isnan(openness))
        sums.add_mean("pupil", track["pupil_mm"])
        sums.add("pupil_squared", track["pupil_mm"].astype(float) ** 2)

        # A gaze as uncertain as the centre is wide says nothing of it, unless it is off the road.
        precise = track.has_angles & (track["gaze_sigma_deg"] < radius_deg)
        away = track.has_angles & (track.zone >= 0) & ~track.is_road[np.maximum(track.zone, 0)]
        places, centred = yaw[precise] + 1j * track["gaze_pitch_deg"][precise], precise.copy()
        centred[precise] = in_road_centre(places, track.seconds[precise], radius_deg)
        sums.add_mean("centred", centred, precise | away)
        return sums

    @cached_property
    def whole(self) -> dict[str, Any]:
        return self.measure([(0.0, self.track.duration_s)])

    @cached_property
    def by_label(self) -> dict[str, dict[str, Any]]:
        """Each over all of its spans together."""
        labels: dict[str, list[tuple[float, float]]] = {}
        for span in self.spans:
            labels.setdefault(span.label, []).append((span.start_s, span.end_s))
        return {name: {"spans": len(own), **self.measure(own)} for name, own in labels.items()}

    def measure(self, times: Sequence[tuple[float, float]]) -> dict[str, Any]:
        """Over these starts and ends together, as far as they lie in the drive."""
        spans = merged(np.clip(np.array(times, float).reshape(-1, 2), 0, self.track.duration_s))
        figures, zones, transitions = self.glances.over(spans)
        sums, duration_s = self._sums.over(spans), figures["duration_s"] or 0.0
        least_centred_s = _LEAST_CENTRE_SHARE * (figures["observed_s"] or 0.0)
        figures.update(
            from_head_s=sums["from_head"],
            road_center_share=sums.mean("centred", least_centred_s),
            gaze_eccentricity_deg=sums.mean("gaze_aside"),
            head_eccentricity_deg=sums.mean("head_aside"),
            **self._fixation_figures(spans, sums["eyes_tracked"], zones),
            **self._eye_figures(spans, sums, duration_s),
            speed_mean_kmh=sums.mean("speed"),
            ready_share=min(1.0, sums["ready"] / duration_s) if duration_s else None,
            alarms=len(within(self._alarms, spans)) if duration_s else None,
        )
        objects = {name: self._object_figures(name, spans) for name in self._objects}
        return rounded({"measures": figures, "zones": zones, "objects": objects, **transitions})

    def _fixation_figures(self, spans: Array, seen_s: float, zones: dict[str, Figures]) -> Figures:
        found, figures = self.fixations, dict.fromkeys(_FIXATION_FIGURES)
        for own in zones.values():
            own["fixations"] = None
        if found is None or not seen_s:
            return figures
        begun = within(found.start, spans)
        saccades = begun[~np.isnan(found.saccade_deg[begun])]
        counts = np.bincount(found.zone[begun][found.zone[begun] >= 0], minlength=len(zones))
        for own, count in zip(zones.values(), counts.tolist()):
            own["fixations"] = count
        timed = self.track.reaches_hz(SACCADE_TIMING_HZ)
        values = (
            *(
                len(begun),
                per_minute(len(begun), seen_s),
                mean(found.end[begun] - found.start[begun]),
            ),
            *(len(saccades), mean(found.saccade_deg[saccades])),
            mean(found.saccade_s[saccades]) if timed else None,
            float(found.saccade_deg[saccades].sum()),
        )
        return dict(zip(_FIXATION_FIGURES, values))

    def _eye_figures(self, spans: Array, sums: Sums, duration_s: float) -> Figures:
        lids_s, blinks_s = sums.time_s("shut"), self._blinks_s[within(self._blink_ends, spans)]
        counted = self._counts_blinks and lids_s > 0
        pupil_mm, spread_mm = sums.mean("pupil", _LEAST_PUPIL_SHARE * duration_s), None
        if pupil_mm is not None:
            spread_mm = max(0.0, sums["pupil_squared"] / sums.time_s("pupil") - pupil_mm**2) ** 0.5
        return {
            "blinks": len(blinks_s) if counted else None,
            "blinks_per_minute": per_minute(len(blinks_s), lids_s) if counted else None,
            "blink_mean_s": mean(blinks_s) if self.track.reaches_hz(_BLINK_TIMING_HZ) else None,
            "perclos": sums.mean("shut"),
            "pupil_mean_mm": pupil_mm,
            "pupil_sd_mm": spread_mm,
        }

    def _object_figures(self, name: str, spans: Array) -> Figures:
        things = self._objects[name]
        appeared = within(np.maximum(things.first_seen, 0), spans)
        looked_at, dwell_s = (
            things.looked_at[appeared],
            lengths_in(self._looks[name], spans).sum(),
        )
        return {
            "count": len(appeared),
            "looked_at": int((looked_at == 1).sum()),
            "not_looked_at": int((looked_at == 0).sum()),
            "dwell_s": float(dwell_s) if dwell_s or not np.isnan(looked_at).any() else None,
            "first_fixation_mean_s": mean(things.first_fixation_s[appeared]),
        }

    def quality(self) -> dict[str, Any]:
        """How far the data goes, and why each measure that is empty is so."""
        track, figures = self.track, self.whole["measures"]
        no_angles = None if track.has_angles.any() else "the gaze's direction was not measured"
        no_lids = None if figures["perclos"] is not None else "the lids were not measured"
        too_old = (
            None if track.has("ended_blink_s") else "these results are from before it was kept"
        )
        rate = "it takes {} frames a second".format
        causes = {
            "road_center_share": no_angles or "the gaze is too uncertain",
            "gaze_eccentricity_deg": no_angles,
            "head_eccentricity_deg": "the head was not measured",
            "fixations": self._no_fixations,
            "saccade_mean_s": self._no_fixations or rate(SACCADE_TIMING_HZ),
            "blinks": no_lids or too_old or rate(_BLINK_COUNT_HZ),
            "blink_mean_s": no_lids
            or too_old
            or rate(_BLINK_TIMING_HZ) * bool(len(self._blinks_s)),
            "pupil_mean_mm": too_old or "the input does not resolve the pupil",
        }
        reasons = {name: why for name, why in causes.items() if why and figures[name] is None}
        outside = sum(s.end_s <= 0 or s.start_s >= track.duration_s for s in self.labelled)
        return rounded(
            {
                "frames_per_second": round(1 / float(track.seconds.mean()), 1)
                if track.period_s
                else None,
                "unseen_s": track.unseen_s(),
                "smallest_saccade_deg": self.fixations and self.fixations.smallest_saccade_deg,
                "spans_outside_the_drive": outside,
                "unresolved": reasons,
            }
        )

    def summary(self) -> dict[str, Any]:
        return {**self.whole, "segments": self.by_label, "quality": self.quality()}
