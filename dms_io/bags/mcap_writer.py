"""Writes results as an MCAP bag. It holds its messages' definitions, which Foxglove needs."""

from __future__ import annotations

import copy
from collections import Counter
from pathlib import Path

import yaml
from mcap.writer import CompressionType, Writer

from dms_core.errors import InputError
from dms_core.resources import written_atomically
from dms_io.bags.names import METADATA
from dms_io.bags.types import typestore

_FILE = "results_0.mcap"
_METADATA_VERSION = 5  # Humble's, which later releases read too.


def check_replaceable(folder: Path) -> None:
    if folder.exists() and not (folder.is_dir() and _holds_only_results(folder)):
        raise InputError(f"{folder} holds something other than results, and is never overwritten")


def _holds_only_results(folder: Path) -> bool:
    return {file.name for file in folder.iterdir()} in (set(), {_FILE}, {_FILE, METADATA})


class McapWriter:
    def __init__(self, folder: Path) -> None:
        check_replaceable(folder)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / METADATA).unlink(missing_ok=True)
        self._folder, self._file = folder, (folder / _FILE).open("wb")
        self._writer = Writer(self._file, compression=CompressionType.ZSTD)
        self._writer.start("ros2", "dms")
        self._channels: dict[tuple[str, str], int] = {}
        self._counts: Counter[tuple[str, str]] = Counter()
        self._span_ns: tuple[int, int] | None = None

    def write(self, topic: str, kind: str, stamp_ns: int, content: bytes) -> None:
        """`content` is in CDR."""
        key, writer = (topic, kind), self._writer
        if key not in self._channels:
            definition = typestore().generate_msgdef(kind, ros_version=2)[0]
            schema = writer.register_schema(kind, "ros2msg", definition.encode())
            qos = {"offered_qos_profiles": ""}
            self._channels[key] = writer.register_channel(topic, "cdr", schema, qos)
        writer.add_message(self._channels[key], stamp_ns, content, stamp_ns)
        self._counts[key] += 1
        first_ns, last_ns = self._span_ns or (stamp_ns, stamp_ns)
        self._span_ns = (min(first_ns, stamp_ns), max(last_ns, stamp_ns))

    def flush(self) -> None:
        """What has been written so far then outlasts this process."""
        self._writer.flush()

    def close(self) -> None:
        with self._file:
            self._writer.finish()
        first_ns, last_ns = self._span_ns or (0, 0)
        extent = {
            "starting_time": {"nanoseconds_since_epoch": first_ns},
            "duration": {"nanoseconds": last_ns - first_ns},
            "message_count": sum(self._counts.values()),
        }
        form = {"serialization_format": "cdr", "offered_qos_profiles": ""}
        information = {
            "version": _METADATA_VERSION,
            "storage_identifier": "mcap",
            **extent,
            "topics_with_message_count": [
                {"topic_metadata": {"name": topic, "type": kind, **form}, "message_count": count}
                for (topic, kind), count in self._counts.items()
            ],
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [_FILE],
            "files": [{"path": _FILE, **copy.deepcopy(extent)}],  # A copy, or YAML writes aliases.
        }
        with written_atomically(self._folder / METADATA) as partial:
            content = {"rosbag2_bagfile_information": information}
            partial.write_text(yaml.safe_dump(content, sort_keys=False))
