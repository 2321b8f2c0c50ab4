"""What must hold whatever the zone and monitor stages are given."""

import gc
import itertools
import math
import sys
from dataclasses import replace
from types import FunctionType, ModuleType

import numpy as np
import pytest
from helpers import CLOSED, CLUSTER, HIDDEN, LAP, MIRROR, ROAD, gaze_row
from hypothesis import given
from hypothesis import strategies as st

from dms_core.configuration import settings_from
from dms_core.geometry import FACING_FROM_OPTICAL, direction
from dms_core.judgements import EventType, Level, ReadinessState
from dms_core.measurements import Direction, Estimate, Gaze, HeadPose, Sighting
from dms_core.settings import Settings
from dms_core.stamps import to_ns
from dms_core.vehicle import FLAGS, Gear, RoadSign, RoadSigns, SignType, TurnSignal, VehicleState
from dms_decision.monitor_stage import MonitorStage
from dms_decision.tally import Tally
from dms_decision.zone_stage import ZoneStage
from dms_io.bags.types import make_message, typestore
from dms_io.to_messages import Encoder

ENCODER = Encoder(make_message, "camera")
HALF_A_SECOND_NS = to_ns(0.5)
NAN3 = np.full(3, math.nan)
HEAD = HeadPose(FACING_FROM_OPTICAL.T, np.array([0, 0, 0.6]), 3.0, 0.04)
# What may go wrong with a message's gaze, head, lids and mouth.
FAULTS = [
    {"gaze": Direction(NAN3, 3.0)},
    {"gaze": Direction(np.zeros(3), 3.0)},
    {"gaze": Direction(np.array([1.0, 0, 0]), math.nan)},
    {"head": replace(HEAD, axes=np.full((3, 3), math.nan))},
    {"head": replace(HEAD, position=NAN3)},
    {"lids": Estimate(math.nan, 0.0)},
    {"lids": Estimate(math.inf, 0.0)},
    {"lids": Estimate(1.0, math.nan)},
    {"mouth_opening": Estimate(math.nan, 0.0)},
]

odd = st.sampled_from([math.nan, math.inf, -math.inf, 0.0, -5.0, 1e30])
cars = st.builds(
    VehicleState,
    st.just(0),
    st.none() | st.floats(0, 50) | odd,
    st.sampled_from(TurnSignal),
    st.sampled_from([Gear.DRIVE, *Gear]),
    st.none() | st.floats(-8, 8) | odd,
    st.none() | st.floats(-1, 1) | odd,
    **{name: st.sampled_from([None, None, True, False]) for name in FLAGS},
)
signs = st.builds(
    RoadSign,
    st.sampled_from("abc"),
    st.sampled_from(SignType),
    st.tuples(*[st.floats(-50, 50) | odd] * 3),
    st.none() | st.floats(1, 40) | odd,
)
spans = st.lists(
    st.tuples(
        st.sampled_from([ROAD, ROAD, ROAD, MIRROR, LAP, CLOSED, HIDDEN, None]),
        st.sampled_from([1, 3, 8, 25, 70]),
        st.sampled_from([0.1, 0.1, 0.1, 0.02, 0.3, 0.7, 30, 1e6, 0, -0.2, -50]),
        st.sampled_from([*[{}] * 9, *FAULTS]),
        cars,
        st.lists(signs, max_size=2),
        st.sampled_from([False, False, False, True]),
    ),
    min_size=3,
    max_size=12,
)


def through_a_camera(zones, stamp_ns, doing, fault):
    seen = Gaze(stamp_ns, Sighting.NO_FACE, 1)
    if doing != HIDDEN:
        gaze = None if doing == CLOSED else Direction(HEAD.axes @ direction(*doing), 4.0)
        lids = Estimate(0.009 * (doing != CLOSED), 0.0005)
        seen = Gaze(stamp_ns, Sighting.DRIVER, 1, HEAD, gaze, lids, Estimate(0.1, 0.05))
    return zones.step(
        replace(seen, **{k.replace("lids", "lid_gap_m"): v for k, v in fault.items()})
    )


def as_a_zone_message(zones, stamp_ns, doing, fault):
    seen = zones.step_table(gaze_row(stamp_ns, doing))
    return replace(seen, **{k.replace("lids", "eye_openness"): v for k, v in fault.items()})


