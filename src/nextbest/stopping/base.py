"""What a stopping rule must offer."""

from dataclasses import dataclass
from typing import Protocol

from nextbest.beliefs.base import Belief
from nextbest.beliefs.history import History
from nextbest.goals.base import Goal
from nextbest.numerics.arrays import Flags, Floats, Ints


@dataclass(frozen=True)
class Stop:
    reason: str
    certified: Ints | None = None  # the choice that a guarantee is about
    note: str = ""


class StoppingRule(Protocol):
    def review(self, belief: Belief, goal: Goal, history: History, need: Floats, barred: Flags) -> Stop | None:
        """Say whether to stop. May rewrite `need`: the trials that each alternative is to have before a policy's.

        `barred` alternatives will not be measured again, so it is no use waiting for them.
        """

    def patience(self) -> float:
        """The most observations that may pass before the next review."""
