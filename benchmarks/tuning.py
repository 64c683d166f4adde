"""Measure the tuner: `python benchmarks/tuning.py --help`. The Optuna policies need optuna, and torch for its GP."""

import time
from pathlib import Path

import numpy as np
import tuning_exact
from harness import main, needs, options, sizes, timed
from tuning_exact import canonical_tuner, summary
from tuning_problems import families
from tuning_rivals import POLICIES

from nextbest.tuning import Tuner
from nextbest.tuning.exact.grid import make_grid
from nextbest.tuning.exact.solver import solve


def reference(data, runs):
    tuning_exact.reference(options.reference or needs(data).parent / "spec" / "tuning-reference.csv")


def paper(data, runs):
    tuning_exact.paper(len(runs(options.runs)))


def responses(data, runs):
    """Regret over 100 periods. In each run, every policy meets the same response and the same noise."""
    names, policies, runs = options.responses, options.policies, len(runs(options.runs))
    print(f"| {runs} runs |", " | ".join(policies), "|")
    for name, make in families(data).items():
        if names and name not in names:
            continue
        regrets = np.empty((len(policies), runs))
        for row, run in np.ndindex(regrets.shape):
            rng = np.random.default_rng([1, run])
            problem = make(rng, run)
            regrets[row, run] = problem.regret(POLICIES[policies[row]](problem, 100, run), 100, rng)
        gaps = [
            f"; {policy} less {policies[0]}: {summary(row - regrets[0])}"
            for policy, row in zip(policies, regrets, strict=True)
        ]
        print(f"| {name} |", " | ".join(map(summary, regrets)), "|" + "".join(gaps[1:]), flush=True)


def _seconds_per_ask(make, response, runs):
    """The mean over whole runs of 100 periods, after one that loads the compiled code."""
    rng, spent = np.random.default_rng(0), np.zeros(runs + 1)
    for run in range(runs + 1):
        tuner = make(run)
        tuner.result()
        tuner.expected_output()
        for noise in rng.normal(size=100).tolist():
            start = time.perf_counter()
            choice = tuner.ask()
            spent[run] += time.perf_counter() - start
            tuner.tell(choice, response(choice) + noise)
    return np.median(spent[1:]) / 100


@timed
def speed(data, runs):
    solve(make_grid(-np.inf, np.inf), 3)
    for low, high, periods in sizes([(-np.inf, np.inf, 100), (-1.0, 5.0, 100), (-np.inf, np.inf, 10_000)], 2):
        start = time.perf_counter()
        solve(make_grid(low, high), periods)
        print(f"Solving {periods} periods within ({low}, {high}): {time.perf_counter() - start:.2f} s", flush=True)
    for name, make, response, repeats in (
        ("exact", lambda seed: canonical_tuner(100, 0, 1), lambda x: x - x * x, 50),
        ("nothing known", lambda seed: Tuner(100, (-6, 6), seed=seed), lambda x: x - x * x / 2, 10),
        ("drift", lambda seed: Tuner(100, (-6, 6), drift=True, seed=seed), lambda x: x - x * x / 2, 2),
        ("five inputs", lambda seed: Tuner(100, [(-6, 6)] * 5, seed=seed), lambda x: sum(v - v * v / 2 for v in x), 1),
    ):
        print(f"One ask, {name}: {1e6 * _seconds_per_ask(make, response, repeats):.0f} µs", flush=True)


def more_options(parser):
    parser.add_argument("--reference", type=Path, help="by default, spec/tuning-reference.csv beside the data folder")
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--policies", nargs="+", choices=POLICIES, default=["tuner", "thompson", "mean+sd"])
    parser.add_argument("--responses", nargs="+", help="the families to run; by default, all")


if __name__ == "__main__":
    main(__doc__, [reference, paper, responses, speed], more_options)
