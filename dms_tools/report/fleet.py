"""The report that compares many drives."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from dms_io.results import REPORT_NAME
from dms_tools.fleet.comparison import ALL, Comparison, Member
from dms_tools.report import findings
from dms_tools.report.page import MOST_ROWS, Grid, grid, link, matrix, write_page
from dms_tools.study.catalogue import HEADLINE, TITLES, is_share, shown

_DRIVE_MEASURES = (
    *("duration_s", "lost_share", "eyes_off_road_share", "off_road_per_minute", "off_road_mean_s"),
    *("off_road_max_s", "stationary_entropy_bits", "road_center_share", "ready_share", "alarms"),
)
_MOST_DRAWN_LABELS, _MOST_DRAWN_DRIVES = 30, 60


def _means(comparison: Comparison) -> Grid:
    records: dict[tuple[str, str], dict[str, Any]] = {}
    for each in comparison.group_records:
        label, group, name = each["label"], each["group"], each["measure"]
        record = records.setdefault((label, group), {"label": label or "(whole drive)"})
        record.update({"group": None if group == ALL else group, name: each["mean"]})
        record["people"] = max(record.get("people", 0), each["participants"])
    titles = {name: TITLES[name] for name in HEADLINE}
    first = {"label": "Label", "group": "Group", "people": "Participants"}
    return grid(list(records.values()), {**first, **titles})


def _differences(comparison: Comparison) -> Grid:
    def record(each: dict[str, Any]) -> dict[str, Any]:
        name = each["measure"]
        value, low, high = (
            findings.difference(name, each[k]) for k in ("difference", "low", "high")
        )
        chances = {k: "< 0.001" if each[k] < 0.001 else f"{each[k]:.3f}" for k in ("p", "p_holm")}
        return {
            **{"measure": TITLES[name], "groups": f"{each['first']} less {each['second']}"},
            **{
                "difference": value,
                "interval": f"{low} to {high}",
                "test": each["test"],
                **chances,
            },
        }

    tested = [each for each in comparison.differences if not each["label"] and "p_holm" in each]
    titles = {"measure": "Measure", "groups": "Groups", "difference": "Difference"}
    titles.update(interval="95 % interval", test="t-test", p="p", p_holm="p after Holm")
    return grid(list(map(record, tested)), titles)


def _dots(comparison: Comparison) -> list[dict[str, Any]]:
    """Each participant's value, for each headline measure."""
    labels, choices = comparison.labels[:_MOST_DRAWN_LABELS], []
    for name in HEADLINE:
        scale = 100 if is_share(name) else 1
        dots = [
            [label or "whole drive", group, who.lstrip("\0"), round(scale * value, 3)]
            for label in labels
            for group, people in comparison.values.get((label, name), {}).items()
            for who, value in list(people.items())[:MOST_ROWS]
        ]
        unit = shown(name, 0.0).lstrip("0. ")
        choices += [{"title": TITLES[name], "unit": unit, "dots": dots}] if dots else []
    return choices


def _dwell(comparison: Comparison, zones: list[str]) -> dict[str, Any]:
    """For each drive; for each group, if the drives are too many to tell apart."""
    is_few = len(comparison.counted) <= _MOST_DRAWN_DRIVES
    bars: dict[str, dict[str, float]] = {}
    for drive in sorted(comparison.counted, key=lambda drive: comparison.group_of[drive.name]):
        name = drive.name if is_few else comparison.group_of[drive.name]
        seconds = bars.setdefault(name, dict.fromkeys(zones, 0.0))
        for zone, own in drive.summary["zones"].items():
            seconds[zone] += own["total_s"] or 0
    shares = [
        [zone, [round(100 * bar[zone] / (sum(bar.values()) or 1), 2) for bar in bars.values()]]
        for zone in zones
    ]
    return {"names": list(bars), "shares": [each for each in shares if any(each[1])]}


def _drive_link(drive: Member, page: Path) -> str | None:
    own = drive.folder / REPORT_NAME
    return link(own, page) if own.exists() and own.resolve() != page.resolve() else None


def write_fleet_report(comparison: Comparison, page: Path) -> None:
    drives = comparison.counted
    zones = list(dict.fromkeys(zone for drive in drives for zone in drive.summary["zones"]))
    records = [
        {"drive": d.name, "participant": d.participant, "group": d.group, **d.summary["measures"]}
        for d in drives
    ]
    first = {"drive": "Drive", "participant": "Participant", "group": "Group"}
    empty: dict[tuple[str, str], int] = {}
    for drive in drives:
        for name, why in drive.summary["quality"]["unresolved"].items():
            empty[TITLES[name], why] = empty.get((TITLES[name], why), 0) + 1
    failed = [{"drive": m.name, "problem": m.problem} for m in comparison.members if not m.counts]
    write_page(
        page,
        "fleet.html",
        title=findings.counted(len(comparison.members), "drive"),
        about=[findings.counted(len(comparison.groups), "group")] * (len(comparison.groups) > 1),
        findings=list(findings.of_fleet(comparison)),
        means=_means(comparison),
        differences=_differences(comparison),
        drives=grid(records, {**first, **{name: TITLES[name] for name in _DRIVE_MEASURES}}),
        links=[_drive_link(drive, page) for drive in drives[:MOST_ROWS]],
        failed=grid(failed, {"drive": "Drive", "problem": "Problem"}),
        empty=Grid(
            ("Empty measure", "Why", "Drives"), [(*key, str(n)) for key, n in empty.items()]
        ),
        data={
            "dots": _dots(comparison),
            "dwell": _dwell(comparison, zones),
            "matrix": matrix(zones, (t for d in drives for t in d.summary["transitions"])),
        },
    )
