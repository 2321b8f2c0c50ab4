"""Message classes for `rosbags`, ours among them, with no ROS installed."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from dms_core.resources import resource


@lru_cache(maxsize=None)
def typestore() -> Any:
    store = get_typestore(Stores.ROS2_HUMBLE)
    for file in sorted(resource("dms_msgs/msg/Face.msg").parent.glob("*.msg")):
        store.register(get_types_from_msg(file.read_text("utf-8"), f"dms_msgs/msg/{file.stem}"))
    return store


def make_message(kind: str, /, **fields: Any) -> Any:
    """A `MessageFactory`."""
    values = {name: np.array(v) if isinstance(v, tuple) else v for name, v in fields.items()}
    return typestore().types[kind.replace("/", "/msg/")](**values)
