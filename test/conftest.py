import os

# Before anything loads DDS, and for every process that a test starts.
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
if os.environ.get("ROS_DISTRO") in ("foxy", "galactic", "humble"):
    os.environ["ROS_LOCALHOST_ONLY"] = "1"
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"

from dms_core.process import prepare_libraries

prepare_libraries()  # as every program of ours does

import itertools

import hypothesis
import pytest
from helpers import SAMPLE

from dms_core.settings import Settings
from dms_io.inputs import open_input
from dms_tools.cli import main

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_data_folder(monkeypatch, tmp_path):
    """No test may touch the profiles of whoever runs it."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture(scope="session")
def road_frames():
    """The sample's first two seconds: eyes open, on the road."""
    return list(itertools.islice(open_input(SAMPLE / "video.mp4", Settings()).samples, 40))


@pytest.fixture(scope="session")
def demo_results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    assert main(["demo", "--out", str(folder)]) == 0
    return folder


@pytest.fixture
def dms(capsys):
    """Runs the command, and returns its exit status and the lines of its standard error."""

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return status, capsys.readouterr().err.splitlines()

    return run
