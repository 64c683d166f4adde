"""What the results say if the alternatives' noises differ by orders of magnitude.

The pooled fit expects them to differ a little. If they differ a lot, it takes the luck of the noisiest for real
differences, and a few repeats do not set it right. Here the log variances are normal about a typical one, with an sd
that may be large. Every unknown is integrated over a grid, because the posterior has two peaks: one where a far average
is an unusual mean, and one where it is unusual noise.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from nextbest.beliefs import pooling
from nextbest.beliefs.base import Judge
from nextbest.beliefs.marginals import LEAST_CHANCE
from nextbest.beliefs.normal import Normal
from nextbest.beliefs.sharing import REPLICATIONS
from nextbest.numerics.arrays import Floats, Ints

Verdict = TypeVar("Verdict")

# The sd of the log variances, and its prior. At 1.3 the noise sds span a factor of about 10, and at 2.7 of 100.
_UNEVENNESS = np.array([0.5, 1.0, 1.5, 2.2, 3.2])
_USUAL_UNEVENNESS = np.array([0.55, 0.2, 0.12, 0.08, 0.05])
_MILD = 1.0  # up to which the pooled fit holds

_CENTRES = np.linspace(-3.0, 3.0, 9)  # in standard errors of the median
_LOG_NOISES = np.arange(-6.0, 2.0, 0.6)  # from the pooled fit's, which the noisiest pull up
_STEP = 0.7
_LOG_SPREADS = _STEP * np.arange(-13, 4)  # likewise
_WIDER = np.array([0, 1, 4])  # in steps: the means have heavy tails, and a rare outlier
_WIDE_SHARE, _OUTLIERS = 0.1, 0.5
_OWN_NODES = 24  # for each alternative's variance

_FEWEST, _MOST = 5, 300  # alternatives; among more, the pooled fit has repeats enough and a tail of its own
_DISTINCT = 0.75  # of the averages
_ALIKE = 10.0  # degrees of freedom of the pooled variances, beyond which the repeats have ruled this model out
_ROWS_AT_ONCE, _FITS, _DRAWN_VALUES = 16, 32, 500_000


@dataclass(frozen=True)
class UnevenNoise:
    """Each alternative's tally, and the pooled fit's variances, which only place the grids."""

    count: Floats
    average: Floats
    squares: Floats
    spread: float
    noise: float

    @cached_property
    def chance(self) -> float:
        """That the noises differ by more than the pooled fit allows for."""
        chance = float(self._fits[..., _UNEVENNESS > _MILD].sum())
        return chance if chance > LEAST_CHANCE else 0.0

    def moments(self, alternatives: Ints) -> tuple[Floats, Floats]:
        draws = self._draws[:, alternatives]
        return draws.mean(axis=0), draws.var(axis=0)

    def judged_by(self, judge: Judge[Verdict]) -> Verdict:
        return judge.of_draws(self._draws)

    @cached_property
    def _draws(self) -> Floats:
        """Of the true values if they do, one joint draw per row."""
        rng, size = np.random.default_rng(0), len(self.count)
        everyone, each = np.arange(size), int(np.clip(_DRAWN_VALUES // (_FITS * size), 5, 150))
        fits = _picked((self._fits * (_UNEVENNESS > _MILD)).reshape(1, -1), (np.arange(_FITS)[None] + 0.5) / _FITS)[0]
        log_variance, own = self._own_variances(everyone)
        error, is_measured, blocks = self._errors(everyone, log_variance), self.count[:, None] > 0, []
        for centre, spread, noise, unevenness in np.transpose(np.unravel_index(fits, self._fits.shape)):
            distance = (self.average - self._centres[centre])[:, None]
            priors = self.spread * np.exp(_LOG_SPREADS[spread] + _STEP * _WIDER)
            total = error[..., None] + priors
            misfit = is_measured[..., None] * (distance[..., None] ** 2 / total + np.log(total))
            misfit += ((log_variance - _LOG_NOISES[noise]) / _UNEVENNESS[unevenness])[..., None] ** 2
            weights = own[..., None] * self._shares * np.exp((misfit.min(axis=(1, 2), keepdims=True) - misfit) / 2)
            node, width = np.divmod(_picked(weights.reshape(size, -1), rng.random((size, each))), len(priors))
            prior = priors[width]
            trust = is_measured * prior / (prior + np.take_along_axis(error, node, axis=1))
            deviation = np.sqrt((1 - trust) * prior) * rng.standard_normal(trust.shape)
            blocks.append(self._centres[centre] + trust * distance + deviation)
        return np.hstack(blocks).T

    @cached_property
    def _fits(self) -> Floats:
        """The posterior over the centre, the spread, the typical noise and the unevenness."""
        rows = np.flatnonzero(self.count)
        parts = np.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1)
        height = sum(map(self._log_likelihood, parts), np.log(_USUAL_UNEVENNESS))
        ratio = np.log(self.spread / self.noise) + _LOG_SPREADS[:, None] - _LOG_NOISES
        height += (ratio - 2 * np.logaddexp(0, ratio))[..., None]  # logistic, as in the pooled fit
        weights = np.exp(height - height.max())
        return np.asarray(weights / weights.sum())

    def _log_likelihood(self, rows: Ints) -> Floats:
        log_variance, own = self._own_variances(rows)
        priors = self.spread * np.exp(_LOG_SPREADS[0] + _STEP * np.arange(len(_LOG_SPREADS) + _WIDER[-1]))
        distance = (self.average[rows, None] - self._centres)[..., None, None]
        by_priors = _normal(distance, priors[:, None] + self._errors(rows, log_variance)[:, None, None])
        shares = zip(self._shares, _WIDER.tolist(), strict=True)
        by_means = sum(share * np.eye(len(_LOG_SPREADS), len(priors), at) for share, at in shares) @ by_priors
        by_noises = own[..., None, None] * _normal((log_variance[..., None] - _LOG_NOISES)[..., None], _UNEVENNESS**2)
        each = by_means.reshape(len(rows), -1, _OWN_NODES) @ by_noises.reshape(len(rows), _OWN_NODES, -1)
        return np.asarray(np.log(each + 1e-300).sum(axis=0).reshape(*by_means.shape[1:3], *by_noises.shape[2:]))

    @cached_property
    def _centres(self) -> Floats:
        averages = self.average[self.count > 0]
        middle = np.median(averages)
        return np.asarray(middle + _CENTRES * 1.86 * np.median(np.abs(averages - middle)) / np.sqrt(len(averages)))

    @cached_property
    def _shares(self) -> Floats:
        outlying = _OUTLIERS / max(len(self.count), 10)
        return np.array([1 - _WIDE_SHARE - outlying, _WIDE_SHARE, outlying])

    def _own_variances(self, rows: Ints) -> tuple[Floats, Floats]:
        """The log variances that each one's repeats leave open, relative to `noise`, and their likelihoods."""
        dof = np.where(self.squares[rows] > 0, self.count[rows] - 1, 0.0)[:, None]  # a tie is only rounding
        some = np.maximum(dof, 1)
        sample = np.log(np.where(dof > 0, self.squares[rows, None] / (some * self.noise), 1.0))
        low = np.where(dof > 0, -np.log1p(16 / some + np.sqrt(32 / some)), -12.0)
        high = np.where(dof > 0, 8 / some + np.sqrt(32 / some), 8.0)
        above = low + (high - low) * np.linspace(0, 1, _OWN_NODES)
        return sample + above, np.exp(-dof / 2 * (above + np.expm1(-above)))

    def _errors(self, rows: Ints, log_variance: Floats) -> Floats:
        return np.asarray(self.noise * np.exp(log_variance) / np.maximum(self.count[rows, None], 1))


