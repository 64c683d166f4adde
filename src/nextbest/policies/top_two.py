"""Top-two Thompson sampling (Russo 2016): half the time, measure the best of a draw that has another winner.

Redraws grow exponentially as the belief sharpens, so after a few it takes the rival nearest in standard deviations.
It converges.
"""

import math
from typing import NamedTuple

from nextbest.beliefs.base import Belief
from nextbest.goals.base import Goal
from nextbest.numerics.arrays import Floats
from nextbest.numerics.jit import kernel, record
from nextbest.policies.base import LOWEST, Turn
from nextbest.policies.scanned import highest


@kernel
def _score_nearness(belief: Belief, first: int, scores: Floats) -> None:
    for rival in range(len(scores)):
        sd = math.sqrt(belief.variance[first] + belief.variance[rival])
        scores[rival] = (belief.mean[rival] - belief.mean[first]) / sd if sd and rival != first else LOWEST


@record
class TopTwo(NamedTuple):
    leader_share: float = 0.5
    redraws: int = 32

    def fill(self, belief: Belief, goal: Goal, turn: Turn, scores: Floats) -> None:
        belief.draw(turn.stream, scores)
        if turn.stream.uniform() < self.leader_share:
            return
        first = highest(scores, turn.available)
        for _ in range(self.redraws):
            belief.draw(turn.stream, scores)
            if highest(scores, turn.available) != first:
                return
        _score_nearness(belief, first, scores)
