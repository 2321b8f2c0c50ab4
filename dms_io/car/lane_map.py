"""The speed limits of a Lanelet2 map, as Autoware's tools write it."""

from __future__ import annotations

import itertools
import math
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator
from xml.etree import ElementTree

import numpy as np

from dms_core.errors import InputError
from dms_core.geometry import Array
from dms_core.vehicle import KMH, MPH

_MAX_BYTES = 10**9
_CELL_M, _MAX_LANE_M = 100.0, 20_000.0
_OTHER_LEVEL_M = 3.0  # as of a bridge
_LIMIT = re.compile(r"\s*(\d+(?:\.\d*)?)\s*(km/?h|mph|m/s|mps)?\s*")
_UNITS = {"mph": MPH, "m/s": 1.0, "mps": 1.0}


@dataclass(frozen=True)
class _Lane:
    outline: Array  # x, y and height, in metres
    limit_mps: float

    def holds(self, position: Array) -> bool:
        import cv2  # Few cars have a map, and it takes 15 MB.

        # From the car, since OpenCV's single precision would lose metres of a map's coordinates.
        around = (self.outline - position).astype(np.float32)
        if cv2.pointPolygonTest(around[:, :2].copy(), (0.0, 0.0), False) < 0:
            return False
        return not (around[:, 2].min() > _OTHER_LEVEL_M or around[:, 2].max() < -_OTHER_LEVEL_M)


def _outline(left: Array, right: Array) -> Array:
    """The two edges may be drawn in either direction."""
    alike = math.dist(left[0], right[0]) + math.dist(left[-1], right[-1])
    crossed = math.dist(left[0], right[-1]) + math.dist(left[-1], right[0])
    return np.concatenate([left, right[::-1] if alike <= crossed else right])


def _lanes(path: Path) -> Iterator[_Lane]:
    points: dict[str, tuple[float, ...]] = {}
    ways: dict[str, list[str]] = {}
    lanes: list[tuple[dict[str, str], float]] = []
    element: Any
    for _, element in ElementTree.iterparse(path):
        if element.tag not in ("node", "way", "relation"):
            continue
        tags = {tag.get("k"): tag.get("v") for tag in element.iter("tag")}
        if "local_x" in tags:
            place = (tags["local_x"], tags["local_y"], tags.get("ele", "0"))
            points[element.get("id")] = tuple(map(float, place))
        elif element.tag == "way":
            ways[element.get("id")] = [point.get("ref") for point in element.iter("nd")]
        elif tags.get("type") == "lanelet" and tags.get("subtype", "road") in ("road", "highway"):
            limit = _LIMIT.fullmatch(tags.get("speed_limit", ""))
            if limit and tags.get("speed_limit_mandatory") != "no":
                members = {each.get("role"): each.get("ref") for each in element.iter("member")}
                lanes.append((members, float(limit[1]) * _UNITS.get(limit[2], KMH)))
        element.clear()
    if not (points and lanes):
        raise InputError(f"{path}: no lanelets with a speed_limit, on points with local_x and _y")
    for members, limit_mps in lanes:
        edges = (np.array([points[p] for p in ways[members[side]]]) for side in ("left", "right"))
        yield _Lane(_outline(*edges), limit_mps)


class LaneMap:
    def __init__(self, path: Path) -> None:
        self._cells: dict[tuple[int, ...], list[_Lane]] = defaultdict(list)
        try:
            if path.stat().st_size > _MAX_BYTES:
                raise InputError(f"{path}: larger than the limit of 1 GB")
            for lane in _lanes(path):
                self._file(lane)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error
        except KeyError as error:
            raise InputError(f"{path}: the map is not whole: it lacks {error}") from error
        except (ElementTree.ParseError, ValueError, TypeError, IndexError) as error:
            raise InputError(f"{path}: not a usable Lanelet2 map: {error}") from error

    def _file(self, lane: _Lane) -> None:
        low, high = lane.outline[:, :2].min(0), lane.outline[:, :2].max(0)
        if not math.dist(low, high) <= _MAX_LANE_M:
            raise ValueError("a lanelet is past the limit of 20 km")
        spans = (range(int(a // _CELL_M), int(b // _CELL_M) + 1) for a, b in zip(low, high))
        for cell in itertools.product(*spans):
            self._cells[cell].append(lane)

    def limit_mps(self, position: Array) -> float | None:
        """Where lanes overlap, the highest, so that a junction raises no false warning."""
        if not np.isfinite(position).all():
            return None
        near = self._cells.get(tuple(int(part // _CELL_M) for part in position[:2]), ())
        return max((lane.limit_mps for lane in near if lane.holds(position)), default=None)
