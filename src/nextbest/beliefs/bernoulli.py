"""Binary outcomes. The chance of a 1 is Beta(total, strength − total)."""

import math
from typing import NamedTuple

import numpy as np

from nextbest.beliefs.conjugate_model import Outcome
from nextbest.numerics.arrays import Floats
from nextbest.numerics.jit import record
from nextbest.numerics.special import log_beta
from nextbest.numerics.stream import Stream


@record
class Bernoulli(NamedTuple):
    linear: float = 1.0
    quadratic: float = -1.0

    def rough_mean(self, total: float, observations: float) -> float:
        return (total + 0.5) / (observations + 1.0)

    def log_normaliser(self, strength: float, total: float) -> float:
        return log_beta(total, strength - total)

    def log_crossing(self, strength: float, total: float, bar: float, observations: float) -> float:
        if total > bar * strength:  # falling below the bar is the share of zeros rising above its mirror image
            total, bar = strength - total, 1.0 - bar
        zeros, after = strength - total, strength + observations
        ones = math.floor(bar * after - total + 1e-9) + 1.0
        if ones > observations:
            return -math.inf
        first = log_beta(total + ones, zeros + observations - ones) - log_beta(total, zeros)
        first -= log_beta(ones + 1.0, observations - ones + 1.0) + math.log(observations + 1.0)
        mass, gain = 1.0, 0.0  # beta-binomial masses, relative to the first that crosses
        while mass > 1e-18 * gain:
            gain += mass * ((total + ones) / after - bar)
            if ones >= observations:
                break
            mass *= (observations - ones) * (total + ones) / ((ones + 1.0) * (zeros + observations - ones - 1.0))
            ones += 1.0
        return first + math.log(gain)

    def draw_mean(self, stream: Stream, strength: float, total: float) -> float:
        ones = stream.gamma(total)
        return ones / (ones + stream.gamma(strength - total))


def _cdf(strength: Floats, total: Floats, x: Floats) -> Floats:
    from scipy import special

    return np.asarray(special.betainc(total, strength - total, np.minimum(x, 1.0)))


def _quantile(strength: Floats, total: Floats, probability: Floats) -> Floats:
    from scipy import special

    return np.asarray(special.betaincinv(total, strength - total, probability))


BINARY = Outcome(Bernoulli(), lambda value: value in (0.0, 1.0), "0 or 1", _cdf, _quantile)
