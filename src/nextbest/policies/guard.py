"""A guard, which makes any policy converge: everyone gets at least ⌊√(n/k)/2⌋ of n trials over k alternatives.

Near a belief in which some measurements are stuck, n is large and the other counts are not. So the guard takes over
and measures the least measured, which is not stuck: the condition of Frazier and Powell's theorem. It spends at most
√(nk)/2 trials, a share that tends to 0, and none on a policy that already spreads that many.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nextbest.beliefs.base import Belief
from nextbest.goals.base import Goal
from nextbest.numerics.arrays import Floats
from nextbest.numerics.jit import record
from nextbest.numerics.tree import NOBODY, Tree, empty_tree
from nextbest.policies.base import Chooser, Turn
from nextbest.policies.custom import BeliefView
from nextbest.policies.names import name_of

_LENIENCE = 2.0


@record
class Guarded(NamedTuple):
    inner: Chooser
    fewest: Tree  # negated counts of those that can be measured and are not yet known
    counted: Floats  # each alternative's trials as last seen, then their total

    def plan(self, belief: Belief, goal: Goal, turn: Turn) -> None:
        self.inner.plan(belief, goal, turn)
        for place in range(len(self.counted)):
            self.counted[place] = 0.0
        for alternative in range(len(belief.mean)):
            self.fewest.key[alternative] = self.count_again(belief, turn, alternative)
        self.fewest.rebuild()

    def touch(self, belief: Belief, goal: Goal, turn: Turn, alternative: int) -> None:
        self.inner.touch(belief, goal, turn, alternative)
        self.fewest.assign(alternative, self.count_again(belief, turn, alternative))

    def count_again(self, belief: Belief, turn: Turn, alternative: int) -> float:
        """Bring the total up to date, and return the alternative's key."""
        taken: float = belief.tally.taken[alternative]
        self.counted[-1] += taken - self.counted[alternative]
        self.counted[alternative] = taken
        return -taken if turn.available[alternative] and belief.variance[alternative] else -math.inf

    def choose(self, belief: Belief, goal: Goal, turn: Turn) -> int:
        least = self.fewest.top()
        if least != NOBODY and _LENIENCE * (self.counted[least] + 1.0) <= (self.counted[-1] / len(belief.mean)) ** 0.5:
            return least
        return self.inner.choose(belief, goal, turn)

    def fill(self, belief: Belief, goal: Goal, turn: Turn, scores: Floats) -> None:
        self.inner.fill(belief, goal, turn, scores)


def guarded(inner: Chooser, belief: Belief) -> Guarded:
    return Guarded(inner, empty_tree(len(belief.mean)), np.zeros(len(belief.mean) + 1))


@dataclass(frozen=True)
class GuardedFunction:
    """The same guard around a user's function."""

    function: Callable[[BeliefView, np.random.Generator], Any]

    @property
    def __name__(self) -> str:
        return f"guard({name_of(self.function)})"

    def __call__(self, belief: BeliefView, rng: np.random.Generator) -> Any:
        count = belief.count
        in_doubt = np.where(belief.available & (belief.sd != 0), count, np.inf)
        least = in_doubt.argmin()
        if _LENIENCE * (in_doubt[least] + 1.0) <= (count.sum() / len(count)) ** 0.5:
            return least
        return self.function(belief, rng)
