"""Reads a drive from a ROS 2 bag, finding its topics by type."""

from __future__ import annotations

import heapq
import itertools
import logging
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Callable, Iterator, Sequence

from rosbags.highlevel import AnyReader

from dms_core.errors import InputError
from dms_core.measurements import Frame
from dms_core.stamps import NS_PER_S
from dms_io import from_messages
from dms_io.bag_types import typestore
from dms_io.optics import Optics
from dms_io.pixels import decode_image
from dms_io.recording import Recording, Sample, stamp_order

_IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_CLOCK_START_NS = 60 * NS_PER_S
_VEHICLE_TYPE = "dms_msgs/msg/VehicleState"
_SIDE_TYPES: dict[str, Callable[[Any, int], Sample]] = {
    _VEHICLE_TYPE: from_messages.vehicle_state,
    "dms_msgs/msg/RoadSigns": from_messages.road_signs,
}


@contextmanager
def _damage_explained(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except Exception as error:  # rosbags lets its storage libraries' own errors through.
        raise InputError(f"{path}: the bag is damaged or cut short: {error}") from error


def _raw_topic(image_topic: str) -> str:
    """The topic of which this is the compressed copy, or else itself."""
    parent, slash, last = image_topic.rpartition("/")
    return parent if slash and last == "compressed" else image_topic


def _image_topic(reader: Any, wanted: str) -> str:
    topics = sorted(
        {c.topic for c in reader.connections if c.msgtype in _IMAGE_TYPES and c.msgcount}
    )
    if not topics:
        raise InputError("the bag has no Image or CompressedImage messages")
    # A camera's compressed copy is the same camera.
    cameras = [t for t in topics if _raw_topic(t) == t or _raw_topic(t) not in topics]
    choices = [t for t in topics if t.lstrip("/") == wanted.lstrip("/")] if wanted else cameras
    if len(choices) != 1:
        raise InputError(f"set replay.image_topic to one of {', '.join(topics)}")
    return str(choices[0])


def _message(reader: Any, connection: Any, data: bytes) -> Any:
    if connection.msgtype == _VEHICLE_TYPE:
        # Humble's bags hold no definitions, and release 0.1's message ends three bytes early.
        data = bytes(data) + bytes(-len(data) % 4)
    return reader.deserialize(data, connection.msgtype)


def _counts_from_zero(reader: Any, connection: Any) -> bool:
    """Whether a stamp of zero is where this topic's clock starts, and not a header left empty."""
    stamps = [
        from_messages.stamp_ns(_message(reader, connection, data))
        for _, _, data in itertools.islice(reader.messages([connection]), 2)
    ]
    return len(stamps) == 2 and stamps[0] == 0 < stamps[1] < _CLOCK_START_NS


def _stamped(reader: Any, connections: Sequence[Any]) -> Iterator[tuple[int, Any]]:
    if not connections:
        return  # To rosbags, no connections means all of them.
    from_zero = {c.topic for c in connections if _counts_from_zero(reader, c)}
    for connection, recorded_ns, data in reader.messages(connections):
        message = _message(reader, connection, data)
        own_ns = from_messages.stamp_ns(message)
        yield own_ns if own_ns or connection.topic in from_zero else recorded_ns, message


def _side_samples(reader: Any) -> list[Sample]:
    """Read ahead, since a bag is in order of arrival and frames go by the order of stamps."""
    samples = []
    for kind, convert in _SIDE_TYPES.items():
        connections = [c for c in reader.connections if c.msgtype == kind]
        samples += [convert(message, at_ns) for at_ns, message in _stamped(reader, connections)]
    return sorted(samples, key=stamp_order)


def _adopt_camera_info(reader: Any, image_topic: str, optics: Optics) -> None:
    topic = f"{_raw_topic(image_topic).rpartition('/')[0]}/camera_info"
    for _, message in _stamped(reader, [c for c in reader.connections if c.topic == topic]):
        optics.reported = from_messages.camera_info(message)
        if optics.reported is None:
            logging.getLogger("dms").warning("%s is no calibration; using camera.fov_deg", topic)
        return


def _frames(path: Path, reader: Any, connections: list[Any], optics: Optics) -> Iterator[Frame]:
    problems, problem = 0, ""
    try:
        with _damage_explained(path):
            for stamp_ns, message in _stamped(reader, connections):
                try:
                    image = decode_image(message)
                except InputError as error:
                    problems, problem = problems + 1, str(error)
                    continue
                yield optics.frame(stamp_ns, image)
    finally:
        reader.close()
    if problems:
        raise InputError(f"{path}: {problems} images were skipped: {problem}")


def open_bag(path: Path, image_topic: str, optics: Optics) -> Recording:
    with _damage_explained(path):
        if path.is_dir() and not (path / "metadata.yaml").exists():
            raise InputError("the bag has no metadata.yaml; run 'ros2 bag reindex' on it")
        reader = AnyReader([path], default_typestore=typestore())
        reader.open()
        topic = _image_topic(reader, image_topic)
        _adopt_camera_info(reader, topic, optics)
        side_samples = _side_samples(reader)
    images = [c for c in reader.connections if c.topic == topic]
    samples = heapq.merge(side_samples, _frames(path, reader, images, optics), key=stamp_order)
    return Recording(iter(samples), sum(c.msgcount for c in images))
