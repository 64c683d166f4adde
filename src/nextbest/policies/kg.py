"""The knowledge gradient: what one more observation is expected to add to the value of the final decision.

With a known noise this is (R1, …, R1) of Gupta and Miescke (1996), and under a correlated belief the policy of Frazier,
Powell and Dayanik (2009). On sample statistics alone it is LL(1) of Chick, Branke and Schmidt (2010). These converge.
For binary outcomes, counts and durations it does not, because a score can be exactly 0 while there is still doubt.
"""

from typing import NamedTuple

from nextbest.beliefs.base import Belief, Stakes
from nextbest.numerics.jit import record


@record
class KnowledgeGradient(NamedTuple):
    observations: float = 1.0

    def score(self, belief: Belief, goal: Stakes, alternative: int, left: float) -> float:
        return belief.log_gain(goal, alternative, self.observations)
