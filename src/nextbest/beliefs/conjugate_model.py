"""Makes conjugate beliefs from what the user gave, and summarises them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nextbest.beliefs.conjugate import RATIO_SD, Conjugate, Family
from nextbest.beliefs.marginals import Marginals, averaged_over_fits
from nextbest.beliefs.tally import new_tally
from nextbest.numerics.arrays import Flags, Floats


@dataclass(frozen=True)
class Outcome:
    """One family: its kernels, the results it allows, and its posterior by strength and total."""

    family: Family
    allows: Callable[[float], bool]
    allowed: str
    cdf: Callable[[Floats, Floats, Floats], Floats]
    quantile: Callable[[Floats, Floats, Floats], Floats]

    def parameters(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        """The strength and total of the conjugate distribution with these moments."""
        strength = mean * (self.family.linear + self.family.quadratic * mean) / variance + self.family.quadratic
        return strength, strength * mean


@dataclass(frozen=True)
class ConjugateModel:
    """The prior is in the outcome's own units and sign. Without one, it is learnt."""

    size: int
    outcome: Outcome
    sign: float
    prior_strength: Floats | None = None
    prior_total: Floats | None = None
    learns_noise: bool = False
    learns_sharing: bool = False

    @property
    def exact(self) -> Flags:
        return np.zeros(self.size, np.bool_)

    @property
    def learns_prior(self) -> bool:
        return self.prior_strength is None

    def belief(self, pooled: bool = True) -> Conjugate:
        """Always pooled: with discrete outcomes, sample variances of 0 are too common to do without a prior."""
        size = self.size
        return Conjugate(
            mean=np.zeros(size),
            variance=np.zeros(size),
            noise=np.zeros(size),
            dof=np.full(size, np.inf),
            tally=new_tally(size),
            skew=np.array([self.sign * (self.outcome.family.quadratic >= 0)]),
            family=self.outcome.family,
            sign=self.sign,
            sums=np.zeros(size),
            prior_strength=np.zeros(size) if self.prior_strength is None else self.prior_strength,
            prior_total=np.zeros(size) if self.prior_total is None else self.prior_total,
            learns_prior=self.learns_prior,
            fit=np.zeros(RATIO_SD + 1),
        )

    def posterior(self, belief: Conjugate) -> Marginals:
        mean, own, common = averaged_over_fits(belief)
        observed = belief.tally.observed
        if self.learns_prior:
            pull = belief.prior_strength / (belief.prior_strength + observed)
            common += pull**2 * belief.noise / (pull @ observed + 1.0)
        has_scale = bool(self.outcome.family.quadratic < 0 or observed.any() or not self.learns_prior)
        return Marginals(self, mean, own, common, belief.dof, has_scale)

    def covariance(self, belief: Conjugate) -> Floats:
        return np.diag(belief.variance)

    def cdf(self, mean: Floats, variance: Floats, dof: Floats, x: Floats) -> Floats:
        below = self.outcome.cdf(*self._matched(mean, variance), np.maximum(self.sign * x, 1e-300))
        return below if self.sign > 0 else 1.0 - below

    def quantile(self, mean: Floats, variance: Floats, dof: Floats, probability: Floats) -> Floats:
        below = probability if self.sign > 0 else 1.0 - probability
        return self.sign * self.outcome.quantile(*self._matched(mean, variance), below)

    def _matched(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        strength = np.maximum(self.outcome.parameters(self.sign * mean, variance)[0], 1e-3)
        return strength, strength * self.sign * mean
