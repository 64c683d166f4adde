"""A goal as it applies to one set of alternatives: what a study needs in order to search, decide and look ahead."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from nextbest.beliefs.base import Belief, Posterior
from nextbest.goals.base import Goal
from nextbest.goals.odds import Odds
from nextbest.numerics.arrays import Flags, Floats, Ints

LEVEL = 0.95  # of every interval

# Given a number of pairs, how the moving means may change: a row of zeros, that many draws, and their negatives.
Moves = Callable[[int], Floats]


def mirrored(draws: Floats) -> Floats:
    return np.vstack([np.zeros(draws.shape[1]), draws, -draws])


@dataclass(frozen=True)
class Whole:
    """A final decision that is not simply an alternative, such as a route. Larger is better."""

    label: Any  # a route's nodes, or a decision's name
    members: Ints | None  # the alternatives that make it up, in order
    estimate: float
    low: float
    high: float
    probability_best: float


@dataclass(frozen=True)
class Choice:
    ranking: Ints  # the eligible alternatives, the chosen first
    chosen: Flags
    odds: Odds
    wholes: Sequence[Whole] = ()  # the choice, then its nearest rivals
    notes: Sequence[str] = ()


class Aim(Protocol):
    @property
    def noun(self) -> str:
        """What is chosen."""

    @property
    def has_unit_stakes(self) -> bool:
        """Whether a unit of any mean, once past its bar, is worth a unit of the goal."""

    def new_goal(self, eligible: Flags) -> Goal: ...
    def choose(
        self, posterior: Posterior, eligible: Flags, counts: Ints, tolerance: float, certified: Ints | None
    ) -> Choice:
        """The best choice under the posterior, unless a guarantee has `certified` one."""

    def gain(self, belief: Belief, eligible: Flags, moving: Ints, moves: Moves) -> float:
        """The average rise in the value of the best choice when the means of `moving` move."""

    def prospect(self, is_chosen: bool, has_prior: bool) -> str | None:
        """What speaks for measuring an alternative for the first time, if anything does."""

    def doubt(self, is_chosen: bool) -> str:
        """Why an alternative that is, or is not, part of the choice is worth measuring again."""
