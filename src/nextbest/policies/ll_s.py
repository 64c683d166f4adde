"""LL(S) (Chick and Inoue 2001): share a stage out so as to minimise a Student bound on the expected loss.

The weights are worked out again on every pass of the fill loop, in logarithms. It converges.
"""

import math
from typing import NamedTuple

from nextbest.beliefs.base import Belief
from nextbest.goals.base import Goal
from nextbest.numerics.arrays import Flags, Floats
from nextbest.numerics.jit import kernel, record
from nextbest.numerics.special import log_add, log_density
from nextbest.numerics.tree import NOBODY
from nextbest.policies.allocation import leader, observed_variance, settle_debts
from nextbest.policies.base import BATCH, Turn


@kernel
def _log_sensitivity(belief: Belief, first: int, second: int, gap: float) -> float:
    """The paper's γ for a pair, with Welch's degrees of freedom. NOBODY stands for a known value."""
    first_variance, second_variance = observed_variance(belief, first), observed_variance(belief, second)
    variance = first_variance + second_variance
    if not variance or math.isinf(gap):
        return -math.inf
    inverse_dof = (first_variance / variance) ** 2 / belief.dof[first]
    inverse_dof += (second_variance / variance) ** 2 / belief.dof[second]
    z = gap / math.sqrt(variance)
    tail = math.log((1.0 + inverse_dof * z * z) / (1.0 - inverse_dof))
    return tail + log_density(z, 1.0 / inverse_dof) - 0.5 * math.log(variance)


@record
class LinearLossStages(NamedTuple):
    weights: Floats
    active: Flags

    def fill(self, belief: Belief, goal: Goal, turn: Turn, scores: Floats) -> None:
        for alternative in range(len(scores)):
            self.active[alternative] = turn.available[alternative]
        while True:
            self.weigh(belief, goal)
            if settle_debts(self.weights, belief.tally.taken, turn.counts[BATCH], self.active, scores):
                return

    def weigh(self, belief: Belief, goal: Goal) -> None:
        weights = self.weights
        best, lead = leader(belief, goal)
        partner = best if best != NOBODY and self.active[best] else NOBODY
        total = _log_sensitivity(belief, partner, NOBODY, lead - goal.floor)
        for rival in range(len(weights)):
            weights[rival] = -math.inf
            if self.active[rival] and rival != best:
                weights[rival] = _log_sensitivity(belief, rival, partner, lead - belief.mean[rival])
                total = log_add(total, weights[rival])
        if partner != NOBODY:
            weights[partner] = total
        for alternative in range(len(weights)):
            relative = math.exp(0.5 * (weights[alternative] - total)) if total > -math.inf else 0.0
            weights[alternative] = math.sqrt(belief.noise[alternative]) * relative