def check(decision, open_ns, open_events):
    readiness, warning = decision.readiness, decision.warning
    if readiness.state is ReadinessState.READY or math.isfinite(readiness.takeover_bound_s):
        assert 0 <= decision.stamp_ns - open_ns < HALF_A_SECOND_NS
        assert decision.stamp_ns + to_ns(readiness.valid_for_s) <= open_ns + HALF_A_SECOND_NS
        assert readiness.available and 0 < readiness.takeover_time_s < readiness.takeover_bound_s
        assert warning.level < Level.WARNING or warning.type is EventType.HANDOVER
    assert (readiness.state is ReadinessState.READY) == (not readiness.reasons)
    assert (readiness.state is ReadinessState.READY) == (0.5 < readiness.score <= 1)
    assert (not readiness.why_not_within(math.inf)) == math.isfinite(readiness.takeover_bound_s)
    for event in decision.events:
        assert event.onset_ns <= event.start_ns <= (event.end_ns or event.start_ns)
        assert event.level >= open_events.pop(event.id, event).level
        if event.end_ns is None:
            open_events[event.id] = event
    assert not warning.type or warning.type in {event.type for event in open_events.values()}


@pytest.mark.parametrize("source", [through_a_camera, as_a_zone_message])
@given(spans, st.sampled_from(["euro_ncap", "addw", "dcas", "attend"]))
def test_never_ready_without_fresh_open_eyes_and_never_an_exception(source, spans, policy):
    settings = settings_from(
        {"warnings.policy": policy, "mounting.yaw_deg": 0, "mounting.pitch_deg": 0}
    )
    zones, monitor = ZoneStage(settings), MonitorStage(settings)
    t, open_ns, open_events, decision = 1e5, None, {}, None
    for doing, frames, step_s, fault, car, in_sight, request in spans:
        if request:
            monitor.request_handover()
        for _ in range(frames):
            t += step_s
            stamp_ns = to_ns(t)
            for stage in (zones, monitor):
                stage.add_vehicle(replace(car, stamp_ns=stamp_ns))
            monitor.add_signs(RoadSigns(stamp_ns, tuple(in_sight)))
            if doing is None:
                new = monitor.tick(stamp_ns)
            elif (new := monitor.step(source(zones, stamp_ns, doing, fault))) and not (
                doing in (CLOSED, HIDDEN) or "lids" in fault
            ):
                open_ns = stamp_ns
            if new:
                check(decision := new, open_ns, open_events)
        if decision:
            message = ENCODER.driver_state(decision)
            assert typestore().serialize_cdr(message, message.__msgtype__)
    check(monitor.stop(to_ns(t)), open_ns, open_events)
    assert not open_events


def bytes_held_by(root):
    seen, waiting = {}, [root]
    while waiting:
        thing = waiting.pop()
        if id(thing) not in seen and not isinstance(thing, (type, ModuleType, FunctionType)):
            seen[id(thing)] = sys.getsizeof(thing)
            waiting += gc.get_referents(thing)
    return sum(seen.values())


@pytest.mark.parametrize("step_s", [0.25, 0.001])
def test_memory_stops_growing(step_s):
    short = {"drowsiness.window_s": 10, "drowsiness.min_seen_s": 5, "tunneling.window_s": 10}
    settings = settings_from({**short, "distraction.window_s": 10})
    zones, monitor = ZoneStage(Settings()), MonitorStage(settings)
    habits, sizes, frames = [ROAD, LAP, CLOSED, ROAD, CLUSTER, HIDDEN], [], itertools.count()
    for _ in range(2):
        for frame in itertools.islice(frames, max(2500, round(11 / step_s))):
            stamp_ns = to_ns(frame * step_s)
            sign = RoadSign(str(stamp_ns // to_ns(1)), SignType.SPEED_LIMIT, (30, -9, 2), 10.0)
            monitor.add_signs(RoadSigns(stamp_ns, (sign,)))
            monitor.add_vehicle(VehicleState(stamp_ns, 20.0))
            monitor.step(zones.step_table(gaze_row(stamp_ns, habits[frame // 7 % len(habits)])))
        sizes.append(bytes_held_by(monitor))
    assert sizes[1] < 1.1 * sizes[0] < 2_000_000


def test_samples_wait_in_bounded_memory_while_no_frame_comes():
    monitor, sizes = MonitorStage(Settings()), []
    for lap in range(2):
        for stamp_ns in range(lap * 3000 + 1000, (lap + 1) * 3000 + 1000):
            monitor.add_vehicle(VehicleState(stamp_ns, 20.0))
            monitor.add_signs(RoadSigns(stamp_ns, ()))
        sizes.append(bytes_held_by(monitor))
    assert sizes[1] < 1.05 * sizes[0]


@given(st.lists(st.tuples(st.floats(0.001, 3), st.integers(0, 9)), min_size=1))
def test_a_tally_is_the_sum_of_its_window_to_within_one_bin(entries):
    tally, t, added = Tally(6.0), 0.0, []
    for step_s, amount in entries:
        t += step_s
        tally.add(to_ns(t), amount)
        added.append((t, amount))
        least, most = (sum(n for at, n in added if at > t - span) for span in (5.989, 6.001))
        assert least <= tally.total <= most
