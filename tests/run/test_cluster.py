import logging
import os
import socket
import sys
import time
import uuid

import numpy as np
import pytest

from nextbest.errors import InputError
from nextbest.run import cluster
from nextbest.run.measures import Command, Simulation, load_function
from nextbest.run.workers import WorkersLostError, open_workers

distributed = pytest.importorskip("distributed")
dask = pytest.importorskip("dask")


def local_cluster(**options):
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    return distributed.LocalCluster(threads_per_worker=1, silence_logs=logging.CRITICAL, **loopback, **options)


@pytest.fixture(scope="module")
def client():
    # Blaming a trial at the first death keeps the number of restarts small.
    strict = dask.config.set({"distributed.scheduler.allowed-failures": 0})
    with strict, local_cluster(n_workers=2) as local, distributed.Client(local, set_as_default=False) as client:
        yield client


@pytest.mark.parametrize("way", ["client", "executor", "address"])
def test_equal_calls_each_run_and_the_cluster_survives(client, way):
    options = {
        "client": {"executor": client},
        "executor": {"executor": client.get_executor()},
        "address": {"scheduler": client.scheduler.address},
    }[way]
    with open_workers(lambda alternative, seed: uuid.uuid4().int, **options) as workers:
        jobs = [workers.submit("same", 1) for _ in range(6)]
        assert len({job.result() for job in jobs}) == 6
        assert workers.size == 2
    assert client.submit(abs, -1).result() == 1


def test_a_file_runs_there_and_an_edit_is_seen_by_the_next_run(client, folder):
    (folder / "ward.py").write_text("import ward_rates\ndef simulate(row, rng): return ward_rates.RATE + rng.random()")
    for rate in (1, 100):
        (folder / "ward_rates.py").write_text(f"RATE = {rate}")
        with open_workers(Simulation(load_function("ward.py:simulate")), executor=client) as workers:
            jobs = [workers.submit({}, 5) for _ in range(4)]
            assert {job.result() for job in jobs} == {(rate + np.random.default_rng(5).random(), None)}


def test_a_command_runs_there(client):
    with open_workers(Command([sys.executable, "-c", "print({beds})"], ["beds"]), executor=client) as workers:
        assert workers.submit({"beds": "3"}, 0).result() == (3, None)


def test_a_hung_trial_times_out(client):
    with open_workers(lambda wait, seed: time.sleep(wait) or 1, executor=client, timeout=2) as workers:
        jobs = [workers.submit(wait, 0) for wait in (600, 600, 0)]
        assert [job.result()[1] for job in jobs] == ["timed out after 2 s", "timed out after 2 s", None]


def test_a_trial_that_kills_workers_fails_alone(client):
    def measure(crashes, seed):
        time.sleep(0.1)
        return os._exit(1) if crashes else seed

    with open_workers(measure, executor=client) as workers:
        guilty, *innocent = [workers.submit(seed == 0, seed) for seed in range(6)]
        assert guilty.result()[1] == "every Dask worker that ran it died"
        assert [job.result() for job in innocent] == [(seed, None) for seed in range(1, 6)]


def test_a_cluster_that_loses_every_worker_stops_the_run(monkeypatch):
    monkeypatch.setattr(cluster, "NO_WORKER_SECONDS", 0.2)
    with local_cluster(n_workers=1, processes=False, protocol="tcp") as local, distributed.Client(local) as client:
        with open_workers(lambda alternative, seed: 1, executor=client) as workers:
            client.retire_workers(list(client.nthreads()))
            with pytest.raises(WorkersLostError, match="no workers"):
                workers.submit(0, 0).result()
        with pytest.raises(InputError, match="no workers"), open_workers(abs, executor=client):
            pass


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(InputError, match=address), open_workers(abs, scheduler=address):
            pass


def test_without_dask_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"nextbest\[dask\]"), open_workers(abs, scheduler="tcp://127.0.0.1:8786"):
        pass
