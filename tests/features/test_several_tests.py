"""Choosing the test as well as the alternative."""

from collections import Counter

import numpy as np
import pytest

import nextbest
from nextbest import Study, Test
from nextbest.cli.menu import stated_tests

GRID = [{"x": x, "y": y} for x in range(15) for y in range(15)]
LINE = [{"x": step / 199} for step in range(200)]


def hill(design):
    return 5 - ((design["x"] - 4) ** 2 + (design["y"] - 9) ** 2) / 20


def screen(correlation, seed, budget=300):
    truth, rest = np.random.default_rng([seed, 7]).normal(size=(2, 100))
    values, counts = (
        {"assay": truth, "dock": -9 + 4 * (correlation * truth + (1 - correlation**2) ** 0.5 * rest)},
        Counter(),
    )

    def measure(alternative, rng, test):
        counts[test] += 1
        return values[test][alternative]

    tests = [Test("assay", 20, noise_sd=0), Test("dock", 1, noise_sd=0, proxy=True)]
    best = nextbest.select(measure, 100, tests=tests, budget=budget, seed=seed).best
    assert budget - 21 < 20 * counts["assay"] + counts["dock"] <= budget
    return truth.max() - truth[best], counts["dock"]


@pytest.mark.parametrize("correlation", [0.95, -0.95])
def test_a_good_proxy_is_used_whatever_its_sign_and_scale(correlation):
    losses, screened = np.transpose([screen(correlation, seed) for seed in range(2)])
    assert losses.mean() < 0.25  # 15 assays alone lose 0.77
    assert screened.min() > 50


def test_a_worthless_proxy_is_dropped():
    assert np.median([screen(0.0, seed)[1] for seed in range(3)]) <= 30


def test_short_runs_are_used_when_they_are_better_value():
    counts = Counter()

    def simulate(design, rng, test):
        counts[test] += 1
        return hill(design) + rng.normal(0, {"long": 0.4, "short": 0.5}[test])

    result = nextbest.select(simulate, GRID, tests=[Test("long", 10, 0.4), Test("short", 1, 0.5)], budget=50, seed=1)
    assert counts["short"] >= 40
    assert hill(result.best) > 4.5


@pytest.mark.parametrize("is_given", [True, False])
def test_long_runs_are_used_when_they_are_better_value(is_given):
    counts, sds, own = Counter(), {"long": 0.1, "short": 6.0}, np.random.default_rng(0)

    def simulate(design, rng, test):
        counts[test] += 1
        return hill(design) + own.normal(0, sds[test])

    tests = [Test(name, cost, sds[name] if is_given else None) for name, cost in (("long", 10), ("short", 1))]
    result = nextbest.select(simulate, GRID, tests=tests, budget=200, seed=1)
    assert counts["long"] >= 12
    assert hill(result.best) > 4.5


def test_the_outcomes_unit_does_not_change_which_tests_are_run():
    def tests_run(unit):
        own, run = np.random.default_rng(0), []

        def simulate(design, rng, test):
            run.append(test)
            return unit * (hill(design) + own.normal(0, {"long": 1.0, "short": 3.0}[test]))

        nextbest.select(simulate, GRID, tests=[Test("long", 10), Test("short", 1)], budget=60, seed=1)
        return run

    assert tests_run(1024.0) == tests_run(1 / 1024)


def test_a_dear_alternative_needs_more_promise():
    rows = [{"id": name, "price": price} for name, price in zip("abcd", (9, 9, 1, 9), strict=True)]
    assert Study(rows, tests=[Test("assay", "price", noise_sd=0)], seed=1).ask().alternative_id == "c"


def test_stopping_for_cost_counts_every_test_and_waits_for_a_scale():
    tests = [Test("long", 20), Test("short", 1)]
    result = nextbest.select(
        lambda d, rng, test: np.sin(5 * d["x"]) + rng.normal(0, 0.3),
        LINE,
        tests=tests,
        observation_cost=10,
        budget=300,
        seed=1,
    )
    assert (result.stop_reason, result.n_observations < 30) == ("not worth the cost", True)
    result = nextbest.select(lambda d, rng: max(d["x"] - 0.97, 0), LINE, noise_sd=0, observation_cost=1e-4, seed=1)
    assert result.best == LINE[-1]


def test_a_proxy_that_never_works_is_given_up():
    tests = [Test("assay", 100, noise_sd=0), Test("dock", 1, proxy=True)]
    result = nextbest.select(lambda d, rng, test: d["x"] / (test == "assay"), LINE, tests=tests, budget=1005, seed=1)
    assert (result.n_failed, result.n_observations) == (5, 10)


@pytest.mark.parametrize(("text", "minimize", "first"), [("", False, 29), (":lower", False, 0), (":higher", True, 29)])
def test_a_proxy_is_first_believed_in_its_stated_direction(text, minimize, first):
    tests = stated_tests(["assay:100:noise=0", f"dock:1:proxy{text}:noise=0:value=score"])
    study = Study([{"id": row, "score": row / 10} for row in range(30)], tests=tests, minimize=minimize)
    assert study.ask().alternative["id"] == first


def test_a_plate_does_not_repeat_a_proxy_before_seeing_it():
    rows = [
        {"id": row, "assay": row / 5 if row < 3 else None, "fep": np.sin(row) if row < 9 else None} for row in range(14)
    ]
    study = Study(rows, tests=[Test("assay", 100, value="assay"), Test("fep", 10, proxy=True, value="fep")], seed=1)
    screened = [trial.alternative["id"] for trial in study.ask(budget=890) if trial.test == "fep"]
    assert len(set(screened)) == len(screened) > 0
    assert min(screened) >= 3
