"""`compare` itself: whether it reproduces independent figures for OCBA and KN, and how fast it is."""

import time
from functools import partial

import peers
from harness import main, mean, quick, row, timed
from problems import losses_of

from nextbest import Prior, compare

KNOWN = {"problem": Prior(0, 1), "noise_sd": 3}


@quick(0.1)
def reference(data, runs):
    """k = 10. The references are 10,000 runs of separate implementations, and for equal allocation a quadrature."""
    row("policy", "observations", "correct", "reference")
    replications = len(runs(10_000))
    for policy, keywords, references in [
        ("ocba", {"batch": 20, "first_stage": 10}, {700: "0.966 ± 0.002", 1100: "0.991 ± 0.001"}),
        ("equal", {}, {700: "0.8275", 1100: "0.8889", 3900: "0.9900"}),
    ]:
        ours = compare(policy, "monotone", budgets=references, replications=replications, **keywords)
        for (budget, expected), losses in zip(references.items(), ours.losses[0], strict=True):
            row(policy, budget, mean(losses == 0), expected)
    ours = compare("kn", "slippage", confidence=0.95, tolerance=0.5, replications=replications)
    row("kn", mean(ours.observations.ravel(), 1), mean(ours.losses.ravel() == 0), "0.968 ± 0.002, with 326.5 ± 0.7")


def _seconds(clock, policy, replications, **keywords):
    """The quickest of three whole calls with a budget of 500, after one that loads the compiled code."""
    times = []
    for count in (1, *[replications] * 3):
        started = clock()
        compare({"timed": policy}, budgets=500, replications=count, **keywords)
        times.append(clock() - started)
    return min(times[1:])


def _optimist(belief, rng):
    return (belief.mean + 3 * belief.sd).argmax()


@timed
@quick(0.5)
def speed(data, runs):
    """k = 10, and 500 observations a search."""
    row("policy", "prior and noise", "decisions a second on one core")
    for name, policy, keywords, usual in [
        ("kg", "kg", KNOWN, 2000),
        ("kg", "kg", {}, 400),
        ("auto", "auto", {}, 400),
        ("a Python function", _optimist, {}, 40),
    ]:
        seconds = _seconds(time.process_time, policy, len(runs(usual)), **keywords)
        row(name, "known" if keywords else "learnt", f"{500 * len(runs(usual)) / seconds:,.0f}")

    count = len(runs(6000))
    one, two = (_seconds(time.perf_counter, "kg", count, jobs=jobs, **KNOWN) for jobs in (1, 2))
    print(f"\nTwo cores are {one / two:.2f} times as fast as one.")

    ours, few = _seconds(time.process_time, "ocba", count) / count, len(runs(40))
    comparison = compare("ocba", budgets=500, replications=few)
    rival = partial(peers.ocba, size=10, checkpoints=[500], stage=1)
    losses_of(rival, comparison, 1)
    started = time.process_time()
    losses = losses_of(rival, comparison).ravel()
    theirs = (time.process_time() - started) / few
    print(
        f"Sequential OCBA takes {1e3 * ours:.2f} ms a search, and sim-tools' {1e3 * theirs:.0f} ms: "
        f"{theirs / ours:.0f} times as long. Their losses differ by {mean(losses - comparison.losses.ravel())}."
    )


if __name__ == "__main__":
    main(__doc__, [reference, speed])
