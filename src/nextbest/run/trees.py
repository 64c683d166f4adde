"""Child processes that are ended with everything they started, and that never outlive this process."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

# The guard's input closes when this process dies, even by `kill -9`, and it then kills its process group.
_GUARD = ("/bin/sh", "-c", "trap '' HUP INT TERM; read line; kill -s KILL 0")


class ProcessTree:
    """A child process and its descendants, in a process group of their own, which Ctrl-C does not reach."""

    def __init__(self, argv: Sequence[str], **options: Any) -> None:
        self.overran = False
        self._ended = False
        self._ending = threading.Lock()
        self._guard: subprocess.Popen[bytes] | None = None
        if sys.platform == "win32":
            options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP
        else:
            self._guard = subprocess.Popen(_GUARD, stdin=subprocess.PIPE, process_group=0)
            options["process_group"] = self._guard.pid
        try:
            self.process: subprocess.Popen[bytes] = subprocess.Popen(argv, **options)
        except BaseException:
            self._kill_group()
            raise

    @contextmanager
    def deadline(self, timeout: float | None) -> Iterator[None]:
        """End the tree, and set `overran`, if the block takes more than `timeout` seconds."""
        if timeout is None:
            yield
            return
        # The block or the timer gets here first, so a trial that ends in time need not wait for the timer's thread.
        first = threading.Lock()
        timer = threading.Timer(timeout, self._expire, [first])
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            if not first.acquire(blocking=False):
                timer.join()

    def end(self) -> None:
        """Kill whatever still runs. Any thread may call this, any number of times."""
        with self._ending:
            if self._ended:
                return
            if self.process.poll() is None:
                _kill_family(self.process.pid)
            self._kill_group()
            self.process.wait()
            self._ended = True

    def how_it_ended(self) -> str:
        """Return a phrase such as "exited with status 3" or "was killed by SIGSEGV"."""
        status = self.process.wait()
        if status >= 0:
            return f"exited with status {status}"
        names = {member.value: member.name for member in signal.Signals}
        return f"was killed by {names.get(-status, f'signal {-status}')}"

    def _expire(self, first: threading.Lock) -> None:
        if first.acquire(blocking=False):
            self.overran = True
            self.end()

    def _kill_group(self) -> None:
        if sys.platform != "win32" and self._guard is not None:
            # The guard is not yet reaped, so the group's number cannot have passed to a stranger.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._guard.pid, signal.SIGKILL)
            guard, self._guard = self._guard, None
            guard.communicate()


def _kill_family(pid: int) -> None:
    """Kill by descent, which finds those that left the process group, and is the only way on Windows."""
    import psutil

    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for member in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):
                member.kill()


class ProcessTrees:
    """The trees that several threads have started, so that one thread can end them all."""

    def __init__(self) -> None:
        self._closed = False
        self._running: set[ProcessTree] = set()

    def start(self, argv: Sequence[str], **options: Any) -> ProcessTree:
        """Start a tree, with `subprocess.Popen`'s options. Raises `CancelledError` once closed."""
        if self._closed:
            raise CancelledError
        tree = ProcessTree(argv, **options)
        self._running.add(tree)
        # `close` may have come in between. A lock would make threads queue to start their processes.
        if self._closed:
            self.end(tree)
        return tree

    def end(self, tree: ProcessTree) -> None:
        tree.end()
        self._running.discard(tree)

    def close(self) -> None:
        """End every tree, and start no more."""
        self._closed = True
        for tree in self._running.copy():
            self.end(tree)

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy in another process has no children yet.
        return ProcessTrees, ()
