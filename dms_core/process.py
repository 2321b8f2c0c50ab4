"""What each of our programs sets up as it starts, and the largest picture that it takes."""

import ctypes
import logging
import os
import sys

from dms_core.errors import InputError

MAX_PIXELS, TOO_LARGE = 8192 * 8192, "past the limit of 8192x8192"
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"a {width}x{height} picture is {TOO_LARGE}")


def prepare_libraries() -> None:
    """Call it before NumPy or OpenCV is imported."""
    # Our arrays are too small for thread pools, which would only spin on shared cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    # We report each failure in one line of our own.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ["OPENCV_IO_MAX_IMAGE_PIXELS"] = str(MAX_PIXELS)  # refused by its header alone
    # A camera that hangs would otherwise be reopened only after 10 s.
    os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "3")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # With glibc's defaults, every large image is mapped and unmapped afresh, which triples latency.
    for option, size in ((_M_MMAP_THRESHOLD, 32 << 20), (_M_TRIM_THRESHOLD, 128 << 20)):
        _tell_allocator("mallopt", option, size)


def release_spare_memory() -> None:
    """Gives back what starting up has used and freed."""
    _tell_allocator("malloc_trim", 0)


def _tell_allocator(function: str, *arguments: int) -> None:
    if sys.platform == "linux" and (call := getattr(ctypes.CDLL(None), function, None)):
        call(*arguments)


def send_log_to(handler: logging.Handler) -> None:
    log = logging.getLogger("dms")
    log.setLevel(logging.INFO)
    log.handlers = [handler]
