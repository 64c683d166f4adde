"""The default: the knowledge gradient of the best run of observations, per observation, in its quick form.

It departs from KG(*) (Frazier and Powell 2010) in taking the run's length from a formula, in a normal approximation
to every family, and in rescoring only a shortlist. It converges for every family: the score of an alternative measured
without end tends to 0, while that of one still in doubt stays positive.
"""

from typing import NamedTuple

from nextbest.beliefs.base import Belief, Stakes
from nextbest.numerics.jit import record


@record
class Auto(NamedTuple):
    longest_run: float = 1e300

    def score(self, belief: Belief, goal: Stakes, alternative: int, left: float) -> float:
        return belief.log_rate(goal, alternative, min(left, self.longest_run))
