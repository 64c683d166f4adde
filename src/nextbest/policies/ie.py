"""Interval estimation (Kaelbling 1993): measure the highest mean + z·sd. With z = 0 it is the greedy policy.

Neither converges: a well-measured leader can stay above the interval of an alternative that is truly better.
"""

import math
from typing import NamedTuple

from nextbest.beliefs.base import Belief, Stakes
from nextbest.numerics.jit import record


@record
class IntervalEstimation(NamedTuple):
    z: float = 1.96

    def score(self, belief: Belief, goal: Stakes, alternative: int, left: float) -> float:
        return float(belief.mean[alternative] + self.z * math.sqrt(belief.variance[alternative]))
