import itertools
import json
import math
import os
import pickle
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas
import polars
import pytest

from nextbest import Above, InputError, Prior, Study, Top, select

ROWS = [{"name": "a", "beds": 1}, {"name": "b", "beds": 5}, {"name": "c", "beds": 2}]


def noisy(x, rng):
    return x / 10 + np.random.default_rng([x, int(rng.integers(2**32))]).normal()


@pytest.mark.parametrize(
    ("alternatives", "worth", "best", "best_id"),
    [
        (3, lambda x: -abs(x - 1), 1, "1"),
        (["007", "7", "é"], len, "007", "007"),
        ([(1, 2), (3, 4)], sum, (3, 4), "(3, 4)"),
        (np.array([0.5, 2.5]), float, 2.5, "2.5"),
        ([abs, math.exp], lambda f: f(-3), abs, "0"),
        (ROWS, lambda row: row["beds"], ROWS[1], "2"),
        (pandas.DataFrame(ROWS), lambda row: row["beds"], ROWS[1], "2"),
        (polars.DataFrame(ROWS), lambda row: row["beds"], ROWS[1], "2"),
    ],
)
def test_an_alternative_comes_back_as_it_was_given(alternatives, worth, best, best_id):
    result = select(lambda x, rng: worth(x) + 0.01 * rng.normal(), alternatives, budget=12)
    assert (result.best, result.best_id) == (best, best_id)


def test_select_and_study_take_the_same_steps():
    study = Study(12, seed=3)
    for _ in range(24):
        trial = study.ask()
        study.tell(trial, noisy(trial.alternative, np.random.default_rng(trial.seed)))
    assert study.result().runners_up == select(noisy, 12, budget=24, seed=3).runners_up


def test_the_result_prints_and_converts():
    result = select(
        lambda row, rng: row["beds"] + rng.normal(), [*ROWS, {"name": "<b>", "beds": 0}], id="name", budget=40
    )
    assert repr(result).startswith("Choose b: estimated at ")
    assert "&lt;b&gt;" in result._repr_html_()
    frame = result.to_frame()
    assert list(frame.columns) == ["id", "beds", "estimate", "low", "high", "n_observations", "chosen"]
    assert (frame.n_observations.sum(), list(frame.chosen)) == (40, [False, True, False, False])
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["best"] == "b"
    assert pickle.loads(pickle.dumps(result)) == result
    assert [standing.id for standing in result.runners_up] == ["c", "a", "<b>"]


@pytest.mark.parametrize("keywords", [{}, {"outcome": "count"}, {"goal": Top(2)}, {"goal": Above(1)}, {"noise_sd": 0}])
def test_there_is_an_answer_before_any_observation(keywords):
    study = Study(4, **keywords)
    result = study.result()
    assert (result.n_observations, result.expected_loss, result.to_dict()["expected_loss"]) == (0, math.inf, None)
    assert 0 < result.probability_best < 0.26
    assert "No results yet" in repr(result)
    assert len(set(study.scores().round(9))) == 1


def test_two_results_do_not_make_it_sure():
    for values in ([3.0, 3.0], [3.0, 3.5]):
        study = Study(4)
        for alternative, value in enumerate(values):
            study.observe(alternative, value)
        assert study.result().probability_best < 0.5


@pytest.mark.parametrize("bad", [math.nan, math.inf, None, "3", ValueError("boom"), 1e300])
def test_a_failed_trial_is_reported_and_never_counts(bad):
    calls = itertools.count(1)

    def simulate(x, rng):
        if next(calls) % 5:
            return x + 0.1 * rng.normal()
        if isinstance(bad, Exception):
            raise bad
        return bad

    result = select(simulate, 4, budget=50, seed=0)
    assert (result.best, result.n_observations, result.n_failed, next(calls)) == (3, 40, 10, 51)
    assert result.estimate == pytest.approx(3, abs=0.2)
    assert "10 trials failed. The first was T5" in repr(result)


@pytest.mark.parametrize("policy", ["auto", "equal"])
def test_an_alternative_that_always_fails_is_set_aside_and_named(policy):
    result = select(lambda x, rng: -1 / x + rng.normal(), 4, budget=100, goal=Top(3), policy=policy)
    assert (sorted(result.best), result.set_aside, result.n_failed) == ([1, 2, 3], ["0"], 5)


def test_if_everything_fails_it_stops_early_with_the_first_error():
    with pytest.raises(InputError, match=r"Every trial failed \(20 tried\).*KeyError: 'bedz'"):
        select(lambda x, rng: {}["bedz"], 500, budget=10_000)


