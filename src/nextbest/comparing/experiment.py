"""`compare`: checks what was asked for, and runs it."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from nextbest.comparing.comparison import Comparison
from nextbest.comparing.entrant import Entrant
from nextbest.comparing.recorded import recorded
from nextbest.comparing.setting import Setting, is_simulated, simulated
from nextbest.comparing.spreading import play_all
from nextbest.errors import InputError, shown
from nextbest.policies.custom import BeliefView
from nextbest.policies.names import name_of
from nextbest.run.select import check_ends
from nextbest.run.workers import check_workers
from nextbest.study import checks
from nextbest.study.problem import Problem
from nextbest.study.setup import make_plan

Policy = str | Callable[..., Any]

MOST_SEARCHES = 50_000_000  # policies × budgets × replications
MOST_OBSERVATIONS = 10_000_000  # in one search
_MOST_JOBS = 1024
_USUAL_EACH = (2, 5, 10, 20, 40)
_USUAL_SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1)  # of what was recorded
_REPLICATIONS, _REPLICATIONS_WITH_FEATURES = 1000, 20
_REFUSED = {
    "policy": "List the policies as the first argument.",
    "budget": "Give budgets=[...].",
    "path": "A comparison keeps no file. To replay a study, give its file as the problem.",
    "tests": "A comparison measures with one test. Leave out the others.",
}


def compare(
    policies: Iterable[Policy] | Mapping[str, Policy] | Policy,
    problem: Any = "normal",
    *,
    budgets: Iterable[int] | int | None = None,
    replications: int | None = None,
    alternatives: Any = None,
    informed: bool = True,
    batch: int = 1,
    first_stage: int | None = None,
    seed: int | None = 0,
    jobs: int = 1,
    executor: Any = None,
    progress: bool = False,
    **keywords: Any,
) -> Comparison:
    """Run each policy at each budget, on the same truths and the same noise, and measure the loss of its choice.

    >>> comparison = compare(["equal", "equal"], "slippage", budgets=[50], replications=100)
    >>> comparison.score("equal (2)").difference
    0.0

    `problem` is a standard problem's name, a `Prior` to draw truths from, a list of true means, or results to replay:
    a table, a study or its file. The others are compared with the first policy. docs/comparing.md lists the keywords.
    """
    named = _named(policies)
    check_workers(executor, jobs, None)
    checks.whole("jobs", jobs, least=1, most=_MOST_JOBS)
    batch = checks.whole("batch", batch, least=1, most=MOST_OBSERVATIONS)
    setting = _setting(problem, alternatives, keywords | {"seed": seed}, informed)
    told = setting.problem.seeded()
    problems = [Problem.of(vars(told) | {"policy": _at_random if own == "random" else own}) for own in named.values()]
    limits = _budgets(budgets, setting)
    entrants = []
    for own in problems:
        if math.inf in limits:
            check_ends(own)
        plan = make_plan(own, setting.alternatives)
        if first_stage is not None:
            stage = checks.whole("first_stage", first_stage, least=0, most=MOST_OBSERVATIONS)
            plan = replace(plan, policy=replace(plan.policy, first_stage=stage))
        entrants.append(Entrant(own, plan, setting.scenario, limits, batch, told.seed or 0))
    if replications is None:
        replications = _REPLICATIONS_WITH_FEATURES if setting.alternatives.features else _REPLICATIONS
    replications = checks.whole("replications", replications, least=1, most=MOST_SEARCHES // len(named) // len(limits))
    losses, observations = play_all(entrants, replications, int(jobs), executor, progress)
    if "equal" in named.values() and limits[0] < setting.scenario.size:
        setting.notes.append("With too small a budget for all, 'equal' takes the first in the list. 'random' does not.")
    return Comparison(list(named), list(limits), losses, observations, replace(setting, problem=told))


def _named(policies: Any) -> dict[str, Policy]:
    if isinstance(policies, str) or callable(policies):
        policies = [policies]
    if not isinstance(policies, Iterable) or not (listed := list(policies)):
        raise InputError(
            f"policies is {shown(policies)}. Give a list of names and functions, such as ['auto', 'ocba']."
        )
    if isinstance(policies, Mapping):
        return {str(name): policy for name, policy in policies.items()}
    named: dict[str, Policy] = {}
    for policy in listed:
        name = stem = name_of(policy)
        copies = 1
        while name in named:
            name = f"{stem} ({(copies := copies + 1)})"
        named[name] = policy
    return named


def _at_random(belief: BeliefView, rng: np.random.Generator) -> Any:
    """The baseline where the budget cannot cover everyone, and `equal` would always take the first in the list."""
    count = np.where(belief.available, belief.count, np.inf)
    fewest = np.flatnonzero(count == count.min())
    return fewest[rng.integers(len(fewest))]


def _setting(source: Any, alternatives: Any, keywords: dict[str, Any], informed: bool) -> Setting:
    for name, advice in _REFUSED.items():
        if keywords.get(name):
            raise InputError(f"compare takes no {name}=. {advice}")
    checks.flag("informed", informed)
    if is_simulated(source):
        setting = simulated(source, alternatives, Problem.of(keywords))
    else:
        setting = recorded(source, alternatives, keywords)
    if setting.problem.tests:
        raise InputError(f"This study has several tests. {_REFUSED['tests']} Export the main one's results instead.")
    if informed:
        return setting
    return replace(setting, problem=replace(setting.problem, prior=keywords.get("prior"), noise_sd=None))


def _budgets(budgets: Any, setting: Setting) -> tuple[float, ...]:
    problem, size = setting.problem, setting.scenario.size
    if budgets is None:
        if problem.confidence is not None or problem.observation_cost is not None:
            return (math.inf,)
        is_exact = np.ndim(problem.noise_sd) == 0 and problem.noise_sd == 0
        whole = size // 2 if is_exact else setting.n_recorded
        usual = [math.ceil(share * whole) for share in _USUAL_SHARES] if whole else [n * size for n in _USUAL_EACH]
        budgets = [min(budget, MOST_OBSERVATIONS) for budget in usual]
    listed = list(budgets) if isinstance(budgets, Iterable) and not isinstance(budgets, str) else [budgets]
    if not listed:
        raise InputError("budgets is empty. Give one or more numbers of observations, such as [200, 500].")
    return tuple(sorted({checks.whole("A budget", budget, least=1, most=MOST_OBSERVATIONS) for budget in listed}))
