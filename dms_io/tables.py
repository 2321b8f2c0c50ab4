"""Reads CSV tables as people save them."""

from __future__ import annotations

import csv
import itertools
import math
import re
import unicodedata
from enum import IntEnum
from functools import lru_cache
from pathlib import Path
from typing import Iterator, TypeVar

from dms_core.errors import InputError
from dms_core.judgements import label
from dms_io import times

_MAX_LINES_ABOVE_HEADER = 50
_MAX_LINE_LENGTH = 100_000
_MAX_BYTES = 10**9
_MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-"}
_FORMULA_MARKS = ("=", "+", "-", "@")
FLAGS = {
    **dict.fromkeys(("1", "1.0", "true", "yes", "on"), True),
    **dict.fromkeys(("0", "0.0", "false", "no", "off"), False),
}
_AUTOMATION = {**FLAGS, "manual": False, "partial": False}
ConstantT = TypeVar("ConstantT", bound=IntEnum)


@lru_cache(maxsize=1024)
def plain_name(text: str) -> str:
    """`Speed KMH` and `speed_kmh` are one name."""
    return re.sub(r"[\s-]+", "_", unicodedata.normalize("NFKC", text).strip().lower())


def as_text(cell: str) -> str:
    """Keeps a spreadsheet from running the user's text as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(_FORMULA_MARKS) else cell


@lru_cache(maxsize=256)
def _constant(cell: str, kind: type[IntEnum]) -> IntEnum | None:
    name = plain_name(cell).upper()
    return next((member for member in kind if name in (member.name, member.name[0])), None)


class Row:
    __slots__ = ("_columns", "_line", "_table", "cells")

    def __init__(self, table: Table, line: int, cells: list[str]) -> None:
        self._table, self._columns, self._line, self.cells = table, table.columns, line, cells

    def error(self, problem: str) -> InputError:
        return InputError(f"{self._table.path}, line {self._line}: {problem}")

    def text(self, column: str) -> str | None:
        """None for an absent column or an empty cell."""
        index = self._columns.get(column)
        if index is None:
            return None
        cell = self.cells[index].strip()
        return None if cell.lower() in _MISSING else cell

    def name(self, column: str) -> str:
        """The user's own words, in which "None" and "NA" are names too. It undoes `as_text`."""
        cell = self.cells[self._columns[column]].strip() if column in self._columns else ""
        return cell[1:] if cell[:1] == "'" and cell[1:].startswith(_FORMULA_MARKS) else cell

    def number(self, column: str, scale: float = 1.0) -> float | None:
        index = self._columns.get(column)
        if index is None or not (cell := self.cells[index]):
            return None
        try:
            value = float(cell)
        except ValueError:
            try:
                value = float(self._table.with_decimal_point(cell.strip()))
            except ValueError:
                value = math.nan
        if math.isfinite(value):
            return value * scale
        if self.text(column) is None:
            return None
        raise self.error(f"{column} is '{cell.strip()}', which is not a plain number")

    def required(self, column: str) -> float:
        value = self.number(column)
        if value is None:
            raise self.error(f"{column} has no number")
        return value

    def time(self, column: str = "t") -> tuple[times.Clock, int]:
        cell = self.text(column) or ""
        try:
            if ":" in cell:
                return times.from_words(cell)
            return times.from_number(self.required(column), self._table.with_decimal_point(cell))
        except ValueError as error:
            raise self.error(f"{column} is '{cell}'; {error}") from error

    def flag(self, column: str) -> bool | None:
        cell = self.text(column)
        if cell is None or cell.lower() == "unknown":
            return None
        words = _AUTOMATION if column == "automated" else FLAGS
        if cell.lower() not in words:
            raise self.error(f"{column} is '{cell}'; expected 0 or 1")
        return words[cell.lower()]

    def constant(self, column: str, kind: type[ConstantT]) -> ConstantT:
        """By its name or its initial; an empty cell gives the constant numbered zero."""
        cell = self.text(column)
        if cell is None:
            return kind(0)
        member = _constant(cell, kind)
        if isinstance(member, kind):
            return member
        names = ", ".join(map(label, kind))
        raise self.error(f"{column} is '{cell}'; expected one of {names}")