def doubt_about(belief: Normal) -> UnevenNoise | None:
    """None unless everything is learnt from independent results, with some repeats and few ties."""
    pool, fit, tally = belief.pool, belief.pool.fit, belief.tally
    if not (pool.learns_prior and pool.learns_noise and fit[pooling.REPEATS]) or fit[pooling.NOISE_DOF] > _ALIKE:
        return None
    if belief.sharing.offsets[REPLICATIONS] or belief.given.stated_precision.any():
        return None
    averages = tally.average[tally.observed > 0]
    if len(averages) < _FEWEST or len(tally.observed) > _MOST:
        return None
    if len(np.unique(averages)) < _DISTINCT * len(averages) or not tally.squares[tally.observed > 2].all():
        return None  # many ties, as between ratings, would pass for a noise of zero
    return UnevenNoise(tally.observed, tally.average, tally.squares, fit[pooling.SPREAD], fit[pooling.NOISE])


def _normal(deviation: Floats, variance: Floats) -> Floats:
    """The density, up to a constant."""
    return np.asarray(np.exp(deviation**2 * (-0.5 / variance)) / np.sqrt(variance))


def _picked(weights: Floats, uniforms: Floats) -> Ints:
    """For each row of weights, the columns at which that row of `uniforms` falls."""
    ends, rows = np.cumsum(weights + 1e-300, axis=1), np.arange(len(weights))[:, None]
    places = np.searchsorted((ends / ends[:, -1:] + rows).ravel(), uniforms + rows) - rows * weights.shape[1]
    return np.asarray(places.clip(0, weights.shape[1] - 1))
