import re
from dataclasses import asdict

import numpy as np
import pytest
from helpers import ROOT

from dms_core.judgements import (
    Event,
    EventType,
    Eyes,
    LaneChange,
    Level,
    ReadinessState,
    Reason,
    Sleepiness,
    ZoneKind,
)
from dms_core.measurements import Face, Gaze, Sighting
from dms_core.settings import Settings
from dms_core.vehicle import Gear, RoadSign, RoadSigns, SignType, TurnSignal, VehicleState
from dms_io import from_messages
from dms_io.bags.types import make_message, typestore
from dms_io.to_messages import Encoder
from dms_tools.chain import Chain

MESSAGES = ROOT / "dms_msgs" / "msg"
ENCODER = Encoder(make_message, "camera")


def over_the_wire(message):
    kind = message.__msgtype__
    return typestore().deserialize_cdr(typestore().serialize_cdr(message, kind), kind)


def assert_alike(got, expected):
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert_alike(got[name], value)
    elif isinstance(expected, (float, np.ndarray)):
        assert got == pytest.approx(expected, rel=1e-6, abs=1e-9)
    else:
        assert got == expected


@pytest.mark.parametrize("file", sorted(MESSAGES.parent.glob("*/*")), ids=lambda file: file.stem)
def test_every_field_is_commented(file):
    lines = file.read_text("ascii").splitlines()
    assert lines[0].startswith("# ")
    assert [line for line in lines if line.strip("-") and "# " not in line] == []


@pytest.mark.parametrize(
    ("message", "prefix", "constants"),
    [
        ("Sighting", "", Sighting),
        ("EventType", "", EventType),
        ("Level", "", Level),
        ("Zone", "KIND_", ZoneKind),
        ("Zone", "EYES_", Eyes),
        ("Readiness", "(?!REASON_)", ReadinessState),
        ("Readiness", "REASON_", Reason),
        ("VehicleState", "TURN_", TurnSignal),
        ("VehicleState", "GEAR_", Gear),
        ("RoadSign", "", SignType),
        ("Drowsiness", "", Sleepiness),
        ("DriverState", "LANE_CHANGE_", LaneChange),
    ],
)
def test_the_constants_agree_with_ours(message, prefix, constants):
    found = re.findall(rf"uint8 {prefix}(\w+)=(\d+)", (MESSAGES / f"{message}.msg").read_text())
    assert {name: int(value) for name, value in found} == {c.name: c.value for c in constants}


def test_what_crosses_a_stage_survives_its_message(road_frames):
    step = list(Chain(Settings()).run(road_frames[:15]))[-1]
    (_, face, gaze), attention = step.seen, step.decision.driver.attention
    no_face, no_gaze = Face(5, face.camera, Sighting.BLOCKED), Gaze(5, Sighting.BLOCKED)
    event = Event(3, EventType.SLEEP, Level.URGENT, 1, 2, 17 * 10**17, "why")
    for original, message, decode in [
        (face, ENCODER.face(face, ""), from_messages.face),
        (no_face, ENCODER.face(no_face, ""), from_messages.face),
        (gaze, ENCODER.gaze(gaze, ""), from_messages.gaze),
        (no_gaze, ENCODER.gaze(no_gaze, ""), from_messages.gaze),
        (attention, ENCODER.zone(attention), from_messages.zone),
        (event, ENCODER.event(event, 0), from_messages.event),
    ]:
        assert_alike(asdict(decode(over_the_wire(message))), asdict(original))


def test_what_the_car_reports_survives_its_message():
    full = VehicleState(
        7, 0.0, TurnSignal.LEFT, Gear.DRIVE, 0.5, -0.25, True, False, None, True, False, True
    )
    for state in (full, VehicleState(7)):
        assert from_messages.vehicle_state(over_the_wire(ENCODER.vehicle_state(state)), 7) == state
    signs = RoadSigns(7, (RoadSign("a", SignType.SPEED_LIMIT, (1, 2, 3), 12.5),))
    assert from_messages.road_signs(over_the_wire(ENCODER.road_signs(signs)), 7) == signs
