"""Runs someone else's gaze network behind our face stage, as an adapter file describes it."""

import math
from pathlib import Path
from typing import Dict, List, Literal, Optional, Tuple, Union

import numpy as np
from pydantic import Field, model_validator

from dms_core.documents import Document, read_yaml, validated
from dms_core.errors import InputError
from dms_core.geometry import Array, direction, unit, yaw_pitch_roll
from dms_core.measurements import HeadPose
from dms_core.onnx_session import open_file
from dms_core.resources import resource
from dms_perception import landmarks as points
from dms_perception.eye_crops import crop_axes, eye_regions
from dms_perception.face_shape import FaceShape
from dms_perception.patches import Region, to_grey

_Angle = Literal["yaw", "-yaw", "pitch", "-pitch", "roll", "-roll"]
_Component = Literal["right", "-right", "up", "-up", "towards", "-towards"]
_Unit = Literal["degrees", "radians"]
_PER_DEGREE = {"degrees": 1.0, "radians": math.pi / 180}
_EYES = ("right_eye", "left_eye")
_SHIPPED_ADAPTER = "config/peers/gaze-estimation-adas-0002.yaml"
_PerChannel = Union[float, Tuple[float, float, float]]


class Picture(Document):
    of: Literal["right_eye", "left_eye", "face"]  # The driver's own right and left.
    width: float = Field(gt=0, le=10)  # In widths of that eye or face.
    colour: Literal["bgr", "rgb", "grey"] = "rgb"
    mean: _PerChannel = 0.0  # In grey levels; taken away before `scale` multiplies.
    scale: _PerChannel = 1.0


class HeadAngles(Document):
    values: List[_Angle]
    unit: _Unit = "degrees"


class Output(Document):
    name: str
    values: List[Union[_Angle, _Component]]
    unit: _Unit = "radians"

    @model_validator(mode="after")
    def _is_a_direction(self) -> "Output":
        names = sorted(value.lstrip("-") for value in self.values)
        if names not in (["pitch", "yaw"], ["right", "towards", "up"]):
            raise ValueError("values must be yaw and pitch, or right, up and towards")
        return self


class Adapter(Document):
    format_version: Literal[1] = 1
    pictures: Dict[str, Picture]
    head_angles: Dict[str, HeadAngles] = Field(default_factory=dict)
    output: Output


def _sign(name: str) -> int:
    return -1 if name.startswith("-") else 1


def _region(picture: Picture, landmarks: Array) -> Region:
    eyes = eye_regions(landmarks)
    if picture.of == "face":
        low, high = landmarks[:, :2].min(0), landmarks[:, :2].max(0)
        (x, y), size = (low + high) / 2, max(high - low)
    else:
        side = _EYES.index(picture.of)
        corners = landmarks[[points.OUTER_CORNERS[side], points.INNER_CORNERS[side]], :2]
        x, y, size = eyes[side].x, eyes[side].y, math.dist(*corners)
    return Region(float(x), float(y), picture.width * float(size), eyes[0].angle_rad)


def _pixels(picture: Picture, shape: List[int], image: Array, landmarks: Array) -> Array:
    channels_first = shape[1] <= 3
    height, width = shape[2:] if channels_first else shape[1:3]
    patch = _region(picture, landmarks).cut(image, width, height)
    if picture.colour == "grey" or patch.ndim == 2:
        patch = to_grey(patch)[..., None].repeat(shape[1 if channels_first else 3], axis=2)
    elif picture.colour == "rgb":
        patch = patch[..., ::-1]
    values = (patch - np.array(picture.mean)) * picture.scale
    return (values.transpose(2, 0, 1) if channels_first else values)[None]


class Peer:
    def __init__(self, model: Path, adapter_file: Optional[Path]) -> None:
        self.name, self._session = model.stem, open_file(model)
        path = adapter_file or resource(_SHIPPED_ADAPTER)
        self._adapter = validated(Adapter, read_yaml(path), f"{path}:")
        self._shapes = {given.name: given.shape for given in self._session.get_inputs()}
        outputs = [output.name for output in self._session.get_outputs()]
        if (
            set(self._shapes) != {*self._adapter.pictures, *self._adapter.head_angles}
            or self._adapter.output.name not in outputs
        ):
            problem = f"{path} does not fit it" if adapter_file else "describe it with --adapter"
            raise InputError(
                f"{model} takes {', '.join(self._shapes)} and gives {', '.join(outputs)}; {problem}"
            )
        self._misfit = f"{model} does not run as {path} describes it"

    def gaze(self, image: Array, landmarks: Array, shape: FaceShape, head: HeadPose) -> Array:
        """A unit vector in the optical frame."""
        axes, output = crop_axes(shape), self._adapter.output
        angles = dict(zip(("yaw", "pitch", "roll"), yaw_pitch_roll(axes.T @ head.axes)))
        try:
            inputs = {
                name: _pixels(picture, self._shapes[name], image, landmarks)
                for name, picture in self._adapter.pictures.items()
            }
            for name, wanted in self._adapter.head_angles.items():
                signed = [_sign(value) * angles[value.lstrip("-")] for value in wanted.values]
                inputs[name] = np.array([signed]) * _PER_DEGREE[wanted.unit]
            inputs = {name: np.ascontiguousarray(x, np.float32) for name, x in inputs.items()}
            numbers = self._session.run([output.name], inputs)[0].reshape(len(output.values))
        except Exception as error:  # ONNX Runtime's errors share no narrower class.
            raise InputError(f"{self._misfit}: {' '.join(str(error).split())}") from error
        found = {
            name.lstrip("-"): _sign(name) * float(x) for name, x in zip(output.values, numbers)
        }
        if "yaw" in found:
            return axes @ direction(
                *(found[name] / _PER_DEGREE[output.unit] for name in ("yaw", "pitch"))
            )
        return axes @ unit(np.array([found["towards"], found["right"], found["up"]]))
