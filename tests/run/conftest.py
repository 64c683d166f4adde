import sys
import time

import psutil
import pytest


@pytest.fixture
def eventually():
    """Polls a condition, and gives its last value."""

    def poll(condition, seconds=30):
        deadline = time.monotonic() + seconds
        while not (value := condition()) and time.monotonic() < deadline:
            time.sleep(0.02)
        return value

    return poll


@pytest.fixture
def all_gone(eventually):
    """Whether the processes with these ids have ended, or do so soon."""

    def is_gone(pid):
        try:
            return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return lambda pids: eventually(lambda: all(map(is_gone, pids)), seconds=10)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A working folder for the user's files, which leaves no trace on the import path."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return tmp_path
