"""Choose up to a number of alternatives, the highest, and only those above a floor.

The best one, the top few and all above a threshold are this one decision. The loss is the total true value of the
best such choice minus that of ours, where an empty place is worth the floor.
"""

import math
from typing import NamedTuple

import numpy as np

from nextbest.beliefs.base import Belief
from nextbest.numerics.arrays import Flags, Floats
from nextbest.numerics.envelope import log_half_gain
from nextbest.numerics.jit import record
from nextbest.numerics.special import log_add, log_overshoot
from nextbest.numerics.tree import NOBODY, Tree, empty_tree


@record
class Lines(NamedTuple):
    """Working space: a line for each eligible alternative, and a flat one at the floor for each place."""

    height: Floats
    slope: Floats
    inside: Flags


@record
class Cut(NamedTuple):
    size: int
    floor: float
    eligible: Flags
    inside: Tree  # the `size` highest, by negated mean, so that the weakest is on top
    outside: Tree
    lines: Lines

    def reset(self, mean: Floats) -> None:
        everyone = self.size >= len(mean)
        for alternative in range(len(mean)):
            eligible = self.eligible[alternative]
            self.inside.key[alternative] = -mean[alternative] if eligible and everyone else -math.inf
            self.outside.key[alternative] = mean[alternative] if eligible and not everyone else -math.inf
        self.inside.rebuild()
        self.outside.rebuild()
        for _ in range(self.size):
            strongest = self.outside.top()
            if strongest == NOBODY:
                break
            self.place(strongest, -mean[strongest], -math.inf)

    def place(self, alternative: int, inside: float, outside: float) -> None:
        self.inside.assign(alternative, inside)
        self.outside.assign(alternative, outside)

    def update(self, mean: Floats, alternative: int) -> None:
        if self.inside.key[alternative] > -math.inf:
            self.inside.assign(alternative, -mean[alternative])
        elif self.eligible[alternative]:
            self.outside.assign(alternative, mean[alternative])
        if self.outside.top_key() > -self.inside.top_key():
            weakest, strongest = self.edge()
            self.place(weakest, -math.inf, mean[weakest])
            self.place(strongest, -mean[strongest], -math.inf)

    def edge(self) -> tuple[int, int]:
        return self.inside.top(), self.outside.top()

    def chosen(self, mean: Floats, alternative: int) -> bool:
        return bool(self.inside.key[alternative] > -math.inf and mean[alternative] > self.floor)

    def bar(self, alternative: int) -> float:
        is_inside = self.inside.key[alternative] > -math.inf
        return max(self.outside.top_key() if is_inside else -self.inside.top_key(), self.floor)

    def log_gain_of(self, belief: Belief, alternative: int, observations: float) -> float:
        return belief.log_gain(self, alternative, observations)

    def log_rate_of(self, belief: Belief, alternative: int, most: float) -> float:
        return belief.log_rate(self, alternative, most)

    def log_gain_along(self, mean: Floats, slope: Floats) -> float:
        total = -math.inf
        if self.outside.top() == NOBODY:  # no competition for places: each faces the floor alone
            for alternative in range(len(mean)):
                if self.eligible[alternative]:
                    gap = abs(mean[alternative] - self.floor)
                    total = log_add(total, log_overshoot(gap, abs(slope[alternative]), math.inf))
            return total
        height, slopes, inside = self.lines
        for direction in (-1.0, 1.0):
            count, empty = 0, self.size
            for alternative in range(len(mean)):
                if self.eligible[alternative]:
                    height[count], slopes[count] = mean[alternative], slope[alternative]
                    inside[count] = self.chosen(mean, alternative)
                    empty -= inside[count]
                    count += 1
            for place in range(self.size if self.floor > -math.inf else 0):
                height[count], slopes[count], inside[count] = self.floor, 0.0, place < empty
                count += 1
            pivot = NOBODY
            for line in range(count):
                if inside[line] and (pivot == NOBODY or height[line] < height[pivot]):
                    pivot = line
            total = log_add(total, log_half_gain(height[:count], slopes[:count], inside[:count], pivot, direction))
        return total


def new_cut(size: int, floor: float, eligible: Flags) -> Cut:
    room = len(eligible) + size
    lines = Lines(np.empty(room), np.empty(room), np.empty(room, np.bool_))
    return Cut(size, floor, eligible, empty_tree(len(eligible)), empty_tree(len(eligible)), lines)
