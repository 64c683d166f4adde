"""A resumed study or run continues exactly as an unbroken one would, and repeats no finished work."""

import os
import runpy
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import numpy as np
import pytest
from typer.testing import CliRunner

from nextbest import InputError, Prior, Study, select
from nextbest.beliefs.correlated import Correlated
from nextbest.cli import app
from nextbest.study.store import Store


def simulate(design, rng, scale=2.0):
    return design / 4 + scale * rng.normal(size=12)[design]


class Counted:
    """A simulator that lists its calls, and is interrupted at one of them."""

    def __init__(self, stop_at=None, broken=()):
        self.calls, self.stop_at, self.broken = [], stop_at, broken

    def __call__(self, design, rng):
        if len(self.calls) == self.stop_at:
            raise KeyboardInterrupt
        self.calls.append(value := simulate(design, rng))
        return np.nan if design in self.broken else value


@pytest.mark.parametrize("sizes", [[1] * 75, [5] * 8, [1, 1, 7, 1, 3] * 4])
def test_a_study_reopened_at_every_step_is_the_unbroken_one(tmp_path, sizes):
    def campaign(current):
        for step, n in enumerate(sizes):
            current().ask(n)
            study = current()
            for trial in reversed(study.pending()[step % 3 :]):
                broken = trial.alternative == 11
                value = np.nan if broken else simulate(trial.alternative, np.random.default_rng(trial.seed))
                study.tell(trial, value)
        return current().trials(), current().result()

    unbroken = Study(12, seed=3)
    assert campaign(lambda: Study(12, seed=3, path=tmp_path / "s.db")) == campaign(lambda: unbroken)


@pytest.mark.parametrize("broken", [(), (3, 11)])
@pytest.mark.parametrize(
    "rule", [{"budget": 150}, {"budget": 150, "batch": 7}, {"confidence": 0.8, "tolerance": 2.5, "batch": 3}]
)
def test_an_interrupted_run_is_the_unbroken_one(tmp_path, rule, broken):
    whole, calls, result = Counted(broken=broken), [], None
    expected = select(whole, 12, seed=2, **rule)
    while result is None or result.stop_reason == "interrupted":
        part = Counted(len(whole.calls) // 9, broken)
        result = select(part, 12, seed=2, path=tmp_path / "r.db", **rule)
        calls += part.calls
    assert (calls, result) == (whole.calls, expected)
    assert select(Counted(stop_at=0), 12, path=tmp_path / "r.db", **rule) == expected


def test_ctrl_c_during_a_save_loses_nothing(tmp_path, monkeypatch):
    def append(store, events, original=Store.append):
        original(store, events)
        if store.lines_read > 20:
            monkeypatch.undo()
            raise KeyboardInterrupt

    monkeypatch.setattr(Store, "append", append)
    simulator = Counted()
    assert select(simulator, 12, budget=40, seed=2, path=tmp_path / "r.db").stop_reason == "interrupted"
    assert select(simulator, 12, budget=40, path=tmp_path / "r.db") == select(simulate, 12, budget=40, seed=2)
    assert len(simulator.calls) == 40


def test_results_that_waited_behind_a_slow_trial_are_not_repeated(tmp_path):
    def run(simulator, path=None):
        with ThreadPoolExecutor(3) as pool:
            return select(lambda design, rng: simulator(design, rng), 12, budget=60, seed=2, executor=pool, path=path)

    whole, first, second, others_done = Counted(), Counted(), Counted(), threading.Event()
    expected = run(whole)
    slow = Study(12, seed=2).ask().alternative

    def stalling(design, rng):
        if design == slow:
            others_done.wait(30)
            raise KeyboardInterrupt
        return first(design, rng)

    def keep(store, events, original=Store.append_now):
        original(store, events)
        if sum(event.kind == "arrive" for _, event in store.timed_events()) == 3:
            others_done.set()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Store, "append_now", keep)
        assert run(stalling, tmp_path / "r.db").stop_reason == "interrupted"
    assert run(second, tmp_path / "r.db") == expected
    assert (len(first.calls), sorted(first.calls + second.calls)) == (3, sorted(whole.calls))