@pytest.mark.parametrize("keywords", [{}, {"batch": 7}, {"policy": "ocba"}, {"executor": ThreadPoolExecutor(5)}])
@pytest.mark.parametrize("budget", [1, 3, 23])
def test_the_budget_is_met_exactly(budget, keywords):
    calls = []
    result = select(lambda x, rng: calls.append(x) or noisy(x, rng), 6, budget=budget, **keywords)
    assert len(calls) == result.n_observations == budget


def test_ctrl_c_gives_the_result_so_far():
    calls = itertools.count()

    def simulate(x, rng):
        if next(calls) == 30:
            raise KeyboardInterrupt
        return x + 0.1 * rng.normal()

    result = select(simulate, 5, budget=1000)
    assert (result.best, result.n_observations, result.stop_reason) == (4, 30, "interrupted")


def test_a_time_limit_ends_the_run(monkeypatch):
    calls = []
    monkeypatch.setattr(time, "monotonic", lambda: float(len(calls)))
    result = select(lambda x, rng: calls.append(x) or noisy(x, rng), 5, time_limit=20.5)
    assert (result.n_observations, result.stop_reason) == (21, "time limit")


def test_a_parallel_run_does_not_depend_on_which_trials_finish_first():
    def run(pause):
        def simulate(x, rng):
            value = noisy(x, rng)
            time.sleep(pause(value))
            return value

        with ThreadPoolExecutor(4) as pool:
            return select(simulate, 10, budget=120, seed=5, executor=pool)

    assert run(lambda value: 0.004 * (value > 0.5)) == run(lambda value: 0.004 * (value < 0.5))


def test_processes_and_threads_give_the_same_run():
    def simulate(x, rng):
        return x / 10 + rng.normal(size=10)[x]

    keywords = {"budget": 60, "seed": 5}
    assert select(simulate, 10, jobs=2, **keywords) == select(simulate, 10, executor=ThreadPoolExecutor(2), **keywords)


def test_every_worker_is_kept_busy():
    together = threading.Barrier(8, timeout=30)
    with ThreadPoolExecutor(8) as pool:
        result = select(lambda x, rng: together.wait() * 0 + noisy(x, rng), 3, budget=80, executor=pool)
    assert result.n_observations == 80


def test_crashes_and_hangs_are_failed_trials():
    def simulate(x, rng):
        if x == 0:
            os._exit(1)
        time.sleep(60 * (x == 1))
        return x

    result = select(simulate, 4, budget=4, batch=4, jobs=2, timeout=2, policy="equal")
    assert (result.best, result.n_observations) == (3, 2)
    assert "timed out" in result.failures[1].error


def test_a_guarantee_on_a_dask_cluster():
    distributed = pytest.importorskip("distributed")
    where = {"host": "127.0.0.1", "dashboard_address": None, "processes": False, "protocol": "tcp"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **where) as cluster,
        cluster.get_client() as client,
    ):
        keywords = {"confidence": 0.9, "tolerance": 0.5, "seed": 1}
        result = select(lambda x, rng: x + 0.1 * rng.normal(), 3, executor=client, **keywords)
    assert (result.best, result.guarantee_reached, result.n_pending) == (2, True, 0)


@pytest.mark.parametrize(
    ("alternatives", "keywords", "message"),
    [
        (3, {}, "Say when to stop"),
        (0, {"budget": 5}, "0 alternatives"),
        ([], {"budget": 5}, "0 alternatives"),
        (10**9, {"budget": 5}, "1 to 5,000,000"),
        ({1, 2}, {"budget": 5}, "are a set"),
        (3, {"budget": -1}, "budget is -1"),
        (3, {"budget": 2.5}, "whole number"),
        (3, {"budget": 5, "minimise": True}, "Did you mean 'minimize'"),
        (3, {"budget": 5, "minimize": "no"}, "True or False"),
        (3, {"budget": 5, "goal": Top(4)}, "only 3"),
        (3, {"budget": 5, "noise_sd": [1, 2]}, "2 values for 3"),
        (3, {"budget": 5, "noise_sd": -1}, "below 0"),
        (3, {"budget": 5, "noise_sd": "sd"}, "not a table"),
        (3, {"budget": 5, "prior": Prior(math.nan, 1)}, "finite"),
        (3, {"budget": 5, "prior": Prior(0)}, "either an sd or a covariance"),
        (3, {"budget": 5, "outcome": "binary", "noise_sd": 1}, "Leave out noise_sd"),
        (ROWS, {"budget": 5, "id": "nme"}, "Did you mean 'name'"),
    ],
)
def test_a_mistake_is_named(alternatives, keywords, message):
    with pytest.raises(InputError, match=message):
        select(noisy, alternatives, **keywords)
