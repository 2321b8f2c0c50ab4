"""Reads a table of where the driver looked."""

from __future__ import annotations

import itertools
from pathlib import Path
from typing import Sequence

from dms_core.errors import InputError
from dms_core.judgements import UNKNOWN_ZONE
from dms_decision.cabin import OTHER_ZONE
from dms_io.tables import Row, Table, plain_name
from dms_tools.calibration.prompts import Label


def read_labels(path: Path, zones: Sequence[str]) -> list[Label]:
    """Either spans, with `start` and `end`, or moments `t`, each of which lasts until the next."""
    table = Table(path, key="zone")
    known: dict[str, str | None] = {OTHER_ZONE: None, UNKNOWN_ZONE: None}
    known.update({str(number): zone for number, zone in enumerate(zones, 1)})
    known.update({plain_name(zone): zone for zone in zones})

    def zone_of(row: Row) -> str | None:
        name = row.text("zone")
        if name is not None and plain_name(name) not in known:
            raise row.error(f"the zone '{name}' is not one of {', '.join(zones)}")
        return name and known[plain_name(name)]

    labels = []
    if "t" in table.columns and "start" not in table.columns:
        moments = sorted(((row.required("t"), zone_of(row)) for row in table), key=lambda m: m[0])
        runs = [next(run) for _, run in itertools.groupby(moments, lambda moment: moment[1])]
        ends = [*(t for t, _ in runs[1:]), float("inf")]
        labels = [Label(t, end, zone) for (t, zone), end in zip(runs, ends) if zone]
    else:
        table.require("start", "end")
        for row in table:
            start, end = row.required("start"), row.required("end")
            if end <= start:
                raise row.error("end must come after start")
            if zone := zone_of(row):
                labels.append(Label(start, end, zone))
    if not labels:
        raise InputError(f"{path}: no row names a zone")
    return joined(labels)


def joined(labels: Sequence[Label]) -> list[Label]:
    """Labels that follow each other with one zone are one glance, perhaps parted by a blink."""
    glances: list[Label] = []
    for label in sorted(labels, key=lambda each: each.start_s):
        if glances and glances[-1].zone == label.zone and label.start_s - glances[-1].end_s < 1.0:
            label = Label(glances[-1].start_s, max(label.end_s, glances.pop().end_s), label.zone)
        glances.append(label)
    return glances
