"""A ROS 1 bag. It is read from the front, since rosbags refuses one that was never closed."""

from __future__ import annotations

import bz2
import io
import struct
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, Collection, Dict, Iterator

import lz4.frame

from dms_core.stamps import NS_PER_S
from dms_io.bags.storage import Record, Topic, ros2_name

_MAGIC = b"#ROSBAG V2.0\n"
_MESSAGE, _CHUNK, _CHUNK_INFO, _CONNECTION = b"\2", b"\5", b"\6", b"\7"
_UNPACK = {b"none": bytes, b"bz2": bz2.decompress, b"lz4": lz4.frame.decompress}
_MAX_RECORD_BYTES = 2**30
_Fields = Dict[bytes, bytes]


def _sized(file: BinaryIO) -> bytes:
    size = struct.unpack("<I", file.read(4))[0]
    if size > _MAX_RECORD_BYTES or len(content := file.read(size)) < size:
        raise EOFError
    return content


def _fields(header: bytes) -> _Fields:
    file, fields = io.BytesIO(header), {}
    while file.tell() < len(header):
        name, _, value = _sized(file).partition(b"=")
        fields[name] = value
    return fields


def _walk(file: BinaryIO) -> Iterator[tuple[_Fields, bytes]]:
    """Every record, those within chunks too. An unfinished chunk is empty, and they follow it."""
    while file.read(1):
        file.seek(-1, io.SEEK_CUR)
        fields, content = _fields(_sized(file)), _sized(file)
        if fields[b"op"] != _CHUNK:
            yield fields, content
        elif content:
            yield from _walk(io.BytesIO(_UNPACK[fields[b"compression"]](content)))


class Ros1File:
    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            if file.read(len(_MAGIC)) != _MAGIC:
                raise ValueError("not a ROS 1 bag")
            (index_at,) = struct.unpack("<Q", next(_walk(file))[0][b"index_pos"])
        self._index_at = index_at if index_at <= path.stat().st_size else 0

    def _from(self, start: int) -> Iterator[tuple[_Fields, bytes]]:
        with self._path.open("rb") as file:
            file.seek(start or len(_MAGIC))
            yield from _walk(file)

    def topics(self) -> list[Topic]:
        connections: dict[bytes, _Fields] = {}
        counts: Counter[bytes] = Counter()
        with suppress(Exception):  # `records` will meet the damage again, and report it.
            for fields, content in self._from(self._index_at):
                if fields[b"op"] == _CONNECTION:
                    connections[fields[b"conn"]] = {**_fields(content), **fields}
                elif fields[b"op"] == _MESSAGE:
                    counts[fields[b"conn"]] += 1
                elif fields[b"op"] == _CHUNK_INFO:
                    counts.update(dict(struct.iter_unpack("<4sI", content)))
        described = (b"topic", b"type", b"message_definition")
        texts = {n: [each[key].decode() for key in described] for n, each in connections.items()}
        return [
            Topic(name, ros2_name(kind), counts[number], definition, is_ros1=True)
            for number, (name, kind, definition) in texts.items()
        ]

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        names: dict[bytes, str] = {}
        for fields, content in self._from(0):
            if fields[b"op"] == _CONNECTION:
                names[fields[b"conn"]] = fields[b"topic"].decode()
            elif fields[b"op"] == _MESSAGE and names[fields[b"conn"]] in topics:
                seconds, nanoseconds = struct.unpack("<II", fields[b"time"])
                yield names[fields[b"conn"]], seconds * NS_PER_S + nanoseconds, content
        if not self._index_at:
            raise EOFError
