"""The scale on which features act: logs of counts and durations, and log odds of chances.

On the outcome's own scale, a high mean is also a less certain one, which a Gaussian process cannot express.
"""

from dataclasses import dataclass

import numpy as np

from nextbest.beliefs.conjugate import Family
from nextbest.beliefs.marginals import HERMITE_POINTS, HERMITE_WEIGHTS
from nextbest.numerics.arrays import Floats

_FARTHEST_ODDS = 25.0  # in logs, beyond which a chance would round to 1
_SHORTEST = 0.01  # of its estimate: a duration of 0 was rounded, and has no log


@dataclass(frozen=True)
class Link:
    """Values on both scales are oriented so that larger is better."""

    family: Family
    sign: float

    @property
    def _is_binary(self) -> bool:
        return self.family.quadratic < 0

    def noise(self, mean: Floats) -> Floats:
        """The variance of one result."""
        return np.asarray(self.sign * mean * self.family.linear + self.family.quadratic * mean**2)

    def straightened(self, average: Floats, count: Floats, estimate: Floats, own: Floats) -> tuple[Floats, Floats]:
        """An average of `count` results, and one result's variance, on the linked scale.

        The log of a duration errs in a known way, whatever its mean. Others take the tangent at an `estimate` of it,
        less the bias that comes of the estimate following the average by the share `own`.
        """
        from scipy import special

        at = self.sign * estimate
        if self.family.quadratic > 0:
            logs = np.log(np.maximum(self.sign * average * count, _SHORTEST * at)) - special.digamma(count)
            return self.sign * logs, count * special.polygamma(1, count)
        linked, slope = (special.logit(at), 1 / (at * (1 - at))) if self._is_binary else (np.log(at), 1 / at)
        linked -= own**2 * slope * (self.family.linear / 2 + self.family.quadratic * at) / count
        return self.sign * linked + slope * (average - estimate), self.noise(estimate) * slope**2

    def moments(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        """On the outcome's scale, of a value that is normal on the linked one.

        Three points serve better than exact log-normal moments, which are ruled by tails that no data support.
        """
        linked = self.sign * mean + HERMITE_POINTS[:, None] * np.sqrt(variance)
        values = 1 / (1 + np.exp(-linked.clip(-_FARTHEST_ODDS, _FARTHEST_ODDS))) if self._is_binary else np.exp(linked)
        centre = HERMITE_WEIGHTS @ values
        return self.sign * centre, np.maximum(HERMITE_WEIGHTS @ (values - centre) ** 2, (1e-9 * centre) ** 2)
