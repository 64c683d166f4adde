"""An external program as a measure."""

import copy
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from pathlib import Path
from tempfile import TemporaryFile
from threading import TIMEOUT_MAX
from typing import IO

from nextbest.errors import InputError, shown
from nextbest.run.outcomes import TrialError, timed_out
from nextbest.run.placeholders import Template
from nextbest.run.trees import ProcessTrees

_PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_TAIL_BYTES = 65536
_ERROR_LINES = 3


class Command:
    """Measures by running `argv`, without a shell. The last non-empty line of its output is the value.

    `{column}` in an argument stands for the alternative's cell in that column, and `{seed}` for the trial's seed.
    An alternative is a dict from column to text. `timeout` is in seconds. With a number of `tests`, an alternative
    comes paired with a test's name, for which `{test}` stands.
    """

    def __init__(
        self, argv: Sequence[str], columns: Iterable[str], timeout: float | None = None, tests: int = 0
    ) -> None:
        if not argv:
            raise InputError("The command is empty. Give one, as in: -- python ward.py --beds {beds} --seed {seed}")
        check_timeout(timeout)
        self.timeout = timeout
        self._template = Template(argv, [*columns, *["test"] * bool(tests)])
        if tests > 1 and not self._template.uses("test"):
            raise InputError("The command is not told which test to run. Put {test} in it, as in: --days {test}")
        self._trees = ProcessTrees()
        is_whole_line = " " in argv[0] and shutil.which(argv[0].partition(" ")[0])
        if is_whole_line or self._template.is_fixed(0):
            _check_program(argv[0])

    def __call__(self, alternative: Mapping[str, object] | tuple[Mapping[str, object], str], seed: int) -> float:
        cells = {**alternative[0], "test": alternative[1]} if isinstance(alternative, tuple) else alternative
        argv = self._template.fill(cells, seed)
        # Unlike pipes, files hold any amount of output, and are not kept open by a process left in the background.
        with TemporaryFile() as stdout, TemporaryFile() as stderr:
            complaint = self._run(argv, stdout, stderr)
            if complaint is None:
                lines = _last_lines(stdout)
                if lines and _PLAIN_NUMBER.fullmatch(lines[-1]):
                    return float(lines[-1])
                complaint = f"printed {lines[-1][:80]!r} last, not a number" if lines else "printed nothing"
            errors = " | ".join(_last_lines(stderr)[-_ERROR_LINES:])[-250:]
        raise TrialError(f"the command {complaint}" + (f": {errors}" if errors else ""))

    def for_one_run(self, timeout: float | None) -> "Command":
        """Return a copy that is closed separately, with the shorter of the two timeouts."""
        command = copy.copy(self)
        command.timeout = min(filter(None, (self.timeout, timeout)), default=None)
        command._trees = ProcessTrees()
        return command

    def close(self) -> None:
        """End the trials that other threads are running, and refuse new ones."""
        self._trees.close()

    def _run(self, argv: list[str], stdout: IO[bytes], stderr: IO[bytes]) -> str | None:
        """Run to the end, and return what went wrong, if anything."""
        try:
            tree = self._trees.start(argv, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
        except OSError as error:
            return f"{argv[0]!r} could not start ({error.strerror})"
        try:
            with tree.deadline(self.timeout):
                status = tree.process.wait()
        finally:
            self._trees.end(tree)
        if status == 0:
            return None
        return timed_out(self.timeout) if tree.overran else tree.how_it_ended()


def check_timeout(timeout: float | None) -> None:
    """Refuse a timeout that is not a usable number of seconds."""
    if timeout is not None and not (isinstance(timeout, Real) and 0 < timeout < TIMEOUT_MAX):
        raise InputError(f"timeout is {shown(timeout)}. Give a positive number of seconds, or leave it out.")


def _check_program(program: str) -> None:
    if shutil.which(program):
        return
    if Path(program).is_file():
        fix = f"Put its interpreter first (as in: python {program}), or make it executable and write ./{program}."
    elif " " in program:
        fix = "No shell is used, so give the program and each argument separately, without quotes around them all."
    else:
        fix = "Check its spelling, or give its full path."
    raise InputError(f"Cannot find a program {program!r} to run. {fix}")


def _last_lines(file: IO[bytes]) -> list[str]:
    file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
    lines = file.read().decode("utf-8-sig", errors="replace").splitlines()
    return [line.strip() for line in lines if line.strip()]
