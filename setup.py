"""What pyproject.toml cannot say for every supported setuptools. colcon never runs this file."""

from pathlib import Path

from setuptools import setup

# These go to share/dms, as they do under colcon, so that one search finds them after either build.
SHARED = {
    "config": "*.*",
    "config/cabins": "*.yaml",
    "config/peers": "*.yaml",
    "dms_msgs/msg": "*.msg",
}

setup(
    license="Apache-2.0",
    data_files=[
        (f"share/dms/{folder}", sorted(map(str, Path(folder).glob(pattern))))
        for folder, pattern in SHARED.items()
    ],
)
