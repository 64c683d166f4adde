"""Wang's model: accuracy against reference values, and regret beside other policies. All in canonical units."""

import csv
from pathlib import Path

import numpy as np

from nextbest.prior import Prior
from nextbest.tuning import Tuner
from nextbest.tuning.exact.cache import load_table
from nextbest.tuning.exact.table import decide, later_regret

BELIEFS = [(0.0, 0.25), (0.0, 1.0), (0.4, 1.0), (1.0, 0.25)]
PERIODS = 100
RULES = {
    "myopic": lambda mean, sd, rng: mean,
    "thompson": lambda mean, sd, rng: rng.normal(mean, sd),
    "mean+sd": lambda mean, sd, rng: mean + np.where(mean < 0, -sd, sd),
}


def canonical_tuner(periods, mean, precision, **options):
    """The output is 2·peak·u − u² with noise sd 2, and the peak is N(mean, 1/precision)."""
    return Tuner(periods, curvature=1, intercept=0, noise_sd=2, slope=Prior(2 * mean, 2 / precision**0.5), **options)


def summary(values):
    return f"{np.mean(values):.2f} ± {np.std(values, ddof=1) / len(values) ** 0.5:.2f}"


def reference(path: Path):
    regret_errors, input_errors = [], []
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            periods, mean, precision = int(row["periods_left"]), float(row["m"]), float(row["p"])
            tuner = canonical_tuner(periods, mean, precision)
            regret = periods * (mean**2 + 1 / precision) - tuner.expected_output()
            regret_errors.append(abs(regret / float(row["regret"]) - 1))
            input_errors.append(abs(tuner.ask() - float(row["input"])))
    print(f"Reference: regret within {max(regret_errors):.2%}, input within {max(input_errors):.4f}")


def _rule_regrets(rule, mean, precision, rng):
    """Simulate the belief, and add up each period's expected regret given it."""
    mean, precision, regrets = np.full(50_000, mean), np.full(50_000, precision), 0.0
    for _ in range(PERIODS):
        choice = rule(mean, precision**-0.5, rng)
        regrets += (choice - mean) ** 2 + 1 / precision
        mean = rng.normal(mean, np.sqrt(1 / precision - 1 / (precision + choice**2)))
        precision = precision + choice**2
    return regrets


def _decisions(tuner, mean, precision, rng):
    """Drive a tuner, and yield the periods left, the true posterior and the input."""
    peak = rng.normal(mean, precision**-0.5)
    for left in range(PERIODS, 0, -1):
        choice = tuner.ask()
        yield left, mean, precision, choice
        output = rng.normal(choice * (2 * peak - choice), 2)
        tuner.tell(choice, output)
        mean = (precision * mean + choice * (output + choice**2) / 2) / (precision + choice**2)
        precision += choice**2


def _exact_regret(belief, rng):
    steps = _decisions(canonical_tuner(PERIODS, *belief), *belief, rng)
    return sum((choice - mean) ** 2 + 1 / precision for _, mean, precision, choice in steps)


def _lookahead_excess(belief, rng, seed):
    """The sum of what each decision loses against the optimal one: unbiased, and far less noisy than the regret."""
    table = load_table(-np.inf, np.inf, PERIODS)
    tuner = canonical_tuner(PERIODS, *belief, bounds=(-12, 12), policy="lookahead", seed=seed)
    return sum(
        later_regret(table, mean, precision, left, choice) - decide(table, mean, precision, left, -np.inf, np.inf)[1]
        for left, mean, precision, choice in _decisions(tuner, *belief, rng)
    )


def paper(runs: int):
    print("| (m, p) | solved | exact, simulated | lookahead, % over solved |", " | ".join(RULES), "|")
    for belief in BELIEFS:
        rng = np.random.default_rng(1)
        solved = PERIODS * (belief[0] ** 2 + 1 / belief[1]) - canonical_tuner(PERIODS, *belief).expected_output()
        columns = [
            [_exact_regret(belief, rng) for _ in range(5 * runs)],
            [100 * _lookahead_excess(belief, rng, run) / solved for run in range(max(runs // 4, 2))],
            *(_rule_regrets(rule, *belief, rng) for rule in RULES.values()),
        ]
        print(f"| {belief} | {solved:.2f} |", " | ".join(map(summary, columns)), "|", flush=True)