_SIMULATOR = """
import os, pathlib
def simulate(design, rng):
    value, calls = design["x"] + 3 * rng.normal(size=6)[design["x"]], pathlib.Path("calls.txt")
    with calls.open("a") as file:
        print(value, file=file)
    if len(calls.read_text().split()) >= 25 and not os.path.exists("killed"):
        open("killed", "w").close()
        os.kill(int(os.environ["RUN"]), 9)
    return value
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("jobs", "in_flight"), [(1, 1), (2, 4)])
def test_a_killed_command_resumes(tmp_path, monkeypatch, jobs, in_flight):
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(os.path.abspath, sys.path)))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sim.py").write_text(_SIMULATOR)
    (tmp_path / "designs.csv").write_text("x\n0\n1\n2\n3\n4\n5\n")
    start = "import os; os.environ['RUN'] = str(os.getpid()); from nextbest.cli import main; main()"
    command = f"run designs.csv --function sim.py:simulate --budget 50 --seed 1 --path r.db --jobs {jobs}".split()
    assert subprocess.run([sys.executable, "-c", start, *command], timeout=300).returncode == -9
    assert CliRunner().invoke(app, command).exit_code == 0
    assert 50 <= len((tmp_path / "calls.txt").read_text().split()) <= 50 + in_flight
    with ThreadPoolExecutor(jobs) as pool:
        simulator = runpy.run_path("sim.py")["simulate"]
        select(simulator, "designs.csv", budget=50, seed=1, executor=pool, path="whole.db")
    assert Study.open("r.db").trials() == Study.open("whole.db").trials()
    refused = CliRunner().invoke(app, ["run", "designs.csv", "--budget", "60", "--path", "r.db", "--", "echo", "{x}"])
    assert (refused.exit_code, "it was measured by the function sim.py:simulate" in refused.stderr) == (2, True)


def test_a_larger_budget_carries_on(tmp_path):
    simulator = Counted()
    select(simulator, 12, budget=30, path=tmp_path / "r.db")
    assert select(simulator, 12, budget=45, path=tmp_path / "r.db").n_observations == len(simulator.calls) == 45


def test_a_run_in_which_nothing_worked_starts_afresh_once_mended(tmp_path):
    with pytest.raises(InputError, match="Every trial failed"):
        select(Counted(broken=range(3)), 3, budget=20, path=tmp_path / "r.db")
    result = select(Counted(), 3, budget=20, path=tmp_path / "r.db")
    assert (result.n_observations, result.n_failed) == (20, 0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"alternatives": 11}, "other alternatives"),
        ({"minimize": True}, "minimize was False"),
        ({"seed": 2}, "seed was 1"),
        ({"prior": Prior(0, 1)}, "prior was None"),
        ({"simulate": Counted()}, "by the function simulate"),
        ({"simulate": partial(simulate, scale=3)}, "scale=1"),
    ],
)
def test_another_problem_or_simulator_is_refused(tmp_path, change, message):
    first = {"simulate": partial(simulate, scale=1), "alternatives": 12, "budget": 5, "seed": 1}
    select(**first, path=tmp_path / "r.db")
    saved = (tmp_path / "r.db").read_bytes()
    with pytest.raises(InputError, match=message):
        select(**first | change, path=tmp_path / "r.db")
    assert (tmp_path / "r.db").read_bytes() == saved


def test_two_lambdas_are_two_simulators(tmp_path):
    select(lambda x, rng: rng.normal(x, 1.0), 3, budget=5, path=tmp_path / "r.db")
    assert select(lambda x, rng: rng.normal(x, 1.0), 3, budget=6, path=tmp_path / "r.db").n_observations == 6
    with pytest.raises(InputError, match="different problem"):
        select(lambda x, rng: rng.normal(x, 2.0), 3, budget=7, path=tmp_path / "r.db")


def test_a_table_with_other_results_is_another_problem(tmp_path):
    rows = [{"id": "a", "y": 1.0}, {"id": "b", "y": 2.0}]
    Study(rows, value="y", path=tmp_path / "s.db")
    assert len(Study(rows, value="y", path=tmp_path / "s.db").trials()) == 2
    with pytest.raises(InputError, match="other alternatives or results"):
        Study([*rows, {"id": "a", "y": 3.0}], value="y", path=tmp_path / "s.db")


def test_a_run_stops_rather_than_share_its_file(tmp_path):
    def meddling(design, rng):
        Study.open(tmp_path / "r.db").observe(0, 1.0)
        return 2.0

    with pytest.raises(InputError, match="Another process wrote"):
        select(meddling, 3, budget=5, path=tmp_path / "r.db")
    with closing(sqlite3.connect(tmp_path / "r.db")) as db:
        assert db.execute("SELECT kind FROM log").fetchall() == [("ask",), ("observe",)]


def test_adding_an_exact_alternative_ends_the_sharing_of_noise_as_on_reopening(tmp_path):
    study = Study([{"id": "a", "sd": 1}, {"id": "b", "sd": 1}], noise_sd="sd", seed=1, path=tmp_path / "lab.db")
    study.tell(study.ask(), 1.0)
    study.add([{"id": "c", "sd": 0}])
    study.tell(study.ask(), 2.0)
    for each in (study, Study.open(tmp_path / "lab.db")):
        assert not each.campaign.search.history.seeded.any()


def test_reopening_does_not_refactorise_a_covariance_for_each_failure(tmp_path, monkeypatch, interpreted):
    path, prior = tmp_path / "study.db", Prior(0, covariance=np.eye(6) + 0.5)
    study, recompute, calls = Study(6, prior=prior, noise_sd=1, seed=1, path=path), Correlated.recompute, []
    monkeypatch.setattr(Correlated, "recompute", lambda belief: calls.append(recompute(belief)))

    def reopened():
        calls.clear()
        return Study.open(path).ask(preview=True).alternative, len(calls)

    study.tell(study.ask(), 1.0)
    _, without_failures = reopened()
    for _ in range(12):
        study.fail(study.ask())
    assert reopened() == (study.ask().alternative, without_failures + 1)
