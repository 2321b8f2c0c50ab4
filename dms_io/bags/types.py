"""Message classes for `rosbags`, ours among them, with no ROS installed."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, Callable

import numpy as np
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from dms_core.resources import resource
from dms_io.bags import foreign
from dms_io.bags.storage import Topic


@lru_cache(maxsize=None)
def typestore() -> Any:
    store = get_typestore(Stores.ROS2_HUMBLE)
    for file in sorted(resource("dms_msgs/msg/Face.msg").parent.glob("*.msg")):
        store.register(get_types_from_msg(file.read_text("utf-8"), f"dms_msgs/msg/{file.stem}"))
    for package, messages in foreign.FIELDS.items():
        for name, fields in messages.items():
            store.register(get_types_from_msg("\n".join(fields), f"{package}/msg/{name}"))
    return store


def deserialiser(topic: Topic) -> Callable[[bytes], Any]:
    """By the bag's own definition where it has one, so that older messages of ours still open."""
    store = typestore()
    if topic.definition:
        store = get_typestore(Stores.EMPTY)
        store.register(get_types_from_msg(topic.definition, topic.type))
    if topic.is_ros1:
        return lambda content: store.deserialize_ros1(content, topic.type)
    if topic.type == "dms_msgs/msg/VehicleState":
        # Humble's bags hold no definitions, and release 0.1's message ends three bytes early.
        return lambda content: store.deserialize_cdr(content + bytes(-len(content) % 4), topic.type)
    return lambda content: store.deserialize_cdr(content, topic.type)


def make_message(kind: str, /, **fields: Any) -> Any:
    """A `MessageFactory`."""
    values = {name: np.array(v) if isinstance(v, tuple) else v for name, v in fields.items()}
    return typestore().types[kind.replace("/", "/msg/")](**values)
