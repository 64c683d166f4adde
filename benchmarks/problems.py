"""The problems that the benchmarks share, in the form that `compare` takes."""

import csv
from dataclasses import replace

import numpy as np

import nextbest
from nextbest.comparing.standard import STANDARD, Standard, one_ahead
from nextbest.comparing.worlds import LOGNORMAL_SD, RARELY_HIGH, Scenario, resampled

CONTESTS = ["508_round2_roundrobin", "540_random", "520_lilucb", "651_klucb"]
SYNTHETIC = {
    "normal": STANDARD["normal"],
    "tied": Standard(one_ahead(1.0), 3.0),
    "heavy-tailed": STANDARD["heavy-tailed"],
    "unequal": STANDARD["unequal"],
    "hundredfold": replace(STANDARD["unequal"], unevenness=100.0),
}
LOGNORMAL_TOLERANCE = LOGNORMAL_SD / 5


def compare(policies, problem, seeds, **keywords):
    """Policies look for shared noise, as they do by default in `select`, although only the ward has any."""
    return nextbest.compare(policies, problem, replications=len(seeds), common_random_numbers=True, **keywords)


def losses_of(procedure, comparison, most=None):
    """Run `procedure(sample)` on a comparison's truths and noise. It returns a choice, or an array of them."""
    truths = map(comparison.truth, range(comparison.replications)[:most])
    return np.array([truth.max() - truth[np.array(procedure(comparison.sampler(r)))] for r, truth in enumerate(truths)])


def synthetic(name, k):
    return Scenario(k, SYNTHETIC[name].means, SYNTHETIC[name].noise, SYNTHETIC[name].shape)


def tied(k, lead, sd):
    """One alternative ahead of a tied field. `sd` may differ between them."""
    return Scenario(k, one_ahead(lead), lambda uniforms: sd)


def lognormal(k, sign):
    """Rare high values, and one alternative a fifth of an sd above a tied field, or with a `sign` of −1 below it."""
    return replace(tied(k, sign * 1.001 * LOGNORMAL_TOLERANCE, LOGNORMAL_SD), shape=RARELY_HIGH)


def captions(data, contest):
    file = data / f"caption-contest/contest_{contest}.csv"
    votes = np.loadtxt(file, int, delimiter=",", skiprows=1, usecols=(1, 2, 3))
    owners, stars = (np.repeat(index.ravel(), votes.ravel()) for index in np.indices(votes.shape))
    return resampled(len(votes), owners, stars + 1.0)


def click_rates(data):
    """The observed click rates of each headline test."""
    tests = {}
    with (data / "upworthy/headline_tests.csv").open() as file:
        for row in csv.DictReader(file):
            tests.setdefault(row["test_id"], []).append(int(row["clicks"]) / int(row["impressions"]))
    return [np.array(rates) for rates in tests.values()]


def ward_costs(data):
    """Replications by designs, negated: waiting time + 0.25 beds + 0.03 single rooms."""
    waits = np.loadtxt(data / "as-saved/ward_simulation_wait_times.csv", delimiter=",")
    designs = np.loadtxt(data / "as-saved/ward_simulation_designs.csv", delimiter=",", skiprows=1)
    return -(waits + 0.25 * designs[:, 1] + 0.03 * designs[:, 4])
