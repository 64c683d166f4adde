"""What the classical allocations share: comparisons with the leader, and sharing a stage out by weights.

They score an alternative by the observations that it is owed in the batch being chosen. Taking the highest, one trial
at a time, rounds those to whole numbers by largest remainder.
"""

import math

from nextbest.beliefs.base import Belief
from nextbest.goals.base import Goal
from nextbest.numerics.arrays import Flags, Floats
from nextbest.numerics.jit import kernel
from nextbest.numerics.tree import NOBODY
from nextbest.policies.base import BATCH, Turn

TIED = 1e-9  # the smallest gap, in standard deviations of the noise


@kernel
def leader(belief: Belief, goal: Goal) -> tuple[int, float]:
    """The best alternative and its mean; NOBODY and the fallback's value when that is better."""
    best = goal.edge()[0]
    return (best, belief.mean[best]) if belief.mean[best] > goal.floor else (NOBODY, goal.floor)


@kernel
def observed_variance(belief: Belief, alternative: int) -> float:
    """The variance of a mean before pending trials, so that weights hold still while a batch is chosen."""
    if alternative == NOBODY or not belief.variance[alternative]:
        return 0.0
    precision = 1.0 / belief.variance[alternative]
    return float(1.0 / max(precision - belief.tally.pending[alternative] / belief.noise[alternative], 1e-9 * precision))


@kernel
def settle_debts(weights: Floats, taken: Floats, stage: float, active: Flags, owed: Floats) -> bool:
    """One pass of the fill loop. Drops those who already have more than their share; returns whether none did."""
    total, weight, members = stage, 0.0, 0.0
    for alternative in range(len(owed)):
        if active[alternative]:
            total += taken[alternative]
            weight += weights[alternative]
            members += 1.0
    settled = True
    for alternative in range(len(owed)):
        owed[alternative] = 0.0
        if active[alternative]:
            share = weights[alternative] / weight if 0.0 < weight < math.inf else 1.0 / members
            owed[alternative] = total * share - taken[alternative]
            settled &= owed[alternative] >= 0.0
    if not settled:
        for alternative in range(len(owed)):
            active[alternative] &= owed[alternative] > 0.0
    return settled


@kernel
def share_out(weights: Floats, belief: Belief, turn: Turn, active: Flags, owed: Floats) -> None:
    """The fill loop with fixed weights."""
    for alternative in range(len(owed)):
        active[alternative] = turn.available[alternative]
    while not settle_debts(weights, belief.tally.taken, turn.counts[BATCH], active, owed):
        pass
