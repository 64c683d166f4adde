"""When a search without features or tests is reviewed and refitted."""

from typing import NamedTuple

from nextbest.beliefs.base import Belief
from nextbest.beliefs.history import History
from nextbest.goals.base import Goal
from nextbest.numerics.arrays import Floats, Ints
from nextbest.numerics.jit import record
from nextbest.study.needs import Needs

_BETWEEN_REFITS = 0.15  # as shares of the results so far
BETWEEN_REVIEWS = 1 / 32
_RESCORED_PER_RESULT = 512  # at most, on average


@record
class Schedule(NamedTuple):
    needs: Needs
    opening: int  # the observations in the first stage, as it was at the start
    next_refit: Ints  # one number of results

    def take_stock(self, belief: Belief, goal: Goal, history: History, need: Floats) -> int:
        """A review, short of the stopping rules and the new plan. Returns how many results may pass before the next."""
        observed, size = int(history.extent[0]), len(need)
        if observed >= self.next_refit[0]:
            hurried = belief.refit(history)
            self.next_refit[0] = observed + (1 if hurried else int(_BETWEEN_REFITS * observed))
        self.needs.restate(belief, goal, observed, 0, need)
        # A review looks at every alternative, and none is needed while the first stage lasts.
        patience = max(int(BETWEEN_REVIEWS * observed), min(observed, size) // 16, size // _RESCORED_PER_RESULT, 1)
        return max(patience, (self.opening - observed) * 3 // 4)
