"""Many drives: manifests, reruns, failures, workers, groups and the Python API."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from functools import partial

import numpy as np
import psutil
import pytest
from helpers import ROOT, read_rows
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from study_tables import EXAMPLE, summary, write_story, written

import dms_core
from dms_core.errors import InputError
from dms_io.results import RESULT_FILES
from dms_tools import analysis, api
from dms_tools.fleet.comparison import compare, holm

AWAY_S = {"novice": [2.0, 2.3, 2.2, 2.5], "expert": [0.6, 0.9, 0.7, 0.8]}


@pytest.fixture
def manifest(tmp_path):
    lines = ["input,participant,group,segments"]
    written(tmp_path / "spans.csv", "start,end,label\n0,5,ramp\n")
    for group, lengths in AWAY_S.items():
        for number, away_s in enumerate(lengths):
            name = f"{group}{number}"
            story = [(2, "road"), (away_s, "cluster"), (8 - away_s, "road")]
            write_story(tmp_path / "drives" / f"{name}.csv", *story)
            lines += [f"drives/{name}.csv,{name},{group},spans.csv"]
    return written(tmp_path / "manifest.csv", "\n".join(lines))


def differences(out, label=""):
    rows = read_rows(out / "group_differences.csv")
    return {row["measure"]: row for row in rows if row["label"] == label}


def test_a_manifest_compares_its_groups_on_all_cores(dms, manifest, tmp_path):
    assert dms("analyze", "--manifest", manifest, "--out", tmp_path / "out") == (0, [])
    rows = read_rows(tmp_path / "out" / "summary.csv")
    assert [(r["drive"], r["group"]) for r in rows][3:5] == [
        ("novice3", "novice"),
        ("expert0", "expert"),
    ]
    assert [float(row["eyes_off_road_s"]) for row in rows] == approx(np.ravel([*AWAY_S.values()]))
    test = stats.ttest_ind(*AWAY_S.values(), equal_var=False)
    found = differences(tmp_path / "out")["off_road_mean_s"]
    assert (float(found["difference"]), float(found["p"])) == approx((1.5, test.pvalue), rel=1e-2)
    assert float(
        differences(tmp_path / "out", "ramp")["eyes_off_road_share"]["difference"]
    ) == approx(0.3)
    assert "1.50 s higher in “novice”" in (tmp_path / "out" / "report.html").read_text("utf-8")


def test_the_api_gives_the_files_of_the_command(dms, manifest, tmp_path):
    assert dms("analyze", "--manifest", manifest, "--speed", 80, "--out", tmp_path / "a") == (0, [])
    fleet = api.analyze_fleet(manifest, tmp_path / "b", speed=80, jobs=1)
    files = [path.relative_to(tmp_path / "a") for path in (tmp_path / "a").rglob("*.*")]
    assert len(files) == 6 + 8 * len(RESULT_FILES)
    assert [
        f for f in files if (tmp_path / "a" / f).read_bytes() != (tmp_path / "b" / f).read_bytes()
    ] == []
    assert fleet.table()["speed_mean_kmh"] == approx([80] * 8)
    again = api.load_fleet(tmp_path / "a").drives["novice1"]
    assert again.measures == fleet.drives["novice1"].measures == again.measure((0, 10))
    for name in RESULT_FILES:
        if name.endswith(".csv"):
            assert {len(column) for column in again.table(name).values()} == {
                len(read_rows(again.folder / name))
            }
    with pytest.raises(TypeError, match="sped"):
        api.analyze(manifest, tmp_path, sped=80)


def test_each_drive_has_its_own_tables_offset_and_profile_which_stays_as_it_is(dms, tmp_path):
    profiles = tmp_path / "data" / "dms" / "profiles" / "car"
    profiles.mkdir(parents=True)
    shutil.copy(ROOT / "test" / "stored" / "profiles" / "format_1.json", profiles / "anna.json")
    written(profiles / "torn.json", "{")
    before = {path.name: path.read_bytes() for path in profiles.iterdir()}
    for name in "abc":
        write_story(tmp_path / "in" / f"{name}.csv", (30, "road"))
    written(
        tmp_path / "can.csv", "t,speed_kmh\n" + "".join(f"{100 + t / 2},33\n" for t in range(61))
    )
    text = "\ufeffStudy 1\n\nInput;Participant;Group;Vehicle;Time offset;Profile\n"
    text += (
        "in\\a.csv;007;=1+1;can.csv;-100,0;anna\n;;;;;\nin/b.csv;007 ;NA;;;\nin/c.csv;;;;;torn\n"
    )
    given = ("--manifest", written(tmp_path / "m.csv", text), "--speed", 70, "--jobs", 1)
    status, (line,) = dms(
        "analyze", *given, "--set", "zone.cabin_file=zones_4", "--out", tmp_path / "out"
    )
    assert (status, "torn.json is damaged" in line) == (2, True)
    rows = read_rows(tmp_path / "out" / "summary.csv")
    said = [(row["participant"], row["group"], row["speed_mean_kmh"]) for row in rows]
    assert said == [("007", "'=1+1", "33"), ("007", "NA", "70"), ("", "", "")]
    assert summary(tmp_path / "out" / "a")["provenance"]["inputs"]["profile"]["name"] == "anna.json"
    assert {path.name: path.read_bytes() for path in profiles.iterdir()} == before


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("participant,group\na,b\n", "no header row with a column 'input'"),
        ("input,group\n", "expected 1 to"),
        ("input,group\n,a\n", "line 2: its input is empty"),
        ("input,vehicel\na.csv,b.csv\n", "did you mean 'vehicle'"),
        ("input,segments_csv\na.csv,b.csv\n", "did you mean 'segments'"),
        ("input,time_offset_s\na.csv,soon\n", "line 2: time_offset_s is 'soon'"),
        ("input,profile\na.csv,../b\n", "line 2: setting profile.name"),
        ("input\na.csv\n./a.csv\n", "given twice"),
        ("input\nsummary.csv\n", "would overwrite"),
    ],
)
def test_a_doubtful_manifest_is_refused_by_its_cause(dms, tmp_path, text, cause):
    status, (line,) = dms(
        "analyze", "--manifest", written(tmp_path / "m.csv", text), "--out", tmp_path
    )
    assert (status, cause in line) == (2, True), line


def test_a_rerun_skips_a_drive_only_when_all_match(tmp_path, monkeypatch):
    table, spans = write_story(tmp_path / "a.csv", *EXAMPLE), tmp_path / "spans.csv"
    options, frames = (
        {"segments": written(spans, "start,end,label\n1,2,a\n")},
        tmp_path / "out" / "frames.csv",
    )

    def is_redone(**more):
        os.utime(frames, (0, 0))
        options.update(more)
        api.analyze(table, tmp_path / "out", **options)
        return frames.stat().st_mtime > 0

    made_from = api.analyze(table, tmp_path / "out", **options).summary["provenance"]
    assert (made_from["version"], made_from["settings"]["sleep.sleep_s"]) == (
        dms_core.__version__,
        3,
    )
    assert str(tmp_path) not in json.dumps(made_from)
    table.touch()
    assert not is_redone()
    assert is_redone(settings={"sleep.sleep_s": 4})
    assert is_redone(hindsight=True)
    written(spans, "start,end,label\n1,3,a\n")
    assert is_redone()
    written(table, table.read_text().replace("center_stack", "right_mirror"))
    assert is_redone()
    (tmp_path / "out" / "glances.csv").unlink()
    assert is_redone()
    monkeypatch.setattr("dms_tools.provenance.__version__", "9.0.0")
    assert is_redone()
    assert not is_redone()
    assert is_redone(force=True)


def test_the_summary_names_each_model_of_a_video(demo_results):
    models = summary(demo_results)["provenance"]["models"]
    assert models.keys() == {"detector_near", "detector_far", "mesh", "gaze.model"}
    assert len(set(models.values())) == 4


def test_a_corrected_group_needs_no_new_analysis(manifest, tmp_path):
    api.analyze_fleet(manifest, tmp_path / "out", jobs=1)
    os.utime(tmp_path / "out" / "novice0" / "frames.csv", (0, 0))
    written(manifest, manifest.read_text().replace("novice0,novice", "novice0,expert"))
    drive = api.analyze_fleet(manifest, tmp_path / "out", jobs=1).drives["novice0"]
    assert (drive.summary["group"], (drive.folder / "frames.csv").stat().st_mtime) == ("expert", 0)
    assert differences(tmp_path / "out")["off_road_mean_s"]["n_first"] == "5"


def test_bad_drives_stop_nothing_and_their_older_results_count_for_nothing(
    dms, manifest, tmp_path, monkeypatch
):
    command = ("analyze", "--manifest", manifest, "--jobs", 1, "--out", tmp_path / "out")
    assert dms(*command) == (0, [])
    (tmp_path / "drives" / "novice0.csv").unlink()
    written(tmp_path / "drives" / "novice1.csv", "t,zone\n0,road\n1,road\n0.5,lap\n")
    status, lines = dms(*command)
    assert (status, len(lines)) == (2, 2)
    tables = {path: path.read_bytes() for path in (tmp_path / "out").glob("*.*")}
    assert dms("report", tmp_path / "out")[0] == 2
    assert {path: path.read_bytes() for path in tables} == tables
    rows = read_rows(tmp_path / "out" / "summary.csv")
    assert ("no such file" in rows[0]["problem"], "must increase" in rows[1]["problem"]) == (
        True,
        True,
    )
    assert differences(tmp_path / "out")["off_road_mean_s"]["n_first"] == "2"
    monkeypatch.setattr(analysis, "write_tables", lambda *_: 1 / 0)
    status, lines = dms(*command)
    assert (status, "ZeroDivisionError" in "".join(lines)) == (1, True)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def writer_among(processes):
    """One that is in the middle of a drive."""
    for process in processes:
        if any(
            file.path.endswith("frames.csv") and file.mode == "w" for file in process.open_files()
        ):
            return process
    return None


@pytest.fixture
def start(tmp_path):
    """Starts a Python module, and ends it after the test."""
    started = []

    def run(*arguments, **more):
        command = [sys.executable, "-m", *map(str, arguments)]
        started.append(psutil.Popen(command, start_new_session=True, text=True, **more))
        return started[-1]

    yield run
    for process in started:
        process.kill() if process.poll() is None else None
        process.wait()


@pytest.fixture
def long_drives(tmp_path):
    return [write_story(tmp_path / "in" / f"{name}.csv", *EXAMPLE * 12, hz=30) for name in "abcd"]


def test_a_local_worker_that_dies_takes_only_its_drive(start, long_drives, tmp_path):
    given = (*long_drives, "--jobs", 2, "--out", tmp_path / "out")
    command = start("dms_tools", "analyze", *given, stderr=subprocess.PIPE)
    wait_for(lambda: writer_among(command.children())).kill()
    assert ("process died" in command.communicate()[1], command.returncode) == (True, 1)
    fleet = api.load_fleet(tmp_path / "out")
    assert (len(fleet.drives), len(fleet.problems)) == (3, 1)
    assert len(api.analyze_fleet(long_drives, tmp_path / "out", jobs=1).drives) == 4


def test_ctrl_c_keeps_what_was_analysed_and_leaves_no_worker(start, long_drives, tmp_path):
    given = (*long_drives, "--jobs", 2, "--out", tmp_path / "out")
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # even if the tests ignore it
    command = start("dms_tools", "analyze", *given, stderr=subprocess.PIPE, preexec_fn=heed)
    wait_for(lambda: any(f.stat().st_size for f in (tmp_path / "out").glob("*/frames.csv")))
    workers = [each for each in command.children() if "LokyProcess" in " ".join(each.cmdline())]
    os.killpg(command.pid, signal.SIGINT)
    assert ("Traceback" in command.communicate()[1], command.returncode) == (False, 130)
    assert [each.is_running() for each in workers] == [False, False]
    assert any("interrupted" in each for each in api.load_fleet(tmp_path / "out").problems.values())


def test_a_cluster_finishes_every_drive_though_one_of_its_two_workers_is_killed(
    dms, start, long_drives, tmp_path
):
    distributed = pytest.importorskip("distributed", reason="the extra 'cluster' is not installed")
    file = tmp_path / "scheduler.json"
    shared = (
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        file,
    )
    start("distributed.cli.dask_scheduler", *shared, "--port", 0)
    own = ("--no-nanny", "--nthreads", 1, "--local-directory", tmp_path)
    workers = [start("distributed.cli.dask_worker", *shared, *own) for _ in range(2)]
    with distributed.Client(scheduler_file=str(file), timeout=60) as client:
        client.wait_for_workers(2, timeout=120)
        address = client.scheduler.address
    written(tmp_path / "spans.csv", "start,end,label\n0,30,first\n")
    names = [path.relative_to(tmp_path) for path in long_drives]
    given = (*names, "--segments", "spans.csv", "--scheduler", address, "--out", "out")
    paths = os.pathsep.join(os.path.abspath(path) for path in sys.path)  # noqa: PTH100
    command = start(
        "dms_tools", "analyze", *given, cwd=tmp_path, env={**os.environ, "PYTHONPATH": paths}
    )
    wait_for(lambda: writer_among(workers)).kill()
    assert command.wait() == 0
    here = api.analyze(long_drives[0], tmp_path / "here", segments=tmp_path / "spans.csv")
    drives = api.load_fleet(tmp_path / "out").drives.values()
    assert [drive.summary["segments"] for drive in drives] == [here.summary["segments"]] * 4
    assert {(d.folder / "frames.csv").read_bytes() for d in drives} == {
        (here.folder / "frames.csv").read_bytes()
    }
    assert dms("analyze", long_drives[0], "--scheduler", address, "--out", tmp_path / "one") == (
        0,
        [],
    )


def test_an_address_that_is_no_schedulers_says_so(long_drives, tmp_path):
    pytest.importorskip("distributed", reason="the extra 'cluster' is not installed")
    with pytest.raises(InputError, match="no Dask scheduler"):
        api.analyze_fleet(long_drives, tmp_path / "out", scheduler="pigeon://127.0.0.1")


samples = st.lists(st.integers(0, 50), min_size=3, max_size=8, unique=True)


@given(samples, samples)
def test_groups_are_tested_as_scipy_tests_them(first, second):
    apart = compare(
        {f"a{i}": v for i, v in enumerate(first)}, {f"b{i}": v for i, v in enumerate(second)}
    )
    assert (apart["test"], apart["p"]) == (
        "welch",
        approx(stats.ttest_ind(first, second, equal_var=False).pvalue),
    )
    assert (apart["low"] > 0 or apart["high"] < 0) == (apart["p"] < 0.05)
    both = min(len(first), len(second))
    paired = compare(dict(zip("abcdefgh", first)), dict(zip("abcdefgh", second)))
    if np.ptp(np.subtract(first[:both], second[:both])):
        assert paired["p"] == approx(stats.ttest_rel(first[:both], second[:both]).pvalue)
    else:
        assert "p" not in paired


def test_holms_correction():
    assert holm([0.01, 0.04, 0.03, 0.005]) == approx([0.03, 0.06, 0.06, 0.02])


def test_many_drives_of_one_participant_count_once(manifest, tmp_path):
    rows = read_rows(manifest)
    text = "".join(f"{row['input']},{row['group'][0]},{row['group']}\n" for row in rows)
    api.analyze_fleet(
        written(manifest, "input,participant,group\n" + text), tmp_path / "out", jobs=1
    )
    found = differences(tmp_path / "out")["off_road_mean_s"]
    assert (found["difference"], found["n_first"], found["p"]) == ("1.5", "1", "")
