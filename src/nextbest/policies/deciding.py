"""The knowledge gradient and the default policy for a `Decision`, whose goal works out the gains itself.

They converge where the policies of the same names do.
"""

from typing import NamedTuple

from nextbest.beliefs.base import Belief
from nextbest.goals.base import Goal
from nextbest.numerics.arrays import Floats
from nextbest.numerics.jit import record
from nextbest.policies.base import LEFT, Turn
from nextbest.policies.scanned import or_evenly


@record
class GoalsGain(NamedTuple):
    over_runs: bool

    def fill(self, belief: Belief, goal: Goal, turn: Turn, scores: Floats) -> None:
        for alternative in range(len(scores)):
            if self.over_runs:
                score = goal.log_rate_of(belief, alternative, turn.counts[LEFT])
            else:
                score = goal.log_gain_of(belief, alternative, 1.0)
            scores[alternative] = or_evenly(score, belief.tally.taken[alternative])
