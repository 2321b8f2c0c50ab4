"""The three tables of a drive: vehicle state, road signs and gaze."""

from __future__ import annotations

import math
from collections import defaultdict
from pathlib import Path
from typing import Callable, Collection, Iterator

from dms_core.errors import InputError
from dms_core.geometry import direction, rotation
from dms_core.measurements import CabinGaze, Direction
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
from dms_io.recording import Recording, Sample, Sources, stamp_order
from dms_io.tables import Row, Table, TimeReader, plain_name
from dms_io.times import Timebase

_SPEED_UNITS = {"speed_kmh": KMH, "speed_mps": 1.0, "speed_mph": MPH}
VEHICLE_COLUMNS = ("turn_signal", "gear", "steering_deg", "yaw_rate_dps", *FLAGS)
EYE_COLUMNS = ("eyes_x_m", "eyes_y_m", "eyes_z_m")
_MAX_LEAN_M = 3.0
_RADIANS = math.radians(1)
_ANGLES = ("gaze_yaw_deg", "gaze_pitch_deg")
_OF_THE_FACE = (
    *("eye_openness", "eyes_open", "head_yaw_deg", "face", "mouth_opening", "calibrated"),
    "pupil_mm",
)
_TRACKER_SIGMA_DEG = 3.0  # For a gaze table that states none.
_MAX_PUPIL_MM = 12.0
_FROM_FIRST_FRAME = Timebase()


def _speed_column(table: Table) -> str | None:
    return next((column for column in _SPEED_UNITS if column in table.columns), None)


def _vehicle_reader(table: Table) -> Callable[[Row, int], VehicleState]:
    column = _speed_column(table) or "speed_mps"
    unit = _SPEED_UNITS[column]
    if table.columns.keys().isdisjoint(VEHICLE_COLUMNS):
        return lambda row, stamp_ns: VehicleState(stamp_ns, row.number(column, unit))
    return lambda row, stamp_ns: VehicleState(
        stamp_ns,
        row.number(column, unit),
        row.constant("turn_signal", TurnSignal),
        row.constant("gear", Gear),
        row.number("steering_deg", _RADIANS),
        row.number("yaw_rate_dps", _RADIANS),
        *map(row.flag, FLAGS),
    )


def read_vehicle_table(path: Path, timebase: Timebase = _FROM_FIRST_FRAME) -> list[VehicleState]:
    """Stamps count from the first frame."""
    table, times = Table(path), TimeReader(timebase)
    if _speed_column(table) is None:
        raise InputError(f"{path}: no column named {' or '.join(_SPEED_UNITS)}")
    read = _vehicle_reader(table)
    states = sorted((read(row, times.stamp_ns(row)) for row in table), key=stamp_order)
    if not states:
        raise InputError(f"{path}: the table has no rows")
    if states[-1].stamp_ns < 0:
        raise InputError(f"{path}: it ends before the first frame; check its clock and time offset")
    return states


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


def read_signs_table(path: Path, timebase: Timebase = _FROM_FIRST_FRAME) -> list[RoadSigns]:
    """Stamps count from the first frame."""
    table, times = Table(path), TimeReader(timebase)
    table.require("id", "type", "x_m", "y_m", "z_m")
    signs = defaultdict(list)
    for row in table:
        signs[times.stamp_ns(row)].append(_sign(row))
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


def _pupil_mm(row: Row) -> float | None:
    pupil_mm = row.number("pupil_mm")
    if pupil_mm is not None and pupil_mm > _MAX_PUPIL_MM:
        raise row.error(f"pupil_mm is {pupil_mm:g}; give the diameter in millimetres")
    return pupil_mm if pupil_mm and pupil_mm > 0 else None  # Trackers write 0 or -1 for none.


def _with_face(row: Row, aim: tuple[int, Direction | None, str | None], lids: bool) -> CabinGaze:
    openness = row.number("eye_openness")
    if openness is not None and not 0 <= openness <= 1:
        raise row.error(f"eye_openness is {openness:g}; expected 0 to 1")
    yaw, pitch, head = row.number("head_yaw_deg"), row.number("head_pitch_deg"), None
    if yaw is not None and pitch is not None:
        head = rotation(yaw, pitch, row.number("head_roll_deg") or 0.0)
    face, mouth = row.flag("face"), row.number("mouth_opening")
    judged = (row.flag("eyes_open"), row.flag("calibrated") is not False)
    return CabinGaze(*aim, openness, lids, face, head, mouth, *judged, _eyes_m(row), _pupil_mm(row))


def _gaze_samples(table: Table, zone_names: Collection[str]) -> Iterator[Sample]:
    zones, times = {plain_name(name): name for name in zone_names}, TimeReader()
    columns = table.columns.keys()
    has_angles, has_face = _ANGLES[0] in columns, not columns.isdisjoint(_OF_THE_FACE)
    has_lids = "eye_openness" in columns or "eyes_open" in columns
    has_vehicle = _speed_column(table) or not columns.isdisjoint(VEHICLE_COLUMNS)
    read_vehicle, previous_ns = _vehicle_reader(table), None
    for row in table:
        stamp_ns = times.stamp_ns(row)
        if previous_ns is not None and stamp_ns <= previous_ns:
            raise row.error(f"t must increase, but {row.text('t')} does not")
        previous_ns = stamp_ns
        if has_vehicle:
            yield read_vehicle(row, stamp_ns)
        gaze = _gaze(row) if has_angles else None
        aim = (stamp_ns, gaze, None if gaze else _zone(row, zones))
        yield _with_face(row, aim, has_lids) if has_face else CabinGaze(*aim)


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
        clock=next((row.time()[0] for row in table), None),
    )
