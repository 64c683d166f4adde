"""Every combination of the options either works, or is refused at once with a message that says what to do.

All of them are set up. Each policy is also run with each option, or in every combination if NEXTBEST_EVERYTHING is set.
"""

import itertools
import os
import random
import re

import numpy as np
import pytest

import nextbest
from nextbest import Above, Decision, InputError, Route, Test, Top
from nextbest.policies.catalogue import POLICIES

ROWS = [
    {"from": start, "to": end, "minutes": minutes, "kind": kind}
    for start, end, minutes, kind in zip("ssab", "abtt", (0.3, 0.4, 0.5, 0.7), "xxyy", strict=True)
]
OUTCOMES = {
    "real": lambda rng, mean: mean + 0.1 * rng.normal(size=10)[int(10 * mean)],
    "binary": lambda rng, mean: rng.random() < mean,
    "count": lambda rng, mean: rng.poisson(mean),
    "duration": lambda rng, mean: rng.exponential(mean),
}
OPTIONS = {
    "outcome": [{"outcome": outcome} for outcome in OUTCOMES],
    "goal": [
        {},
        {"fallback": 0.5},
        *({"goal": goal} for goal in (Top(2), Above(0.45), Route("s", "t"), Decision([[1, 0, 1, 0], [0, 1, 0, 1]]))),
    ],
    "features": [{"features": []}, {"features": ["minutes", "kind"]}],
    "tests": [{}, {"tests": [Test("long", 2), Test("rough", 1, proxy=True)]}],
    "batch": [{}, {"batch": 4}],
    "stop": [{}, {"confidence": 0.9, "tolerance": 0.3}, {"observation_cost": 0.01}],
}
POLICY = [*POLICIES, "guarded-ie", lambda belief, rng: np.where(belief.available, belief.sd, -1).argmax()]
BUDGET = 24
EVERYTHING = bool(os.environ.get("NEXTBEST_EVERYTHING"))

pytestmark = pytest.mark.usefixtures("interpreted")


def keywords_of(combination):
    chosen = (options[index] for options, index in zip(OPTIONS.values(), combination, strict=True))
    return {name: value for option in chosen for name, value in option.items()}


def is_accepted(keywords):
    try:
        nextbest.Study(ROWS, **{name: value for name, value in keywords.items() if name != "batch"})
    except InputError as error:
        message = str(error)
    else:
        return True
    assert re.search(r"\b(use|give|leave (\w+ )?out|stop on|declare)\b", message, re.IGNORECASE), message
    return False


@pytest.mark.parametrize("policy", POLICY, ids=lambda policy: getattr(policy, "__name__", policy))
def test_every_combination_works_or_is_refused_at_once(policy):
    combinations = list(itertools.product(*(range(len(each)) for each in OPTIONS.values())))
    random.Random(POLICY.index(policy)).shuffle(combinations)
    covered = set()
    for combination in combinations:
        keywords, options = keywords_of(combination) | {"policy": policy}, set(enumerate(combination))
        if is_accepted(keywords) and (options - covered or EVERYTHING):
            covered |= options
            check_run(keywords)
    assert covered


def check_run(keywords):
    def simulate(row, rng, test=None):
        return float(OUTCOMES[keywords["outcome"]](rng, row["minutes"]))

    result = nextbest.select(simulate, ROWS, budget=BUDGET, seed=1, **keywords)
    assert result.stop_reason in ("budget", "confidence", "not worth the cost"), keywords
    assert 0 < result.n_observations <= BUDGET, keywords
    assert 0 <= result.probability_best <= result.probability_good <= 1, keywords
    assert result.expected_loss >= 0, keywords
