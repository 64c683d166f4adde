"""Equal allocation: measure whichever alternative has had the fewest trials. It converges, slowly."""

from typing import NamedTuple

from nextbest.beliefs.base import Belief, Stakes
from nextbest.numerics.jit import record


@record
class Equal(NamedTuple):
    per_trial: float = -1.0

    def score(self, belief: Belief, goal: Stakes, alternative: int, left: float) -> float:
        return float(self.per_trial * belief.tally.taken[alternative])
