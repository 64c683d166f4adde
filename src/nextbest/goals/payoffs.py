"""Choose the decision with the highest payoff, where payoffs are linear in the true values.

As one mean moves, the best payoff is convex and piecewise linear in it. So the exact knowledge gradient, in every
family, is the sum over the kinks of the change of slope times the gain against a bar at that kink.
"""

import math
from typing import NamedTuple

import numpy as np

from nextbest.beliefs.base import Belief
from nextbest.goals.base import Bar
from nextbest.numerics.arrays import Flags, Floats, Ints
from nextbest.numerics.envelope import log_half_gain
from nextbest.numerics.jit import record
from nextbest.numerics.special import log_add
from nextbest.numerics.tree import NOBODY


@record
class Payoffs(NamedTuple):
    weights: Floats  # one row per alternative, one column per decision
    constants: Floats
    eligible: Flags
    seen: Floats  # the means that `height` is for
    height: Floats
    leader: Ints
    slope: Floats
    inside: Flags
    size: int = 1
    floor: float = -math.inf

    def reset(self, mean: Floats) -> None:
        for decision in range(len(self.height)):
            self.height[decision] = self.constants[decision]
        for alternative in range(len(mean)):
            self.seen[alternative] = mean[alternative]
            for decision in range(len(self.height)):
                self.height[decision] += self.weights[alternative, decision] * mean[alternative]
        self.leader[0] = 0
        for decision in range(len(self.height)):
            if self.height[decision] > self.height[self.leader[0]]:
                self.leader[0] = decision

    def update(self, mean: Floats, alternative: int) -> None:
        """Adding the change alone would make rounding errors depend on when the goal was last reset."""
        self.reset(mean)

    def chosen(self, mean: Floats, alternative: int) -> bool:
        return False

    def edge(self) -> tuple[int, int]:
        return NOBODY, NOBODY

    def next_kink(self, alternative: int, leader: int, direction: float) -> tuple[float, int]:
        """How far the mean must move for another decision to overtake `leader`, and which does."""
        weights, distance, successor = self.weights[alternative], math.inf, NOBODY
        for decision in range(len(weights)):
            closing = direction * (weights[decision] - weights[leader])
            if closing > 0.0 and (self.height[leader] - self.height[decision]) / closing < distance:
                distance, successor = (self.height[leader] - self.height[decision]) / closing, decision
        return distance, successor

    def bar(self, alternative: int) -> float:
        down = self.next_kink(alternative, self.leader[0], -1.0)[0]
        up = self.next_kink(alternative, self.leader[0], 1.0)[0]
        return float(self.seen[alternative] + (up if up < down else -down))

    def over_kinks(self, belief: Belief, alternative: int, run: float, as_rate: bool) -> float:
        total, weights = -math.inf, self.weights[alternative]
        for direction in (-1.0, 1.0):
            leader = self.leader[0]
            distance, successor = self.next_kink(alternative, leader, direction)
            while successor != NOBODY:
                kink = Bar(self.seen[alternative] + direction * distance)
                gain = belief.log_rate(kink, alternative, run) if as_rate else belief.log_gain(kink, alternative, run)
                total = log_add(total, gain + math.log(abs(weights[successor] - weights[leader])))
                leader = successor
                distance, successor = self.next_kink(alternative, leader, direction)
        return total

    def log_gain_of(self, belief: Belief, alternative: int, observations: float) -> float:
        if belief.independent:
            return self.over_kinks(belief, alternative, observations, False)
        return belief.log_gain(self, alternative, observations)

    def log_rate_of(self, belief: Belief, alternative: int, most: float) -> float:
        if belief.independent:
            return self.over_kinks(belief, alternative, most, True)
        return belief.log_rate(self, alternative, most)

    def log_gain_along(self, mean: Floats, slope: Floats) -> float:
        for decision in range(len(self.slope)):
            self.slope[decision] = 0.0
        for alternative in range(len(mean)):
            for decision in range(len(self.slope)):
                self.slope[decision] += self.weights[alternative, decision] * slope[alternative]
        total = -math.inf
        for direction in (-1.0, 1.0):
            for decision in range(len(self.slope)):
                self.inside[decision] = decision == self.leader[0]
            total = log_add(total, log_half_gain(self.height, self.slope, self.inside, self.leader[0], direction))
        return total


def new_payoffs(weights: Floats, constants: Floats, eligible: Flags) -> Payoffs:
    height, slope = np.zeros((2, len(constants)))
    seen, leader, inside = np.zeros(len(weights)), np.zeros(1, np.int64), np.zeros(len(constants), np.bool_)
    return Payoffs(weights, constants, eligible, seen, height, leader, slope, inside)
