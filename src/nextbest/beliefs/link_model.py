"""Makes log-normal beliefs about times, and summarises them."""

from dataclasses import dataclass

import numpy as np

from nextbest.beliefs.link_fit import CENTRE_VARIANCE, SPREAD, new_timings
from nextbest.beliefs.link_times import LinkTimes
from nextbest.beliefs.marginals import Marginals
from nextbest.beliefs.normal import Given
from nextbest.beliefs.tally import new_tally
from nextbest.numerics.arrays import Flags, Floats


class LogNormal:
    """Mirrored where the mean is negative."""

    def cdf(self, mean: Floats, variance: Floats, dof: Floats, x: Floats) -> Floats:
        from scipy import special

        sd = _log_sd(mean, variance)
        return np.asarray(special.ndtr(np.sign(mean) * (np.log(np.maximum(x / mean, 1e-300)) / sd + sd / 2)))

    def quantile(self, mean: Floats, variance: Floats, dof: Floats, probability: Floats) -> Floats:
        from scipy import special

        sd = _log_sd(mean, variance)
        return np.asarray(mean * np.exp(sd * (np.sign(mean) * special.ndtri(probability) - sd / 2)))


def _log_sd(mean: Floats, variance: Floats) -> Floats:
    return np.asarray(np.sqrt(np.log1p(variance / np.where(mean, mean, 1.0) ** 2)))


@dataclass(frozen=True)
class LinkModel:
    size: int
    sign: float
    nominal: Floats | None  # without it, all links are alike beforehand
    noise: Floats | None
    learns_prior: bool = False  # it needs no first stage
    learns_sharing: bool = False

    @property
    def exact(self) -> Flags:
        return np.zeros(self.size, np.bool_) if self.noise is None else np.asarray(self.noise == 0)

    @property
    def learns_noise(self) -> bool:
        return self.noise is None

    def belief(self, pooled: bool = True) -> LinkTimes:
        size = self.size
        mean, variance, noise, precision, average = np.zeros((5, size))
        nominal = np.ones(size) if self.nominal is None else self.nominal
        given = Given(
            nominal, np.zeros(0), np.full(size, np.nan) if self.noise is None else self.noise, precision, average
        )
        timings = new_timings(size, self.sign, self.nominal is not None)
        return LinkTimes(
            mean, variance, noise, np.full(size, np.inf), new_tally(size), np.zeros(1), given, timings, self.sign
        )

    def posterior(self, belief: LinkTimes) -> Marginals:
        """Doubt about the bias is common to all links, as far as their own results have not settled them."""
        fit = belief.timings.fit
        prior = fit[SPREAD] + fit[CENTRE_VARIANCE]
        common = belief.variance * np.minimum(_log_sd(belief.mean, belief.variance) ** 2 / prior, 1.0)
        common *= fit[CENTRE_VARIANCE] / prior
        has_scale = self.nominal is not None or bool(belief.timings.extent[0])
        return Marginals(LogNormal(), belief.mean, belief.variance - common, common, belief.dof, has_scale)

    def covariance(self, belief: LinkTimes) -> Floats:
        return np.diag(belief.variance)
