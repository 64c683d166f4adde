"""Optimal computing budget allocation (Chen, Lin, Yücesan and Chick 2000), one observation at a time.

It converges: with a stage of one, the fill loop leaves only whoever has had least for their weight.
"""

import math
from typing import NamedTuple

from nextbest.beliefs.base import Belief
from nextbest.goals.base import Goal
from nextbest.numerics.arrays import Flags, Floats
from nextbest.numerics.jit import record
from nextbest.numerics.tree import NOBODY
from nextbest.policies.allocation import TIED, leader, share_out
from nextbest.policies.base import Turn


@record
class Ocba(NamedTuple):
    weights: Floats
    active: Flags

    def fill(self, belief: Belief, goal: Goal, turn: Turn, scores: Floats) -> None:
        best, lead = leader(belief, goal)
        balance = 0.0
        for rival in range(len(scores)):
            noise = belief.noise[rival]
            self.weights[rival] = 0.0
            if rival != best and goal.eligible[rival] and noise:
                self.weights[rival] = noise / max((lead - belief.mean[rival]) ** 2, TIED**2 * noise)
                balance += self.weights[rival] ** 2 / noise
        if best != NOBODY:
            self.weights[best] = math.sqrt(belief.noise[best] * balance)
            if goal.floor > -math.inf:  # the leader must also be told from the fallback
                self.weights[best] = max(self.weights[best], belief.noise[best] / (lead - goal.floor) ** 2)
        share_out(self.weights, belief, turn, self.active, scores)
