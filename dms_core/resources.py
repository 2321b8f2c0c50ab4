"""Files that ship with the product, and files that it writes."""

from __future__ import annotations

import os
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator


def resource(relative: str) -> Path:
    """Finds a file by its path in the checkout, after a pip or a colcon install too."""
    packages = Path(__file__).resolve().parents[1]
    for root in (packages, *(prefix / "share" / "dms" for prefix in (packages, *packages.parents))):
        if (root / relative).is_file():
            return root / relative
    raise FileNotFoundError(f"{relative} is missing from this installation of dms")


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dms"


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def written_atomically(path: Path, durable: bool = False) -> Iterator[Path]:
    """Yields a path to write, which replaces `path` only if the block succeeds.

    If it is `durable`, a power cut leaves the old file or the new one.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield partial
        if durable:
            _sync(partial)
        partial.replace(path)
        if durable:
            _sync(path.parent)
    finally:
        partial.unlink(missing_ok=True)
