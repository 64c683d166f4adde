"""What a goal must offer to policies and stopping rules."""

import math
from typing import NamedTuple, Protocol

from nextbest.beliefs.base import Belief, Stakes
from nextbest.numerics.arrays import Flags, Floats
from nextbest.numerics.jit import record


@record
class Bar(NamedTuple):
    """The stakes of one independent belief against one value."""

    at: float

    def bar(self, alternative: int) -> float:
        return self.at

    def log_gain_along(self, mean: Floats, slope: Floats) -> float:
        return -math.inf


class Goal(Stakes, Protocol):
    """The final decision, kept up to date as the means change."""

    @property
    def floor(self) -> float:
        """The known value of choosing nothing, or −∞."""

    @property
    def size(self) -> int:
        """The most alternatives that may be chosen."""

    @property
    def eligible(self) -> Flags: ...
    def reset(self, mean: Floats) -> None: ...
    def update(self, mean: Floats, alternative: int) -> None:
        """Follow a change in one mean."""

    def log_gain_of(self, belief: Belief, alternative: int, observations: float) -> float:
        """As `belief.log_gain`, but right too where a mean can change the decision at more than one bar."""

    def log_rate_of(self, belief: Belief, alternative: int, most: float) -> float:
        """Likewise, as `belief.log_rate`."""

    def chosen(self, mean: Floats, alternative: int) -> bool: ...
    def edge(self) -> tuple[int, int]:
        """The two alternatives between which the decision is closest, the one inside first. Either may be NOBODY."""
