"""A bag's messages as far as they go, whether it is split, compressed or was never closed."""

from __future__ import annotations

import itertools
import shutil
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Callable, Collection, Iterator

import zstandard

from dms_core.documents import read_yaml
from dms_core.errors import InputError
from dms_core.stamps import NS_PER_S
from dms_io import from_messages
from dms_io.bags.mcap_file import McapFile
from dms_io.bags.names import METADATA, ZSTD_SUFFIXES, storage_suffix
from dms_io.bags.ros1_file import Ros1File
from dms_io.bags.sqlite_file import SqliteFile
from dms_io.bags.storage import Record, Storage, Topic
from dms_io.bags.types import deserialiser
from dms_io.pictures import counting_order

_STORAGES: dict[str, Callable[[Path], Storage]] = {
    ".db3": SqliteFile,
    ".mcap": McapFile,
    ".bag": Ros1File,
}
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"  # No CDR message starts so.
_MAX_MESSAGE_BYTES = 2**30
_CLOCK_START_NS = 60 * NS_PER_S


def _listed_files(folder: Path) -> list[Path]:
    """A recorder writes its list last, so one that was killed has left none."""
    with suppress(InputError, KeyError, TypeError):
        names = read_yaml(folder / METADATA)["rosbag2_bagfile_information"]["relative_file_paths"]
        if names:
            return [folder / Path(name).name for name in names]
    files = [file for file in folder.iterdir() if storage_suffix(file) and file.is_file()]
    # A file that was being compressed is there twice.
    return sorted((file for file in files if file.with_suffix("") not in files), key=counting_order)


class Bag:
    def __init__(self, path: Path) -> None:
        self._cleanup = ExitStack()
        self._files: list[tuple[str, Storage, set[str]]] = []
        self.topics: dict[str, Topic] = {}  # Only those with messages.
        self.damage = ""  # The first that has been met.
        self._deserialisers: dict[str, Callable[[bytes], Any]] = {}
        for file in _listed_files(path) if path.is_dir() else [path]:
            try:
                self._add(file)
            except FileNotFoundError:
                self.damage = self.damage or f"the bag lacks its file {file.name}"
            except OSError as error:
                self.damage = self.damage or f"{file.name}: {error.strerror or error}"
            except Exception:  # Each storage library has errors of its own.
                self._note_damage(file.name)

    def close(self) -> None:
        self._cleanup.close()

    def _note_damage(self, name: str) -> None:
        self.damage = self.damage or f"the bag is damaged or cut short, in {name}"

    def _add(self, file: Path) -> None:
        storage = _STORAGES[storage_suffix(file)](self._unpacked(file))
        topics = [topic for topic in storage.topics() if topic.count]
        self._files.append((file.name, storage, {topic.name for topic in topics}))
        for topic in topics:
            known = self.topics.get(topic.name)
            self.topics[topic.name] = replace(
                topic, count=topic.count + (known.count if known else 0)
            )
        if not topics:  # It may be empty, or have broken off before its first message.
            next(storage.records([""]), None)

    def _unpacked(self, file: Path) -> Path:
        """Its readers need to seek. Only this user can enter the folder."""
        if file.suffix not in ZSTD_SUFFIXES:
            return file
        copy = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory())) / file.stem
        with file.open("rb") as packed, copy.open("wb") as plain, suppress(zstandard.ZstdError):
            shutil.copyfileobj(zstandard.ZstdDecompressor().stream_reader(packed), plain)
        return copy

    def _records(self, topics: Collection[str]) -> Iterator[Record]:
        for name, storage, held in self._files:
            try:
                if not held.isdisjoint(topics):
                    yield from storage.records(topics)
            except Exception:
                self._note_damage(name)

    def _message(self, topic: Topic, content: bytes) -> Any:
        if topic.name not in self._deserialisers:
            self._deserialisers[topic.name] = deserialiser(topic)
        if content[:4] == _ZSTD_MAGIC and not topic.is_ros1:
            content = zstandard.decompress(content, _MAX_MESSAGE_BYTES)
        return self._deserialisers[topic.name](content)

    def _decoded(self, topics: Collection[str]) -> Iterator[tuple[str, int, Any]]:
        for topic, recorded_ns, content in self._records(topics):
            try:
                message = self._message(self.topics[topic], content)
            except Exception:
                self.damage = self.damage or f"some messages on {topic} cannot be read"
            else:
                yield topic, recorded_ns, message

    def firsts(self, topics: Collection[str]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for topic, _, message in self._decoded(topics):
            found.setdefault(topic, message)
            if len(found) == len(topics):
                break
        return found

    def _counts_from_zero(self, topic: str) -> bool:
        """Whether a stamp of zero is where this topic's clock starts, and no empty header."""
        firsts = itertools.islice(self._decoded([topic]), 2)
        stamps = [from_messages.stamp_ns(message) for _, _, message in firsts]
        return len(stamps) == 2 and stamps[0] == 0 < stamps[1] < _CLOCK_START_NS

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, int, Any]]:
        """In the order of recording, each with its stamp, or else the time of its recording."""
        from_zero: dict[str, bool] = {}
        for topic, recorded_ns, message in self._decoded(topics):
            own_ns = from_messages.stamp_ns(message)
            if not own_ns and topic not in from_zero:
                from_zero[topic] = self._counts_from_zero(topic)
            yield topic, own_ns if own_ns or from_zero[topic] else recorded_ns, message
