"""Worker processes that share nothing, so a crash or a hang fails one trial and no other.

A process pool shares its queues between workers, and losing one breaks them all. Here each thread of a thread pool
talks to a process of its own. The processes are fresh interpreters that never import the user's main script.
"""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from typing import IO, Any

from nextbest.errors import InputError
from nextbest.run.jobs import WorkersLostError
from nextbest.run.outcomes import Measure, Outcome, failure, timed_out
from nextbest.run.sending import attempt_packed, pack, unpack_measure
from nextbest.run.trees import ProcessTree, ProcessTrees

_SERVE = f"import sys; sys.path[:] = sys.argv[1:]; del sys.argv[1:]; from {__name__} import serve; serve()"
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_STARTS = 3
_DIED = (EOFError, OSError, pickle.UnpicklingError)


class WorkerProcesses:
    """Gives each thread that calls `attempt` its own process, and replaces the process when it is lost."""

    def __init__(self, measure: Measure, size: int, timeout: float | None) -> None:
        self._packed_measure = pack(measure)
        self._timeout = timeout
        self._trees = ProcessTrees()
        self._by_thread: dict[int, ProcessTree] = {}
        # Otherwise every worker's linear algebra would claim every core.
        share = str(max(1, (os.cpu_count() or 1) // size))
        self._environment = dict(os.environ)
        if self._environment.keys().isdisjoint(THREAD_LIMITS):
            self._environment.update(dict.fromkeys(THREAD_LIMITS, share))

    def attempt(self, packed_alternative: bytes, seed: int) -> Outcome:
        worker = self._worker_with((packed_alternative, seed))
        try:
            with worker.deadline(self._timeout):
                outcome: Outcome = _reply(worker)
        except _DIED:
            self._discard(threading.get_ident())
            return failure(timed_out(self._timeout) if worker.overran else f"the worker {worker.how_it_ended()}")
        return outcome

    def kill(self) -> None:
        """End every process, which releases the threads that wait on them."""
        self._trees.close()

    def close(self) -> None:
        """Free the pipes, once no thread uses them."""
        for thread in list(self._by_thread):
            self._discard(thread)

    def _worker_with(self, trial: tuple[bytes, int]) -> ProcessTree:
        """A worker that has acknowledged the trial. Its death before that is no fault of the trial's."""
        thread, argv = threading.get_ident(), [sys.executable, "-u", "-c", _SERVE, *map(str, sys.path)]
        for _ in range(_STARTS + (thread in self._by_thread)):
            if is_new := thread not in self._by_thread:
                self._by_thread[thread] = self._trees.start(
                    argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=self._environment
                )
            worker = self._by_thread[thread]
            try:
                if is_new:
                    _hand_over(worker, self._packed_measure)
                with worker.deadline(None if is_new else self._timeout):  # an earlier trial may have left it stuck
                    _hand_over(worker, trial)
                if not worker.overran:
                    return worker
            except _DIED:
                pass
            self._discard(thread)
        raise WorkersLostError(f"Worker processes do not start: the last one {worker.how_it_ended()}.")

    def _discard(self, thread: int) -> None:
        worker = self._by_thread.pop(thread)
        # A process that is on its way out closes its pipes first, and its own exit status says more than ours.
        with suppress(subprocess.TimeoutExpired):
            worker.process.wait(timeout=1)
        self._trees.end(worker)
        for pipe in filter(None, (worker.process.stdin, worker.process.stdout)):
            with suppress(OSError):
                pipe.close()


def _hand_over(worker: ProcessTree, message: object) -> None:
    assert worker.process.stdin is not None
    _send(worker.process.stdin, message)
    _reply(worker)


def _reply(worker: ProcessTree) -> Any:
    assert worker.process.stdout is not None
    reply = pickle.load(worker.process.stdout)
    if isinstance(reply, BaseException):
        raise reply
    return reply


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def serve() -> None:
    """Be a worker: receive the measure, then acknowledge and answer each trial until the input closes."""
    requests, replies = _take_standard_streams()
    with suppress(EOFError, BrokenPipeError):
        try:
            packed_measure = pickle.load(requests)
            unpack_measure(packed_measure)
            _send(replies, None)
            while True:
                trial = pickle.load(requests)
                _send(replies, None)
                _send(replies, attempt_packed(packed_measure, *trial))
        except (InputError, KeyboardInterrupt) as error:
            _send(replies, error)


def _take_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Keep the pipes from the user's code, which reads nothing and prints to standard error."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if sys.platform != "win32":
        # A fork that held the pipe open would hide this process's death.
        os.register_at_fork(after_in_child=replies.close)
    return requests, replies
