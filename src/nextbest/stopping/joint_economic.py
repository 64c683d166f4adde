"""Economic stopping under features or several tests, where a trial also teaches about other alternatives."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from nextbest.beliefs.base import Belief
from nextbest.beliefs.history import History
from nextbest.goals.base import Goal
from nextbest.numerics.arrays import Flags, Floats
from nextbest.stopping.base import Stop
from nextbest.stopping.economic import Economic


@dataclass(frozen=True)
class JointEconomic:
    alone: Economic
    has_tests: bool
    # For the cost of a main trial. It is ∞ while it is too early to say, and −∞ to leave it to `alone`.
    log_best_gain: Callable[[], float]

    def patience(self) -> float:
        return math.inf

    def review(self, belief: Belief, goal: Goal, history: History, need: Floats, barred: Flags) -> Stop | None:
        if self.log_best_gain() > math.log(self.alone.cost):
            return None
        return Stop("not worth the cost") if self.has_tests else self.alone.review(belief, goal, history, need, barred)
