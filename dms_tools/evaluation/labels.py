"""Tables of labels, and the groups by which their scores are broken down."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from dms_core.errors import InputError
from dms_core.geometry import Array
from dms_io.tables import FLAGS, Row, Table, plain_name
from dms_tools.evaluation.measures import grouped

_GROUP_COLUMNS = ("glasses", "skin_tone", "light")
_TURNS = ((10, "00-10"), (22.5, "10-22"), (37.5, "22-37"), (52.5, "37-52"), (np.inf, "52+"))
_WORDS = {text: "yes" if flag else "no" for text, flag in FLAGS.items()}


def subject(row: Row) -> str:
    """Spreadsheets drop the zeros before a number, so they do not count."""
    return (row.text("subject") or "").lstrip("0") or "0"


def _turn(yaw_deg: float | None) -> str | None:
    return None if yaw_deg is None else next(name for top, name in _TURNS if abs(yaw_deg) < top)


class Labels:
    """`people` is a table of what is known of each set's subjects, for labels that do not say."""

    def __init__(self, path: Path, people: Path | None = None) -> None:
        self.table = Table(path, key="file")
        self.rows = list(self.table)
        if not self.rows:
            raise InputError(f"{path}: there are no rows under its header")
        self._people: dict[str, Row] = {}
        if people:
            known, name = Table(people, key="subject"), path.resolve().parent.name
            known.require("set")
            self._people = {subject(row): row for row in known if row.text("set") == name}

    def has(self, *columns: str) -> bool:
        return all(column in self.table.columns for column in columns)

    def file(self, row: Row, subfolder: str) -> Path:
        folder, name = self.table.path.parent, row.text("file")
        if name is None:
            raise row.error("file is empty")
        return (folder / subfolder if (folder / subfolder).is_dir() else folder) / name

    def numbers(self, *columns: str) -> Array:
        return np.array([[row.required(column) for column in columns] for row in self.rows])

    def groups(self) -> dict[str, Array]:
        groups = {name: [self._group(row, name) for row in self.rows] for name in _GROUP_COLUMNS}
        groups["head turn"] = [_turn(row.number("head_yaw_deg")) for row in self.rows]
        return grouped(groups)

    def _group(self, row: Row, column: str) -> str | None:
        text = row.text(column) or self._people.get(subject(row), row).text(column)
        return text and _WORDS.get(plain_name(text), plain_name(text))
