import pytest

from dms_core.errors import InputError
from dms_core.vehicle import Gear, SignType, TurnSignal
from dms_io.drive_tables import open_gaze_table, read_signs_table, read_vehicle_table


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return tmp_path / "table.csv"

    return save


@pytest.mark.parametrize(
    "text",
    [
        "t,speed_kmh\n0,36\n0.5,72\n",
        "\ufeffT; Speed KMH\r\n0;36\r\n;\r\n0,5;72,0\r\n\r\n",
        'Drive 7, Monday\n\n"t","speed_mps",note\n0,10,"a, b"\n"0,5",20,\n',
        "speed_mph\tt\n44.738726\t0.5\n22.369363\t0\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(saved, text):
    states = read_vehicle_table(saved(text))
    assert [state.stamp_ns for state in states] == [0, 500_000_000]
    assert [state.speed_mps for state in states] == pytest.approx([10, 20])


def test_optional_vehicle_columns_are_read_and_empty_cells_are_unknown(saved):
    header = "t,speed_kmh,turn_signal,gear,steering_deg,brake,hands_on\n"
    full, empty = read_vehicle_table(saved(header + "0,5,Left,R,180,TRUE,0\n1,,,,,,\n"))
    assert (full.turn_signal, full.gear) == (TurnSignal.LEFT, Gear.REVERSE)
    assert (full.steering_rad, full.brake, full.hands_on) == (pytest.approx(3.14159), True, False)
    assert (empty.speed_mps, empty.gear, empty.brake) == (None, Gear.UNKNOWN, None)


@pytest.mark.parametrize(
    ("mode", "automated"), [("1", True), ("Partial", False), ("manual", False), ("unknown", None)]
)
def test_only_full_automation_counts_as_automated(saved, mode, automated):
    header = "t,speed_kmh,automated,accelerator,belted,seated\n"
    (state,) = read_vehicle_table(saved(f"{header}0,5,{mode},yes,no,\n"))
    assert (state.automated, state.accelerator, state.belted) == (automated, True, False)
    assert state.seated is None


def test_a_limit_may_be_in_either_unit_but_not_two_different_ones(saved):
    header = "t,id,type,speed_limit_kmh,speed_limit_mph,x_m,y_m,z_m\n"
    (sample,) = read_signs_table(saved(header + "1,a,speed_limit,,30,9,1,2\n"))
    assert sample.signs[0].speed_limit_mps == pytest.approx(13.411, abs=0.001)
    with pytest.raises(InputError, match="disagree"):
        read_signs_table(saved(header + "1,a,speed_limit,30,30,9,1,2\n"))


def test_signs_at_one_time_make_one_sample(saved):
    text = "t,id,type,speed_limit_kmh,x_m,y_m,z_m\n1,a,Speed Limit,36,9,1,2\n1,b,stop,,8,1,2\n"
    (sample,) = read_signs_table(saved(text))
    signs = [(sign.type, sign.speed_limit_mps) for sign in sample.signs]
    assert signs == [(SignType.SPEED_LIMIT, pytest.approx(10)), (SignType.STOP, None)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,speed_kmh\n0,1\n", "column 't'"),
        ("t,speed\n0,1\n", "no column named speed_kmh"),
        ("t,speed_kmh\n#DIV/0!,5\n", "line 2: t is '#DIV/0!'"),
        ("t,speed_kmh\n0,fast\n", "line 2: speed_kmh is 'fast'"),
        ("t,speed_kmh\n0,5,72,5\n", "line 2: 4 cells"),
        ('t,speed_kmh\n"1,250",5\n', "t is '1,250'"),
        ("t,speed_kmh\n1700000000,5\n", "from the first frame"),
        ("t,speed_kmh,gear\n0,5,sideways\n", "expected one of"),
        ("t,speed_kmh,t\n0,5,1\n", "two columns"),
        ("t,speed_kmh\n", "no rows"),
    ],
)
def test_a_bad_vehicle_table_is_explained(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_vehicle_table(saved(text))


def test_another_encoding_is_named(saved):
    with pytest.raises(InputError, match="UTF-8"):
        read_vehicle_table(saved("t,speed_kmh\n0,1\n", "utf-16"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t,zone\n0,road\n0,road\n", "line 3: t must increase"),
        ("t,zone\n0,moon\n", "'moon' is not one of road"),
        ("t,gaze_yaw_deg\n0,1\n", "gaze_pitch_deg"),
        ("t,zone,eye_openness\n0,road,80\n", "expected 0 to 1"),
        ("t,speed_kmh\n0,1\n", "needs the column zone"),
    ],
)
def test_a_bad_gaze_table_is_explained(saved, text, message):
    with pytest.raises(InputError, match=message):
        list(open_gaze_table(saved(text), ["road"]).samples)


def test_a_table_past_the_limit_is_refused_unread(dms, tmp_path):
    with (tmp_path / "a.csv").open("w") as file:
        file.write("t,zone\n0,road\n")
        file.truncate(10**9 + 1)
    status, (line,) = dms("analyze", tmp_path / "a.csv", "--out", tmp_path / "out")
    assert (status, "limit of 1 GB" in line) == (2, True)
