"""The chance that a barely measured alternative is truly excellent.

In a large field the odds hang on this, and it hangs on the far tail of the prior, which a bell curve fitted to the bulk
gets badly wrong in either direction. So here the prior is a mixture of half-normals of many widths on each side of the
centre, with weights fitted by maximum likelihood, as in adaptive shrinkage (Stephens 2017).
"""

from dataclasses import dataclass

import numpy as np

from nextbest.numerics.arrays import Flags, Floats
from nextbest.numerics.bins import alike

FEWEST_FOR_TAIL = 50

_WIDTHS = np.array([0.3, 0.6, 1.0, 1.4, 2.0, 3.0, 6.0])  # in standard deviations of the bell curve
_USUAL = np.array([0.05, 0.15, 0.6, 0.17, 0.027, 0.0029, 0.0001]) / 2
_USUAL_WORTH = 10.0  # in alternatives
_ROUNDS = 60


@dataclass(frozen=True)
class Tail:
    centre: float
    sd: float
    average: Floats
    error: Floats  # the variance of each average; infinite without one
    vague: Flags  # the alternatives whose posterior still owes much to the prior

    def above(self, level: float) -> Floats:
        """Each alternative's posterior probability of exceeding a level above the centre."""
        from scipy.special import log_ndtr

        error = np.clip(self.error / self.sd**2, 1e-6, 1e6)
        average = np.where(np.isfinite(self.error), self.average - self.centre, 0.0) / self.sd
        group = alike(average, np.minimum(error, 4.0), np.tanh(np.log(error) / 4))
        count = np.bincount(group)
        average, error = ((np.bincount(group, values) / count)[:, None] for values in (average, error))
        total = _WIDTHS**2 + error
        mean, sd = average * _WIDTHS**2 / total, _WIDTHS * np.sqrt(error / total)
        whole = -0.5 * (average**2 / total + np.log(total))
        halves = np.hstack([whole + log_ndtr(mean / sd), whole + log_ndtr(-mean / sd)])
        peak = halves.max(axis=1, keepdims=True)
        likelihood, weights = np.exp(halves - peak), np.tile(_USUAL, 2)
        for _ in range(_ROUNDS):
            weights = weights * (count / (likelihood @ weights) @ likelihood) + _USUAL_WORTH * np.tile(_USUAL, 2)
            weights /= weights.sum()
        beyond = np.exp(whole + log_ndtr((mean - (level - self.centre) / self.sd) / sd) - peak)
        return np.asarray((beyond @ weights[: len(_WIDTHS)] / (likelihood @ weights))[group])
