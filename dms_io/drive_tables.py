"""The three tables of a drive: vehicle state, road signs and gaze."""

from __future__ import annotations

import math
from collections import defaultdict
from pathlib import Path
from typing import Collection, Iterator

from dms_core.errors import InputError
from dms_core.geometry import direction, rotation
from dms_core.measurements import CabinGaze, Direction
from dms_core.stamps import to_ns
from dms_core.vehicle import (
    FLAGS,
    KMH,
    MPH,
    Gear,
    RoadSign,
    RoadSigns,
    SignType,
    TurnSignal,
    VehicleState,
)
from dms_io.recording import Recording, Sample, Sources
from dms_io.tables import Row, Table, plain_name

_SPEED_UNITS = {"speed_kmh": KMH, "speed_mps": 1.0, "speed_mph": MPH}
VEHICLE_COLUMNS = ("turn_signal", "gear", "steering_deg", "yaw_rate_dps", *FLAGS)
EYE_COLUMNS = ("eyes_x_m", "eyes_y_m", "eyes_z_m")
_MAX_LEAN_M = 3.0
_RADIANS = math.radians(1)
_ANGLES = ("gaze_yaw_deg", "gaze_pitch_deg")
_TRACKER_SIGMA_DEG = 3.0  # For a gaze table that states none.
_MAX_DRIVE_NS = to_ns(30 * 24 * 3600)


def _speed_column(table: Table) -> str | None:
    return next((column for column in _SPEED_UNITS if column in table.columns), None)


def _drive_time_ns(row: Row) -> int:
    stamp_ns = row.stamp_ns()
    if stamp_ns > _MAX_DRIVE_NS:
        raise row.error("t must be seconds from the first frame, not a date")
    return stamp_ns


def _vehicle_state(row: Row, stamp_ns: int, speed_column: str | None) -> VehicleState:
    return VehicleState(
        stamp_ns,
        row.number(speed_column, _SPEED_UNITS[speed_column]) if speed_column else None,
        row.constant("turn_signal", TurnSignal),
        row.constant("gear", Gear),
        row.number("steering_deg", _RADIANS),
        row.number("yaw_rate_dps", _RADIANS),
        *map(row.flag, FLAGS),
    )


def read_vehicle_table(path: Path) -> list[VehicleState]:
    """Stamps count from the first frame."""
    table = Table(path)
    column = _speed_column(table)
    if column is None:
        raise InputError(f"{path}: no column named {' or '.join(_SPEED_UNITS)}")
    states = [_vehicle_state(row, _drive_time_ns(row), column) for row in table]
    if not states:
        raise InputError(f"{path}: the table has no rows")
    return sorted(states, key=lambda state: state.stamp_ns)


def _sign(row: Row) -> RoadSign:
    name, kind = row.text("id"), row.constant("type", SignType)
    limit_mps, in_mph = row.number("speed_limit_kmh", KMH), row.number("speed_limit_mph", MPH)
    if limit_mps and in_mph and abs(limit_mps - in_mph) > KMH:
        raise row.error("speed_limit_kmh and speed_limit_mph disagree")
    limit_mps = in_mph or limit_mps
    if name is None or row.text("type") is None:
        raise row.error("a sign needs its id and its type")
    if kind is SignType.SPEED_LIMIT and (limit_mps is None or limit_mps <= 0):
        raise row.error("a speed_limit sign needs its speed_limit_kmh or speed_limit_mph")
    if kind is SignType.MAP_LIMIT:
        return RoadSign(name, kind, (0.0, 0.0, 0.0), limit_mps)
    position = (row.required("x_m"), row.required("y_m"), row.required("z_m"))
    return RoadSign(name, kind, position, limit_mps)


def read_signs_table(path: Path) -> list[RoadSigns]:
    """Stamps count from the first frame."""
    table = Table(path)
    table.require("id", "type", "x_m", "y_m", "z_m")
    signs = defaultdict(list)
    for row in table:
        signs[_drive_time_ns(row)].append(_sign(row))
    return [RoadSigns(stamp_ns, tuple(signs[stamp_ns])) for stamp_ns in sorted(signs)]


def _gaze(row: Row) -> Direction | None:
    yaw, pitch = row.number(_ANGLES[0]), row.number(_ANGLES[1])
    if yaw is None or pitch is None:
        return None
    if abs(yaw) > 360 or abs(pitch) > 90:
        raise row.error(f"a gaze of {yaw:g}, {pitch:g} degrees is impossible")
    sigma = row.number("gaze_sigma_deg")
    return Direction(direction(yaw, pitch), _TRACKER_SIGMA_DEG if sigma is None else abs(sigma))


def _eyes_m(row: Row) -> tuple[float, float, float] | None:
    x, y, z = map(row.number, EYE_COLUMNS)
    if x is None or y is None or z is None:
        return None
    if math.hypot(x, y, z) > _MAX_LEAN_M:
        raise row.error("give the eyes' place in metres from where they usually are")
    return x, y, z


def _zone(row: Row, zones: dict[str, str]) -> str | None:
    name = row.text("zone")
    if name is None:
        return None
    zone = zones.get(plain_name(name))
    if zone is None:
        raise row.error(f"the zone '{name}' is not one of {', '.join(zones.values())}")
    return zone


def _gaze_samples(table: Table, zone_names: Collection[str]) -> Iterator[Sample]:
    zones = {plain_name(name): name for name in zone_names}
    speed_column = _speed_column(table)
    has_lids = "eye_openness" in table.columns or "eyes_open" in table.columns
    has_vehicle = speed_column or not table.columns.keys().isdisjoint(VEHICLE_COLUMNS)
    has_eye_place = all(column in table.columns for column in EYE_COLUMNS)
    previous_ns = None
    for row in table:
        stamp_ns = row.stamp_ns()
        if previous_ns is not None and stamp_ns <= previous_ns:
            raise row.error(f"t must increase, but {row.text('t')} does not")
        previous_ns = stamp_ns
        if has_vehicle:
            yield _vehicle_state(row, stamp_ns, speed_column)
        openness = row.number("eye_openness")
        if openness is not None and not 0 <= openness <= 1:
            raise row.error(f"eye_openness is {openness:g}; expected 0 to 1")
        yaw, pitch, head = row.number("head_yaw_deg"), row.number("head_pitch_deg"), None
        if yaw is not None and pitch is not None:
            head = rotation(yaw, pitch, row.number("head_roll_deg") or 0.0)
        gaze = _gaze(row)
        zone = None if gaze else _zone(row, zones)
        face, mouth = row.flag("face"), row.number("mouth_opening")
        judged = (row.flag("eyes_open"), row.flag("calibrated") is not False)
        eyes = _eyes_m(row) if has_eye_place else None
        yield CabinGaze(stamp_ns, gaze, zone, openness, has_lids, face, head, mouth, *judged, eyes)


def open_gaze_table(path: Path, zone_names: Collection[str]) -> Recording:
    table = Table(path)
    if any(column in table.columns for column in _ANGLES):
        table.require(*_ANGLES)
    elif "zone" not in table.columns:
        raise InputError(f"{path}: a gaze table needs the column zone, or {' and '.join(_ANGLES)}")
    return Recording(
        _gaze_samples(table, zone_names),
        table.count_lines(),
        has_images=False,
        sources=Sources(vehicle=path.name if _speed_column(table) else ""),
    )
