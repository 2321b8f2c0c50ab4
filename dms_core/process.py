"""What each of our programs does before it imports NumPy or OpenCV."""

import os


def prepare_libraries() -> None:
    # Our arrays are too small for thread pools, which would only spin on shared cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    # We report each failure in one line of our own.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
