"""An MCAP file, with its index or without."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any, Collection, Iterator

from mcap.reader import NonSeekingReader, SeekingReader

from dms_io.bags.storage import Record, Topic, ros2_name


class McapFile:
    def __init__(self, path: Path) -> None:
        self._path, self._summary = path, None
        with path.open("rb") as file:
            reader = SeekingReader(file)
            with suppress(Exception):  # A recorder that was killed has written no index.
                self._summary = reader.get_summary()

    def _messages(self, topics: Collection[str] | None) -> Iterator[Any]:
        is_indexed = bool(self._summary and self._summary.chunk_indexes and self._summary.channels)
        with self._path.open("rb") as file:
            reader = (SeekingReader if is_indexed else NonSeekingReader)(file, validate_crcs=True)
            yield from reader.iter_messages(topics, log_time_order=is_indexed)

    def topics(self) -> list[Topic]:
        summary = self._summary
        counts: Counter[int] = Counter()
        if summary and summary.statistics and summary.channels and summary.schemas:
            counts.update(summary.statistics.channel_message_counts)
            channels = {
                n: (summary.schemas.get(c.schema_id), c) for n, c in summary.channels.items()
            }
        else:
            channels = {}
            with suppress(Exception):  # `records` will meet the damage again, and report it.
                for schema, channel, _ in self._messages(None):
                    channels[channel.id] = (schema, channel)
                    counts[channel.id] += 1
        return [
            Topic(
                channel.topic,
                ros2_name(schema.name),
                counts[number],
                schema.data.decode(errors="replace") if schema.encoding.endswith("msg") else "",
                is_ros1=channel.message_encoding == "ros1",
            )
            for number, (schema, channel) in channels.items()
            if schema and channel.message_encoding in ("cdr", "ros1")
        ]

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        for _, channel, message in self._messages(topics):
            yield channel.topic, message.log_time, message.data
