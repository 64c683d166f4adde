"""Common random numbers."""

from collections import defaultdict

import numpy as np
import pytest

from nextbest import Above, select


def outcomes(shared, own, *, runs=40, size=20, budget=200, **keywords):
    """The mean loss, and how far the claimed probability of the best is from the share of runs that found it."""
    losses, claims = [], []
    for seed in range(runs):
        noise = np.random.default_rng(seed)
        truth = noise.normal(size=size)
        loading = shared(noise) if callable(shared) else np.full(size, shared)

        def simulate(x, rng, truth=truth, noise=noise, loading=loading):
            return truth[x] + loading[x] * rng.normal() + own * noise.normal()

        result = select(simulate, size, budget=budget, seed=seed, **keywords)
        losses.append(truth.max() - truth[result.best])
        claims.append(result.probability_best)
    return np.mean(losses), np.mean(claims) - np.mean(np.equal(losses, 0))


def draws(**keywords):
    seen = defaultdict(list)
    select(lambda x, rng: seen[x].append(rng.random()) or 0.0, 3, budget=12, policy="equal", seed=0, **keywords)
    return list(seen.values())


def test_a_replication_has_one_stream_for_all_alternatives():
    first, *others = draws()
    assert len(set(first)) == 4
    assert others == [first, first]


@pytest.mark.parametrize("keywords", [{"common_random_numbers": False}, {"goal": Above(0)}, {"fallback": 0}])
def test_streams_differ_when_switched_off_or_of_no_use(keywords):
    assert len(np.unique(draws(**keywords))) == 12


@pytest.mark.parametrize("noise_sd", [None, 3])
def test_wholly_shared_noise_is_seen_through(noise_sd):
    loss, overclaim = outcomes(3, 0, runs=10, noise_sd=noise_sd)
    assert loss == 0
    assert overclaim == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize("shared", [3, lambda rng: rng.uniform(1.5, 4.5, 20)], ids=["alike", "unequal"])
def test_shared_noise_lowers_the_loss_and_keeps_the_odds_honest(shared):
    loss, overclaim = outcomes(shared, 0.5)
    assert loss < outcomes(shared, 0.5, common_random_numbers=False)[0] / 2
    assert overclaim < 0.12


def test_nothing_changes_when_the_simulator_ignores_the_stream():
    assert outcomes(0, 3, runs=15) == pytest.approx(outcomes(0, 3, runs=15, common_random_numbers=False), abs=0.02)


def test_the_estimate_admits_that_shared_noise_blurs_the_level():
    results = [select(lambda x, rng: x + 5 * rng.normal(), 8, budget=80, seed=seed) for seed in range(40)]
    assert np.mean([result.interval[0] < 7 < result.interval[1] for result in results]) > 0.85


def test_shared_noise_shortens_a_guaranteed_run():
    def observations(common):
        noise = np.random.default_rng(0)
        keywords = {"confidence": 0.95, "tolerance": 0.5, "common_random_numbers": common, "seed": 0}
        return select(lambda x, rng: 0.1 * x + 3 * rng.normal() + 0.3 * noise.normal(), 6, **keywords).n_observations

    assert observations(True) < observations(False) / 3
