"""What `confidence=0.95` costs beside KN, how often it is right where that is hardest, and parallel runs."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import peers
import problems
from harness import main, mean, needs, ratio, row, select

import nextbest


def cost(data, runs):
    """At k = 1,000 sim-tools' KN takes minutes a run, so ours stands in; the smaller sizes show that they agree."""
    row("k", "runs", "auto", "right", "sim-tools' KN", "our kn", "auto / KN")
    for k, usual in [(10, 300), (100, 30), (1000, 8)]:
        cases = [problems.normal(k, seed) for seed in runs(usual)]
        ours, our_kn = (
            [select(case, seed, confidence=0.95, tolerance=0.5, policy=policy) for seed, case in enumerate(cases)]
            for policy in ("auto", "kn")
        )
        spent, kn_spent = ([result.n_observations for result in results] for results in (ours, our_kn))
        theirs = [peers.kn(case.sampler(), k, 0.5, 0.95)[1] for case in cases] if k < 1000 else None
        right = np.mean([case.loss(result.best) <= 0.5 for case, result in zip(cases, ours, strict=True)])
        row(
            k,
            len(cases),
            mean(spent, 0),
            f"{right:.1%}",
            theirs and mean(theirs, 0),
            mean(kn_spent, 0),
            ratio(spent, theirs or kn_spent),
        )


def _covered(name, results, right):
    row(name, len(right), f"{np.mean(right):.1%}", mean([result.n_observations for result in results], 0))


def _cover(name, cases, tolerance):
    results = [select(case, seed, confidence=0.95, tolerance=tolerance) for seed, case in enumerate(cases)]
    _covered(name, results, [case.loss(r.best) <= tolerance for case, r in zip(cases, results, strict=True)])


def coverage(data, runs):
    """One leader just over a tolerance ahead of a tied field."""
    row("problem", "runs", "right", "observations")
    for k, usual in [(2, 1000), (10, 250), (100, 100)]:
        _cover(f"k = {k}, equal variances", [problems.tied(k, seed, 1.001, 2.0) for seed in runs(usual)], 1.0)
        sds = np.geomspace(0.4, 4, k)
        _cover(f"k = {k}, unequal variances", [problems.tied(k, seed, 1.001, sds) for seed in runs(usual)], 1.0)


def skewed(data, runs):
    row("problem", "runs", "right", "observations")
    for k, usual in [(2, 300), (10, 100), (50, 50)]:
        for tail, sign in [("good", 1.0), ("bad", -1.0)]:
            cases = [problems.lognormal(k, seed, sign) for seed in runs(usual)]
            _cover(f"lognormal, k = {k}, rare {tail} values", cases, problems.LOGNORMAL_TOLERANCE)
    costs = problems.ward_costs(needs(data))
    truth, keywords = costs.mean(axis=0), {"confidence": 0.95, "tolerance": 0.5}
    results = [nextbest.select(problems.resampling(costs), len(truth), seed=seed, **keywords) for seed in runs(60)]
    _covered("ward", results, [truth.max() - truth[result.best] <= 0.5 for result in results])


def parallel(data, runs):
    """k = 100. Results are used in the order asked, so the loss does not depend on how long trials take."""
    row("observations", "sequential", "32 workers", "ratio", "ratio of expected losses")
    with ThreadPoolExecutor(32) as pool:
        for budget, usual in [(1000, 300), (2000, 200), (4000, 100)]:
            losses = []
            for seed in runs(usual):
                case = problems.normal(100, seed)
                keywords = {"budget": budget, "seed": seed}
                # Threads would race for a shared generator, so the trial's own picks from independent draws.
                noise = 3 * np.random.default_rng(seed).normal(size=(100, 4096))

                def simulate(x, rng, case=case, noise=noise):
                    return case.truth[x] + noise[x, int(rng.random() * 4096)]

                results = (nextbest.select(simulate, 100, executor=executor, **keywords) for executor in (None, pool))
                losses.append([(case.loss(result.best), result.expected_loss) for result in results])
            (alone, together), (alone_expected, together_expected) = np.transpose(losses)
            row(budget, mean(alone), mean(together), ratio(together, alone), ratio(together_expected, alone_expected))


def _sleepy(x, rng):
    time.sleep(0.05)
    return x / 30 + 3 * np.random.default_rng([x, int(rng.integers(2**32))]).normal()


def utilisation(data, runs):
    """The share of the whole call, start-up included, that 32 workers spend in a simulator that sleeps 50 ms."""
    nextbest.select(_sleepy, 2, budget=4)
    row("workers", "trials", "utilisation")
    with ThreadPoolExecutor(32) as pool:
        for name, budget, where in [("threads", 6400, {"executor": pool}), ("jobs=32", 32_000, {"jobs": 32})]:
            started = time.perf_counter()
            nextbest.select(_sleepy, 100, budget=budget, seed=0, **where)
            row(name, budget, f"{budget * 0.05 / 32 / (time.perf_counter() - started):.0%}")


if __name__ == "__main__":
    main(__doc__, [cost, coverage, skewed, parallel, utilisation])
