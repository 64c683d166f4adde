"""What travels to a worker, and what runs there."""

import ctypes
import pickle
import threading
from concurrent.futures import Future
from functools import lru_cache
from typing import Any

import cloudpickle

from nextbest.run.jobs import unsendable
from nextbest.run.loading import LoadedFunction
from nextbest.run.measures import Simulation
from nextbest.run.outcomes import Measure, Outcome, attempt, failure, timed_out


def pack(thing: object) -> bytes:
    """Pickle a measure or an alternative, lambdas and notebook definitions included."""
    try:
        packed: bytes = cloudpickle.dumps(thing)
    except Exception as error:
        raise unsendable(error) from error
    return packed


def _unpack(packed: bytes) -> Any:
    try:
        return pickle.loads(packed)
    except Exception as error:
        raise unsendable(error) from error


@lru_cache(maxsize=4)
def unpack_measure(packed: bytes) -> Measure:
    """Return the measure, ready to run. A worker does this once, however many trials it is sent."""
    measure: Measure = _unpack(packed)
    _import_ahead(measure)
    return measure


def _import_ahead(measure: Measure) -> None:
    """Import the user's file now, so that no trial is charged for the time."""
    if isinstance(measure, Simulation) and isinstance(measure.simulate, LoadedFunction):
        measure.simulate.load()


def attempt_packed(measure: bytes, alternative: bytes, seed: int, timeout: float | None = None) -> Outcome:
    """`attempt_within`, for a measure and an alternative from `pack`."""
    return attempt_within(unpack_measure(measure), _unpack(alternative), seed, timeout)


def attempt_within(measure: Measure, alternative: Any, seed: int, timeout: float | None) -> Outcome:
    """`attempt`, given up after `timeout` seconds, on a worker that is not ours to kill.

    Only the worker knows when the trial starts. It runs the trial in a thread that it can walk away from.
    """
    if timeout is None:
        return attempt(measure, alternative, seed)
    _import_ahead(measure)
    outcome: Future[Outcome] = Future()

    def run() -> None:
        try:
            outcome.set_result(attempt(measure, alternative, seed))
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=run, name="nextbest-trial", daemon=True)
    thread.start()
    try:
        return outcome.result(timeout)
    except TimeoutError:
        return failure(timed_out(timeout))
    finally:
        if not outcome.done():
            # Stops a loop in Python, which would slow every later trial. A blocked call stops when it returns.
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit))
