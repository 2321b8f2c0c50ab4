"""Reads CSV tables as people save them."""

from __future__ import annotations

import csv
import itertools
import math
import re
from enum import IntEnum
from pathlib import Path
from typing import Iterator, TypeVar

from dms_core.errors import InputError
from dms_core.judgements import label
from dms_core.stamps import to_ns

_MAX_LINES_ABOVE_HEADER = 50
_MAX_LINE_LENGTH = 100_000
_MAX_BYTES = 10**9
_MAX_SECONDS = 4e9  # Unix time fits.
_MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-"}
FLAGS = {
    **dict.fromkeys(("1", "1.0", "true", "yes", "on"), True),
    **dict.fromkeys(("0", "0.0", "false", "no", "off"), False),
}
_AUTOMATION = {**FLAGS, "manual": False, "partial": False}
ConstantT = TypeVar("ConstantT", bound=IntEnum)


def plain_name(text: str) -> str:
    """`Speed KMH` and `speed_kmh` are one name."""
    return re.sub(r"[\s-]+", "_", text.strip().lower())


def as_text(cell: str) -> str:
    """Keeps a spreadsheet from running the user's text as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


class Row:
    def __init__(self, table: Table, line: int, cells: list[str]) -> None:
        self._table, self._line, self._cells = table, line, cells

    def error(self, problem: str) -> InputError:
        return InputError(f"{self._table.path}, line {self._line}: {problem}")

    def text(self, column: str) -> str | None:
        """None for an absent column or an empty cell."""
        index = self._table.columns.get(column)
        if index is None or index >= len(self._cells):
            return None
        cell = self._cells[index].strip()
        return None if cell.lower() in _MISSING else cell

    def number(self, column: str, scale: float = 1.0) -> float | None:
        cell = self.text(column)
        if cell is None:
            return None
        try:
            value = float(self._table.with_decimal_point(cell))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(f"{column} is '{cell}', which is not a plain number")
        return value * scale

    def required(self, column: str) -> float:
        value = self.number(column)
        if value is None:
            raise self.error(f"{column} has no number")
        return value

    def stamp_ns(self) -> int:
        seconds = self.required("t")
        if abs(seconds) > _MAX_SECONDS:
            raise self.error(f"t is {seconds:g}; give it in seconds")
        return to_ns(seconds)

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
        name = plain_name(cell).upper()
        for member in kind:
            if name in (member.name, member.name[0]):
                return member
        names = ", ".join(map(label, kind))
        raise self.error(f"{column} is '{cell}'; expected one of {names}")


class Table:
    """The header is the first line with the `key` column; lines above it are a title."""

    def __init__(self, path: Path, key: str = "t") -> None:
        self.path, self._key = path, key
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
                if self._key in names and len(names) > 1:
                    return number, delimiter, names
        key = "'t' (seconds)" if self._key == "t" else f"'{self._key}'"
        raise InputError(f"{self.path}: no header row with a column {key} and another")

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
                if "".join(cells[self._width :]).strip():
                    raise row.error(f"{len(cells)} cells under {self._width} column names")
                if "".join(cells).strip() and not cells[0].startswith("# "):
                    yield row
        except csv.Error as error:
            line = self._header_line + reader.line_num
            raise InputError(f"{self.path}, line {line}: not valid CSV: {error}") from error
