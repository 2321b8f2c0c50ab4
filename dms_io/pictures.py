"""Picture files, and folders of them as the frames of a drive."""

from __future__ import annotations

import re
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path
from typing import Iterator

from dms_core.errors import InputError
from dms_core.geometry import Array
from dms_core.measurements import Frame
from dms_core.stamps import NS_PER_S, to_ns
from dms_io.optics import Optics
from dms_io.pixels import Depth, decode_picture
from dms_io.recording import Recording

_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
_MAX_BYTES = 600_000_000  # The largest picture fits, uncompressed.
# Unix time: ten digits of seconds, then a fraction with or without its point.
_UNIX_TIME = re.compile(r"([12]\d{9})(?:\.(\d+)|(\d{3}|\d{6}|\d{9}))")


def counting_order(path: Path) -> list[str]:
    """Puts 2.png before 10.png."""
    return [part.zfill(24) if part.isdigit() else part for part in re.split(r"(\d+)", path.name)]


def list_pictures(folder: Path) -> list[Path]:
    files = [f for f in folder.iterdir() if f.suffix.lower() in _SUFFIXES and f.name[0] != "."]
    if not files:
        raise InputError(f"{folder}: the folder holds no pictures")
    return sorted(files, key=counting_order)


def read_picture(path: Path, depth: Depth | None = None) -> Array:
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError("larger than the limit of 600 MB")
        return decode_picture(path.read_bytes(), depth)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def open_folder(folder: Path, fps: float, optics: Optics, depth: Depth) -> Recording:
    files = list_pictures(folder)
    times = [match for file in files if (match := _UNIX_TIME.fullmatch(file.stem))]
    if len(times) == len(files):
        stamps = [int(Decimal(f"{time[1]}.{time[2] or time[3]}") * NS_PER_S) for time in times]
    else:
        stamps = [to_ns(index / fps) for index in range(len(files))]

    def frames() -> Iterator[Frame]:
        in_order = sorted(zip(stamps, files))
        # The next picture is decoded on another core, while this one is looked at.
        with ThreadPoolExecutor(1) as reader:
            coming = (reader.submit(read_picture, file, depth) for _, file in in_order)
            following = next(coming)
            for stamp_ns, _ in in_order:
                picture, following = following.result(), next(coming, following)
                yield optics.frame(stamp_ns, picture)

    return Recording(frames(), len(files))
