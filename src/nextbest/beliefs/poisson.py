"""Counts. The mean count is Gamma(shape total, rate strength)."""

import math
from typing import NamedTuple

import numpy as np

from nextbest.beliefs.conjugate_model import Outcome
from nextbest.numerics.arrays import Floats
from nextbest.numerics.jit import record
from nextbest.numerics.special import log_incomplete_beta, log_subtract
from nextbest.numerics.stream import Stream


@record
class Poisson(NamedTuple):
    linear: float = 1.0
    quadratic: float = 0.0

    def rough_mean(self, total: float, observations: float) -> float:
        return (total + 0.5) / observations if observations else 1.0

    def log_normaliser(self, strength: float, total: float) -> float:
        return math.lgamma(total) - total * math.log(strength)

    def log_crossing(self, strength: float, total: float, bar: float, observations: float) -> float:
        """From the negative binomial distribution of the new counts, whose cdf is an incomplete beta function."""
        after = strength + observations
        crossing = math.floor(bar * after - total + 1e-9) + 1.0  # the smallest sum that ends above the bar
        log_mean, log_bar = math.log(total / strength), math.log(bar)
        if total <= bar * strength:
            new = observations / after
            above = log_mean + log_incomplete_beta(crossing, total + 1.0, new)
            return log_subtract(above, log_bar + log_incomplete_beta(crossing, total, new))
        if bar * after <= total + 1e-9:
            return -math.inf
        old = strength / after
        below = log_bar + log_incomplete_beta(total, crossing, old)
        return log_subtract(below, log_mean + log_incomplete_beta(total + 1.0, crossing, old))

    def draw_mean(self, stream: Stream, strength: float, total: float) -> float:
        return stream.gamma(total) / strength


def _cdf(strength: Floats, total: Floats, x: Floats) -> Floats:
    from scipy import special

    return np.asarray(special.gammainc(total, strength * x))


def _quantile(strength: Floats, total: Floats, probability: Floats) -> Floats:
    from scipy import special

    return np.asarray(special.gammaincinv(total, probability) / strength)


COUNT = Outcome(Poisson(), lambda value: value >= 0 and value.is_integer(), "a whole number from 0", _cdf, _quantile)
