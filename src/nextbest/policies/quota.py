"""Trials that come before any policy's choice: a first stage, or those that a stopping rule needs."""

import math
from typing import NamedTuple

import numpy as np

from nextbest.beliefs.tally import Tally
from nextbest.numerics.arrays import Floats
from nextbest.numerics.jit import record
from nextbest.numerics.tree import Tree, empty_tree
from nextbest.policies.base import Turn


@record
class Quota(NamedTuple):
    """Whoever has had the smallest share of their `need` goes first. Ties are in a random order."""

    need: Floats
    failures: Floats  # they count as turns taken, so that one broken alternative does not hold up the rest
    tree: Tree

    def urgency(self, tally: Tally, turn: Turn, alternative: int) -> float:
        taken, need = tally.taken[alternative], self.need[alternative]
        if taken >= need or not turn.available[alternative]:
            return -math.inf
        return float(-(taken + self.failures[alternative] + turn.luck[alternative]) / need)

    def follow(self, tally: Tally, turn: Turn, alternative: int) -> None:
        self.tree.assign(alternative, self.urgency(tally, turn, alternative))

    def follow_all(self, tally: Tally, turn: Turn) -> None:
        for alternative in range(len(self.need)):
            self.tree.key[alternative] = self.urgency(tally, turn, alternative)
        self.tree.rebuild()


def new_quota(need: Floats) -> Quota:
    return Quota(need, np.zeros(len(need)), empty_tree(len(need)))
