"""Explanations for a person running a study: why a trial is suggested, and what another batch would gain."""

import math

import numpy as np

from nextbest.goals.aim import mirrored
from nextbest.numerics.arrays import Floats
from nextbest.study.campaign import Campaign
from nextbest.study.display import counted, figure
from nextbest.study.naming import Namer
from nextbest.study.result import Result
from nextbest.study.search import Search


def reason(search: Search, alternative: int) -> str:
    """Why the search has just asked for this alternative."""
    if search.why:
        return search.why
    earlier = search.belief.tally.taken[alternative] - 1
    chosen = search.is_chosen(alternative)
    if not earlier:
        prospect = search.plan.aim.prospect(chosen, not search.plan.model.learns_prior)
        return f"not measured yet, and {prospect}" if prospect else "not measured yet"
    if search.in_first_stage(alternative):
        return "replicate: first stage"
    return f"replicate: {search.plan.aim.doubt(chosen)}"


def expected_gain(campaign: Campaign, trials: int) -> float:
    """How much the expected loss is likely to fall once the policy's next trials are in, beyond those pending.

    Infinite until the size of differences is known.
    """
    search = campaign.new_search()
    plan, belief = search.plan, search.belief
    if (gain := search.expected_gain(trials)) is not None:
        return gain
    before = belief.variance.copy() if belief.independent else plan.model.covariance(belief)
    if not np.isfinite(before).all():
        return math.inf
    list(search.ask_batch(trials))  # pending trials narrow the belief as their results would
    change = before - (belief.variance if belief.independent else plan.model.covariance(belief))
    moving = np.flatnonzero(((change if belief.independent else change.diagonal()) > 0) & search.goal.eligible)
    if not len(moving):
        return 0.0
    if belief.independent:
        scales, directions = np.sqrt(change[moving]), None
    else:
        variances, directions = np.linalg.eigh(change[np.ix_(moving, moving)])
        scales = np.sqrt(np.maximum(variances, 0.0))

    def moves(pairs: int) -> Floats:
        drawn = np.random.default_rng(0).standard_normal((pairs, len(moving))) * scales
        return mirrored(drawn if directions is None else drawn @ directions.T)

    gain = max(plan.aim.gain(belief, search.goal.eligible, moving, moves), 0.0)
    return gain if search.posterior().has_scale else math.inf


def lucky_result(campaign: Campaign, result: Result) -> str | None:
    """Say why the best single result is not the choice, if it is not."""
    ledger, problem = campaign.ledger, campaign.problem
    if not len(told := ledger.real) or not result.chosen or result.options or problem.outcome == "binary":
        return None
    values, owners = np.array(ledger.value)[told], np.array(ledger.alternative)[told]
    best = problem.sign * (problem.sign * values).max()
    holders = np.unique(owners[values == best]).tolist()
    if {campaign.alternatives.id(index) for index in holders} & {standing.id for standing in result.chosen}:
        return None
    own = values[owners == holders[0]]
    start = f"The best single result, {best:g}, is from {Namer(campaign).label(holders[0])}"
    if holders[0] in ledger.excluded:
        return f"{start}, which is excluded."
    weakest = result.chosen[-1]
    if len(own) > 1 and problem.sign * own.mean() < problem.sign * weakest.estimate:
        return f"{start}, but its {len(own)} results average {figure(own.mean(), own.std() / math.sqrt(len(own)))}."
    return (
        f"{start}, but with {counted(len(own), 'result')} that is likely to be partly luck: its estimate is drawn "
        f"towards what is usual, and falls behind {weakest.label}, "
        f"which has {counted(weakest.n_observations, 'result')}."
    )
