"""Turns a problem and its alternatives into the four parts of a search: belief, goal, policy and stopping rules."""

import math

import numpy as np

from nextbest.beliefs.base import Model
from nextbest.beliefs.conjugate_model import ConjugateModel, Outcome
from nextbest.beliefs.correlated import MOST_CORRELATED, CorrelatedModel
from nextbest.beliefs.normal_model import NormalModel
from nextbest.errors import InputError
from nextbest.goals import Above, Top
from nextbest.numerics.arrays import Floats
from nextbest.policies.catalogue import find_policy
from nextbest.prior import Prior
from nextbest.stopping.base import StoppingRule
from nextbest.stopping.economic import Economic
from nextbest.stopping.guarantee import Guarantee
from nextbest.stopping.kn import MOST_FOR_KN, KimNelson
from nextbest.study import checks
from nextbest.study.alternatives import Listed
from nextbest.study.problem import OUTCOMES, OWN_POLICY, Problem
from nextbest.study.search import Plan

_SEARCH_FIRST = 3  # observations per alternative spent on finding a leader, before a guarantee starts to test it
_FEWEST_FOR_GUARANTEE = 12  # per alternative; a smaller budget is better spent on the choice alone


def make_plan(problem: Problem, alternatives: Listed, budget: float = math.inf) -> Plan:
    size = len(alternatives)
    places = (
        size if isinstance(problem.goal, Above) else int(problem.goal.count) if isinstance(problem.goal, Top) else 1
    )
    if places > size:
        raise InputError(f"The goal is the top {places:,}, but there are only {size:,} alternatives.")
    if problem.policy == "kn" and size > MOST_FOR_KN:
        raise InputError(f"Policy 'kn' takes at most {MOST_FOR_KN:,} alternatives, not {size:,}. Use 'auto'.")
    model = _model(problem, alternatives)
    if problem.policy == "kn" and model.exact.any():
        raise InputError("Policy 'kn' repeats every alternative, so it cannot take a noise_sd of 0. Use 'auto'.")
    policy = find_policy(_absent_policy if problem.policy == OWN_POLICY else problem.policy)
    return Plan(model, policy, places, problem.floor, (problem.seed or 0) % 2**63, budget)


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
        rules.append(Economic(plan.model, float(problem.observation_cost)))
    return rules


def _absent_policy(belief: object, rng: object) -> int:
    raise InputError("This study's policy is your own. Give it again, with --policy or Study.open(path, policy=...).")


def _model(problem: Problem, alternatives: Listed) -> Model:
    size, prior = len(alternatives), problem.prior
    if (outcome := OUTCOMES[problem.outcome]) is not None:
        parameters = _conjugate_prior(prior, outcome, alternatives) if prior else ()
        return ConjugateModel(size, outcome, problem.sign, *parameters)
    noise = None
    if problem.noise_sd is not None:
        noise = checks.per_alternative("noise_sd", problem.noise_sd, alternatives, least=0) ** 2
    if prior is None:
        return NormalModel(size, noise=noise)
    mean = problem.sign * checks.per_alternative("The prior's mean", prior.mean, alternatives)
    if prior.covariance is None:
        return NormalModel(
            size, mean, checks.per_alternative("The prior's sd", prior.sd, alternatives, least=0) ** 2, noise
        )
    covariance = _covariance(prior, size)
    if noise is not None:  # a sliver of its own lets an exact result stand where the others would have fixed it
        covariance += np.diag(1e-8 * covariance.diagonal() * (noise == 0))
    return CorrelatedModel(NormalModel(size, mean, covariance.diagonal().copy(), noise), covariance)


def _conjugate_prior(prior: Prior, outcome: Outcome, alternatives: Listed) -> tuple[Floats, Floats]:
    mean = checks.per_alternative("The prior's mean", prior.mean, alternatives)
    sd = checks.per_alternative("The prior's sd", prior.sd, alternatives, least=0)
    with np.errstate(all="ignore"):
        strength, total = outcome.parameters(mean, sd**2)
    possible = (mean > 0) & (strength > 0) & np.isfinite(strength)
    if not possible.all():
        first = int(possible.argmin())
        limit = ", the mean below 1, and the sd below √(mean·(1 − mean))" if outcome.family.quadratic < 0 else ""
        raise InputError(
            f"The prior of {alternatives.id(first)!r} has mean {mean[first]:g} and sd {sd[first]:g}, which this "
            f"kind of outcome cannot have. Both must be above 0{limit}."
        )
    return strength, total


def _covariance(prior: Prior, size: int) -> Floats:
    if size > MOST_CORRELATED:
        raise InputError(f"A prior covariance is for at most {MOST_CORRELATED:,} alternatives, not {size:,}.")
    covariance = checks.as_array("The prior's covariance", prior.covariance)
    if covariance.shape != (size, size):
        raise InputError(f"The prior's covariance has the shape {covariance.shape}. It must be {size} by {size}.")
    rounding = 1e-8 * np.abs(covariance).max()
    if np.abs(covariance - covariance.T).max() > rounding:
        raise InputError("The prior's covariance is not symmetric.")
    if (lowest := np.linalg.eigvalsh(covariance)[0]) < -rounding * size:
        raise InputError(f"The prior's covariance has the negative eigenvalue {lowest:.3g}, so it is not a covariance.")
    return np.asarray((covariance + covariance.T) / 2)
