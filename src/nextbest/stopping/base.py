"""What a stopping rule must offer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from nextbest.beliefs.base import Belief
from nextbest.beliefs.history import History
from nextbest.goals.base import Goal
from nextbest.numerics.arrays import Flags, Floats, Ints


@dataclass(frozen=True)
class Stop:
    reason: str
    certified: Ints | None = None  # the choice that a guarantee is about
    note: str = ""


class Situation(NamedTuple):
    """What a search shows its rules at a review."""

    belief: Belief
    goal: Goal
    history: History
    need: Floats  # the trials that each alternative is to have before a policy's, which a rule may rewrite
    barred: Flags  # they will not be measured again, so it is no use waiting for them
    # Whether a trial is worth this price, counting what it teaches about others. None leaves that to the belief.
    pays_jointly: Callable[[float], bool | None]


class StoppingRule(Protocol):
    def review(self, situation: Situation) -> Stop | None:
        """Say whether to stop."""

    def patience(self) -> float:
        """The most observations that may pass before the next review."""
