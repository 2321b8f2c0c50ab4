"""Road signs from our own message or a detector's, and speed limits from a map."""

from __future__ import annotations

import math
from collections import defaultdict
from pathlib import Path
from typing import Any, Iterator

import numpy as np

from dms_core.geometry import FACING_FROM_OPTICAL, Array, rotation
from dms_core.lens import rays_through
from dms_core.measurements import CameraModel
from dms_core.settings import Settings
from dms_core.stamps import to_ns
from dms_core.vehicle import OBJECT_SIZES_M, RoadSign, RoadSigns, SignType
from dms_io import from_messages
from dms_io.car.frames import CarFrames, pose_matrix
from dms_io.car.lane_map import LaneMap
from dms_io.car.sign_classes import SignClasses
from dms_io.car.sign_tracks import Sighted, SignTracks
from dms_io.car.vehicle_reports import ODOMETRY_TYPE
from dms_io.optics import read_camera_info

OWN_TYPE = "dms_msgs/msg/RoadSigns"
CAMERA_INFO_TYPE = "sensor_msgs/msg/CameraInfo"
DETECTION_TYPES = ("vision_msgs/msg/Detection3DArray", "vision_msgs/msg/Detection2DArray")
_LIMIT_TYPES = ("std_msgs/msg/Float32", "std_msgs/msg/Float64")
SIGN_TYPES = (OWN_TYPE, *DETECTION_TYPES, *_LIMIT_TYPES, ODOMETRY_TYPE)

_BODY_FROM_OPTICAL = np.diag([-1.0, -1.0, 1.0]) @ FACING_FROM_OPTICAL
_WINDSCREEN_M = (0.6, -0.37, 0.15)  # Where road cameras usually are, in left-hand drive.
_MAX_DETECTIONS = 64
_MAX_ASPECT = 2.0  # Anything longer is no sign, whatever its class number.
_LEAST_AHEAD = math.cos(math.radians(70))
_MAP_PERIOD_NS = to_ns(0.2)


def _map_limit(at_ns: int, limit_mps: float | None) -> RoadSigns:
    return RoadSigns(at_ns, (RoadSign("map", SignType.MAP_LIMIT, (0.0, 0.0, 0.0), limit_mps),))


def _best(detection: Any) -> tuple[str, float]:
    """Its class and score. Before Galactic, a result was itself the hypothesis, and had an `id`."""
    guesses = [getattr(result, "hypothesis", result) for result in detection.results]
    best = max(guesses, key=lambda guess: guess.score)
    return str(best.class_id if hasattr(best, "class_id") else best.id), float(best.score)


def _centre(box: Any) -> Any:
    return getattr(box.center, "position", box.center)


