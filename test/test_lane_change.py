import numpy as np
import onnx
import pytest
from dtaidistance import dtw_ndim
from helpers import ROOT, drive
from scipy.stats import multivariate_normal
from sklearn.covariance import ledoit_wolf
from study_tables import studied, write_story

from dms_core.judgements import LaneChange
from dms_core.onnx_session import open_session
from dms_core.settings import Settings
from dms_tools.lane_change.models import fit_neighbours, fit_normal
from dms_tools.lane_change.training import BASELINE, train
from dms_tools.progress import unwatched


def chances(model, given):
    session = open_session(model.SerializeToString())
    return session.run(None, {session.get_inputs()[0].name: given.astype(np.float32)})[0].ravel()


def test_the_normal_model_gives_the_posteriors_of_three_normals():
    random, classes = np.random.default_rng(0), np.repeat([0, 1, 2], [60, 20, 30])
    features = random.normal(classes[:, None], 1 + classes[:, None], (110, 4))
    groups = [features[classes == index] for index in range(3)]
    spread = np.sqrt(
        np.mean([g.var(0) for g in groups], 0) + np.var([g.mean(0) for g in groups], 0)
    )
    normals = [
        multivariate_normal(g.mean(0) / spread, ledoit_wolf(g / spread)[0] + 0.1 * np.eye(4))
        for g in groups
    ]
    for query in random.normal(1, 2, (5, 4)):
        densities = np.array([normal.pdf(query / spread) for normal in normals])
        found = chances(fit_normal(features, classes), query)
        assert found == pytest.approx(densities / densities.sum(), abs=1e-4)


def test_the_neighbours_are_those_of_a_librarys_time_warping():
    random, classes = np.random.default_rng(0), np.repeat([0, 1, 2], [20, 8, 8])
    paths = random.normal(0, 3, (41, 25, 2)).cumsum(1)
    model = fit_neighbours(paths[:36], classes)
    for query in paths[36:]:
        nearest = np.argsort([dtw_ndim.distance(query, path) for path in paths[:36]])[:6]
        votes = np.bincount(classes[nearest], minlength=3) / (20, 8, 8)
        assert chances(model, query) == pytest.approx(votes / votes.sum(), abs=1e-5)


def write_drives(folder, count=5, telling=True):
    """Drivers check the rear mirror all the time, and a side mirror before they change lane."""
    random = np.random.default_rng(0)
    for number in range(count):
        story = []
        for side in ("left", "right", "right", "left"):
            story += [(random.uniform(3, 5), "road,"), (0.8, "rear_mirror,")] * 7
            check = f"{side}_mirror," if telling else "road,"
            story += [(3, "road,"), (random.uniform(0.7, 1.3), check), (1, "road,")]
            story += [(2, f"{side}_mirror,Lane change {side}")]
        write_story(folder / f"{number}.csv", *story, header="zone,maneuver")
    return folder


@pytest.fixture(scope="module", params=["normal", "dtw"])
def trained(request, tmp_path_factory):
    folder = write_drives(tmp_path_factory.mktemp("drives"))
    outcome = train(folder, folder / "model.onnx", request.param, Settings(), unwatched)
    return folder / "model.onnx", outcome


def test_each_method_learns_what_any_mirror_glance_cannot_tell(trained):
    outcome = trained[1]
    own, baseline = outcome.scores[outcome.method], outcome.scores[BASELINE]
    assert (own["examples left"], own["examples right"]) == (10, 10)
    assert own["balanced_share three classes"] > 0.95
    assert baseline["balanced_share change or keep"] < 0.7


def test_nothing_is_learned_from_the_change_itself(tmp_path):
    scores = train(
        write_drives(tmp_path, telling=False), tmp_path / "m.onnx", None, Settings(), unwatched
    ).scores
    for method in ("normal", "dtw"):
        assert scores[method]["recall_share left"] + scores[method]["recall_share right"] <= 1.3


def test_the_driver_state_holds_the_intent_only_with_a_model_and_a_gaze(trained, tmp_path):
    story = [(8, (0, 0)), (1, (39, -12)), (1, (0, 0)), (6, "hidden")]
    outcome = drive(*story, settings={"lane_change.model": str(trained[0])})
    said = [outcome.at(t).driver.intent.change for t in (0.5, 7.9, 9.9, 15.9)]
    assert said == [LaneChange.UNKNOWN, LaneChange.KEEP, LaneChange.LEFT, LaneChange.UNKNOWN]
    assert drive(*story).at(9.9).driver.intent.change is LaneChange.UNKNOWN
    story = [(8, "road"), (1, "right_mirror"), (1, "road")]
    frames = studied(tmp_path, *story, settings={"lane_change.model": trained[0]}).table("frames")
    assert (frames["lane_change"][-1], frames["lane_change_right"][-1] > 0.5) == ("right", True)


def test_the_command_trains_on_results_too(dms, tmp_path):
    tables = sorted(write_drives(tmp_path / "drives", 3).iterdir())
    assert dms("analyze", *tables, "--jobs", 1, "--out", tmp_path / "results") == (0, [])
    for data in ("drives", "results"):
        assert dms("train", "lane-change", tmp_path / data, "--out", tmp_path / f"{data}.onnx") == (
            0,
            [],
        )
    assert (tmp_path / "drives.onnx").read_bytes() == (tmp_path / "results.onnx").read_bytes()
    onnx.checker.check_model(str(tmp_path / "drives.onnx"))


def test_what_cannot_be_trained_on_or_loaded_says_why(dms, tmp_path):
    for name in "ab":
        table = write_story(tmp_path / f"{name}.csv", (20, "road,"), header="zone,maneuver")
    status, (line,) = dms("train", "lane-change", tmp_path, "--out", tmp_path / "m.onnx")
    assert (status, "too few examples" in line) == (2, True)
    other = f"lane_change.model={ROOT / 'dms_perception' / 'eye.onnx'}"
    status, (line,) = dms("analyze", table, "--set", other, "--out", tmp_path / "out")
    assert (status, "dms train lane-change" in line) == (2, True)
