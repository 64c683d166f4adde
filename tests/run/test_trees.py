"""No child process outlives a run, however the run ends."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

# It has no `__main__` guard, which workers must not need.
RUN = """
import signal, subprocess, sys
from nextbest.run.measures import Command, attempt
from nextbest.run.workers import open_workers

signal.signal(signal.SIGINT, signal.default_int_handler)
hang = ["sh", "-c", "sleep 600 & touch started; wait"]
measure = (lambda row, seed: subprocess.call(hang)) if sys.argv[1] == "function" else Command(hang, [])
try:
    if sys.argv[1] == "lone command":
        attempt(measure, {}, 0)
    with open_workers(measure, jobs=2) as workers:
        [workers.submit({}, seed) for seed in range(6)][0].result()
except KeyboardInterrupt:
    import psutil
    print("children left:", len(psutil.Process().children()))
"""


@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGKILL"])
@pytest.mark.parametrize("kind", ["function", "command", "lone command"])
def test_a_signal_ends_every_descendant_quietly(folder, eventually, all_gone, kind, ending):
    (folder / "run.py").write_text(RUN)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([sys.executable, "run.py", kind], start_new_session=True, **pipes) as run:
        started = eventually((folder / "started").exists)
        descendants = [process.pid for process in psutil.Process(run.pid).children(recursive=True)]
        # To the whole group, as a terminal sends Ctrl-C.
        os.killpg(run.pid, signal.Signals[ending])
        output, _ = run.communicate(timeout=30)
    assert started
    assert all_gone(descendants)
    assert output == ("children left: 0\n" if ending == "SIGINT" else "")
