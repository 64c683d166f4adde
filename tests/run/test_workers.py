import ctypes
import multiprocessing
import os
import signal
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import psutil
import pytest

from nextbest import demo
from nextbest.errors import InputError
from nextbest.run.measures import Command, Simulation, attempt
from nextbest.run.workers import Workers, WorkersLostError, open_workers

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def calling():
    """A measure whose alternatives are the functions to call. As a lambda, it travels by value."""
    return lambda function, seed: function()


def outcomes(workers, alternatives):
    jobs = [workers.submit(alternative, seed) for seed, alternative in enumerate(alternatives)]
    return [job.result() for job in jobs]


def process_pool(size):
    return ProcessPoolExecutor(size, mp_context=multiprocessing.get_context("spawn"))


def loky_pool(size):
    return pytest.importorskip("loky").ProcessPoolExecutor(size)


@pytest.mark.parametrize("make_pool", [None, ThreadPoolExecutor, process_pool, loky_pool])
def test_every_kind_of_worker_gives_the_sequential_outcomes(make_pool):
    measure, designs = Simulation(demo.simulate), [*demo.designs()[:5], {}]
    expected = [attempt(measure, design, seed) for seed, design in enumerate(designs)]
    pool = make_pool and make_pool(2)
    with open_workers(measure, executor=pool, jobs=1 if pool else 2) as workers:
        assert workers.size == 2
        np.testing.assert_equal(outcomes(workers, designs), expected)
    if pool:
        with pool:
            assert pool.submit(abs, -1).result() == 1


@posix_only
def test_a_crash_or_a_hang_fails_that_trial_alone():
    def innocent():
        time.sleep(0.05)
        return 1

    def fork_and_exit():
        if os.fork() == 0:
            time.sleep(600)
        os._exit(4)

    guilty = {
        "the worker exited with status 3": lambda: os._exit(3),
        "the worker exited with status 4": fork_and_exit,
        "the worker was killed by SIGKILL": lambda: os.kill(os.getpid(), signal.SIGKILL),
        "the worker was killed by SIGSEGV": lambda: ctypes.string_at(0),
        "timed out after 2 s": lambda: ctypes.PyDLL(None).sleep(600),
    }
    with open_workers(calling(), jobs=2, timeout=2) as workers:
        ended = outcomes(workers, [trial for crash in guilty.values() for trial in (crash, innocent)])
    assert [reason for _, reason in ended[::2]] == list(guilty)
    assert ended[1::2] == [(1, None)] * len(guilty)


def test_a_worker_that_dies_while_idle_fails_nothing(all_gone):
    with open_workers(calling()) as workers:
        first = int(workers.submit(os.getpid, 0).result()[0])
        psutil.Process(first).kill()
        assert all_gone([first])
        second, reason = workers.submit(os.getpid, 0).result()
    assert reason is None
    assert all_gone([second])


@posix_only
def test_a_worker_that_dies_before_it_reads_its_trial_fails_nothing():
    with open_workers(calling()) as workers:
        first = psutil.Process(int(workers.submit(os.getpid, 0).result()[0]))
        first.suspend()
        job = workers.submit(os.getpid, 0)
        time.sleep(0.2)  # so that the trial is likely to be in the pipe already
        first.kill()
        second, reason = job.result()
    assert reason is None
    assert second != first.pid


@pytest.mark.parametrize("make_pool", [None, ThreadPoolExecutor])
def test_time_in_the_queue_does_not_count(make_pool):
    with open_workers(calling(), executor=make_pool and make_pool(1), timeout=2) as workers:
        assert outcomes(workers, [lambda: time.sleep(0.1) or 1] * 22) == [(1, None)] * 22


def test_a_worker_can_print_and_read_without_harm(capfd):
    with open_workers(calling()) as workers:
        assert workers.submit(lambda: print("hello") or len(sys.stdin.read()), 0).result() == (0, None)
    assert capfd.readouterr() == ("", "hello\n")


