"""Makes a picture a frame: upright, with a calibration or else the field of view as its model."""

from __future__ import annotations

import logging
import math
from pathlib import Path
from typing import Sequence

from dms_core.documents import read_yaml
from dms_core.errors import InputError
from dms_core.geometry import Array
from dms_core.measurements import CameraModel, Frame
from dms_core.process import check_size
from dms_core.settings import CameraSettings
from dms_io.upright import upright

_DISTORTION_TERMS = {"plumb_bob": (4, 5), "rational_polynomial": (8, 12, 14), "equidistant": (4,)}

_log = logging.getLogger("dms")


def camera_model(
    width: int, height: int, matrix: Sequence[float], model: str, distortion: Sequence[float]
) -> CameraModel:
    """From the fields of a CameraInfo. Raises ValueError if they are not a calibration."""
    fx, _, cx, _, fy, cy, _, _, _ = (float(value) for value in matrix)
    terms = tuple(float(value) for value in distortion)
    if not all(map(math.isfinite, (fx, fy, cx, cy, *terms))) or min(fx, fy, width, height) <= 0:
        raise ValueError("its size and focal lengths must be positive")
    fisheye = model == "equidistant"
    if not (fisheye or any(terms)):
        terms = ()
    elif len(terms) not in _DISTORTION_TERMS.get(model, ()):
        raise ValueError(f"the distortion model '{model}' with {len(terms)} terms is unknown")
    return CameraModel(width, height, fx, fy, cx, cy, terms, fisheye)


def read_camera_info(path: Path) -> CameraModel:
    """Reads the YAML that ROS's camera_calibration writes."""
    content = read_yaml(path)
    try:
        return camera_model(
            int(content["image_width"]),
            int(content["image_height"]),
            content["camera_matrix"]["data"],
            content.get("distortion_model", "plumb_bob"),
            content.get("distortion_coefficients", {"data": ()})["data"],
        )
    except KeyError as error:
        raise InputError(f"{path}: not a camera calibration: it has no {error}") from error
    except (TypeError, ValueError) as error:
        raise InputError(f"{path}: not a usable camera calibration: {error}") from error


class Optics:
    """A calibration file outranks what the camera reports, which outranks the field of view."""

    def __init__(self, settings: CameraSettings) -> None:
        self._settings = settings
        file = settings.info_file
        self._from_file = read_camera_info(Path(file).expanduser()) if file else None
        self.reported: CameraModel | None = None
        self.is_calibrated = self._warned = False

    def frame(self, stamp_ns: int, image: Array) -> Frame:
        height, width = image.shape[:2]
        check_size(width, height)
        calibration = self._from_file or self.reported
        camera = calibration and calibration.resized(width, height)
        if calibration and not camera:
            sizes = f"is for {calibration.width}x{calibration.height}, not {width}x{height}"
            if self._from_file:
                raise InputError(f"{self._settings.info_file}: the calibration {sizes}")
            if not self._warned:
                _log.warning("CameraInfo %s; using camera.fov_deg instead", sizes)
            self._warned = True
        self.is_calibrated = bool(camera)
        camera = camera or CameraModel.from_fov(width, height, self._settings.fov_deg)
        return upright(Frame(stamp_ns, image, camera), self._settings)
