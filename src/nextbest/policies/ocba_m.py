"""OCBA-m (Chen, He, Fu and Lee 2008): weigh each alternative by its noise over its distance from a boundary.

The boundary lies between the last alternative chosen and the first left out, nearer the better known of the two; or at
the threshold. No proof that it converges is known to us.
"""

import math
from typing import NamedTuple

from nextbest.beliefs.base import Belief
from nextbest.goals.base import Goal
from nextbest.numerics.arrays import Flags, Floats
from nextbest.numerics.jit import record
from nextbest.numerics.tree import NOBODY
from nextbest.policies.allocation import TIED, observed_variance, share_out
from nextbest.policies.base import Turn


@record
class OcbaM(NamedTuple):
    weights: Floats
    active: Flags

    def fill(self, belief: Belief, goal: Goal, turn: Turn, scores: Floats) -> None:
        last, next_ = goal.edge()
        boundary = goal.floor
        if next_ != NOBODY:
            last_sd, next_sd = math.sqrt(observed_variance(belief, last)), math.sqrt(observed_variance(belief, next_))
            share = last_sd / (last_sd + next_sd) if last_sd + next_sd else 0.5
            boundary = max(belief.mean[last] + share * (belief.mean[next_] - belief.mean[last]), boundary)
        for alternative in range(len(scores)):
            noise = belief.noise[alternative]
            distance = max((belief.mean[alternative] - boundary) ** 2, TIED**2 * noise)
            self.weights[alternative] = noise / distance if noise else 0.0
        share_out(self.weights, belief, turn, self.active, scores)
