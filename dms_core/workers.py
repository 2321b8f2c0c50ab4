"""Long jobs on every core."""

from __future__ import annotations

import multiprocessing
import os
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any, Callable, Iterator

from dms_core.process import prepare_libraries


def _prepare_worker() -> None:
    os.environ["LP_NUM_THREADS"] = "0"  # Mesa's own threads would compete with the other workers.
    prepare_libraries()
    import cv2

    cv2.setNumThreads(1)


@contextmanager
def workers() -> Iterator[Callable[..., Future[Any]]]:
    """Yields the function that submits a job. Jobs that have not begun are dropped on leaving."""
    context, jobs = multiprocessing.get_context("spawn"), []

    def submit(work: Callable[..., Any], *arguments: Any) -> Future[Any]:
        jobs.append(pool.submit(work, *arguments))
        return jobs[-1]

    with ProcessPoolExecutor(mp_context=context, initializer=_prepare_worker) as pool:
        try:
            yield submit
        finally:
            for job in jobs:
                job.cancel()
