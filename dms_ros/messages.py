"""Builds rclpy's messages for the encoder."""

from __future__ import annotations

import array
import importlib
from functools import lru_cache
from typing import Any

import numpy as np

from dms_core.geometry import Array


@lru_cache(maxsize=None)
def message_type(kind: str, family: str = "msg") -> Any:
    """The class of a type such as "std_msgs/Header"."""
    package, name = kind.split("/")
    module = importlib.import_module(f"{package}.{family}")
    if not hasattr(module, name):  # In a checkout, the unbuilt dms_msgs/ imports as empty.
        raise ImportError(name=package)
    return getattr(module, name)


def _packed(values: Array) -> array.array[Any]:
    # rclpy takes an array.array whole, and anything else element by element: 400 times slower.
    packed = array.array(values.dtype.char)
    packed.frombytes(np.ascontiguousarray(values).view(np.uint8).data)
    return packed


@lru_cache(maxsize=None)
def _layout(kind: str) -> tuple[Any, set[str], bool | None]:
    """The class, its fields, and whether it checks them; None on Humble, where it always does."""
    made = message_type(kind)
    return made, set(made.get_fields_and_field_types()), getattr(made(), "_check_fields", None)


def make_message(kind: str, /, **fields: Any) -> Any:
    """A `MessageFactory`."""
    made, names, checks = _layout(kind)
    # The constructor builds every field's default, nested messages and all, only to replace it.
    message = made.__new__(made) if fields.keys() == names else made()
    if checks is not None:
        message._check_fields = checks
    for name, value in fields.items():
        setattr(message, name, _packed(value) if isinstance(value, np.ndarray) else value)
    return message