class SignSources:
    def __init__(self, settings: Settings, frames: CarFrames) -> None:
        self._settings, self._frames = settings.sign_source, frames
        self._side = 1 if settings.driver.side == "left" else -1
        self._classes = SignClasses(self._settings.classes_file)
        self._tracks: dict[str, SignTracks] = defaultdict(SignTracks)
        map_file, info = self._settings.map_file, self._settings.camera_info
        self._map = LaneMap(Path(map_file).expanduser()) if map_file else None
        self._mapped_ns: int | None = None
        is_file = info.lower().endswith((".yaml", ".yml"))
        self.camera_topic = "" if is_file else info
        self._stated_camera = read_camera_info(Path(info).expanduser()) if is_file else None
        self._cameras: dict[str, CameraModel] = {}  # by frame
        self.lacks_camera = False
        self._knew_a_sign = False
        self._setup_problem = self._class_problem = ""

    @property
    def problem(self) -> str:
        """Why detections cannot be used, or not fully."""
        return self._setup_problem or ("" if self._knew_a_sign else self._class_problem)

    def add_camera(self, message: Any) -> None:
        """The CameraInfo of `camera_topic`; with none, that of any camera."""
        if camera := from_messages.camera_info(message):
            self._cameras[from_messages.frame_id(message)] = camera
            self._stated_camera = camera if self.camera_topic else self._stated_camera

    def read(self, topic: str, message: Any, at_ns: int) -> RoadSigns | None:
        """`message` is of one of SIGN_TYPES."""
        kind = from_messages.type_name(message)
        if kind == "RoadSigns":
            return from_messages.road_signs(message, at_ns)
        if kind == "Odometry":
            return self._look_up(message, at_ns)
        if kind.startswith("Float"):
            return _map_limit(at_ns, message.data if message.data > 0 else None)
        sightings = list(self._sightings(message, is_flat=kind == "Detection2DArray"))
        return RoadSigns(at_ns, self._tracks[topic].step(at_ns, sightings))

    def _look_up(self, odometry: Any, at_ns: int) -> RoadSigns | None:
        if self._map is None:
            self._setup_problem = "odometry gives speed limits only with sign_source.map_file"
            return None
        if self._mapped_ns is not None and 0 <= at_ns - self._mapped_ns < _MAP_PERIOD_NS:
            return None
        self._mapped_ns, position = at_ns, from_messages.xyz(odometry.pose.pose.position)
        return _map_limit(at_ns, self._map.limit_mps(np.array(position)))

    def _sightings(self, message: Any, is_flat: bool) -> Iterator[Sighted]:
        detections = [each for each in message.detections if len(each.results)]
        frame = next(filter(None, map(from_messages.frame_id, (message, *detections))), "")
        if not (frame or detections):
            return
        # Even with no detections, so that what is missing is sought before the first sign.
        self._setup_problem = ""
        placed, camera = self._placed(frame, is_flat), self._camera(frame) if is_flat else None
        if placed is None or (is_flat and camera is None):
            return
        scored = sorted(((*_best(each), each) for each in detections), key=lambda found: -found[1])
        for class_id, score, detection in scored[:_MAX_DETECTIONS]:
            meaning, box = self._classes.meaning(class_id), detection.bbox
            self._knew_a_sign |= meaning is not None and meaning[0] not in OBJECT_SIZES_M
            # A detector that gives no scores leaves them at zero.
            if meaning is None or not (score == 0 or score >= self._settings.min_score):
                continue
            own = (
                self._unproject(box, camera, meaning[0])
                if camera
                else from_messages.xyz(_centre(box))
            )
            position = (placed @ (*own, 1.0))[:3]
            if 0 < _LEAST_AHEAD * math.hypot(*position) < position[0] < 1e4 and any(own):
                yield Sighted(str(getattr(detection, "id", "")), meaning, score or 1.0, position)
        if scored and self._classes.meaning(scored[0][0]) is None:
            name = scored[0][0][:40]
            self._class_problem = f"'{name}' is no known class; see sign_source.classes_file"

    def _camera(self, frame: str) -> CameraModel | None:
        camera = self._stated_camera or self._cameras.get(frame)
        self.lacks_camera = camera is None
        if camera is None:
            self._setup_problem = (
                f"no CameraInfo has the frame '{frame}'; set sign_source.camera_info"
            )
        return camera

    def _placed(self, frame: str, is_flat: bool) -> Array | None:
        """The sensor's frame in the cabin's."""
        pose = self._settings.pose
        if pose is None:
            if (known := self._frames.cabin_from(frame)) is not None:
                return known
            remedy = "publish it on /tf_static, or set sign_source.pose"
            if not is_flat:
                self._setup_problem = f"the frame '{frame}' is not fixed to the car; {remedy}"
                return None
            self._setup_problem = f"the road camera is assumed to look straight ahead; {remedy}"
            pose = [*np.multiply(_WINDSCREEN_M, (1, self._side, 1)), 0.0, 0.0, 0.0]
        turn = _BODY_FROM_OPTICAL if is_flat or "optical" in frame else np.eye(3)
        return pose_matrix(rotation(*pose[3:]) @ turn, pose[:3])

    def _unproject(
        self, box: Any, camera: CameraModel, kind: SignType
    ) -> tuple[float, float, float]:
        """NaN for a box that is no sign's."""
        spans = sorted((box.size_x / camera.fx, box.size_y / camera.fy))
        if kind in OBJECT_SIZES_M and spans[0] > 0:  # Its height is the same from any side.
            depth_m = OBJECT_SIZES_M[kind][1] * camera.fy / box.size_y
        elif 0 < spans[1] <= _MAX_ASPECT * spans[0]:
            depth_m = self._settings.size_m / spans[1]
        else:
            return math.nan, math.nan, math.nan
        ((x, y, _),) = rays_through(np.array([[_centre(box).x, _centre(box).y]], float), camera)
        return x * depth_m, y * depth_m, depth_m
