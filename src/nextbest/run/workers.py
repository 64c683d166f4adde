"""Choosing where trials run: our own processes, the user's executor, or a Dask cluster."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from numbers import Integral
from typing import Any

from nextbest.errors import InputError, shown
from nextbest.run.cluster import DaskWorkers, connect, is_dask
from nextbest.run.command import Command, check_timeout
from nextbest.run.jobs import Job, Workers, WorkersLostError
from nextbest.run.outcomes import Measure
from nextbest.run.processes import WorkerProcesses
from nextbest.run.sending import attempt_within, pack

__all__ = ["Job", "Workers", "WorkersLostError", "open_workers"]


@contextmanager
def open_workers(
    measure: Measure,
    *,
    executor: Any = None,
    jobs: int = 1,
    timeout: float | None = None,
    scheduler: str | None = None,
) -> Iterator[Workers]:
    """Give workers that run `measure`. On leaving, what is queued is cancelled and our own processes are ended.

    Give at most one of `executor` (a `concurrent.futures` executor or a Dask client, never shut down here), `jobs`
    (a number of processes) and `scheduler` (a Dask scheduler's address). `timeout` is the seconds that a trial may
    run, not counting its time in the queue.
    """
    check_workers(executor, jobs, scheduler)
    check_timeout(timeout)
    with ExitStack() as stack:
        if scheduler is not None:
            executor = stack.enter_context(connect(scheduler))
        if executor is None:
            threads = stack.enter_context(ThreadPoolExecutor(jobs, thread_name_prefix="nextbest"))
        if isinstance(measure, Command):
            # A command is its own process and keeps its own time, wherever it is started.
            measure = stack.enter_context(closing(measure.for_one_run(timeout)))
            executor, timeout = threads if executor is None else executor, None

        if executor is None:
            workers = _on_processes(WorkerProcesses(measure, jobs, timeout), threads, stack)
        elif is_dask(executor):
            workers = DaskWorkers(measure, executor, timeout)
        else:
            start = partial(executor.submit, attempt_within, measure)
            workers = Workers(lambda alternative, seed: start(alternative, seed, timeout), _size(executor), timeout)
        yield stack.enter_context(closing(workers))


def _on_processes(processes: WorkerProcesses, threads: ThreadPoolExecutor, stack: ExitStack) -> Workers:
    # Undone last to first: the threads end only once their processes have.
    stack.callback(processes.close)
    stack.callback(threads.shutdown)
    stack.callback(processes.kill)
    return Workers(lambda alternative, seed: threads.submit(processes.attempt, pack(alternative), seed), _size(threads))


def _size(executor: Any) -> int:
    # `Executor` has no public size. These are the names in mpi4py, and in the standard library and loky.
    for name in ("num_workers", "_max_workers", "max_workers"):
        if isinstance(size := getattr(executor, name, None), Integral) and int(size) > 0:
            return int(size)
    return os.cpu_count() or 1


def check_workers(executor: Any, jobs: int, scheduler: str | None) -> None:
    if not isinstance(jobs, Integral) or jobs < 1:
        raise InputError(f"jobs is {shown(jobs)}. Give the number of trials to run at once: 1 or more.")
    given = {"executor": executor is not None, "jobs": jobs > 1, "scheduler": scheduler is not None}
    if sum(given.values()) > 1:
        names = " and ".join(name for name, is_given in given.items() if is_given)
        raise InputError(f"{names} each say where trials run. Give only one.")
    if executor is not None and (isinstance(executor, type) or not hasattr(executor, "submit")):
        raise InputError(
            f"executor is {shown(executor)}. Give a concurrent.futures executor, such as ProcessPoolExecutor(4),"
            " or a Dask Client."
        )
