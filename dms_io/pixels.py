"""The pixels of an image message or a picture file, as BGR or grey."""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np

from dms_core.errors import InputError
from dms_core.geometry import Array
from dms_core.process import TOO_LARGE, check_size

# Each layout's channels and conversion to BGR. OpenCV names Bayer patterns by their second row.
_LAYOUTS: dict[str, tuple[int, int | None]] = {
    "mono": (1, None),
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    "bayer_rggb": (1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2BGR),
}
_UNNAMED = {1: "mono", 3: "bgr", 4: "bgra"}  # OpenCV's own order
# Each encoding's bytes per value, channels and conversion.
ENCODINGS = {
    **{f"{name}{8 * size}": (size, *form) for name, form in _LAYOUTS.items() for size in (1, 2)},
    **{f"{8 * size}UC{n}": (size, *_LAYOUTS[_UNNAMED[n]]) for n in _UNNAMED for size in (1, 2)},
    **dict.fromkeys(("yuv422", "uyvy"), (1, 2, cv2.COLOR_YUV2BGR_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), (1, 2, cv2.COLOR_YUV2BGR_YUY2)),
    "nv12": (1, 1, cv2.COLOR_YUV2BGR_NV12),
    "nv21": (1, 1, cv2.COLOR_YUV2BGR_NV21),
}
_PLANAR = ("nv12", "nv21")  # Half as many rows of colour follow those of brightness.


class Depth:
    """Scales 16 bits to 8. Infrared cameras often fill only the low 10 or 12."""

    def __init__(self, bits: int | None = None) -> None:
        self._is_stated, self._bits = bits is not None, bits or 10

    def to_8_bits(self, image: Array) -> Array:
        if image.dtype == np.uint8:
            return image
        image = np.ascontiguousarray(image, np.uint16)
        if not self._is_stated:
            # It only grows, so that a dark frame stays dark. A few hot pixels do not count.
            sample = image[::4, ::4].ravel()
            rank = sample.size - 1 - sample.size // 1000
            self._bits = max(self._bits, int(np.partition(sample, rank)[rank]).bit_length())
        scaled: Array = cv2.convertScaleAbs(image, alpha=255 / (2**self._bits - 1))
        return scaled


def decode_picture(content: Any, depth: Depth | None = None) -> Array:
    """A JPEG, PNG or the like, turned as its EXIF data says."""
    data = np.frombuffer(content, np.uint8)
    try:
        image = cv2.imdecode(data, cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)
    except cv2.error as error:
        if "CV_IO_MAX_IMAGE" in str(error):
            raise InputError(f"the picture is {TOO_LARGE}") from None
        image = None
    if image is None or image.dtype.kind != "u":
        raise InputError("not a picture, or a damaged one")
    return (depth or Depth()).to_8_bits(image)


def decode_compressed(message: Any, depth: Depth) -> Array:
    """image_transport's format is the camera's encoding, then how it was packed."""
    image = decode_picture(message.data, depth)
    original, _, packed = message.format.partition(";")
    if original.startswith("bayer") and original in ENCODINGS and image.ndim == 2:
        return _converted(image, ENCODINGS[original][2])
    return _converted(
        image, cv2.COLOR_RGB2BGR if "compressed rgb" in packed and image.ndim == 3 else None
    )


def decode_raw(message: Any, depth: Depth) -> Array:
    encoding, height, width, step = message.encoding, message.height, message.width, message.step
    if encoding not in ENCODINGS:
        raise InputError(f"the image encoding '{encoding[:40]}' is not supported")
    check_size(width, height)
    size, channels, conversion = ENCODINGS[encoding]
    is_planar = encoding in _PLANAR
    rows = height * 3 // 2 if is_planar else height
    fits = step >= width * channels * size and len(message.data) >= rows * step
    is_halved = (is_planar and height % 2) or ((is_planar or channels == 2) and width % 2)
    if not fits or is_halved or min(width, height) < 1:
        raise InputError(f"the data does not make a {width}x{height} {encoding} image")
    dtype = np.dtype(f"{'>' if message.is_bigendian else '<'}u{size}")
    strides = (step, channels * size, size)
    raw: Array = np.ndarray((rows, width, channels), dtype, message.data, strides=strides)
    if size == 2 and channels == 4:  # A full alpha would pass for a bright picture.
        raw, conversion = raw[..., :3], ENCODINGS["rgb8" if "rgb" in encoding else "bgr8"][2]
    image = depth.to_8_bits(raw[..., 0] if channels == 1 else raw)
    return _converted(np.ascontiguousarray(image), conversion)


def _converted(image: Array, conversion: int | None) -> Array:
    return image if conversion is None else cv2.cvtColor(image, conversion)
