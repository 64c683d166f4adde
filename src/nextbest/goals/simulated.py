"""Choose the decision with the highest expected payoff, where payoffs are any function of the true values.

The function is called on draws from the belief. A regression on those draws gives each decision's expected payoff as a
polynomial in one alternative's value, and so in what a result would say of it. For
linear payoffs and independent normal beliefs that is exact.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.polynomial.hermite_e import hermevander

from nextbest.beliefs.base import Belief
from nextbest.numerics.arrays import Flags, Floats
from nextbest.numerics.envelope import log_half_gain
from nextbest.numerics.jit import kernel
from nextbest.numerics.stream import Stream, new_stream
from nextbest.numerics.tree import NOBODY

_DRAWS, _DRAWS_PER_ALTERNATIVE, _DEGREE = 512, 4, 4
_SURPRISES = np.linspace(-5.0, 5.0, 201)
_WEIGHTS = np.exp(-0.5 * _SURPRISES**2) / np.exp(-0.5 * _SURPRISES**2).sum()
_NORMS = np.sqrt([math.factorial(degree) for degree in range(1, _DEGREE + 1)])
_AT_SURPRISES = hermevander(_SURPRISES, _DEGREE)[:, 1:] / _NORMS
_LOG_CURIOSITY = -30.0


@kernel
def _fill_draws(belief: Belief, stream: Stream, truths: Floats) -> None:
    for row in range(len(truths)):
        belief.draw(stream, truths[row])


def draws_of(belief: Belief, count: int) -> Floats:
    """The same random numbers every time, so that the draws depend on the belief alone."""
    truths = np.empty((count, len(belief.mean)))
    _fill_draws(belief, new_stream(0), truths)
    return truths


@dataclass(repr=False)
class Simulated:
    payoffs: Callable[[Floats], Floats]  # from rows of true values to rows of payoffs
    eligible: Flags
    size: int = 1
    floor: float = -math.inf
    _fitted_to: bytes = b""
    _height: Floats = field(init=False)
    _terms: Floats = field(init=False)  # by alternative, degree and decision

    def reset(self, mean: Floats) -> None:
        """The means alone do not settle the decision, so the fit waits for the belief."""

    def update(self, mean: Floats, alternative: int) -> None:
        """As `reset`."""

    def chosen(self, mean: Floats, alternative: int) -> bool:
        return False

    def edge(self) -> tuple[int, int]:
        return NOBODY, NOBODY

    def bar(self, alternative: int) -> float:
        return math.inf

    def log_gain_along(self, mean: Floats, slope: Floats) -> float:
        """Never asked for: gains come from the fit."""
        return -math.inf

    def log_gain_of(self, belief: Belief, alternative: int, observations: float) -> float:
        variance = belief.variance[alternative]
        if not variance:
            return -math.inf
        self._fit(belief)
        # The correlation of a result with the truth scales a Hermite polynomial's expectation by its degree's power.
        correlation = math.sqrt(variance / (variance + belief.noise[alternative] / observations))
        terms = self._terms[alternative] * correlation ** np.arange(1.0, _DEGREE + 1)[:, None]
        leader, slope = int(self._height.argmax()), terms[0].copy()
        curves = self._height + _AT_SURPRISES @ terms
        lines = self._height + _SURPRISES[:, None] * slope
        # The straight lines are integrated exactly, far into their tails, and the grid adds what curving changes.
        halves = [
            log_half_gain(self._height, slope, np.arange(len(slope)) == leader, leader, way) for way in (-1.0, 1.0)
        ]
        straight = float(np.logaddexp.reduce(halves))
        curving = _WEIGHTS @ (curves.max(axis=1) - curves[:, leader] - lines.max(axis=1) + lines[:, leader])
        if abs(curving) <= 1e-10 * np.abs(curves).max():
            return straight
        return math.log(max(math.exp(straight) + curving, 1e-300))

    def log_rate_of(self, belief: Belief, alternative: int, most: float) -> float:
        """Draws can miss a rare reversal, so whatever is in doubt keeps a little value, which its results wear away."""
        if not belief.variance[alternative]:
            return -math.inf
        taken = belief.tally.taken[alternative]
        runs = {max(min(run, most), 1.0) for run in (1.0, 4.0, 16.0 + taken, 64.0 + 8.0 * taken)}
        rate = max(self.log_gain_of(belief, alternative, run) - math.log(run) for run in runs)
        return max(rate, _LOG_CURIOSITY + math.log(np.abs(self._height).max() or 1.0) - math.log1p(taken))

    def _fit(self, belief: Belief) -> None:
        from scipy import special

        if (state := belief.mean.tobytes() + belief.variance.tobytes()) == self._fitted_to:
            return
        size = len(belief.mean)
        truths = draws_of(belief, _DRAWS + _DRAWS_PER_ALTERNATIVE * size)
        payoffs, deviations = self.payoffs(truths), truths - belief.mean
        sd = np.sqrt(belief.variance)
        standard = deviations / np.where(sd > 0, sd, np.inf)
        design = np.column_stack([np.ones(len(truths)), standard])
        fit = np.linalg.lstsq(design, payoffs, rcond=1e-9)[0]
        self._height, slopes, residuals = fit[0].copy(), fit[1:], payoffs - design @ fit
        if not belief.independent:
            slopes = standard.T @ (standard @ slopes) / len(truths)
        scores = special.ndtri((truths.argsort(axis=0).argsort(axis=0) + 0.5) / len(truths))
        bends = np.einsum("nad,nc->adc", hermevander(scores, _DEGREE)[..., 2:] / _NORMS[1:], residuals) / len(truths)
        self._terms, self._fitted_to = np.concatenate([slopes[:, None], bends], axis=1), state
