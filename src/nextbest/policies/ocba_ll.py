"""OCBA for linear loss (He, Chick and Chen 2007): measure where one more observation most lowers a bound on the loss.

The bound adds up the leader's expected loss to each rival, with means and sample variances held still. It converges.
"""

import math
from typing import NamedTuple

from nextbest.beliefs.base import Belief
from nextbest.goals.base import Goal
from nextbest.numerics.arrays import Floats
from nextbest.numerics.jit import kernel, record
from nextbest.numerics.special import log_add, log_overshoot, log_subtract
from nextbest.numerics.tree import NOBODY
from nextbest.policies.allocation import leader
from nextbest.policies.base import Turn


@kernel
def _log_saving(belief: Belief, measured: int, gap: float, other_variance: float) -> float:
    """How much the loss of one pair falls when one of the two is measured again."""
    variance = belief.variance[measured]
    if not variance:
        return -math.inf
    after = 1.0 / (1.0 / variance + 1.0 / belief.noise[measured])
    sd, sd_after = math.sqrt(variance + other_variance), math.sqrt(after + other_variance)
    if sd - sd_after < 1e-9 * sd:  # the difference would cancel, so use the derivative
        narrowing = variance * variance / (variance + belief.noise[measured]) / (2.0 * sd)
        return math.log(narrowing / math.sqrt(2.0 * math.pi)) - 0.5 * (gap / sd) ** 2
    return log_subtract(log_overshoot(gap, sd, math.inf), log_overshoot(gap, sd_after, math.inf))


@record
class OcbaLinearLoss(NamedTuple):
    unused: bool = False  # Numba cannot take a record with no fields

    def fill(self, belief: Belief, goal: Goal, turn: Turn, scores: Floats) -> None:
        best, lead = leader(belief, goal)
        lead_variance = 0.0 if best == NOBODY else belief.variance[best]
        lead_score = -math.inf if best == NOBODY else _log_saving(belief, best, lead - goal.floor, 0.0)
        for rival in range(len(scores)):
            scores[rival] = -math.inf
            if rival != best and goal.eligible[rival]:
                gap = lead - belief.mean[rival]
                scores[rival] = _log_saving(belief, rival, gap, lead_variance)
                if best != NOBODY:
                    lead_score = log_add(lead_score, _log_saving(belief, best, gap, belief.variance[rival]))
        if best != NOBODY:
            scores[best] = lead_score
