"""The names of a drive's result files, and the first three: frames, events and the summary."""

from __future__ import annotations

import csv
import json
import math
from collections import Counter
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any, Iterable, Mapping, Sequence

from dms_core.errors import InputError
from dms_core.geometry import yaw_pitch, yaw_pitch_roll
from dms_core.judgements import (
    Attention,
    Decision,
    DriverState,
    Event,
    Eyes,
    Intent,
    Verdict,
    label,
)
from dms_core.measurements import Sighting
from dms_core.resources import written_atomically
from dms_core.stamps import step_ns, to_seconds
from dms_core.vehicle import FLAGS, KMH, Gear, TurnSignal
from dms_io.drive_tables import EYE_COLUMNS, VEHICLE_COLUMNS
from dms_io.recording import Sources

FORMAT_VERSION = 1
FRAMES_NAME, EVENTS_NAME, SUMMARY_NAME = "frames.csv", "events.csv", "summary.json"
GLANCES_NAME, SEQUENCE_NAME = "glances.csv", "glance_sequence.csv"
TRANSITIONS_NAME, FIXATIONS_NAME = "transitions.csv", "fixations.csv"
OBJECTS_NAME, LOOKS_NAME = "object_dwell.csv", "object_looks.csv"
MEASURES_NAME, SEGMENTS_NAME, REPORT_NAME = "measures.csv", "segment_measures.csv", "report.html"
RESULT_FILES = (
    *(FRAMES_NAME, EVENTS_NAME, SUMMARY_NAME, GLANCES_NAME, SEQUENCE_NAME, TRANSITIONS_NAME),
    *(FIXATIONS_NAME, OBJECTS_NAME, LOOKS_NAME, MEASURES_NAME, SEGMENTS_NAME, REPORT_NAME),
)
VIDEO_NAME, BAG_NAME = "annotated.mp4", "bag"
MEASURE_COLUMNS = (
    *("face", "head_yaw_deg", "head_pitch_deg", "head_roll_deg"),
    *("gaze_yaw_deg", "gaze_pitch_deg", "gaze_sigma_deg", "eye_openness"),
)
_FRAME_COLUMNS = (
    *("t", "stamp_ns", "speed_kmh", *MEASURE_COLUMNS, "zone", "readiness", "takeover_time_s"),
    *("mouth_opening", "calibrated", "warning", "readiness_reasons"),
    *("readiness_score", "takeover_bound_s", "available", "policy", "eyes_open"),
    *("sleepiness", "perclos", "blinks_per_minute", "blink_duration_s"),
    *("attend_buffer_s", "road_center_share", "speed_limit_kmh", *VEHICLE_COLUMNS),
    *(*EYE_COLUMNS, "zone_probability", "calibration", "glance", "glance_pattern"),
    *("ended_blink_s", "pupil_mm", "lane_change", "lane_change_left", "lane_change_right"),
)
_EVENT_COLUMNS = ("onset", "start", "end", "type", "level", "detail")
_NO_TRIPLE = ("", "", "")
_reported = attrgetter("turn_signal", "gear", "steering_rad", "yaw_rate_rps", *FLAGS)
_FORMATS = [f"%.{decimals}f" for decimals in range(10)]
_EYES_OPEN_CELLS = {Eyes.OPEN: "1", Eyes.CLOSED: "0", Eyes.UNKNOWN: ""}
_FLAG_CELLS = {True: "1", False: "0", None: ""}


@lru_cache(maxsize=4096)  # Most columns change slowly, or not at all.
def cell(value: float | None, decimals: int = 2) -> str:
    if value is None:
        return ""
    text = _FORMATS[decimals] % value
    is_negative_zero = -1 < value <= 0 and text[0] == "-" and not float(text)
    return text[1:] if is_negative_zero else text


def measure_cells(attention: Attention) -> list[str]:
    head, gaze, openness = attention.head, attention.gaze, attention.eye_openness
    return [
        "1" if attention.sighting is Sighting.DRIVER else "0",
        *(map(cell, yaw_pitch_roll(head.axes)) if head else _NO_TRIPLE),
        *(map(cell, (*yaw_pitch(gaze.vector), gaze.sigma_deg)) if gaze else _NO_TRIPLE),
        cell(openness.value, 3) if openness else "",
    ]


@lru_cache(maxsize=256)
def _vehicle_cells(
    turn_signal: TurnSignal, gear: Gear, steering: float | None, yaw_rate: float | None, *flags: Any
) -> tuple[str, ...]:
    """With these, frames.csv read as a gaze table gives the same events."""
    words = (label(constant) if constant else "" for constant in (turn_signal, gear))
    turns = (cell(rad and math.degrees(rad)) for rad in (steering, yaw_rate))
    return (*words, *turns, *(_FLAG_CELLS[flag] for flag in flags))


def _zone_cells(attention: Attention) -> list[str]:
    head, glance = attention.head, attention.glance
    eyes_m = [cell(m, 3) for m in head.position.tolist()] if head else _NO_TRIPLE
    chance = cell(dict(attention.chances).get(attention.zone), 3)
    verdict = (label(glance.kind), glance.pattern) if glance else ("", "")
    return [*eyes_m, chance, label(attention.calibration), *verdict]


def _intent_cells(intent: Intent) -> tuple[str, ...]:
    return label(intent.change), cell(intent.left), cell(intent.right)


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    with written_atomically(path) as partial:
        partial.write_text(json.dumps(content, indent=2) + "\n")


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
        if content["format_version"] > FORMAT_VERSION:
            raise InputError(f"{path}: it was made by a newer release of dms")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path}: not as 'dms analyze' writes it") from error
    return content


