"""A policy that the user wrote: a function from a belief and a random generator to an index."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nextbest.beliefs.base import Belief, Model
from nextbest.errors import InputError
from nextbest.goals.base import Goal
from nextbest.goals.cut import Cut
from nextbest.numerics.arrays import Flags, Floats
from nextbest.numerics.jit import specialise
from nextbest.numerics.tree import NOBODY
from nextbest.policies.base import LEFT, Turn

_INCREMENT = 0x5851F42D4C957F2D14057B7EF767814F  # of the generator: any odd number


@dataclass(slots=True)
class BeliefView:
    """What a user's policy sees. Larger is better, arrays have one entry per alternative, and pending trials count."""

    _custom: "Custom"
    _belief: Belief
    _goal: Goal
    _turn: Turn

    @property
    def mean(self) -> Floats:
        return self._belief.mean.copy()

    @property
    def sd(self) -> Floats:
        """Of each true value; the scale of a Student distribution where `dof` is finite."""
        return np.asarray(np.sqrt(self._belief.variance))

    @property
    def count(self) -> Floats:
        return self._belief.tally.taken.copy()

    @property
    def noise_sd(self) -> Floats:
        return np.asarray(np.sqrt(self._belief.noise))

    @property
    def dof(self) -> Floats:
        return self._belief.dof.copy()

    @property
    def covariance(self) -> Floats:
        return (self._custom.covariance or self._custom.model.covariance)(self._belief)

    @property
    def sample_mean(self) -> Floats:
        """NaN without an observation."""
        return np.where(self._belief.tally.observed > 0, self._belief.tally.average, np.nan)

    @property
    def sample_variance(self) -> Floats:
        """NaN with fewer than two observations."""
        tally = self._belief.tally
        return tally.squares / np.where(tally.observed > 1, tally.observed - 1, np.nan)

    @property
    def available(self) -> Flags:
        """Which alternatives may be measured now."""
        return self._turn.available.copy()

    @property
    def budget_left(self) -> float:
        """Infinite without a budget."""
        return float(self._turn.counts[LEFT])

    @property
    def goal(self) -> "GoalView":
        return GoalView(self._goal.size, self._goal.floor) if isinstance(self._goal, Cut) else GoalView(None, None)

    @property
    def chosen(self) -> Flags:
        """The current choice: the alternatives, or the links of the route. None of them for a `Decision`."""
        call, mean = self._custom.call, self._belief.mean
        return np.array([call(self._goal, "chosen", mean, alternative) for alternative in range(len(mean))], np.bool_)

    @property
    def bar(self) -> Floats:
        """The nearest value that each mean must cross, alone, to change the decision. Infinite if none is known."""
        call = self._custom.call
        return np.array([call(self._goal, "bar", alternative) for alternative in range(len(self._belief.mean))])

    def knowledge_gradient(self, alternative: int, observations: float = 1) -> float:
        """The expected gain in the final decision from that many more observations of one alternative."""
        index = range(len(self._turn.available))[alternative]
        log_gain = self._custom.call(self._goal, "log_gain_of", self._belief, index, float(observations))
        return math.exp(log_gain)

    def sample(self, rng: np.random.Generator) -> Floats:
        """One draw of all the true values."""
        truth = np.empty(len(self._belief.mean))
        self._turn.stream.state[0] = rng.bit_generator.random_raw()
        self._custom.call(self._belief, "draw", self._turn.stream, truth)
        return truth


@dataclass(frozen=True)
class GoalView:
    """Choose up to `size` alternatives, the highest, and only those above `floor`. Both None for other goals."""

    size: int | None
    floor: float | None


@dataclass(frozen=True)
class Custom:
    function: Callable[[BeliefView, np.random.Generator], Any]
    model: Model
    covariance: Callable[[Belief], Floats] | None = None  # where the search knows more than the model
    _rng: np.random.Generator = field(default_factory=lambda: np.random.Generator(np.random.PCG64(0)))
    _compiled: dict[str, Callable[..., Any]] = field(default_factory=dict)

    def choose(self, belief: Belief, goal: Goal, turn: Turn) -> int:
        available = turn.available
        if not available[0] and not available.any():
            return NOBODY
        # Moving a generator to this decision's place takes a tenth of the time of making one.
        place = {"state": turn.stream.state.item() * (2**64 + 1), "inc": _INCREMENT}
        self._rng.bit_generator.state = {"bit_generator": "PCG64", "state": place, "has_uint32": 0, "uinteger": 0}
        answer = self.function(BeliefView(self, belief, goal, turn), self._rng)
        try:
            index = operator.index(answer)
        except TypeError:
            index = -1
        if not 0 <= index < len(available):
            raise InputError(
                f"The policy returned {answer!r}. It must return an index from 0 to {len(available) - 1}, as an int."
            )
        if not available[index]:
            raise InputError(f"The policy chose {answer}, which cannot be measured now. See `belief.available`.")
        return index

    def call(self, owner: Belief | Goal, method: str, *arguments: Any) -> Any:
        """Call a kernel, working out the types only once: they are the same for every search of one plan."""
        if method not in self._compiled:
            self._compiled[method] = specialise(getattr(type(owner), method), owner, *arguments)
        return self._compiled[method](owner, *arguments)

    def fill(self, belief: Belief, goal: Goal, turn: Turn, scores: Floats) -> None:
        """A function only names its choice, which scores 1."""
        scores[:] = np.arange(len(scores)) == self.choose(belief, goal, turn)
