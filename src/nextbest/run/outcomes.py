"""One trial's outcome: a finite value, or the reason why there is none."""

import reprlib
import sysconfig
import traceback
from collections.abc import Callable
from math import isfinite, nan
from pathlib import Path
from typing import Any

import numpy as np

Measure = Callable[[Any, int], object]
"""Takes an alternative and a seed, and returns what should be a number."""

Outcome = tuple[float, str | None]
"""The value and None, or NaN and a one-line reason."""

_LONGEST_REASON = 400


class TrialError(Exception):
    """A failed trial, whose message is the whole reason."""


def attempt(measure: Measure, alternative: Any, seed: int) -> Outcome:
    """Measure once. Whatever goes wrong becomes the outcome's reason, except Ctrl-C."""
    try:
        returned = measure(alternative, seed)
        value = float(returned) if isinstance(returned, float) else _as_float(returned)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        return failure(describe(error))
    if isfinite(value):
        return value, None
    return failure(f"returned {value}, not a finite number")


def failure(reason: str) -> Outcome:
    """Return the outcome of a trial that failed for `reason`."""
    line = " ".join(reason.split())
    if len(line) > _LONGEST_REASON:
        # The two ends say what happened and where.
        line = f"{line[: _LONGEST_REASON // 2]} ... {line[-_LONGEST_REASON // 2 :]}"
    return nan, line


def timed_out(timeout: float | None) -> str:
    """Return the reason for a trial that overran `timeout` seconds."""
    return f"timed out after {timeout:g} s"


def describe(error: BaseException) -> str:
    """Return the error's type and message, and the line of the user's code that it came from."""
    if isinstance(error, TrialError):
        return str(error)
    try:
        message = str(error)
    except Exception:
        message = ""
    return type(error).__name__ + (f": {message}" if message else "") + _place(error)


def _as_float(returned: Any) -> float:
    if isinstance(returned, int):
        return float(returned)
    if isinstance(returned, np.generic | np.ndarray):
        is_number = returned.ndim == 0 and returned.dtype.kind in "biuf" and returned is not np.ma.masked
    else:
        is_number = hasattr(returned, "__float__") and not getattr(returned, "ndim", 0)
    if not is_number:
        raise TrialError(f"returned {reprlib.repr(returned)}, not a number")
    return float(returned)


def _place(error: BaseException) -> str:
    # SimPy re-raises a copy of a process's error, so the line at fault is in the cause.
    chain = [error]
    while (cause := chain[-1].__cause__) is not None and cause not in chain:
        chain.append(cause)
    frames = [(frame.f_code, line) for link in chain for frame, line in traceback.walk_tb(link.__traceback__)]
    for code, line in reversed(frames):
        if _is_users(file := Path(code.co_filename)):
            # Code that was typed at a prompt, or sent by cloudpickle, has no file.
            return f" ({code.co_name if file.name.startswith('<') else file.name}, line {line})"
    return ""


def _is_users(file: Path) -> bool:
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
    is_python = file.is_relative_to(sysconfig.get_path("stdlib")) or file.name.startswith("<frozen")
    return not (is_installed or is_python or file.suffix in (".pyx", ".pxd") or file.parent == Path(__file__).parent)
