"""Turns a problem and its alternatives into the four parts of a search: belief, goal, policy and stopping rules."""

import math

from nextbest.errors import InputError
from nextbest.goals import Above, Top
from nextbest.policies.catalogue import find_policy
from nextbest.stopping.base import StoppingRule
from nextbest.stopping.economic import Economic
from nextbest.stopping.guarantee import Guarantee
from nextbest.stopping.kn import MOST_FOR_KN, KimNelson
from nextbest.study.alternatives import Listed
from nextbest.study.kinds import kind_of
from nextbest.study.menu import make_menu
from nextbest.study.models import make_model
from nextbest.study.plan import Plan
from nextbest.study.problem import OWN_POLICY, Problem

_SEARCH_FIRST = 3  # observations per alternative spent on finding a leader, before a guarantee starts to test it
_FEWEST_FOR_GUARANTEE = 12  # per alternative; a smaller budget is better spent on the choice alone


def make_plan(problem: Problem, alternatives: Listed, budget: float = math.inf) -> Plan:
    size, seed = len(alternatives), (problem.seed or 0) % 2**63
    named = _absent_policy if problem.policy == OWN_POLICY else problem.policy
    if kind := kind_of(problem.goal):
        model, aim = kind.parts(problem, alternatives)
        return Plan(model, find_policy(named, kind.POLICIES), 1, -math.inf, seed, budget, own_aim=aim)
    places = int(problem.goal.count) if isinstance(problem.goal, Top) else 1
    if isinstance(problem.goal, Above):
        places = size
    if places > size:
        raise InputError(f"The goal is the top {places:,}, but there are only {size:,} alternatives.")
    if problem.policy == "kn" and size > MOST_FOR_KN:
        raise InputError(f"Policy 'kn' takes at most {MOST_FOR_KN:,} alternatives, not {size:,}. Use 'auto'.")
    menu = make_menu(problem, alternatives)
    model = make_model(problem, alternatives, menu)
    if problem.policy == "kn" and model.exact.any():
        raise InputError("Policy 'kn' repeats every alternative, so it cannot take a noise_sd of 0. Use 'auto'.")
    return Plan(model, find_policy(named), places, problem.floor, seed, budget, menu)


def make_rules(problem: Problem, plan: Plan) -> list[StoppingRule]:
    rules: list[StoppingRule] = []
    if problem.confidence is not None and problem.tolerance is not None:
        size, confidence, tolerance = plan.model.size, float(problem.confidence), float(problem.tolerance)
        steers = problem.policy == "auto" and plan.budget >= _FEWEST_FOR_GUARANTEE * size
        steer_from = _SEARCH_FIRST * size if steers else math.inf
        if problem.policy == "kn":
            rules.append(KimNelson(size, confidence, tolerance))
        else:
            binary = problem.outcome == "binary"
            rules.append(Guarantee(plan.model, plan.size, confidence, tolerance, binary=binary, steer_from=steer_from))
    if problem.observation_cost is not None:
        rules.append(Economic(plan.model, float(problem.observation_cost), plan.aim.has_unit_stakes))
    return rules


def _absent_policy(belief: object, rng: object) -> int:
    raise InputError("This study's policy is your own. Give it again, with --policy or Study.open(path, policy=...).")
