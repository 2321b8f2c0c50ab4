"""One decoder for image messages, live and from bags, and for picture files."""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np

from dms_core.errors import InputError
from dms_core.geometry import Array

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
# Each encoding's bytes per value, channels and conversion.
_ENCODINGS = {
    **{f"{name}{8 * size}": (size, *form) for name, form in _LAYOUTS.items() for size in (1, 2)},
    **dict.fromkeys(("yuv422", "uyvy"), (1, 2, cv2.COLOR_YUV2BGR_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), (1, 2, cv2.COLOR_YUV2BGR_YUY2)),
    "8UC1": (1, 1, None),
    "16UC1": (2, 1, None),
    "8UC3": (1, 3, None),
}


def _to_8_bits(image: Array) -> Array:
    if image.dtype == np.uint8:
        return image
    # Infrared cameras often fill only the low 10 or 12 bits of the 16.
    bits = max(10, int(image.max()).bit_length())
    return (image >> (bits - 8)).astype(np.uint8)


def decode_picture(content: Any) -> Array:
    """A JPEG, PNG or the like, turned as its EXIF data says."""
    data = np.frombuffer(content, np.uint8)
    try:
        image = cv2.imdecode(data, cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)
    except cv2.error:
        image = None
    if image is None or image.dtype.kind != "u":
        raise InputError("not a picture, or a damaged one")
    return _to_8_bits(image)


def decode_image(message: Any) -> Array:
    """An Image or a CompressedImage, as BGR or grey."""
    if not hasattr(message, "encoding"):
        return decode_picture(message.data)
    if message.encoding not in _ENCODINGS:
        raise InputError(f"the image encoding '{message.encoding}' is not supported")
    size, channels, conversion = _ENCODINGS[message.encoding]
    height, width, step = message.height, message.width, message.step
    fits = step >= width * channels * size and len(message.data) >= height * step
    if not fits or min(width, height) < 1 or (channels == 2 and width % 2):
        raise InputError(f"the data does not make a {width}x{height} {message.encoding} image")
    dtype = np.dtype(f"{'>' if message.is_bigendian else '<'}u{size}")
    strides = (step, channels * size, size)
    raw: Array = np.ndarray((height, width, channels), dtype, message.data, strides=strides)
    image = np.ascontiguousarray(_to_8_bits(raw[..., 0] if channels == 1 else raw))
    return image if conversion is None else cv2.cvtColor(image, conversion)
