"""Labelled spans, things outside, and tables that go by a clock."""

import numpy as np
import pytest
from helpers import read_rows
from pytest import approx
from study_tables import EXAMPLE, studied, write_story, written

from dms_core.errors import InputError
from dms_core.geometry import direction
from dms_tools import api

CLEAN = "start,end,label\n4,11,junction\n11,20,ramp\n24,30,junction\n"


def test_every_measure_is_given_for_each_span_and_each_label(tmp_path):
    drive = studied(tmp_path, *EXAMPLE, segments=written(tmp_path / "s.csv", CLEAN))
    spans = drive.table("segment_measures")
    assert spans["eyes_off_road_s"] == approx([2, 2, 0.6])
    assert spans["transitions"] == approx([3, 2, 2])
    assert spans.keys() >= drive.measures.keys()
    labels = drive.table("measures")
    assert list(labels["label"]) == ["", "junction", "ramp"]
    assert labels["eyes_off_road_share"] == approx([4.6 / 28, 2.6 / 13, 2 / 9], abs=1e-4)
    assert drive.measure((4, 11), (24, 30))["zone.left_mirror.glances"] == 2


def by_clock(shown):
    spans = (line.split(",") for line in CLEAN.splitlines()[1:])
    return "start,end,label\n" + "".join(
        f"{shown(int(a))},{shown(int(b))},{c}\n" for a, b, c in spans
    )


SPREADSHEET = "\ufeffTrack 1\r\n\r\n Start ;END; Label\r\n4,0;11;junction\r\n;;\r\n"


@pytest.mark.parametrize(
    ("text", "start_time"),
    [
        (SPREADSHEET + "11;20,0;ramp\r\n24;30;Junction \r\n", ""),
        ("start,duration_s,task\n4,7,junction\n24,6,junction\n11,9,ramp\n", ""),
        ("t,label\n0,\n4,junction\n11,ramp\n20,\n24,junction\n", ""),
        (by_clock(lambda t: f"0:00:{t:02}"), ""),
        (by_clock(lambda t: f"23:59:{50 + t}" if t < 10 else f"00:00:{t - 10:02}"), "23:59:50"),
        (by_clock(lambda t: 1000 * (1_800_000_000 + t)), "2027-01-15T09:00:00+01:00"),
    ],
    ids=["spreadsheet", "durations", "moments", "stopwatch", "midnight", "unix"],
)
def test_segments_as_people_save_them(tmp_path, text, start_time):
    clean = studied(tmp_path / "a", *EXAMPLE, segments=written(tmp_path / "a.csv", CLEAN))
    options = {
        "segments": written(tmp_path / "b.csv", text),
        "settings": {"replay.start_time": start_time},
    }
    assert (
        studied(tmp_path / "b", *EXAMPLE, **options).summary["segments"]
        == clean.summary["segments"]
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("start,end\n1,2\n", "no column named label"),
        ("start,end,label\n5,2,a\n", "line 2: a span must end after"),
        ("start,end,label\n1,2,\n", "needs its label"),
        ("start,end,label\n14:00:05,14:00:09,a\n", "replay.start_time"),
        ("start,end,label\n1800000004,1800000011,a\n", "replay.start_time"),
        ("start,end,label\n03/04/2027 14:00:05,03/04/2027 14:00:09,a\n", "either way round"),
        ("start,end,label\n1,0:00:05,a\n", "times before it"),
    ],
)
def test_doubtful_segments_are_refused_by_their_cause_and_spare_older_results(
    tmp_path, text, cause
):
    before = studied(tmp_path, *EXAMPLE).summary
    with pytest.raises(InputError, match=cause):
        studied(tmp_path, *EXAMPLE, segments=written(tmp_path / "s.csv", text))
    assert api.load(tmp_path / "out").summary == before


@pytest.mark.parametrize(
    "clock",
    [
        lambda t: f"{1_800_000_000 + t:.1f}",
        lambda t: str(1_800_000_000 * 10**9 + round(10 * t) * 10**8),
        lambda t: f"14:05:{t:04.1f}",
        lambda t: f"2027-01-15 2:05:{t:04.1f} PM",
    ],
    ids=["unix", "nanoseconds", "time of day", "date"],
)
def test_a_gaze_table_and_its_companions_may_all_go_by_one_clock(tmp_path, clock):
    rows = read_rows(write_story(tmp_path / "plain.csv", *EXAMPLE))

    def analysed(name, shown):
        texts = {
            "gaze": "t,zone\n" + "".join(f"{shown(float(r['t']))},{r['zone']}\n" for r in rows),
            "vehicle": "t,speed_kmh\n" + "".join(f"{shown(t / 2)},{20 + t}\n" for t in range(60)),
            "segments": f"start,end,label\n{shown(4)},{shown(11)},junction\n",
        }
        paths = {kind: written(tmp_path / f"{kind}.csv", text) for kind, text in texts.items()}
        api.analyze(paths.pop("gaze"), tmp_path / name, **paths)
        return [read_rows(tmp_path / name / f) for f in ("segment_measures.csv", "events.csv")]

    assert analysed("clock", clock) == analysed("plain", str)


