"""What a belief must offer, and what it may ask of a goal."""

from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from nextbest.beliefs.history import History
from nextbest.beliefs.tally import Tally
from nextbest.numerics.arrays import Flags, Floats, Ints
from nextbest.numerics.stream import Stream

if TYPE_CHECKING:
    from nextbest.beliefs.marginals import Marginals

Verdict = TypeVar("Verdict", covariant=True)


class Stakes(Protocol):
    """The part of a goal that turns a change of belief into a gain."""

    def bar(self, alternative: int) -> float:
        """The value that this alternative's mean must cross, alone, to change the decision."""

    def log_gain_along(self, mean: Floats, slope: Floats) -> float:
        """The log of the expected gain when all the means move by `slope` times one standard normal."""


class Belief(Protocol):
    """A posterior that is updated in place. Pending trials narrow `variance`, as if they had confirmed `mean`."""

    @property
    def mean(self) -> Floats: ...
    @property
    def variance(self) -> Floats:
        """Of each true value; its squared scale where `dof` is finite."""

    @property
    def noise(self) -> Floats:
        """The variance of one observation."""

    @property
    def dof(self) -> Floats: ...
    @property
    def tally(self) -> Tally: ...
    @property
    def skew(self) -> Floats:
        """One number: above 0 if results have a long tail of good values, below 0 if of bad ones, and otherwise 0."""

    @property
    def independent(self) -> bool:
        """Whether an observation moves its own alternative's mean only."""

    def observe(self, history: History, entry: int) -> None: ...
    def reserve(self, alternative: int, change: float) -> None:
        """Add to the number of pending trials."""

    def refit(self, history: History) -> bool:
        """Learn the prior and the noise afresh, from the history and the pending trials alone.

        Returns whether the fit will go out of date quickly.
        """

    def log_gain(self, goal: Stakes, alternative: int, observations: float) -> float:
        """The log of the knowledge gradient of that many more observations."""

    def log_rate(self, goal: Stakes, alternative: int, most: float) -> float:
        """Quickly, about the largest log gain per observation over runs of up to `most`. Finite while in doubt."""

    def draw(self, stream: Stream, truth: Floats) -> None: ...


class Judge(Protocol[Verdict]):
    """Weighs up a decision under a posterior, in whichever form the posterior has."""

    def of_marginals(self, marginals: "Marginals") -> Verdict: ...
    def of_draws(self, truths: Floats) -> Verdict:
        """`truths` has one joint draw per row."""


class Posterior(Protocol):
    """A finished belief for reporting, with the uncertainty of what was learnt and without pending trials."""

    @property
    def mean(self) -> Floats: ...
    @property
    def sd(self) -> Floats: ...
    @property
    def has_scale(self) -> bool:
        """False until the data or the user have said anything about the size of differences."""

    @property
    def choosable(self) -> Flags | None:
        """Which alternatives may be chosen, unless all may. The rest are still rivals."""

    def interval(self, alternatives: Ints, level: float) -> tuple[Floats, Floats]: ...
    def judged_by(self, judge: Judge[Verdict]) -> Verdict: ...


class Model(Protocol):
    """The fixed assumptions about one problem, from which beliefs are made."""

    @property
    def size(self) -> int: ...
    @property
    def exact(self) -> Flags:
        """Which alternatives are measured without noise."""

    @property
    def learns_prior(self) -> bool: ...
    @property
    def learns_noise(self) -> bool: ...
    @property
    def learns_sharing(self) -> bool:
        """Whether its beliefs can learn the noise that common random numbers share."""

    def belief(self, pooled: bool = True) -> Belief:
        """A belief with no observations. Unless `pooled`, alternatives borrow nothing from each other."""

    def posterior(self, belief: Any) -> Posterior:
        """Summarise, and use up, one of this model's beliefs that has just been refitted with nothing pending."""

    def covariance(self, belief: Any) -> Floats:
        """The full covariance of one of this model's beliefs."""
