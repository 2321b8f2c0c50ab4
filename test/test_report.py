"""report.html, in a real browser."""

import os
import shutil

import pytest
from helpers import ROOT
from study_tables import EXAMPLE, studied, write_story, written

from dms_tools import api

HOSTILE = "</script><img src=x onerror=alert(1)><b>{{7*7}}&amp;</b>"
QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
QUIET += " --disable-component-update --disable-sync"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    program = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        sandbox = os.geteuid() != 0  # Chromium has none for root.
        yield driver.chromium.launch(
            executable_path=program, args=QUIET.split(), chromium_sandbox=sandbox
        )


@pytest.fixture
def opened(browser):
    """Fails if the page logs an error, opens a dialogue or asks for anything but its own files."""
    page, trouble = browser.new_page(viewport={"width": 1280, "height": 1400}), []
    page.on("pageerror", trouble.append)
    page.on("dialog", trouble.append)
    page.on("console", lambda line: line.type == "error" and trouble.append(line.text))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or trouble.append(r.url))

    def open_page(path):
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-drawn]")
        return page

    yield open_page
    page.close()
    assert trouble == []


def time_range(page):
    return page.evaluate("timeline.layout.xaxis.range")


def test_the_findings_come_first_and_then_each_figure(opened, demo_results):
    page = opened(demo_results / "report.html")
    headings = page.locator("h2").all_inner_texts()
    assert headings[:5] == [
        "Findings",
        "Timeline",
        "Where the driver looked",
        "Transitions",
        "Glances",
    ]
    assert headings[-1] == "Data quality"
    assert "raised 5 alarms" in page.inner_text("#findings")
    lanes = page.locator("#timeline .annotation").all_text_contents()
    assert lanes == ["Zone", "Lids, % open", "Speed, km/h", "Warnings", "Readiness"]
    assert [page.locator(f"#{name} .hm image").count() for name in ("cabin", "matrix")] == [1, 1]
    assert "does not resolve the pupil" in page.inner_text("#quality")


def test_clicking_an_event_shows_that_moment(opened, demo_results):
    page = opened(demo_results / "report.html")
    page.locator("#timeline .scatterlayer .point").last.click(force=True)  # The urgent one.
    page.wait_for_function("() => video.currentTime > 0 && video.readyState >= 2")
    assert page.evaluate("video.currentTime") == pytest.approx(28, abs=0.3)
    page.click("#events tr:has-text('long distraction')")
    page.wait_for_function("() => video.currentTime < 20 && video.readyState >= 2")
    assert page.evaluate("video.currentTime") == pytest.approx(17, abs=0.3)
    assert time_range(page) == pytest.approx([9, 24], abs=0.3)
    assert page.locator("#cabin .scatterlayer .point").count() > 3


def test_zooming_into_a_long_drive_brings_out_one_short_glance(opened, tmp_path):
    drive = studied(tmp_path, (600, "road"), (0.4, "lap"), (599.6, "road"))
    page = opened(drive.folder / "report.html")
    share = "Math.max(...timeline.data[1].z[0])"  # of the lap's row
    assert 0 < page.evaluate(share) < 0.9
    box = page.locator("#timeline .nsewdrag").first.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + 10
    page.mouse.move(x - 30, y)
    page.mouse.down()
    page.mouse.move(x + 30, y, steps=3)
    page.mouse.up()
    page.wait_for_function(f"() => {share} > 0.99")
    assert time_range(page) == pytest.approx([600, 600], abs=50)
    page.mouse.dblclick(x, y, delay=30)
    page.wait_for_function("() => timeline.layout.xaxis.range[0] === 0")
    assert page.locator("video").count() == 0


def test_names_stay_text_in_both_reports(opened, tmp_path):
    names = ["<i>a #1%", "b"]
    written(tmp_path / "spans.csv", f"start,end,label\n1,20,{HOSTILE}\n")
    for name in names:
        write_story(tmp_path / f"{name}.csv", *EXAMPLE)
    rows = "".join(f"{name}.csv,{HOSTILE},{HOSTILE}{name},spans.csv\n" for name in names)
    manifest = written(tmp_path / "m.csv", "input,participant,group,segments\n" + rows)
    page = opened(api.analyze_fleet(manifest, tmp_path / "out", jobs=1).folder / "report.html")
    assert HOSTILE in page.inner_text("#drives")
    assert HOSTILE in page.locator("#dots .xtick").all_text_contents()
    assert HOSTILE + "b" in page.locator("#dots .legendtext").all_text_contents()
    page.select_option("#measure", "Stationary entropy")
    assert page.text_content("#dots .ytitle") == "Stationary entropy, bits"
    page.click("#drives a")
    page.wait_for_selector("#timeline .annotation")
    assert page.inner_text("h1") == names[0] + ".csv"
    assert HOSTILE in page.inner_text("#segments")
    assert HOSTILE in page.locator("#timeline text").all_text_contents()
    assert page.locator("img, b, i").count() == 0


def test_drives_with_nothing_to_show_still_have_reports(opened, tmp_path):
    lost = studied(tmp_path / "a", (3, ""))
    assert "never placed in a zone" in opened(lost.folder / "report.html").inner_text("#findings")
    failed = api.analyze_fleet([tmp_path / "x.csv", tmp_path / "y.csv"], tmp_path / "b", jobs=1)
    assert "no such file" in opened(failed.folder / "report.html").inner_text("#quality")


def test_the_report_is_rebuilt_from_results_alone(dms, demo_results, tmp_path):
    folder = shutil.copytree(demo_results, tmp_path / "moved")
    (folder / "report.html").unlink()
    assert dms("report", folder) == (0, [])
    assert (folder / "report.html").read_bytes() == (demo_results / "report.html").read_bytes()
    assert dms("report", folder, "--out", tmp_path / "page.html") == (0, [])
    assert 'src="moved/annotated.mp4"' in (tmp_path / "page.html").read_text("utf-8")


def test_the_results_of_earlier_releases_open_and_compare(dms, tmp_path):
    stored = shutil.copytree(ROOT / "test" / "stored" / "results", tmp_path / "stored")
    before = {path: path.read_bytes() for path in stored.rglob("*.*")}
    for folder in stored.iterdir():
        assert api.load(folder).measures["eyes_off_road_s"] == pytest.approx(4.3)
        assert dms("report", folder) == (0, [])
    assert dms("report", *stored.iterdir(), "--out", tmp_path / "both") == (0, [])
    assert "18.0 s in 2 drives" in (tmp_path / "both" / "report.html").read_text("utf-8")
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no results"),
        ("[]", "not as 'dms analyze' writes"),
        ('{"format_version": 9}', "newer"),
    ],
)
def test_what_is_no_result_says_so(dms, tmp_path, content, cause):
    if content:
        written(tmp_path / "summary.json", content)
    status, (line,) = dms("report", tmp_path)
    assert (status, cause in line) == (2, True)