def read_summary(folder: Path) -> dict[str, Any]:
    summary = read_json(folder / SUMMARY_NAME)
    if not {"input", "problem", "duration_s", "frames"} <= summary.keys():
        raise InputError(f"{folder / SUMMARY_NAME}: not as 'dms analyze' writes it")
    return summary


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with written_atomically(path) as part, part.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows(rows)


class Results:
    """Rows go to the disk as they come, so that they outlast whatever stops the analysis."""

    def __init__(self, folder: Path, first_ns: int) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name in RESULT_FILES:  # A run that is killed must not leave an older run's files.
            (folder / name).unlink(missing_ok=True)
        self._folder, self._first_ns = folder, first_ns
        self._file = (folder / FRAMES_NAME).open("w", encoding="utf-8", newline="")
        self._write_frame(_FRAME_COLUMNS)
        self._events: dict[int, Event] = {}
        self._time_ns: dict[str, Counter[str]] = {"zone": Counter(), "readiness": Counter()}
        self._assumed_ns = self._frame_ns = 0
        self._driver: DriverState | None = None
        self.frames = self.faces = 0
        self.last_ns = first_ns

    def _write_frame(self, cells: Sequence[str]) -> None:
        self._file.write(",".join(cells) + "\n")  # No zone's name can need quotes.

    def _t(self, stamp_ns: int, decimals: int = 3) -> str:
        return _FORMATS[decimals] % to_seconds(stamp_ns - self._first_ns)

    def add_events(self, events: Iterable[Event]) -> None:
        self._events.update((event.id, event) for event in events)

    def add_frame(self, decision: Decision, pupil_mm: float | None = None) -> None:
        driver, readiness = decision.driver, decision.readiness
        attention, mouth = driver.attention, driver.attention.mouth_opening
        drowsiness, bound_s = driver.drowsiness, readiness.takeover_bound_s
        self._write_frame(
            (
                self._t(decision.stamp_ns, 4),
                str(decision.stamp_ns),
                cell(None if driver.speed_assumed else driver.speed_mps / KMH),
                *measure_cells(attention),
                attention.zone,
                label(readiness.state),
                cell(readiness.takeover_time_s),
                cell(mouth.value if mouth else None, 3),
                _FLAG_CELLS[attention.calibrated],
                label(decision.warning.type) if decision.warning.type else "",
                " ".join(map(label, readiness.reasons)),
                cell(readiness.score),
                cell(bound_s if math.isfinite(bound_s) else None),
                _FLAG_CELLS[readiness.available],
                driver.policy,
                _EYES_OPEN_CELLS[attention.eyes],
                label(drowsiness.sleepiness),
                cell(drowsiness.perclos, 3),
                cell(drowsiness.blinks_per_minute, 1),
                cell(drowsiness.blink_s),
                cell(driver.attend_buffer_s),
                cell(driver.road_center_share, 3),
                cell(driver.speed_limit_mps and driver.speed_limit_mps / KMH, 1),
                *_vehicle_cells(*_reported(driver.vehicle)),
                *_zone_cells(attention),
                cell(driver.ended_blink_s, 3),
                cell(pupil_mm),
                *(_intent_cells(driver.intent) if driver.intent.change else _NO_TRIPLE),
            )
        )
        self._frame_ns = step_ns(self.last_ns, decision.stamp_ns)
        self._time_ns["zone"][attention.zone] += self._frame_ns
        self._time_ns["readiness"][label(readiness.state)] += self._frame_ns
        self._assumed_ns += self._frame_ns * driver.speed_assumed
        self.frames += 1
        self.faces += attention.sighting is Sighting.DRIVER
        self._driver, self.last_ns = driver, decision.stamp_ns

    def event_rows(self) -> list[tuple[str, ...]]:
        return [
            (
                *(self._t(at_ns) for at_ns in (e.onset_ns, e.start_ns, e.end_ns or self.last_ns)),
                *(label(e.type), label(e.level), e.detail),
            )
            for e in self._events.values()
        ]

    def close(self, source: Path, sources: Sources, problem: str | None) -> dict[str, Any]:
        """Writes the events, and returns what it knows of the summary."""
        self._file.close()
        write_csv(self._folder / EVENTS_NAME, _EVENT_COLUMNS, self.event_rows())
        events, driver = self._events.values(), self._driver
        return {
            "format_version": FORMAT_VERSION,
            "input": source.name,
            "problem": problem,
            "image_topic": sources.images or None,
            "vehicle_source": sources.vehicle or None,
            "sign_source": sources.signs or None,
            "sign_problem": sources.sign_problem or (None if sources.signs else "no sign source"),
            "duration_s": round(to_seconds(self.last_ns - self._first_ns + self._frame_ns), 3),
            "frames": self.frames,
            "frames_with_face": self.faces,
            "blinks": driver.blinks if driver else 0,
            "calibration": label(driver.attention.calibration) if driver else None,
            "speed_assumed_s": round(to_seconds(self._assumed_ns), 3),
            "impossible_speeds": driver.impossible_speeds if driver else 0,
            "signs": {label(each): driver.signs[each] if driver else 0 for each in Verdict},
            "alarms": sum(event.level.is_alarm for event in events),
            "events": dict(Counter(label(event.type) for event in events)),
            **{
                f"{name}_s": {key: round(to_seconds(ns), 3) for key, ns in times.most_common()}
                for name, times in self._time_ns.items()
            },
        }
