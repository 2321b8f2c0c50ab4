"""Fills a template into one page that needs no network."""

from __future__ import annotations

import base64
import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Iterable, Mapping, Sequence
from urllib.parse import quote

import jinja2
import numpy as np
from plotly.offline import get_plotlyjs

from dms_core import __version__
from dms_core.geometry import Array
from dms_core.resources import written_atomically
from dms_tools.study.catalogue import TITLES, clock, shown

MOST_ROWS = 500  # The CSV files hold the rest.


@dataclass(frozen=True)
class Grid:
    """A table, already in words."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    left_out: int = 0


def grid(records: Sequence[Mapping[str, Any]], titles: Mapping[str, str]) -> Grid:
    """Columns that are empty throughout are left out."""
    listed = records[:MOST_ROWS]
    names = [name for name in titles if any(each.get(name) is not None for each in listed)]
    rows = [[shown(name, each.get(name)) for name in names] for each in listed]
    return Grid([titles[name] for name in names], rows, len(records) - len(listed))


def packed(values: Array, kind: str = "u1") -> str:
    return base64.b64encode(np.ascontiguousarray(values, kind).tobytes()).decode()


def link(target: Path, page: Path) -> str:
    """Relative, so that a folder of results can be moved or sent."""
    return quote(os.fsencode(os.path.relpath(target, page.parent)))


def matrix(zones: Iterable[str], transitions: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Among the zones that any transition touches."""
    counts: dict[tuple[str, str], int] = {}
    for each in transitions:
        pair = each["from"], each["to"]
        counts[pair] = counts.get(pair, 0) + each["count"]
    touched = {name for pair in counts for name in pair}
    used = [name for name in zones if name in touched]
    return {"zones": used, "counts": [[counts.get((a, b), 0) for b in used] for a in used]}


@lru_cache(maxsize=None)
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("pages")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(shown=shown, clock=clock, titles=TITLES)
    templates.globals.update(version=__version__, plotly=get_plotlyjs())
    return templates


def write_page(path: Path, template: str, **content: Any) -> None:
    with written_atomically(path) as partial:
        page = _templates().get_template(template).render(content)
        partial.write_text(page, "utf-8", "replace")  # A file's name need not be valid text.
