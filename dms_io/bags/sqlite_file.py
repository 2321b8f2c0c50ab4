"""A .db3 file of rosbag2, whole or cut short."""

from __future__ import annotations

import sqlite3
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from typing import Collection, Iterator

from dms_io.bags.storage import Record, Topic


class SqliteFile:
    def __init__(self, path: Path) -> None:
        self._path = path

    def _open(self) -> closing[sqlite3.Connection]:
        # After a crash, the last messages are in the log beside it.
        has_log = self._path.with_name(f"{self._path.name}-wal").exists()
        address = f"{self._path.absolute().as_uri()}?{'mode=ro' if has_log else 'immutable=1'}"
        database = sqlite3.connect(address, uri=True, check_same_thread=False)
        # Without this, SQLite refuses a file that is shorter than its header says.
        database.execute("PRAGMA writable_schema = ON")
        return closing(database)

    def topics(self) -> list[Topic]:
        with self._open() as database:
            query, definitions = (
                "SELECT id, name, type FROM topics WHERE serialization_format = ?",
                {},
            )
            topics = database.execute(query, ["cdr"]).fetchall()
            if database.execute("PRAGMA table_info(message_definitions)").fetchall():
                query = "SELECT topic_type, encoded_message_definition FROM message_definitions"
                definitions = dict(database.execute(f"{query} WHERE encoding = 'ros2msg'"))
            counts: Counter[int] = Counter()
            with suppress(sqlite3.DatabaseError):
                counts.update(row[0] for row in database.execute("SELECT topic_id FROM messages"))
        return [Topic(name, kind, counts[n], definitions.get(kind, "")) for n, name, kind in topics]

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        with self._open() as database:
            named = database.execute("SELECT id, name FROM topics").fetchall()
            names = {number: name for number, name in named if name in topics}
            # In the table's own order, since the index of times may lie in the part that is lost.
            query = "SELECT timestamp, id, topic_id FROM messages NOT INDEXED WHERE topic_id IN"
            rows: list[tuple[int, int, int]] = []
            damage = None
            try:
                rows.extend(database.execute(f"{query} ({','.join('?' * len(names))})", [*names]))
            except sqlite3.DatabaseError as error:
                damage = error
            for recorded_ns, number, topic in sorted(rows):
                found = database.execute("SELECT data FROM messages WHERE id = ?", [number])
                yield names[topic], recorded_ns, found.fetchone()[0]
            if damage:
                raise damage
