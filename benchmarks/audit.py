"""What the guard costs a policy that was doing well and gains one that was not, and how long an audit takes."""

import math
import time

import numpy as np
from harness import main, mean, quick, ratio, row, sizes, timed

from nextbest import Prior, Route, audit, compare, guard

EACH = [5, 20, 100]


def _losses(policy, problem, budgets, replications, **keywords):
    """Without and with the guard, by budget and replication."""
    return compare([policy, guard(policy)], problem, budgets=budgets, replications=replications, **keywords).losses


@quick(0.05)
def price(data, runs):
    """The loss with the guard over that without, with the prior and the noise learnt."""
    row("policy", "problem", "k", *(f"{each} each" for each in EACH))
    for policy in sizes(["kg", "ie"], 1):
        for problem, k, usual in [("normal", 10, 4000), ("normal", 100, 300), ("unequal", 10, 4000)]:
            plain, safe = _losses(policy, problem, [each * k for each in EACH], len(runs(usual)), alternatives=k)
            row(policy, problem, k, *map(ratio, safe, plain))


@quick(0.05)
def worst_price(data, runs):
    """The same, where a given prior rightly rules most of 20 alternatives out, so that guarding them is all waste."""
    row("policy", *(f"{each} each" for each in [4, *EACH]))
    prior = Prior(-np.arange(20) / 2, 1)
    for policy in sizes(["kg", "ie"], 1):
        plain, safe = _losses(policy, prior, [20 * each for each in [4, *EACH]], len(runs(3000)), noise_sd=3)
        row(policy, *map(ratio, safe, plain))


@quick(0.05)
def gain(data, runs):
    """The loss of policies that can be trapped, as the budget grows."""
    budgets = [100, 1000, 10_000]
    row("policy", "problem", *(f"{budget:,}" for budget in budgets))
    uniform = {"problem": Prior(0.5, 12**-0.5), "outcome": "binary", "alternatives": 2}
    for policy, name, keywords in sizes([("greedy", "normal", {"problem": "normal"}), ("kg", "two rates", uniform)], 1):
        both = _losses(policy, budgets=budgets, replications=len(runs(1000)), **keywords)
        for label, losses in zip((policy, guard(policy)), both, strict=True):
            row(label, name, *(mean(each, 5) for each in losses))


def optimist(belief, rng):
    return (belief.mean + 3 * belief.sd).argmax()


def ucb(belief, rng):
    return (belief.mean + np.sqrt(2 * math.log(belief.count.sum() + 1) / (belief.count + 1e-9))).argmax()


def knowledge_gradient(belief, rng):
    return np.argmax([belief.knowledge_gradient(alternative) for alternative in range(len(belief.mean))])


def thompson(belief, rng):
    return rng.normal(belief.mean, belief.sd).argmax()


def softmax(belief, rng):
    return (20 * belief.mean + rng.gumbel(size=len(belief.mean))).argmax()


def best_route(belief, rng):
    return np.where(belief.chosen, belief.count, np.inf).argmin()


@timed
def speed(data, runs):
    """Whole audits of plain functions, once the numerical code is compiled."""
    row("function", "verdict", "seconds")
    cases = [(function, {}) for function in (optimist, ucb, knowledge_gradient, thompson, softmax)]
    for function, keywords in sizes([*cases, (best_route, {"goal": Route("s", "t")})], len(cases)):
        audit(function, **keywords)
        started = time.perf_counter()
        verdict = audit(function, **keywords).verdict
        row(function.__name__, verdict, f"{time.perf_counter() - started:.1f}")


if __name__ == "__main__":
    main(__doc__, [price, worst_price, gain, speed])
