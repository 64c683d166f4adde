"""Stop when more measuring is not worth its price.

One more observation is often worthless where fifty would pay. So measuring goes on while any alternative lies inside
the optimal stopping boundary of Chick and Frazier (2012), which values the option to go on, or any fixed run pays.
"""

import math
from dataclasses import dataclass

from nextbest.beliefs.base import Belief, Model
from nextbest.goals.base import Goal
from nextbest.numerics.arrays import Flags
from nextbest.numerics.jit import kernel
from nextbest.numerics.special import log_overshoot
from nextbest.stopping.base import Situation, Stop

_DISCRETE_STEP = 0.58  # the boundary is for continuous time; whole observations move it in by this many of their steps
_FEWEST_REPEATS = 5  # before a learnt noise is believed
_FEWEST_SHARED = 12  # replications, before the size of a shared noise is
_NOT_WORTH_IT = Stop("not worth the cost")


@kernel
def boundary(variance: float) -> float:
    """The largest gap at which to go on, with gap and variance in the paper's standard units."""
    if variance <= 1.0:
        return 0.233 * variance**2
    if variance <= 3.0:
        return variance * (-0.02326 + variance * (0.3167 + variance * (-0.06906 + variance * 0.00537)))
    if variance <= 40.0:
        return 0.705 * math.sqrt(variance) * math.log(variance)
    return 0.642 * math.sqrt(variance * (2.0 * math.log(variance)) ** 1.4 - math.log(32.0 * math.pi))


@kernel
def _is_worth_going_on(belief: Belief, goal: Goal, barred: Flags, cost: float, has_boundary: bool) -> bool:
    for alternative in range(len(belief.mean)):
        variance, noise = belief.variance[alternative], belief.noise[alternative]
        if barred[alternative] or not variance:
            continue
        if goal.log_rate_of(belief, alternative, math.inf) > math.log(cost):
            return True
        if noise and has_boundary and belief.independent:
            unit = (cost * noise) ** (1.0 / 3.0)
            reach = unit * boundary(variance / unit**2) - _DISCRETE_STEP * variance / math.sqrt(variance + noise)
            gap = abs(belief.mean[alternative] - goal.bar(alternative))
            # With little noise the boundary runs away, but no plan is worth more than knowing the truth.
            if gap < reach and log_overshoot(gap, math.sqrt(variance), belief.dof[alternative]) > math.log(cost):
                return True
    return False


@dataclass(frozen=True)
class Economic:
    model: Model
    cost: float
    has_boundary: bool = True  # it applies only to a goal with unit stakes

    def patience(self) -> float:
        return math.inf

    def review(self, situation: Situation) -> Stop | None:
        belief, goal, history, need, barred, pays_jointly = situation
        if (pays := pays_jointly(self.cost)) is not None:
            return None if pays else _NOT_WORTH_IT
        measured = belief.tally.taken > belief.tally.pending
        observed, distinct = history.extent[0], measured.sum()
        if self.model.learns_prior and distinct < min((~barred).sum(), 2 * _FEWEST_REPEATS):
            return None
        if self.model.learns_noise and observed - distinct < _FEWEST_REPEATS:
            need[goal.edge()[0]] = _FEWEST_REPEATS + 1 if distinct >= 2 * _FEWEST_REPEATS else 0
            return None
        if not math.isnan(history.offset[0]) and history.extent[1] < _FEWEST_SHARED:
            need[goal.edge()[0]] = _FEWEST_SHARED * (not barred[goal.edge()[0]])
            return None
        is_worth_it = _is_worth_going_on(belief, goal, barred, self.cost, self.has_boundary)
        return None if is_worth_it else _NOT_WORTH_IT
