"""Makes independent normal beliefs from what the user gave, and summarises them."""

from dataclasses import dataclass

import numpy as np

from nextbest.beliefs import pooling
from nextbest.beliefs.marginals import Marginals, Student, averaged_over_fits
from nextbest.beliefs.normal import Given, Normal
from nextbest.beliefs.sharing import new_sharing
from nextbest.beliefs.tally import new_tally
from nextbest.numerics.arrays import Flags, Floats

_REPEATS_OF_A_CONSTANT = 5  # before identical results are taken to have no noise


@dataclass(frozen=True)
class NormalModel:
    """What is None is learnt."""

    size: int
    prior_mean: Floats | None = None
    prior_variance: Floats | None = None
    noise: Floats | None = None
    learns_sharing: bool = True

    @property
    def exact(self) -> Flags:
        return np.zeros(self.size, np.bool_) if self.noise is None else np.asarray(self.noise == 0)

    @property
    def learns_prior(self) -> bool:
        return self.prior_mean is None

    @property
    def learns_noise(self) -> bool:
        return self.noise is None

    def belief(self, pooled: bool = True) -> Normal:
        size = self.size
        given = Given(
            prior_mean=np.zeros(size) if self.prior_mean is None else self.prior_mean,
            prior_variance=np.full(size, np.inf) if self.prior_variance is None else self.prior_variance,
            noise=np.zeros(size) if self.noise is None else self.noise,
            stated_precision=np.zeros(size),
            stated_average=np.zeros(size),
        )
        mean, variance, noise, dof, own_noise, prior_variance = np.zeros((6, size))
        pool = pooling.new_pool(size, self.learns_prior, self.learns_noise)
        return Normal(
            mean,
            variance,
            noise,
            dof,
            own_noise,
            prior_variance,
            new_tally(size),
            given,
            pool,
            new_sharing(size),
            np.zeros(1),
            pooled,
        )

    def posterior(self, belief: Normal) -> Marginals:
        belief.tally.unseen[:] = 0
        mean, own, common = averaged_over_fits(belief)
        fit = belief.pool.fit
        if self.learns_prior:
            common += (belief.variance / belief.prior_variance) ** 2 * fit[pooling.CENTRE_VARIANCE]
        shared_variance, replications = belief.sharing.offsets.tolist()
        if replications:
            common += np.where(own > 0, belief.sharing.loading**2 * shared_variance / replications, 0.0)
        measured = belief.tally.taken > 0
        is_constant = (
            self.learns_noise and not fit[pooling.HAS_SCALE] and fit[pooling.REPEATS] >= _REPEATS_OF_A_CONSTANT
        )
        if is_constant:
            own[measured] = common[measured] = 0.0
        has_scale = bool(fit[pooling.HAS_SCALE] or not self.learns_prior or not own.any() or is_constant)
        return Marginals(
            Student(), mean, own, common, belief.dof, has_scale, replications - 1 if replications else np.inf
        )

    def covariance(self, belief: Normal) -> Floats:
        return np.diag(belief.variance)
