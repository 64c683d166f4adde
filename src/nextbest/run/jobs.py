"""Trials in flight: what every kind of worker looks like to the loop that drives them."""

from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import suppress
from threading import Event, Lock
from typing import Any

from nextbest.errors import InputError
from nextbest.run.outcomes import Outcome, failure, timed_out

OnDone = Callable[[float, str | None], object]


class WorkersLostError(RuntimeError):
    """The workers can run no more trials. The results so far are sound."""


def unsendable(error: BaseException) -> InputError:
    """Return the error for a function or alternative that pickling could not carry."""
    return InputError(
        f"The function or an alternative cannot be sent to the workers ({type(error).__name__}: {error})."
        " Define it at the top level of a module that the workers can import, or use a ThreadPoolExecutor."
    )


class Job:
    """One submitted trial."""

    future: "Future[Outcome]"

    def __init__(self, alternative: Any, seed: int, on_done: OnDone | None, wait: Callable[["Job"], None]) -> None:
        self.alternative = alternative
        self.seed = seed
        self.settled = Event()
        self._on_done = on_done
        self._wait = wait
        self._ending: Outcome | BaseException | None = None
        self._settling = Lock()

    def done(self) -> bool:
        """Whether `result` would return at once."""
        return self.settled.is_set()

    def result(self) -> Outcome:
        """Wait for the outcome. Raises only `KeyboardInterrupt`, `InputError` or `WorkersLostError`."""
        if not self.done():
            self._wait(self)
        if isinstance(self._ending, BaseException):
            raise self._ending
        assert self._ending is not None
        return self._ending

    def settle(self, ending: Outcome | BaseException) -> None:
        """Record how the trial ended, unless that is already known. `on_done` runs before `result` returns."""
        with self._settling:
            if self._ending is not None:
                return
            self._ending = ending
        try:
            if self._on_done is not None and not isinstance(ending, BaseException):
                self._on_done(*ending)
        finally:
            self.settled.set()


class Workers:
    """Runs up to `size` trials at once, each handed over by `start(alternative, seed)`.

    `timeout` is for workers that cannot be killed: see `_wait`.
    """

    # Seconds allowed beyond the timeout, since a future counts as running while its worker is still starting.
    GRACE = 30.0
    # Waking now and then also lets Ctrl-C through on Windows.
    POLL = 0.2

    def __init__(self, start: Callable[[Any, int], "Future[Outcome]"], size: int, timeout: float | None = None) -> None:
        self.size = size
        self._start = start
        self._timeout = timeout
        self._unfinished: set[Job] = set()
        self._stuck: set[Job] = set()
        self._closed = False

    def submit(self, alternative: Any, seed: int, on_done: OnDone | None = None) -> Job:
        """Queue a trial. `on_done(value, reason)` is called, from any thread, as soon as it has an outcome."""
        job = Job(alternative, seed, on_done, self._wait)
        self._launch(job)
        return job

    def close(self) -> None:
        """Cancel what is queued. Trials that end from now on have no outcome."""
        self._closed = True
        for job in self._unfinished.copy():
            with suppress(Exception):
                job.future.cancel()

    def _launch(self, job: Job) -> None:
        try:
            job.future = self._start(job.alternative, job.seed)
        except InputError:
            raise
        except Exception as error:
            # Raised in its turn, so that the results queued before it are not lost.
            job.future = Future()
            job.future.set_exception(BrokenExecutor(error))
        self._unfinished.add(job)
        job.future.add_done_callback(lambda _: self._finish(job))

    def _finish(self, job: Job) -> None:
        self._unfinished.discard(job)
        self._stuck.discard(job)
        job.settle(WorkersLostError("The workers were closed.") if self._closed else self._ending(job.future))

    def _ending(self, future: "Future[Outcome]") -> Outcome | BaseException:
        try:
            return future.result()
        except (KeyboardInterrupt, InputError, WorkersLostError) as error:
            return error
        except CancelledError:
            return WorkersLostError("The executor cancelled a trial: it was shut down, or lost its connection.")
        except (BrokenExecutor, OSError) as error:
            return WorkersLostError(f"The executor stopped working: {error}")
        except BaseException as error:
            # `attempt` catches the measure's own errors, so this one arose on the way.
            return self._undelivered(error)

    def _undelivered(self, error: BaseException) -> Outcome | BaseException:
        return unsendable(error)

    def _wait(self, job: Job) -> None:
        """Wait for the job. Workers time their own trials, but not one that hangs holding the interpreter lock."""
        running = 0.0
        while not job.settled.wait(self.POLL):
            if len(self._stuck) >= self.size:
                job.settle(WorkersLostError("Every worker of the executor is stuck in a trial that timed out."))
            elif self._timeout is not None and job.future.running():
                running += self.POLL
                if running > self._timeout + self.GRACE:
                    self._stuck.add(job)
                    job.settle(failure(timed_out(self._timeout)))
