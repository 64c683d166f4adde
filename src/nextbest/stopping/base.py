"""What a stopping rule must offer."""

from dataclasses import dataclass
from typing import Protocol

from nextbest.beliefs.base import Belief
from nextbest.beliefs.history import History
from nextbest.goals.base import Goal
from nextbest.numerics.arrays import Floats, Ints


@dataclass(frozen=True)
class Stop:
    reason: str
    certified: Ints | None = None  # the choice that a guarantee is about
    note: str = ""


class StoppingRule(Protocol):
    def review(self, belief: Belief, goal: Goal, history: History, need: Floats) -> Stop | None:
        """Say whether to stop. May rewrite `need`: the trials that each alternative is to have before a policy's."""

    def patience(self) -> float:
        """The most observations that may pass before the next review."""
