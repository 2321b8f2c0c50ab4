"""Runs each drive's analysis: here, on this machine's cores, or on a Dask cluster."""

from __future__ import annotations

import logging
import queue
import signal
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from typing import Any, Generator, Sequence

from dms_core.errors import InputError, one_line
from dms_core.process import prepare_libraries
from dms_io.results import read_summary
from dms_tools.analysis import Job, analyze
from dms_tools.provenance import code_digest, with_absolute_paths

_IDLE_S = 20  # A worker whose command was killed then ends by itself.
_CONNECT_S, _WIND_UP_S = 10, 3


@dataclass(frozen=True)
class Outcome:
    problem: str | None = None
    has_results: bool = False  # Any in its folder are otherwise of an older run.
    skipped: bool = False
    crashed: bool = False  # The fault is not known to be the input's.


# Each job's index with its outcome, as they finish.
Outcomes = Generator["tuple[int, Outcome]", None, None]


def _crash(job: Job, cause: str) -> Outcome:
    return Outcome(f"{job.source}: {' '.join(cause.split())}", crashed=True)


def run_job(job: Job, code: str) -> Outcome:
    """Never raises, so that one drive cannot stop the rest."""
    try:
        if code != code_digest():
            raise InputError(f"{job.source}: its worker has another version of dms")
        analysis = analyze(job)
    except (InputError, OSError) as error:
        return Outcome(one_line(error))
    except Exception as error:
        return _crash(job, f"{type(error).__name__}: {error}")
    return Outcome(analysis.summary["problem"], True, analysis.skipped)


def _largest_first(jobs: Sequence[Job]) -> list[int]:
    """So that no core waits at the end for one long drive."""
    sizes = [job.source.stat().st_size if job.source.is_file() else float("inf") for job in jobs]
    return sorted(range(len(jobs)), key=lambda index: -sizes[index])


def _start_worker() -> None:
    prepare_libraries()
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _run_interruptibly(job: Job, code: str) -> Outcome:
    """Ctrl-C winds up the drive, and passes over a worker that is idle."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return run_job(job, code)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def on_cores(jobs: Sequence[Job], processes: int | None) -> Outcomes:
    import loky

    count = min(len(jobs), processes or loky.cpu_count())
    if count == 1 and processes:
        yield from ((index, run_job(job, code_digest())) for index, job in enumerate(jobs))
        return

    # A process that dies breaks its whole pool, so each has its own, and takes one drive with it.
    def new_pool() -> Any:
        return loky.ProcessPoolExecutor(1, timeout=_IDLE_S, initializer=_start_worker)

    is_deaf = signal.getsignal(signal.SIGINT) is signal.SIG_IGN  # as a script's background job is
    run = run_job if is_deaf else _run_interruptibly
    waiting, idle = _largest_first(jobs)[::-1], [new_pool() for _ in range(count)]
    running: dict[Future[Outcome], tuple[int, Any]] = {}
    try:
        while waiting or running:
            while waiting and idle:
                index, pool = waiting.pop(), idle.pop()
                running[pool.submit(run, jobs[index], code_digest())] = index, pool
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                index, pool = running.pop(future)
                if future.exception() is None:
                    idle.append(pool)
                    yield index, future.result()
                else:
                    pool.shutdown(kill_workers=True)
                    idle.append(new_pool())
                    yield index, _crash(jobs[index], "its process died, perhaps for want of memory")
    finally:
        wait(running, _WIND_UP_S)
        for pool in (*idle, *(pool for _, pool in running.values())):
            pool.shutdown(kill_workers=True)


def _for_another_machine(job: Job) -> Job:
    source, folder = job.source.absolute(), job.folder.absolute()
    return replace(job, source=source, folder=folder, settings=with_absolute_paths(job.settings))


def on_cluster(jobs: Sequence[Job], scheduler: str) -> Outcomes:
    """Dask gives the drive of a worker that dies to another."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            "--scheduler needs the 'cluster' extra: pip install '.[cluster]'"
        ) from error
    try:
        client = Client(scheduler, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        if not client.nthreads():
            logging.getLogger("dms").info("Waiting for the scheduler's first worker")
        order = _largest_first(jobs)
        finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        sent = [_for_another_machine(jobs[index]) for index in order]
        indices = dict(zip(client.map(run_job, sent, code=code_digest(), pure=False), order))
        for future in indices:
            future.add_done_callback(finished.put)
        for _ in jobs:
            future = finished.get()
            yield indices[future], _fetched(future, jobs[indices[future]])


def _fetched(future: Any, job: Job) -> Outcome:
    try:
        outcome: Outcome = future.result()
    except Exception as error:  # It killed each worker in turn, or the scheduler has gone.
        return _crash(job, f"{type(error).__name__}: {error}")
    try:
        if outcome.has_results:
            read_summary(job.folder)
    except InputError:
        return Outcome(f"{job.folder}: its worker's results are not here; they must share --out")
    return outcome
