"""Workers on a Dask cluster."""

import sys
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any
from weakref import WeakSet

from nextbest.errors import InputError
from nextbest.run.jobs import Job, Workers, WorkersLostError
from nextbest.run.outcomes import Measure, Outcome, failure
from nextbest.run.sending import attempt_packed, pack

CONNECT_SECONDS = 5.0
NO_WORKER_SECONDS = 60.0
_CHECK_SECONDS = 1.0


def is_dask(executor: object) -> bool:
    """Whether this is a Dask client or its executor, found without importing Dask."""
    dask = sys.modules.get("distributed")
    return dask is not None and isinstance(executor, dask.Client | dask.cfexecutor.ClientExecutor)


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """Give a client of the scheduler at `address`. Closing it leaves the cluster running."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A scheduler needs Dask. Install it with: pip install 'nextbest[dask]'") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address!r} ({error})."
            " Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
        ) from error
    try:
        yield client
    finally:
        client.close()


class DaskWorkers(Workers):
    """One trial per thread that the cluster has now. Dask itself runs a dead worker's trials again elsewhere."""

    def __init__(self, measure: Measure, client_or_executor: Any, timeout: float | None) -> None:
        is_client = hasattr(client_or_executor, "get_executor")
        executor = client_or_executor.get_executor() if is_client else client_or_executor
        # As bytes, the user's objects are neither imported by the scheduler nor mistaken for parts of a task graph.
        packed_measure = pack(measure)

        def start(alternative: Any, seed: int) -> "Future[Outcome]":
            arguments = packed_measure, pack(alternative), seed, timeout
            future: Future[Outcome] = executor.submit(attempt_packed, *arguments, pure=False)
            return future

        self._client = executor._client
        super().__init__(start, _count_threads(self._client))
        self._suspects: WeakSet[Job] = WeakSet()
        self._one_at_a_time = ThreadPoolExecutor(1, thread_name_prefix="nextbest")

    def close(self) -> None:
        super().close()
        self._one_at_a_time.shutdown(wait=False, cancel_futures=True)

    def _finish(self, job: Job) -> None:
        # When workers keep dying, Dask blames every trial that was waiting on them. Kept apart, the innocent finish.
        was_blamed = not job.future.cancelled() and _is_killed_worker(job.future.exception())
        if was_blamed and job not in self._suspects and not self._closed:
            self._suspects.add(job)
            self._one_at_a_time.submit(self._run_again, job)
        else:
            super()._finish(job)

    def _run_again(self, job: Job) -> None:
        self._launch(job)
        while not job.settled.wait(self.POLL):
            if self._closed:
                job.future.cancel()
                return

    def _undelivered(self, error: BaseException) -> Outcome | BaseException:
        if _is_killed_worker(error):
            return failure("every Dask worker that ran it died")
        return super()._undelivered(error)

    def _wait(self, job: Job) -> None:
        while not job.settled.wait(_CHECK_SECONDS):
            try:
                self._client.wait_for_workers(1, timeout=NO_WORKER_SECONDS)
            except Exception as error:
                job.settle(WorkersLostError(f"The Dask cluster has no workers left: {error}"))


def _is_killed_worker(error: BaseException | None) -> bool:
    return isinstance(error, sys.modules["distributed"].KilledWorker)


def _count_threads(client: Any) -> int:
    if client.status != "running" or client.asynchronous:
        raise InputError("The Dask client is closed or asynchronous. Pass an open, ordinary Client.")
    try:
        client.wait_for_workers(1, timeout=NO_WORKER_SECONDS)
    except TimeoutError:
        address = client.scheduler.address
        raise InputError(f"The Dask cluster has no workers. Start some with: dask worker {address}") from None
    return int(sum(client.nthreads().values()))
