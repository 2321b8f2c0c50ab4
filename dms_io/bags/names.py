"""Tells a bag by the names of its files, without loading what reads it."""

from __future__ import annotations

from pathlib import Path

METADATA = "metadata.yaml"
ZSTD_SUFFIXES = (".zstd", ".zst")
_STORAGE_SUFFIXES = (".db3", ".mcap", ".bag")


def storage_suffix(file: Path) -> str:
    """Empty for a file of no bag. ROS 1 adds ".active" until it has finished."""
    is_wrapped = file.suffix in (*ZSTD_SUFFIXES, ".active")
    suffix = (file.with_suffix("") if is_wrapped else file).suffix.lower()
    return suffix if suffix in _STORAGE_SUFFIXES and not file.name.startswith("._") else ""


def is_bag(path: Path) -> bool:
    files = list(path.iterdir()) if path.is_dir() else [path]
    return any(storage_suffix(file) or file.name == METADATA for file in files)
