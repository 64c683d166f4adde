"""Expected improvement: how far an alternative's true value is expected to exceed the leading mean.

For other goals than the best, the mean to exceed is the one that would change the decision. It converges, slowly.
"""

import math
from typing import NamedTuple

from nextbest.beliefs.base import Belief, Stakes
from nextbest.numerics.jit import record
from nextbest.numerics.special import log_overshoot


@record
class ExpectedImprovement(NamedTuple):
    dof: float = math.inf

    def score(self, belief: Belief, goal: Stakes, alternative: int, left: float) -> float:
        shortfall = max(goal.bar(alternative) - belief.mean[alternative], 0.0)
        return log_overshoot(shortfall, math.sqrt(belief.variance[alternative]), self.dof)
