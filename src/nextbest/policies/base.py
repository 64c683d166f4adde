"""What a policy must offer.

A policy is a *local* rule, which scores one alternative at a time, or a *joint* rule, which scores all at once.
`Ranked` and `Scanned` turn them into choosers. The highest score is measured next.
"""

from typing import NamedTuple, Protocol

import numpy as np

from nextbest.beliefs.base import Belief, Stakes
from nextbest.goals.base import Goal
from nextbest.numerics.arrays import Flags, Floats
from nextbest.numerics.jit import record
from nextbest.numerics.stream import Stream, new_stream

LOWEST = -1e300  # the score of an alternative that can be measured, but to no gain

_LUCK = 0x6C75636B

# Positions in `Turn.counts`.
LEFT, BATCH = range(2)


@record
class Turn(NamedTuple):
    """The circumstances of a decision."""

    available: Flags
    luck: Floats  # a fixed draw from [0, 1) per alternative, for fair ties
    stream: Stream
    counts: Floats  # the budget left (∞ without one), and the trials still to choose in this batch


def new_turn(available: Flags, seed: int) -> Turn:
    # Not the plain seed, from which the user may have drawn the very values that are to be found.
    luck = np.random.default_rng([seed, _LUCK]).random(len(available))
    return Turn(available, luck, new_stream(seed), np.array([np.inf, 1.0]))


class LocalRule(Protocol):
    def score(self, belief: Belief, goal: Stakes, alternative: int, left: float) -> float: ...


class JointRule(Protocol):
    def fill(self, belief: Belief, goal: Goal, turn: Turn, scores: Floats) -> None: ...


class Chooser(Protocol):
    def plan(self, belief: Belief, goal: Goal, turn: Turn) -> None:
        """Start afresh, after the whole belief has changed."""

    def touch(self, belief: Belief, goal: Goal, turn: Turn, alternative: int) -> None:
        """Follow a change in one alternative."""

    def choose(self, belief: Belief, goal: Goal, turn: Turn) -> int:
        """An available alternative, or NOBODY."""

    def fill(self, belief: Belief, goal: Goal, turn: Turn, scores: Floats) -> None: ...
