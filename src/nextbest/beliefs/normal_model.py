"""Makes independent normal beliefs from what the user gave, and summarises them."""

from dataclasses import dataclass

import numpy as np

from nextbest.beliefs import pooling
from nextbest.beliefs.marginals import Marginals, Student, averaged_over_fits
from nextbest.beliefs.normal import Given, Normal
from nextbest.beliefs.sharing import new_sharing
from nextbest.beliefs.tail import FEWEST_FOR_TAIL, Tail
from nextbest.beliefs.tally import new_tally
from nextbest.beliefs.uneven import doubt_about
from nextbest.numerics.arrays import Flags, Floats
from nextbest.numerics.jit import kernel

_REPEATS_OF_A_GUESS = 5  # before the size of identical results is taken as a scale
_REPEATS_OF_A_CONSTANT = 30  # before they are taken to have no noise
_VAGUE = 0.15  # of the prior's variance


@dataclass(frozen=True)
class NormalModel:
    """What is None is learnt."""

    size: int
    prior_mean: Floats | None = None
    prior_variance: Floats | None = None
    noise: Floats | None = None

    @property
    def exact(self) -> Flags:
        return np.zeros(self.size, np.bool_) if self.noise is None else np.asarray(self.noise == 0)

    @property
    def learns_prior(self) -> bool:
        return self.prior_mean is None

    @property
    def learns_sharing(self) -> bool:
        """An exact alternative is a fixed number to compare with, where shared noise does not cancel."""
        return not self.exact.any()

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
        has_scale = bool(
            fit[pooling.HAS_SCALE]
            or not self.learns_prior
            or not own.any()
            or fit[pooling.REPEATS] >= _REPEATS_OF_A_GUESS
        )
        common_dof = replications - 1 if replications else np.inf
        tail, rival = self._tail(belief), doubt_about(belief)
        return Marginals(Student(), mean, own, common, belief.dof, has_scale, common_dof, tail, rival=rival)

    def _tail(self, belief: Normal) -> Tail | None:
        fit = belief.pool.fit
        if not self.learns_prior or fit[pooling.ROWS] < FEWEST_FOR_TAIL or not fit[pooling.HAS_SCALE]:
            return None
        average, error = np.empty((2, self.size))
        _fill_evidence(belief, average, error)
        vague = belief.variance > _VAGUE * belief.prior_variance
        return Tail(fit[pooling.CENTRE], np.sqrt(fit[pooling.SPREAD]), average, error, vague)

    def covariance(self, belief: Normal) -> Floats:
        return np.diag(belief.variance)


@kernel
def _fill_evidence(belief: Normal, average: Floats, error: Floats) -> None:
    for alternative in range(len(average)):
        average[alternative], precision = belief.evidence(alternative, belief.own_noise[alternative])
        error[alternative] = 1.0 / precision if precision else np.inf
