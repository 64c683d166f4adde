"""KG(*) of Frazier and Powell (2010): the largest gain per observation over runs that fit in the budget.

The run's length is found by doubling and then narrowing, which is exact where the gain per observation has one peak.
Scores are kept until the lead moves or the next review, so the budget that they allow for may be a few per cent out.
It converges for every family when there is no budget to limit the run.
"""

import math
from typing import NamedTuple

from nextbest.beliefs.base import Belief, Stakes
from nextbest.numerics.jit import record


@record
class KnowledgeGradientStar(NamedTuple):
    longest_run: float = 2.0**24

    def rate(self, belief: Belief, goal: Stakes, alternative: int, run: float) -> float:
        return belief.log_gain(goal, alternative, run) - math.log(run)

    def score(self, belief: Belief, goal: Stakes, alternative: int, left: float) -> float:
        most = max(min(left, self.longest_run), 1.0)
        run, best_run, best = 1.0, 1.0, self.rate(belief, goal, alternative, 1.0)
        while run < most and (run < 4.0 * best_run or best == -math.inf):
            run = min(2.0 * run, most)
            rate = self.rate(belief, goal, alternative, run)
            if rate > best:
                best_run, best = run, rate
        step = best_run // 2.0
        while step >= 1.0:
            for run in (best_run - step, best_run + step):
                rate = self.rate(belief, goal, alternative, run) if 1.0 <= run <= most else -math.inf
                if rate > best:
                    best_run, best = run, rate
            step //= 2.0
        return best
