"""The exchange between a belief about each alternative alone, and what the features say.

The belief hands over its averages and their errors, with any shared noise removed. It gets back a prior for each
alternative: what all the *other* results predict of it. So replicates, unequal noise and each family's own arithmetic
stay with the belief, and every policy and stopping rule works on it as it does without features.
"""

from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from nextbest.beliefs import pooling
from nextbest.beliefs.base import Model
from nextbest.beliefs.conjugate import Conjugate
from nextbest.beliefs.conjugate_model import ConjugateModel
from nextbest.beliefs.marginals import Marginals
from nextbest.beliefs.normal import Normal
from nextbest.beliefs.normal_model import NormalModel
from nextbest.beliefs.sharing import REPLICATIONS
from nextbest.features.evidence import STATED, Evidence
from nextbest.features.link import Link
from nextbest.numerics.arrays import Floats

_ENOUGH_REPEATS = 30  # after which they alone give the noise
_LEAST_SHAPE = 0.3  # a smaller one piles nearly all of a prior on the limit itself


class Sites(Protocol):
    @property
    def model(self) -> Model:
        """Without features."""

    @property
    def has_penalties(self) -> bool:
        """Whether a result can be arbitrarily far below what its noise explains."""

    @property
    def link(self) -> Link | None:
        """The scale of the evidence, unless that is the outcome's own."""

    def informed(self, belief: Any) -> Any:
        """The same belief, sharing its arrays, but using the priors that it is given."""

    def evidence(self, belief: Any) -> Evidence:
        """Of a belief that has just been refitted."""

    def knows_scale(self, belief: Any) -> bool:
        """Whether the belief alone has anything to go on for the size of differences."""

    def inform(self, belief: Any, mean: Floats, variance: Floats, noise: float | None) -> None:
        """Give an informed belief its priors, and the typical noise if that was learnt with the features."""

    def marginals(self, belief: Any) -> Marginals: ...


def _rows(belief: Normal | Conjugate, error: Floats, learnt: int) -> Evidence:
    """`error` is the variance of one result of each alternative."""
    tally = belief.tally
    rows = np.flatnonzero(tally.observed)
    count, error = tally.observed[rows], error[rows]
    squares = tally.squares[rows] / error if learnt != STATED else np.zeros(len(rows))
    return Evidence(rows, rows * 0, rows * 0 + learnt, tally.average[rows], error / count, count - 1, squares)


@dataclass(frozen=True)
class NormalSites:
    model: NormalModel
    has_penalties: bool = True
    link: None = None

    def informed(self, belief: Normal) -> Normal:
        return belief._replace(pool=belief.pool._replace(learns_prior=False))

    def evidence(self, belief: Normal) -> Evidence:
        fit, given = belief.pool.fit, belief.given
        # Doubt about shared noise is no multiple of the noise that is left, so the fit must not rescale it.
        is_shared = belief.sharing.offsets[REPLICATIONS] > 0
        if self.model.learns_noise and fit[pooling.REPEATS] < _ENOUGH_REPEATS and not is_shared:
            plain = _rows(belief, belief.noise / fit[pooling.NOISE], 0)
        else:
            plain = _rows(belief, belief.noise, STATED)
        rows = np.flatnonzero(given.stated_precision)
        errors, nothing = 1 / given.stated_precision[rows], np.zeros(len(rows))
        stated = Evidence(rows, rows * 0, rows * 0 + STATED, given.stated_average[rows], errors, nothing, nothing)
        return Evidence.joined([plain, stated])

    def knows_scale(self, belief: Normal) -> bool:
        return bool(belief.pool.fit[pooling.HAS_SCALE] or not belief.variance.any())

    def inform(self, belief: Normal, mean: Floats, variance: Floats, noise: float | None) -> None:
        belief.given.prior_mean[:], belief.given.prior_variance[:] = mean, variance
        if noise is not None:
            belief.pool.fit[pooling.NOISE] = noise
        belief.settle_all()

    def marginals(self, belief: Normal) -> Marginals:
        belief.pool.fit[pooling.ROWS] = 0  # the fit without features has no say
        return replace(self.model, prior_mean=belief.given.prior_mean).posterior(belief)


@dataclass(frozen=True)
class ConjugateSites:
    """The features see each average as normal on the linked scale."""

    model: ConjugateModel
    has_penalties: bool = False

    @property
    def link(self) -> Link:
        return Link(self.model.outcome.family, self.model.sign)

    def informed(self, belief: Conjugate) -> Conjugate:
        return belief._replace(learns_prior=False)

    def evidence(self, belief: Conjugate) -> Evidence:
        count = np.maximum(belief.tally.observed, 1.0)
        own = count / (count + belief.prior_strength)
        values, errors = self.link.straightened(belief.tally.average, count, belief.mean, own)
        rows = _rows(belief, errors, STATED)
        return replace(rows, value=values[rows.alternative])

    def knows_scale(self, belief: Conjugate) -> bool:
        return bool(self.model.outcome.family.quadratic < 0 or belief.tally.observed.any())

    def inform(self, belief: Conjugate, mean: Floats, variance: Floats, noise: float | None) -> None:
        tally, family = belief.tally, self.model.outcome.family
        if tally.observed.any() and np.ptp(tally.average[tally.observed > 0]):  # else the prior without features stands
            mean, is_binary = belief.sign * mean, family.quadratic < 0
            least = 2.0 if family.quadratic > 0 else _LEAST_SHAPE / (np.minimum(mean, 1 - mean) if is_binary else mean)
            belief.prior_strength[:] = np.maximum(self.model.outcome.parameters(mean, variance)[0], least)
            belief.prior_total[:] = belief.prior_strength * mean
        belief.assume(0.0, 1.0)

    def marginals(self, belief: Conjugate) -> Marginals:
        return replace(self.model, prior_strength=belief.prior_strength).posterior(belief)