def test_on_done_reports_a_trial_that_overtakes_another():
    release, seen = threading.Event(), []
    with ThreadPoolExecutor(2) as pool, open_workers(calling(), executor=pool) as workers:
        slow = workers.submit(release.wait, 0, on_done=lambda *outcome: seen.append(outcome))
        workers.submit(lambda: 2, 0, on_done=lambda *outcome: seen.append(outcome)).result()
        before = list(seen), slow.done()
        release.set()
        slow.result()
    assert before == ([(2, None)], False)
    assert seen == [(2, None), (1, None)]


def test_leaving_cancels_the_queue_of_the_users_executor():
    release, ran = threading.Event(), []
    with ThreadPoolExecutor(1) as pool:
        with open_workers(calling(), executor=pool) as workers:
            workers.submit(release.wait, 0)
            workers.submit(lambda: ran.append(True), 0)
        release.set()
    assert not ran


def test_an_endless_loop_on_the_users_executor_times_out_and_stops(eventually):
    def spin():
        while True:
            pass

    with ThreadPoolExecutor(1) as pool, open_workers(calling(), executor=pool, timeout=2) as workers:
        assert [reason for _, reason in outcomes(workers, [spin, lambda: 1])] == ["timed out after 2 s", None]
    assert eventually(lambda: all(thread.name != "nextbest-trial" for thread in threading.enumerate()))


def test_a_worker_that_cannot_report_its_timeout_is_given_up(monkeypatch):
    monkeypatch.setattr(Workers, "GRACE", 0)
    release = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        workers = Workers(lambda alternative, seed: pool.submit(release.wait, 30), size=1, timeout=0.1)
        stuck, queued = workers.submit(None, 0), workers.submit(None, 1)
        assert stuck.result()[1] == "timed out after 0.1 s"
        with pytest.raises(WorkersLostError, match="stuck"):
            queued.result()
        release.set()


def test_a_broken_executor_keeps_earlier_results():
    with loky_pool(1) as pool, open_workers(calling(), executor=pool) as workers:
        finished = workers.submit(lambda: 1, 0)
        finished.result()
        for trial in (lambda: os._exit(1), lambda: 1):
            job = workers.submit(trial, 0)
            with pytest.raises(WorkersLostError):
                job.result()
        assert finished.result() == (1, None)


def test_a_lambda_on_the_standard_process_pool_is_refused():
    refused = pytest.raises(InputError, match=r"cannot be sent.*top level")
    with refused, process_pool(1) as pool, open_workers(calling(), executor=pool) as workers:
        outcomes(workers, [int] * 6)


def test_what_cannot_reach_our_workers_is_refused():
    class Unloadable:
        def __reduce__(self):
            return int, ("not a number",)

    for measure, alternative in [(threading.Lock(), 0), (Unloadable(), 0), (calling(), threading.Lock())]:
        with pytest.raises(InputError, match="cannot be sent"), open_workers(measure) as workers:
            outcomes(workers, [alternative])


def test_commands_run_side_by_side_and_keep_the_timeout():
    command = Command([sys.executable, "-S", "-c", "import time; time.sleep({wait}); print({seed})"], ["wait"])
    with open_workers(command, jobs=2, timeout=3) as workers:
        hung, *others = outcomes(workers, [{"wait": "600"}, {"wait": "0"}, {"wait": "0"}])
    assert hung[1] == "the command timed out after 3 s"
    assert others == [(1, None), (2, None)]
    assert command({"wait": "0"}, 5) == 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"jobs": 0}, "jobs is 0"),
        ({"timeout": -1}, "timeout is -1"),
        ({"timeout": float("nan")}, "timeout is nan"),
        ({"executor": 4}, "executor is 4"),
        ({"executor": ThreadPoolExecutor}, "such as"),
        ({"jobs": 2, "scheduler": "tcp://127.0.0.1:8786"}, "jobs and scheduler"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message), open_workers(calling(), **options):
        pass
