"""Spreads replications over threads, processes or a cluster, which changes nothing but the time that they take."""

import math
import os
import pickle
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import cache, lru_cache, partial
from typing import Any

import cloudpickle
import numpy as np

from nextbest.comparing.entrant import Entrant
from nextbest.errors import InputError
from nextbest.numerics.arrays import Floats
from nextbest.run.cluster import is_dask
from nextbest.run.processes import THREAD_LIMITS

# Decisions in one task: a fraction of a second, so that Ctrl-C is heard and workers finish together.
_COMPILED_TASK, _STEPWISE_TASK = 500_000, 3_000
_UNTIL_STOPPED = 50  # a guess at the observations of each alternative
_FEWEST_TASKS, _MOST_SENT = 16, 500


def play_all(entrants: list[Entrant], replications: int, jobs: int, executor: Any, progress: bool) -> Floats:
    """Losses and numbers of observations, each by policy, budget and replication."""
    outcome = np.empty((2, len(entrants), len(entrants[0].budgets), replications))
    with ExitStack() as stack:
        pool = cache(partial(_open_pool, stack, jobs))
        advance = _open_bar(stack, len(entrants) * replications) if progress else lambda count: None
        for place, entrant in enumerate(entrants):
            workers = executor if jobs == 1 else pool(entrant.is_compiled)
            for first, part in stack.enter_context(closing(_parts(entrant, replications, workers))):
                outcome[:, place, :, first : first + part.shape[2]] = part
                advance(part.shape[2])
    return outcome


def _parts(entrant: Entrant, replications: int, workers: Any) -> Generator[tuple[int, Floats], None, None]:
    size, is_sent = entrant.scenario.size, workers is not None and not isinstance(workers, ThreadPoolExecutor)
    decisions = sum(size + (budget if budget < math.inf else _UNTIL_STOPPED * size) for budget in entrant.budgets)
    count = max(int((_COMPILED_TASK if entrant.is_compiled else _STEPWISE_TASK) / decisions), 1)
    if workers is not None:
        count = max(min(count, replications // _FEWEST_TASKS), is_sent * replications // _MOST_SENT, 1)
    tasks = [(first, min(count, replications - first)) for first in range(0, replications, count)]
    if workers is None:
        yield from ((first, entrant.play(first, count)) for first, count in tasks)
        return
    if entrant.is_compiled:
        entrant.play(0, 0)  # compiles once, not in every worker
    work = (_play_packed, _packed(entrant)) if is_sent else (entrant.play,)
    # Dask would take a task for an equal one of an earlier policy or comparison, which is being cancelled.
    submit = partial(workers.submit, pure=False) if is_dask(workers) else workers.submit
    futures = [submit(*work, *task) for task in tasks]
    try:
        yield from ((first, future.result()) for (first, _), future in zip(tasks, futures, strict=True))
    finally:
        for future in futures:
            future.cancel()


def _packed(entrant: Entrant) -> bytes:
    try:
        return bytes(cloudpickle.dumps(entrant))
    except Exception as error:
        raise InputError(f"The policy cannot be sent to another process ({error}). Run it with one job.") from error


_unpacked = lru_cache(maxsize=1)(pickle.loads)


def _play_packed(packed: bytes, first: int, count: int) -> Floats:
    entrant: Entrant = _unpacked(packed)
    return entrant.play(first, count)


def _open_pool(stack: ExitStack, jobs: int, is_compiled: bool) -> Any:
    """Compiled searches let go of the interpreter's lock, so threads will do. The rest need processes."""
    if is_compiled:
        return stack.enter_context(ThreadPoolExecutor(jobs, thread_name_prefix="nextbest"))
    import loky

    pool = loky.ProcessPoolExecutor(jobs, env={name: os.environ.get(name, "1") for name in THREAD_LIMITS})
    stack.callback(pool.shutdown, kill_workers=True)
    return pool


def _open_bar(stack: ExitStack, total: int) -> Callable[[int], None]:
    from rich import console, progress

    bar = progress.Progress(console=console.Console(stderr=True), transient=True, redirect_stdout=False)
    return partial(stack.enter_context(bar).advance, bar.add_task("Comparing", total=total))
