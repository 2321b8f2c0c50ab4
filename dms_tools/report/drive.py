"""The report of one drive."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Iterator, Mapping

from dms_core.judgements import label
from dms_io.results import VIDEO_NAME
from dms_tools.report import findings, pictures
from dms_tools.report.page import MOST_ROWS, Grid, grid, link, matrix, write_page
from dms_tools.study.catalogue import TITLES, clock, duration, shown
from dms_tools.study.study import LoggedEvent, Study
from dms_tools.study.tables import zone_records

_MOST_MARKS = 3000
_ZONE_COLUMNS = {
    **{"zone": "Zone", "glances": "Glances", "per_minute": "A minute", "min_s": "Shortest"},
    **{"mean_s": "Mean", "max_s": "Longest", "total_s": "Total", "share": "Dwell share"},
    **{"fixations": "Fixations", "cut": "Cut short by lost data"},
}
_OBJECT_COLUMNS = {
    **{"class": "Class", "count": "In sight", "looked_at": "Looked at"},
    **{"not_looked_at": "Not looked at", "dwell_s": "Dwell"},
    "first_fixation_mean_s": "Mean time to first fixation",
}
_SEGMENT_MEASURES = (
    *("duration_s", "lost_share", "eyes_off_road_share", "off_road_per_minute", "off_road_mean_s"),
    *("off_road_max_s", "stationary_entropy_bits", "road_center_share", "alarms"),
)
_TASK_MEASURES = (
    *("eyes_off_road_s", "lost_s", "nhtsa_mean_met", "nhtsa_long_met", "nhtsa_total_met"),
)
_CAUSES = {
    "no_frames": "No frames",
    "not_tracked": "Driver not tracked",
    "not_calibrated": "Not yet calibrated",
    "gaze_unclear": "Gaze too uncertain for a zone",
}


def _most_urgent(events: list[LoggedEvent], count: int) -> list[LoggedEvent]:
    return sorted(sorted(events, key=lambda event: -event.level)[:count], key=lambda e: e.start)


def _tasks(study: Study) -> Grid:
    """NHTSA's criteria are for one task, and mean little for a whole drive."""
    records = [
        {"label": span.label, "start": clock(span.start_s), **measures["measures"]}
        for span in study.labelled[:MOST_ROWS]
        for measures in [study.measure([(span.start_s, span.end_s)])]
    ]
    titles = {name: TITLES[name] for name in ("duration_s", *_TASK_MEASURES)}
    table = grid(records, {"label": "Label", "start": "Start", **titles})
    return Grid(table.columns, table.rows, len(study.labelled) - len(records))


def _quality(study: Study, summary: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    quality, figures = study.quality(), study.whole["measures"]
    yield "Frames", f"{summary['frames']:,}, at {quality['frames_per_second'] or 0:g} a second"
    yield "Gaze lost", f"{duration(figures['lost_s'])} ({shown('share', figures['lost_share'])})"
    for cause, seconds in quality["unseen_s"].items():
        if seconds:
            yield f"{_CAUSES[cause]}, short gaps included", duration(seconds)
    yield from ((TITLES[name], duration(figures[name])) for name in ("bridged_s", "from_head_s"))
    said = {
        "Smallest saccade that shows": shown("deg", quality["smallest_saccade_deg"]),
        "Calibration at the end": summary.get("calibration"),
        "Speed assumed": summary.get("speed_assumed_s") and duration(summary["speed_assumed_s"]),
        "Impossible speeds ignored": summary.get("impossible_speeds"),
        "Signs": summary.get("sign_problem"),
        "Segments": summary.get("segment_problem"),
        "Spans outside the drive": quality["spans_outside_the_drive"],
    }
    yield from ((title, str(value)) for title, value in said.items() if value)
    if made_from := summary.get("provenance"):
        way = "with hindsight" if made_from["options"]["hindsight"] else "as it would have run live"
        yield "Analysed", f"by dms {made_from['version']}, {way}"
    yield from ((f"{TITLES[name]}: empty", why) for name, why in quality["unresolved"].items())


def write_drive_report(study: Study, summary: Mapping[str, Any], folder: Path, page: Path) -> None:
    whole, options = study.whole, summary.get("provenance", {}).get("options", {})
    has_video = options.get("video", True) and (folder / VIDEO_NAME).exists()
    segments = [{"label": name, **own, **own["measures"]} for name, own in study.by_label.items()]
    segment_titles = {name: TITLES[name] for name in _SEGMENT_MEASURES}
    marks = [
        [event.onset, event.start, event.end, event.type, label(event.level), event.detail]
        for event in _most_urgent(study.events, _MOST_MARKS)
    ]
    spans = [[s.start_s, s.end_s, s.label] for s in study.labelled[:_MOST_MARKS]]
    about = (f"{key} {summary[key]}" for key in ("participant", "group") if summary.get(key))
    write_page(
        page,
        "drive.html",
        title=summary["input"],
        about=[duration(study.track.duration_s), *about],
        findings=list(findings.of_drive(study, summary)),
        video=link(folder / VIDEO_NAME, page) if has_video else None,
        events=_most_urgent(study.events, MOST_ROWS),
        event_count=len(study.events),
        zones=grid([z for z in zone_records(study) if z["total_s"]], _ZONE_COLUMNS),
        measures=[(TITLES[n], shown(n, v)) for n, v in whole["measures"].items() if v is not None],
        sequences=whole["sequences"],
        objects=grid([{"class": n, **own} for n, own in whole["objects"].items()], _OBJECT_COLUMNS),
        segments=grid(segments, {"label": "Label", "spans": "Spans", **segment_titles}),
        tasks=_tasks(study),
        quality=list(_quality(study, summary)),
        data={
            "timeline": {**pictures.timeline(study), "events": marks, "spans": spans},
            "cabin": pictures.cabin(study),
            "matrix": matrix(study.track.zones, whole["transitions"]),
        },
    )
