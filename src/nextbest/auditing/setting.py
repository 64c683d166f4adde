"""The small problems on which a policy is audited, made from what the user gave and simplest first."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nextbest.auditing.families import FAMILIES, Family, Tallied, rounded
from nextbest.errors import InputError, nearest
from nextbest.goals import Decision, Route, Top
from nextbest.numerics.arrays import Floats
from nextbest.prior import Prior
from nextbest.study import checks
from nextbest.study.alternatives import Listed
from nextbest.study.decisions import paid_on
from nextbest.study.plan import Plan
from nextbest.study.problem import Problem
from nextbest.study.search import Results, Search
from nextbest.study.setup import make_plan

MOST_ALTERNATIVES = 30
KEYWORDS = ("outcome", "goal", "fallback", "minimize", "prior", "noise_sd")


@dataclass(frozen=True)
class Setting:
    keywords: dict[str, Any]  # of `Study`
    alternatives: Listed
    plan: Plan
    family: Family
    sign: float
    centre: Floats  # typical true values, in the outcome's own sign
    noise_sd: Floats  # there

    def search(self, results: list[Tallied], seed: int = 0) -> Search:
        """The search of a study that has been given these results, one alternative after another."""
        values = [[value for value, times in own for _ in range(times)] for own in results]
        counts, total = list(map(len, values)), sum(map(len, values))
        search = Search(replace(self.plan, seed=seed))
        loaded = Results(
            alternative=np.repeat(np.arange(len(counts)), counts),
            replication=np.concatenate([np.arange(count) for count in counts]),
            value=self.sign * np.concatenate(values),
            stated=np.zeros(total),
            seeded=np.zeros(total, np.bool_),
            test=np.zeros(total, np.int64),
        )
        search.load(loaded, replay=True)
        return search


def settings(policy: Any, alternatives: Any, keywords: dict[str, Any]) -> Iterator[Setting]:
    """First with a prior and a noise that are given, as in the theorem. Then with what was left out being learnt."""
    for name in keywords:
        if name not in KEYWORDS:
            raise InputError(f"audit has no keyword {name!r}.{nearest(name, KEYWORDS)} It takes {', '.join(KEYWORDS)}.")
    if isinstance(policy, str) and policy.lower() == "kn":
        raise InputError("Policy 'kn' stops by itself, so there is no limit to audit. Its guarantee is its promise.")
    stated = {"policy": policy} | {name: value for name, value in keywords.items() if value is not None}
    problem = replace(Problem.of(stated), features=[])
    sources = _own_alternatives(problem) if alternatives is None else [alternatives]
    given = [_fully_given(stated, problem.read(source)[0]) for source in sources]
    yield from given
    for setting in given:
        if setting.keywords.keys() != stated.keys():
            yield replace(setting, keywords=stated, plan=_plan(stated, setting.alternatives))


def _own_alternatives(problem: Problem) -> list[Any]:
    goal, prior = problem.goal, problem.prior or Prior(0, 1)
    for each in (prior.mean, prior.sd, prior.covariance, problem.noise_sd):
        if isinstance(each, str):
            raise InputError(f"{each!r} names a column, but no table was given. Give the alternatives, or a number.")
        if np.ndim(each) and isinstance(goal, Route):
            raise InputError("A prior or a noise for each link needs the links. Give them as the alternatives.")
        if np.ndim(each):
            return [len(each)]
    if isinstance(goal, Route):  # all their routes tie
        start, end, first, second = goal.source, goal.target, f"after {goal.source}", f"before {goal.target}"
        diamond = [(start, first, 10), (start, second, 20), (first, second, 10), (first, end, 20), (second, end, 10)]
        return [[(start, end, 20), (start, first, 10), (first, end, 10)], diamond]
    if isinstance(goal, Decision):
        if callable(goal.payoffs):
            raise InputError("Say how many true values the payoff function takes, as in audit(policy, 3, goal=...).")
        return [paid_on(goal)]
    places = int(goal.count) if isinstance(goal, Top) else 1
    return [places + more for more in (1, 2, 4) if more == 1 or places + more <= MOST_ALTERNATIVES]


def _fully_given(stated: dict[str, Any], alternatives: Listed) -> Setting:
    problem, size = Problem.of(stated), len(alternatives)
    if not 2 <= size <= MOST_ALTERNATIVES:
        raise InputError(f"An audit takes 2 to {MOST_ALTERNATIVES} alternatives, not {size:,}. Small cases show most.")
    family = FAMILIES[problem.outcome]
    floor = problem.sign * problem.floor
    centre = family.clip(np.full(size, floor if np.isfinite(floor) else family.centre))
    if not (plan := _plan(stated, alternatives)).model.learns_prior:
        centre = family.clip(problem.sign * Search(plan).belief.mean)
    noise_sd = family.noise_sd(centre)
    if isinstance(problem.goal, Route) and (tenth := 0.1 * float(np.abs(centre).mean())):
        noise_sd *= rounded(tenth, tenth, 0)
    if problem.noise_sd is not None:
        noise_sd = checks.per_alternative("noise_sd", problem.noise_sd, alternatives, least=0)
    if not noise_sd.all():
        raise InputError("With a noise_sd of 0 nothing is measured twice, so nothing can be stuck. Give one above 0.")
    vague = family.vagueness * noise_sd.max()
    means = [rounded(mean, sd, 2) for mean, sd in zip(centre, noise_sd, strict=True)]
    usual = {"prior": Prior(means if len(set(means)) > 1 else means[0], rounded(vague, vague, 1))}
    keywords = usual | ({"noise_sd": float(noise_sd[0])} if problem.outcome == "real" else {}) | stated
    return Setting(keywords, alternatives, _plan(keywords, alternatives), family, problem.sign, centre, noise_sd)


def _plan(keywords: dict[str, Any], alternatives: Listed) -> Plan:
    return make_plan(replace(Problem.of(keywords), features=[]), alternatives)
