"""What `confidence=0.95` costs beside KN, how often it is right where that is hardest, and parallel runs."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import peers
import problems
from harness import main, mean, needs, quick, ratio, row, sizes, timed
from problems import compare

import nextbest


def cost(data, runs):
    """At k = 1,000 sim-tools' KN takes minutes a run, so ours stands in; the smaller sizes show that they agree."""
    row("k", "runs", "auto", "right", "sim-tools' KN", "our kn", "auto / KN")
    for k, usual in sizes([(10, 300), (100, 30), (1000, 8)], 2):
        ours = compare(["auto", "kn"], "normal", runs(usual), alternatives=k, confidence=0.95, tolerance=0.5)
        spent, kn_spent = ours.observations[:, 0]
        theirs = [peers.kn(ours.sampler(seed), k, 0.5, 0.95)[1] for seed in runs(usual)] if k < 1000 else None
        costs = mean(kn_spent, 0), ratio(spent, theirs or kn_spent)
        row(
            k,
            len(spent),
            mean(spent, 0),
            f"{ours.score('auto').probability_good:.1%}",
            theirs and mean(theirs, 0),
            *costs,
        )


def _cover(name, problem, seeds, tolerance, **keywords):
    ours = compare("auto", problem, seeds, confidence=0.95, tolerance=tolerance, **keywords)
    row(name, len(seeds), f"{ours.score('auto').probability_good:.1%}", mean(ours.observations.ravel(), 0))


def coverage(data, runs):
    """One leader just over a tolerance ahead of a tied field."""
    row("problem", "runs", "right", "observations")
    for k, usual in [(2, 1000), (10, 250), (100, 100)]:
        for variances, sd in [("equal", 2.0), ("unequal", np.geomspace(0.4, 4, k))]:
            _cover(f"k = {k}, {variances} variances", problems.tied(k, 1.001, sd), runs(usual), 1.0)


def skewed(data, runs):
    row("problem", "runs", "right", "observations")
    for k, usual in [(2, 300), (10, 100), (50, 50)]:
        for tail, sign in [("good", 1.0), ("bad", -1.0)]:
            name, problem = f"lognormal, k = {k}, rare {tail} values", problems.lognormal(k, sign)
            _cover(name, problem, runs(usual), problems.LOGNORMAL_TOLERANCE, minimize=sign < 0)
    _cover("ward", problems.ward_costs(needs(data)), runs(60), 0.5)


@quick(0.02)
def parallel(data, runs):
    """k = 100. Results are used in the order asked, so the loss does not depend on how long trials take."""
    row("observations", "sequential", "32 workers", "ratio", "ratio of expected losses")
    with ThreadPoolExecutor(32) as pool:
        for budget, usual in [(1000, 300), (2000, 200), (4000, 100)]:
            losses = []
            for seed in runs(usual):
                truth = np.random.default_rng([seed, 1]).normal(size=100)
                keywords = {"budget": budget, "seed": seed}
                # Threads would race for a shared generator, so the trial's own picks from independent draws.
                noise = 3 * np.random.default_rng(seed).normal(size=(100, 4096))

                def simulate(x, rng, truth=truth, noise=noise):
                    return truth[x] + noise[x, int(rng.random() * 4096)]

                results = (nextbest.select(simulate, 100, executor=executor, **keywords) for executor in (None, pool))
                losses.append([(truth.max() - truth[result.best], result.expected_loss) for result in results])
            (alone, together), (alone_expected, together_expected) = np.transpose(losses)
            row(budget, mean(alone), mean(together), ratio(together, alone), ratio(together_expected, alone_expected))


def _sleepy(x, rng):
    time.sleep(0.05)
    return x / 30 + 3 * np.random.default_rng([x, int(rng.integers(2**32))]).normal()


@timed
def utilisation(data, runs):
    """The share of the whole call, start-up included, that 32 workers spend in a simulator that sleeps 50 ms."""
    nextbest.select(_sleepy, 2, budget=4)
    row("workers", "trials", "utilisation")
    with ThreadPoolExecutor(32) as pool:
        for name, budget, where in sizes([("threads", 6400, {"executor": pool}), ("jobs=32", 32_000, {"jobs": 32})], 1):
            started = time.perf_counter()
            nextbest.select(_sleepy, 100, budget=budget, seed=0, **where)
            row(name, budget, f"{budget * 0.05 / 32 / (time.perf_counter() - started):.0%}")


if __name__ == "__main__":
    main(__doc__, [cost, coverage, skewed, parallel, utilisation])
