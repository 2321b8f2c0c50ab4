"""Renders a script into a drive on disk, with its truth."""

from __future__ import annotations

import itertools
from contextlib import closing
from pathlib import Path
from typing import Iterator

import yaml

from dms_core.configuration import changed
from dms_core.geometry import rotation, yaw_pitch
from dms_core.judgements import label
from dms_core.measurements import CameraModel
from dms_core.settings import Settings
from dms_core.stamps import to_seconds
from dms_core.vehicle import KMH
from dms_decision.cabin import Cabin, load_cabin
from dms_io.bags.writer import BagWriter
from dms_io.results import cell, write_csv
from dms_io.video import VideoWriter
from dms_sim.behaviour import Moment, check_targets
from dms_sim.drive import camera_of, simulate
from dms_sim.person import eye_point
from dms_sim.script import Script, read_script
from dms_tools.progress import Progress, unwatched

_TRUTH_COLUMNS = (
    *("t", "gaze_yaw_deg", "gaze_pitch_deg", "head_yaw_deg", "head_pitch_deg", "head_roll_deg"),
    *("eye_openness", "zone", "face", "pupil_mm"),
)
_SIGN_COLUMNS = ("t", "id", "type", "speed_limit_kmh", "x_m", "y_m", "z_m")
_CRF = 20


def write_simulation(
    script_file: Path, folder: Path, settings: Settings, as_bag: bool, progress: Progress
) -> None:
    script = read_script(script_file)
    cabin = load_cabin(changed(settings, "driver", side=script.side))
    check_targets(script, cabin.centres)
    drive = simulate(script, cabin.centres, cabin.distances_m)
    first = next(drive)  # Fails here, before anything is written, if there is no OpenGL.
    folder.mkdir(parents=True, exist_ok=True)
    moments = []
    writer = (
        BagWriter(folder / "bag", settings.camera.frame_id)
        if as_bag
        else VideoWriter(folder / "video.mp4", _CRF, script.fps)
    )
    with closing(writer):
        for frame, moment in itertools.chain([first], drive):
            if isinstance(writer, BagWriter):
                for sample in (moment.vehicle, moment.signs, frame):
                    writer.write(sample)
            else:
                writer.write(frame.stamp_ns, frame.image)
            moments.append(moment)
            progress(len(moments), script.frame_count)
    write_csv(folder / "truth.csv", _TRUTH_COLUMNS, (_truth(moment, cabin) for moment in moments))
    if not as_bag:
        speeds = ((_t(m), cell((m.vehicle.speed_mps or 0) / KMH, 1)) for m in moments)
        write_csv(folder / "vehicle.csv", ("t", "speed_kmh"), speeds)
        write_csv(folder / "signs.csv", _SIGN_COLUMNS, _sign_rows(moments))
        (folder / "camera.yaml").write_text(_calibration(camera_of(script)))


def render_once(script: Script, folder: Path, settings: Settings) -> None:
    """Keeps a drive that is whole and of the same script."""
    text = yaml.safe_dump(script.model_dump(mode="json", exclude_defaults=True), sort_keys=False)
    script_file, last_written = folder / "script.yaml", folder / "camera.yaml"
    if last_written.exists() and script_file.exists() and script_file.read_text("utf-8") == text:
        return
    folder.mkdir(parents=True, exist_ok=True)
    last_written.unlink(missing_ok=True)
    script_file.write_text(text, "utf-8")
    write_simulation(script_file, folder, settings, False, unwatched)


def _t(moment: Moment) -> str:
    return cell(to_seconds(moment.stamp_ns), 4)


def _truth(moment: Moment, cabin: Cabin) -> list[str]:
    if moment.hidden:
        return [_t(moment), *[""] * (len(_TRUTH_COLUMNS) - 3), "0", ""]
    pose = moment.pose
    gaze = yaw_pitch(pose.gaze)
    numbers = map(cell, (*gaze, *pose.head_deg, pose.openness))
    zone = cabin.zone_at(*gaze, eye_point(rotation(*pose.head_deg), pose.seat))
    return [_t(moment), *numbers, zone if pose.openness > 0.2 else "", "1", cell(moment.pupil_mm)]


def _sign_rows(moments: list[Moment]) -> Iterator[list[str]]:
    for moment in moments:
        for sign in moment.signs.signs:
            limit = cell(sign.speed_limit_mps and sign.speed_limit_mps / KMH, 1)
            yield [_t(moment), sign.id, label(sign.type), limit, *map(cell, sign.position)]


def _calibration(camera: CameraModel) -> str:
    def matrix(rows: int, *data: float) -> dict[str, object]:
        return {"rows": rows, "cols": len(data) // rows, "data": [round(v, 4) for v in data]}

    document = {
        "image_width": camera.width,
        "image_height": camera.height,
        "camera_name": "simulated",
        "camera_matrix": matrix(3, *camera.matrix),
        "distortion_model": "plumb_bob",
        "distortion_coefficients": matrix(1, 0, 0, 0, 0, 0),
        "rectification_matrix": matrix(3, 1, 0, 0, 0, 1, 0, 0, 0, 1),
        "projection_matrix": matrix(3, *camera.projection),
    }
    return yaml.safe_dump(document, sort_keys=False, default_flow_style=None)
