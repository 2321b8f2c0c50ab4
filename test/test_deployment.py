"""The files that put dms in a car."""

import configparser
import re
from xml.etree import ElementTree

import pytest
from helpers import ROOT

FILES = ["Dockerfile", "launch/dms.launch.py", "launch/replay.launch.py", "config/dms.service"]
PROFILES = ["config/cyclonedds.xml", "config/fastdds_camera.xml", "config/fastdds_nodes.xml"]


@pytest.mark.parametrize("name", FILES + PROFILES)
def test_nothing_restricts_discovery_on_a_car(name):
    narrowing = (
        r"LOCALHOST|DISCOVERY_RANGE|127\.0\.0\.1|WhiteList|<Interfaces|<Peers|useBuiltinTransports"
    )
    assert not re.search(narrowing, (ROOT / name).read_text())


@pytest.mark.parametrize("name", PROFILES)
def test_a_dds_profile_is_well_formed(name):
    assert len(ElementTree.parse(ROOT / name).getroot())


def test_the_service_runs_the_image_with_a_launch_file_that_exists():
    unit = configparser.ConfigParser(interpolation=None, strict=False)
    unit.read(ROOT / "config" / "dms.service")
    launch_file = re.search(r"ros2 launch dms (\S+)", unit["Service"]["ExecStart"])[1]
    assert ((ROOT / "launch" / launch_file).exists(), unit["Service"]["Restart"]) == (
        True,
        "always",
    )
