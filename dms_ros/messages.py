"""Builds rclpy's messages for the encoder."""

from __future__ import annotations

import array
import importlib
from functools import lru_cache
from typing import Any

import numpy as np


@lru_cache(maxsize=None)
def message_type(kind: str, family: str = "msg") -> Any:
    """The class of a type such as "std_msgs/Header"."""
    package, name = kind.split("/")
    module = importlib.import_module(f"{package}.{family}")
    if not hasattr(module, name):  # In a checkout, the unbuilt dms_msgs/ imports as empty.
        raise ImportError(name=package)
    return getattr(module, name)


def _field(value: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return value
    # rclpy takes an array.array whole, and anything else element by element: 400 times slower.
    packed = array.array(value.dtype.char)
    packed.frombytes(np.ascontiguousarray(value).view(np.uint8).data)
    return packed


def make_message(kind: str, /, **fields: Any) -> Any:
    """A `MessageFactory`."""
    return message_type(kind)(**{name: _field(value) for name, value in fields.items()})
