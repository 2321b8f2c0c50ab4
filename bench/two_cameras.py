"""The gaze at each turn of the head, from one rendered camera and from two: two_cameras.py FOLDER

FOLDER keeps the renders between runs.
"""

from __future__ import annotations

import sys
from pathlib import Path

import numpy as np
from simulated_drivers import script_of

from dms_core.configuration import changed
from dms_core.geometry import angle_deg, direction
from dms_core.process import prepare_libraries
from dms_core.settings import Settings
from dms_core.workers import workers
from dms_io.inputs import open_input
from dms_io.tables import Table
from dms_tools.chain import Chain
from dms_tools.simulation import render_once

DRIVERS, YAWS = 6, (0, 30, 60, 75, 90, 0, -30, -60, -75, -90)
_LEAD_IN_S, _HOLD_S, _TURN_S = 9.0, 1.2, 0.5
# The last stands on the dashboard before the passenger's inner knee, 43° to the right.
_CAMERAS = {"a_pillar": "a_pillar", "mirror": "mirror", "far_dashboard": (0.55, -0.52, -0.12)}
_SETS = (("a_pillar",), ("mirror",), ("a_pillar", "mirror"), ("a_pillar", "far_dashboard"))


def run(folder: Path, driver: int) -> dict[tuple[str, ...], list[tuple[int, float]]]:
    """Each frame's head yaw, and its gaze error; NaN unless the eyes themselves were read."""
    steps = [{"for_s": _HOLD_S, "look": (yaw, 0), "head_share": 1} for yaw in YAWS]
    places = {camera: folder / f"turns_{camera}_{driver}" for camera in _CAMERAS}
    for camera, place in places.items():
        render_once(
            script_of(driver, [{"for_s": _LEAD_IN_S}, *steps], camera=_CAMERAS[camera]),
            place,
            Settings(),
        )
    errors = {}
    for cameras in _SETS:
        first, *others = (str(places[camera] / "video.mp4") for camera in cameras)
        settings = changed(Settings(), "replay", other_cameras=others)
        frames = Chain(settings).run(open_input(Path(first), settings).samples)
        errors[cameras] = []
        for row, step in zip(Table(places[cameras[0]] / "truth.csv"), frames):
            index, held_s = divmod(row.required("t") - _LEAD_IN_S + 1e-6, _HOLD_S)
            if index >= 0 and held_s >= _TURN_S and row.required("eye_openness") > 0.9:
                seen, yaw = step.decision.driver.attention, YAWS[int(index)]
                is_valid = seen.gaze and seen.eye_openness and seen.gaze.sigma_deg < 14
                error = angle_deg(seen.gaze.vector, direction(yaw, 0)) if is_valid else np.nan
                errors[cameras].append((yaw, error))
    return errors


def main(folder: Path) -> None:
    with workers() as submit:
        drivers = [job.result() for job in [submit(run, folder, d) for d in range(DRIVERS)]]
    for cameras in _SETS:
        yaws, errors = np.array([frame for driver in drivers for frame in driver[cameras]]).T
        print(" and ".join(cameras))
        for yaw in sorted(set(YAWS)):
            valid = errors[(yaws == yaw) & ~np.isnan(errors)]
            error = f", error {valid.mean():.1f}°" if len(valid) else ""
            print(f"  {yaw:4}°: valid {len(valid) / np.sum(yaws == yaw):.0%}{error}")


if __name__ == "__main__":
    prepare_libraries()
    main(Path(sys.argv[1]))
