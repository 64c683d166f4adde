"""Thompson sampling: draw a truth from the belief, and measure its best. It converges, slowly."""

from typing import NamedTuple

from nextbest.beliefs.base import Belief
from nextbest.goals.base import Goal
from nextbest.numerics.arrays import Floats
from nextbest.numerics.jit import record
from nextbest.policies.base import Turn


@record
class Thompson(NamedTuple):
    unused: bool = False  # Numba cannot take a record with no fields

    def fill(self, belief: Belief, goal: Goal, turn: Turn, scores: Floats) -> None:
        belief.draw(turn.stream, scores)
