import pytest
from helpers import ROOT

from dms_core.configuration import FIELDS, load_settings, read_settings_file
from dms_core.errors import InputError
from dms_core.settings import Settings


def test_the_shipped_file_holds_every_default_and_description():
    path = ROOT / "config" / "dms.yaml"
    assert read_settings_file(path) == {
        name: field.default for name, field in FIELDS.items() if field.default is not None
    }
    assert all(f"# {field.description}\n" in path.read_text() for field in FIELDS.values())


def test_a_choice_may_be_in_any_case():
    assert load_settings(assignments=["warnings.policy=DCAS"]).warnings.policy == "dcas"


def test_the_docs_list_every_setting_as_it_is():
    lines = (ROOT / "docs" / "settings.md").read_text("utf-8").splitlines()
    cells = [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines]
    table = {row[0]: row[1:] for row in cells if row and "." in row[0] and len(row) == 4}
    assert list(table) == list(FIELDS)
    for name, field in FIELDS.items():
        default, allowed, description = table[name]
        words = {"None": "unset", "": '""', "True": "true", "False": "false"}
        assert default == words.get(str(field.default), str(field.default))
        assert description == field.description
        if field.metadata:
            assert allowed == f"{field.metadata[0].ge:g} to {field.metadata[1].le:g}"


@pytest.mark.parametrize(
    "text",
    [
        "/**:\n  ros__parameters:\n    use_sim_time: true\n    sleep:\n      sleep_s: 4\n",
        "\ufeffsleep:\r\n  sleep_s: 4.0\r\nzone:\r\n",
        "sleep.sleep_s: 4\n",
    ],
)
def test_each_form_of_file_means_the_same(tmp_path, text):
    (tmp_path / "a.yaml").write_bytes(text.encode())
    assert load_settings(tmp_path / "a.yaml") == Settings(sleep={"sleep_s": 4})


def test_assignments_override_the_file_and_keep_text_as_text():
    given = ["driver.side=right", "driver.seat_region=[0, 0, 0.5, 1]", "camera.source=a ! b: {c"]
    settings = load_settings(ROOT / "config" / "dms.yaml", given)
    assert (settings.driver.side, settings.driver.seat_region) == ("right", [0, 0, 0.5, 1])
    assert settings.camera.source == "a ! b: {c"


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("sleep.slep_s=3", "did you mean 'sleep.sleep_s'"),
        ("sleep.sleep_s=soon", "sleep.sleep_s.*'soon'"),
        ("sleep.sleep_s=true", "true or false"),
        ("sleep.sleep_s=.nan", "sleep.sleep_s"),
        ("sleep.sleep_s=-1", "greater than or equal to 1"),
        ("driver.seat_region=[0, 0, 320, 240]", "shares of the image"),
        ("mounting.yaw_deg=10", "both yaw_deg and pitch_deg"),
        ("road_center.min_s=7", "greater than max_s"),
        ("sleep", "KEY=VALUE"),
        ("camera.rotate_deg=45", "0, 90, 180 or 270"),
        ("camera.pixel_format=motion jpeg", "four letters"),
        ("vehicle.topics=[/a, /a]", "each once"),
        ("sign_source.pose=[1, 2, 3]", "yaw, pitch, roll"),
    ],
)
def test_a_bad_setting_is_named(assignment, message):
    with pytest.raises(InputError, match=message):
        load_settings(assignments=[assignment])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sleep:\n\tsleep_s: 4\n", "line 2"),
        ("sleep: {sleep_s: 4}\nsleep: {microsleep_s: 2}\n", "'sleep' is given twice"),
        ("monitor:\n  ros__parameters: {}\n", r"under '/\*\*:'"),
        ("- a\n", "name: value"),
        ("#" * 2_000_000, "limit"),
        ("a: " + "[" * 100_000, "limit of 50 levels"),
        ("a: &a [*a]", "limit of 50 levels"),
        (
            "a0: &a0 {k: 1}\n"
            + "".join(f"a{n + 1}: &a{n + 1} {{<<: [{f'*a{n}, ' * 9}]}}\n" for n in range(12)),
            "limit of 500,000 values",
        ),
    ],
    ids=range(8),
)
def test_a_bad_file_is_explained(tmp_path, text, message):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_settings(tmp_path / "a.yaml")
