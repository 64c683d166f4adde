"""Keeps the scores of a local rule in a tree, so that a decision need not look at every alternative."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from nextbest.beliefs.base import Belief, Stakes
from nextbest.goals.base import Goal
from nextbest.numerics.arrays import Floats, Ints
from nextbest.numerics.jit import record
from nextbest.numerics.tree import NOBODY, Tree, empty_tree
from nextbest.policies.base import LEFT, LOWEST, LocalRule, Turn

_SHORTLIST = 4
_TIE = 1e-7  # in log scores: above rounding errors, below any difference that matters


class Rescore(IntEnum):
    """When all the scores are worked out again, besides after each review."""

    NEVER = 0  # a score depends on its own alternative only
    WHEN_THE_LEAD_MOVES = 1
    ALWAYS = 2
    SHORTLIST = 3  # only the top few and the two closest to the decision; near exact, at constant cost


_NEVER, _WHEN_THE_LEAD_MOVES, _ALWAYS, _SHORTLIST_ONLY = map(int, Rescore)


@record
class FrozenGoal(NamedTuple):
    """The goal as it stood at the last plan. Scores against it do not depend on when they were worked out."""

    bars: Floats

    def bar(self, alternative: int) -> float:
        bar: float = self.bars[alternative]
        return bar

    def log_gain_along(self, mean: Floats, slope: Floats) -> float:
        """Correlated beliefs always rescore against the live goal, so this is never the last word."""
        return -math.inf


@record
class Ranked(NamedTuple):
    rule: LocalRule
    rescore: int
    tie: float
    tree: Tree
    frozen: FrozenGoal
    planned: Floats  # at the last plan: the budget left, and the means on either side of the decision
    edge: Ints
    shortlist: Ints
    shortlist_keys: Floats

    def key(self, belief: Belief, goal: Stakes, turn: Turn, alternative: int, left: float) -> float:
        if not turn.available[alternative]:
            return -math.inf
        score = self.rule.score(belief, goal, alternative, left)
        if score > LOWEST:
            return float(score + self.tie * turn.luck[alternative])
        # With nothing to gain anywhere, a fair rule measures evenly.
        return float(LOWEST * (1.0 + self.tie * belief.tally.taken[alternative]))

    def plan(self, belief: Belief, goal: Goal, turn: Turn) -> None:
        if self.rescore != _ALWAYS:
            self.score_all(belief, goal, turn)

    def score_all(self, belief: Belief, goal: Goal, turn: Turn) -> None:
        left = self.planned[2] = turn.counts[LEFT]
        self.edge[0], self.edge[1] = goal.edge()
        for side in range(2):
            self.planned[side] = belief.mean[self.edge[side]]
        for alternative in range(len(belief.mean)):
            self.frozen.bars[alternative] = goal.bar(alternative)
            self.tree.key[alternative] = self.key(belief, goal, turn, alternative, left)
        self.tree.rebuild()

    def touch(self, belief: Belief, goal: Goal, turn: Turn, alternative: int) -> None:
        if self.rescore != _ALWAYS:
            self.tree.assign(alternative, self.key(belief, self.frozen, turn, alternative, self.planned[2]))

    def choose(self, belief: Belief, goal: Goal, turn: Turn) -> int:
        if self.rescore == _SHORTLIST_ONLY:
            return self.best_of_shortlist(belief, goal, turn)
        if self.rescore == _ALWAYS or (self.rescore == _WHEN_THE_LEAD_MOVES and self.lead_moved(belief, goal)):
            self.score_all(belief, goal, turn)
        return self.tree.top()

    def lead_moved(self, belief: Belief, goal: Goal) -> bool:
        edge = goal.edge()
        for side in range(2):
            if edge[side] != self.edge[side] or belief.mean[edge[side]] != self.planned[side]:
                return True
        return False

    def best_of_shortlist(self, belief: Belief, goal: Goal, turn: Turn) -> int:
        listed = self.shortlist
        listed[0], listed[1] = goal.edge()
        for place in range(2, len(listed)):
            listed[place], self.shortlist_keys[place] = self.tree.top(), self.tree.top_key()
            if listed[place] != NOBODY:
                self.tree.assign(listed[place], -math.inf)
        best, best_key = NOBODY, -math.inf
        for place in range(len(listed)):
            alternative = listed[place]
            if alternative == NOBODY:
                continue
            if place >= 2:
                self.tree.assign(alternative, self.shortlist_keys[place])
            if place < 2 or (alternative != listed[0] and alternative != listed[1]):
                key = self.key(belief, goal, turn, alternative, turn.counts[LEFT])
                if key > best_key:
                    best, best_key = alternative, key
        return best

    def fill(self, belief: Belief, goal: Goal, turn: Turn, scores: Floats) -> None:
        for alternative in range(len(scores)):
            scores[alternative] = self.rule.score(belief, goal, alternative, turn.counts[LEFT])


def ranked(rule: LocalRule, belief: Belief, rescore: Rescore) -> Ranked:
    size = len(belief.mean)
    return Ranked(
        rule=rule,
        rescore=int(rescore if belief.independent else Rescore.ALWAYS),
        tie=_TIE if rescore is Rescore.SHORTLIST else 0.0,
        tree=empty_tree(size),
        frozen=FrozenGoal(np.zeros(size)),
        planned=np.zeros(3),
        edge=np.zeros(2, np.int64),
        shortlist=np.zeros(2 + _SHORTLIST, np.int64),
        shortlist_keys=np.zeros(2 + _SHORTLIST),
    )