def test_one_label_may_be_typed_with_either_kind_of_accent(tmp_path):
    spans = written(tmp_path / "s.csv", "start,end,label\n1,2,c\u00f4te\n3,4,co\u0302te\n")
    labels = studied(tmp_path, *EXAMPLE, segments=spans).summary["segments"]
    assert {name: own["spans"] for name, own in labels.items()} == {"c\u00f4te": 2}


def test_a_time_offset_moves_the_tables(tmp_path):
    segments = written(tmp_path / "s.csv", "start,end,label\n104,111,junction\n")
    drive = studied(tmp_path, *EXAMPLE, segments=segments, settings={"replay.time_offset_s": -100})
    assert drive.summary["segments"]["junction"]["measures"]["eyes_off_road_s"] == approx(2)
    late = studied(tmp_path, *EXAMPLE, segments=segments).summary
    assert late["quality"]["spans_outside_the_drive"] == 1
    assert late["segments"]["junction"]["measures"]["eyes_off_road_s"] is None


def test_the_cars_signals_and_a_tables_own_labels_make_spans(tmp_path):
    story = [
        (4, "road,0,0,off,"),
        (3, "road,80,0,off,"),
        (2, "left_mirror,80,0,left,=pass"),
        (5, "road,40,-8,off,"),
    ]
    drive = studied(tmp_path, *story, header="zone,speed_kmh,yaw_rate_dps,turn_signal,maneuver")
    found = {name: own["measures"] for name, own in drive.summary["segments"].items()}
    assert {name: own["duration_s"] for name, own in found.items()} == approx(
        {
            **{"=pass": 2, "car: stopped": 4, "car: under 60 km/h": 5},
            **{"car: 60 km/h or more": 5, "car: bend right": 5, "car: signal left": 2.5},
        },
        abs=0.11,
    )
    assert found["=pass"]["eyes_off_road_share"] == 1
    assert read_rows(drive.folder / "measures.csv")[1]["label"] == "'=pass"
    assert drive.table("measures")["label"][1] == "=pass"


def outside(folder, *things):
    """Each is an id, a type, a bearing, and when it is in sight, 20 m away."""
    rows = (
        "{},{},{},{},{},{}\n".format(t / 10, name, kind, *(20 * direction(yaw, 0)))
        for name, kind, yaw, start, end in things
        for t in range(10 * start, 10 * end + 1)
    )
    return written(folder / "things.csv", "t,id,type,x_m,y_m,z_m\n" + "".join(rows))


def test_dwell_and_first_look_for_each_object_and_class(tmp_path):
    things = outside(
        tmp_path,
        *(("s", "stop", -20, 1, 5), ("@p", "Pedestrian", 20, 2, 9), ("q", "pedestrian", -28, 7, 9)),
        *(("car", "vehicle", 0, 0, 2), ("b", "billboard", 25, 10, 12)),
    )
    story = [(2.5, "0,0"), (0.5, "-20,0"), (1, "0,0"), (0.6, "20,0"), (1.4, "0,0"), (0.4, "20,0")]
    story += [(3.6, "0,0"), (3, ",")]
    drive = studied(
        tmp_path, *story, hz=30, header="gaze_yaw_deg,gaze_pitch_deg", signs=things, speed=0
    )
    table = drive.table("object_dwell")
    assert list(table["id"]) == ["car", "s", "@p", "q", "b"]
    assert table["looks"] == approx([1, 1, 2, 0, np.nan], nan_ok=True)
    assert table["dwell_s"][1:] == approx([0.5, 1, 0, np.nan], abs=0.01, nan_ok=True)
    expected = [0, 1.5, 2, np.nan, np.nan]
    assert table["time_to_first_fixation_s"] == approx(expected, abs=0.01, nan_ok=True)
    assert drive.summary["objects"]["pedestrian"] == approx(
        {"count": 2, "looked_at": 1, "not_looked_at": 1, "dwell_s": 1, "first_fixation_mean_s": 2},
        abs=0.01,
    )
    assert drive.measure((5, 9))["object.pedestrian.dwell_s"] == approx(0.4, abs=0.01)
    assert sum(drive.summary["signs"].values()) == 1  # A pedestrian is no sign to miss.


@pytest.mark.parametrize(
    ("story", "hz", "looked"),
    [
        ([(2, ",,"), (2, "-20,0,3")], 30, 1),
        ([(2, "0,0,12"), (2, "-20,0,12")], 30, np.nan),
        ([(2, "0,0,3"), (2, "-20,0,3")], 2, np.nan),
    ],
    ids=["lost before", "vague", "slow"],
)
def test_a_first_fixation_that_may_have_been_missed_has_no_time(tmp_path, story, hz, looked):
    header, signs = (
        "gaze_yaw_deg,gaze_pitch_deg,gaze_sigma_deg",
        outside(tmp_path, ("s", "stop", -20, 0, 3)),
    )
    table = studied(tmp_path, *story, hz=hz, header=header, signs=signs, speed=0).table(
        "object_dwell"
    )
    found = [table["looked_at"][0], table["time_to_first_fixation_s"][0]]
    assert found == approx([looked, np.nan], nan_ok=True)
