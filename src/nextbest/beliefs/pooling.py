"""What real-valued alternatives teach about each other: the prior of their means, and the typical noise.

True means are spread around a common centre, and noise variances around a typical one, each with heavier tails than
the normal. Given how far out each alternative seems to be, one unknown remains: the ratio of spread to noise.
"""

import math
from typing import NamedTuple

import numpy as np

from nextbest.beliefs.tally import Tally
from nextbest.numerics.arrays import Floats
from nextbest.numerics.jit import kernel, record

# Positions in `Pool.fit`.
CENTRE, CENTRE_VARIANCE, SPREAD = range(3)  # of the true means
NOISE, NOISE_DOF, NOISE_DOF_USED, OWN_FRACTION = range(3, 7)  # the last is of a given noise that is not shared
RATIO, RATIO_SD, HAS_SCALE = range(7, 10)
IS_WEIGHTED = 10  # whether the rows allow for how far out each alternative seems to be
ORIGIN, UNIT, ROWS, SQUARES, REPEATS = range(11, 16)  # of the data

# Policies double the learnt spread: too narrow a prior hides the best, while too wide a one costs little.
CAUTION = 2.0
PRIOR_DOF = 8.0

_USUAL_LOG_NOISE_VARIANCE = 0.4  # between alternatives, before the data say; about 6 degrees of freedom
_USUAL_WORTH = 3.0  # in alternatives whose noise is known


@kernel
def log_ratio_prior(log_ratio: float) -> float:
    """Uniform in how far one observation is shrunk towards the centre."""
    return -abs(log_ratio) - 2.0 * math.log1p(math.exp(-abs(log_ratio)))


@record
class Pool(NamedTuple):
    """One row per measured alternative: its average, which is normal with variance A·prior + B·error.

    The rows are in units of the data's own spread, from the data's own middle. A is learnt if the prior is, and B if
    the noise is.
    """

    learns_prior: bool
    learns_noise: bool
    value: Floats
    prior: Floats
    error: Floats
    fit: Floats

    def height(self, at: float) -> float:
        """The log posterior density of the log ratio. Leaves the centre, spread and noise that go with it in `fit`."""
        fit = self.fit
        ratio = math.exp(at)
        of_prior, of_error = (ratio, 1.0) if self.learns_prior else (1.0, ratio)
        weights = weighted = misfit = log_determinant = shares = 0.0
        determinant = 1.0
        for row in range(int(fit[ROWS])):
            variance = of_prior * self.prior[row] + of_error * self.error[row]
            weight = 1.0 / variance
            shares += (of_prior * self.prior[row] * weight) ** 2
            weights += weight
            weighted += weight * self.value[row]
            misfit += weight * self.value[row] ** 2
            determinant *= variance
            if not 1e-150 < determinant < 1e150:  # one logarithm serves many rows
                log_determinant += math.log(determinant)
                determinant = 1.0
        height = log_ratio_prior(at) - 0.5 * (log_determinant + math.log(determinant))
        # Taking each row's prior as known loses about (1 − share²) / 2 dof of its log likelihood. Left out, that alone
        # would make single results look nearly exact.
        height -= fit[IS_WEIGHTED] * shares / (2.0 * PRIOR_DOF)
        if not self.learns_prior:
            fit[NOISE] = ratio * fit[UNIT] ** 2
            return float(height - 0.5 * (misfit + fit[REPEATS] * at + fit[SQUARES] / ratio))
        misfit = max(misfit - weighted * weighted / weights, 0.0)
        scale = fit[UNIT] ** 2
        if self.learns_noise and fit[HAS_SCALE]:
            dof = fit[ROWS] + fit[REPEATS] - 1.0
            misfit += fit[SQUARES]
            scale *= misfit / dof
            misfit = dof * math.log(misfit)
        fit[CENTRE] = fit[ORIGIN] + fit[UNIT] * weighted / weights
        fit[CENTRE_VARIANCE] = scale / weights
        fit[SPREAD], fit[NOISE] = ratio * scale, scale
        return float(height - 0.5 * (misfit + math.log(weights)))


def new_pool(size: int, learns_prior: bool, learns_noise: bool) -> Pool:
    return Pool(learns_prior, learns_noise, np.zeros(size), np.zeros(size), np.zeros(size), np.zeros(REPEATS + 1))


@kernel
def noise_dof(tally: Tally) -> float:
    """How alike the alternatives' noise variances are, as the degrees of freedom of their common prior.

    The moments of the log sample variances, less what sampling explains (Smyth 2004).
    """
    rows = weights = weighted = squares = sampling = 0.0
    first = math.nan
    for alternative in range(len(tally.observed)):
        half = 0.5 * (tally.observed[alternative] - 1.0)
        if half >= 1.0 and tally.squares[alternative] > 0.0:
            log_variance = math.log(tally.squares[alternative] / half) + 0.5 / half + 1.0 / (12.0 * half**2)
            first = log_variance if math.isnan(first) else first
            error = 1.0 / half + 0.5 / half**2 + 1.0 / (6.0 * half**3)
            weight = (1.0 + error / _USUAL_LOG_NOISE_VARIANCE) ** -2
            rows += 1.0
            weights += weight
            weighted += weight * (log_variance - first)
            squares += weight * (log_variance - first) ** 2
            sampling += weight * error
    excess = 0.0
    if rows > 1.0:
        excess = squares - weighted * weighted / weights - sampling * (1.0 - 1.0 / rows)
        weights *= 1.0 - 1.0 / rows
    else:
        weights = 0.0
    between = max((excess + _USUAL_WORTH * _USUAL_LOG_NOISE_VARIANCE) / (weights + _USUAL_WORTH), 0.05)
    return max((1.0 + math.sqrt(1.0 + 2.0 * between)) / between, 2.0)
