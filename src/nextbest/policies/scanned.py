"""Asks a joint rule for all its scores at every decision."""

from typing import NamedTuple

import numpy as np

from nextbest.beliefs.base import Belief
from nextbest.goals.base import Goal
from nextbest.numerics.arrays import Flags, Floats
from nextbest.numerics.jit import kernel, record
from nextbest.numerics.tree import NOBODY
from nextbest.policies.base import LOWEST, JointRule, Turn


@kernel
def highest(scores: Floats, among: Flags) -> int:
    """The first of the highest scores, or NOBODY."""
    best = NOBODY
    for alternative in range(len(scores)):
        if among[alternative] and (best == NOBODY or scores[alternative] > scores[best]):
            best = alternative
    return best


@kernel
def or_evenly(score: float, taken: float) -> float:
    """With nothing to gain anywhere, a fair rule measures evenly."""
    return score if score > LOWEST else LOWEST * (1.0 + 1e-7 * taken)


@record
class Scanned(NamedTuple):
    rule: JointRule
    scores: Floats

    def plan(self, belief: Belief, goal: Goal, turn: Turn) -> None:
        """Nothing is kept between decisions."""

    def touch(self, belief: Belief, goal: Goal, turn: Turn, alternative: int) -> None:
        """Nothing is kept between decisions."""

    def choose(self, belief: Belief, goal: Goal, turn: Turn) -> int:
        self.rule.fill(belief, goal, turn, self.scores)
        return highest(self.scores, turn.available)

    def fill(self, belief: Belief, goal: Goal, turn: Turn, scores: Floats) -> None:
        self.rule.fill(belief, goal, turn, scores)


def scanned(rule: JointRule, belief: Belief) -> Scanned:
    return Scanned(rule, np.zeros(len(belief.mean)))