class Table:
    """The header is the first line with the `key` column; lines above it are a title."""

    def __init__(self, path: Path, key: str = "t", *other_keys: str, alone: bool = False) -> None:
        """`alone` allows a table of that one column."""
        self.path, self._keys, self._alone = path, (key, *other_keys), alone
        self._header_line, self._delimiter, names = self._find_header()
        self._width = len(names)
        self.columns = {name: index for index, name in enumerate(names) if name}
        repeated = [name for name in self.columns if names.count(name) > 1]
        if repeated:
            raise InputError(f"{path}: there are two columns named {repeated[0]}")

    def _lines(self) -> Iterator[str]:
        try:
            if self.path.stat().st_size > _MAX_BYTES:
                raise InputError(f"{self.path}: larger than the limit of 1 GB; split it")
            with self.path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
                while line := file.readline(_MAX_LINE_LENGTH):
                    if len(line) == _MAX_LINE_LENGTH:
                        raise InputError(
                            f"{self.path}: a line is past the limit of 100,000 letters"
                        )
                    yield line
        except OSError as error:
            raise InputError(f"{self.path}: {error.strerror}") from error

    def _find_header(self) -> tuple[int, str, list[str]]:
        for number, line in enumerate(itertools.islice(self._lines(), _MAX_LINES_ABOVE_HEADER), 1):
            if "\0" in line:
                raise InputError(f"{self.path}: not UTF-8 text; save it as CSV UTF-8")
            for delimiter in ",;\t|":
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                names = [plain_name(cell) for cell in cells]
                if (len(names) > 1 or self._alone) and not set(self._keys).isdisjoint(names):
                    return number, delimiter, names
        keys = " or ".join("'t' (seconds)" if key == "t" else f"'{key}'" for key in self._keys)
        more = "" if self._alone else " and another"
        raise InputError(f"{self.path}: no header row with a column {keys}{more}")

    def with_decimal_point(self, cell: str) -> str:
        cell = cell.replace("\N{MINUS SIGN}", "-")
        # Where commas part the cells, "1,234" may be either of two numbers.
        if "," not in cell or (self._delimiter == "," and re.fullmatch(r"-?[1-9]\d*,\d{3}", cell)):
            return cell
        return cell.replace(",", ".")

    def require(self, *columns: str) -> None:
        missing = [column for column in columns if column not in self.columns]
        if missing:
            raise InputError(f"{self.path}: no column named {', '.join(missing)}")

    def count_lines(self) -> int:
        return sum(1 for _ in self._lines()) - self._header_line

    def __iter__(self) -> Iterator[Row]:
        lines = itertools.islice(self._lines(), self._header_line, None)
        reader = csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                row = Row(self, self._header_line + reader.line_num, cells)
                if len(cells) != self._width:
                    if "".join(cells[self._width :]).strip():
                        raise row.error(f"{len(cells)} cells under {self._width} column names")
                    cells += [""] * (self._width - len(cells))
                if "".join(cells).strip() and not cells[0].startswith("# "):
                    yield row
        except csv.Error as error:
            line = self._header_line + reader.line_num
            raise InputError(f"{self.path}, line {line}: not valid CSV: {error}") from error


class TimeReader:
    """Reads one table's times, which must all be by one clock.

    With a `timebase` they count from the drive's first frame; without, they are the table's own.
    """

    def __init__(self, timebase: times.Timebase | None = None) -> None:
        self._timebase = timebase
        self.clock: times.Clock | None = None
        self._zero_ns = self._latest_ns = 0

    def stamp_ns(self, row: Row, column: str = "t") -> int:
        clock, stamp_ns = row.time(column)
        if clock is not self.clock:
            self._begin(row, column, clock, stamp_ns)
        if clock is times.Clock.DAY:
            stamp_ns = self._latest_ns = times.nearest_day(stamp_ns, self._latest_ns)
        return stamp_ns - self._zero_ns

    def _begin(self, row: Row, column: str, clock: times.Clock, stamp_ns: int) -> None:
        said = f"{column} is '{row.text(column)}'"
        if self.clock:
            raise row.error(f"{said}, but the times before it are {self.clock.value}")
        self.clock, self._latest_ns = clock, stamp_ns
        try:
            self._zero_ns = self._timebase.zero_ns(clock, stamp_ns) if self._timebase else 0
        except ValueError as error:
            raise row.error(f"{said}: {error}") from error
