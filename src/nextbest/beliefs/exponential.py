"""Durations. The rate, one over the mean duration, is Gamma(shape strength + 1, rate total)."""

import math
from typing import NamedTuple

import numpy as np

from nextbest.beliefs.conjugate_model import Outcome
from nextbest.numerics.arrays import Floats
from nextbest.numerics.jit import record
from nextbest.numerics.special import log_incomplete_beta, log_subtract
from nextbest.numerics.stream import Stream


@record
class Exponential(NamedTuple):
    linear: float = 0.0
    quadratic: float = 1.0

    def rough_mean(self, total: float, observations: float) -> float:
        return total / observations if total else 1.0

    def log_normaliser(self, strength: float, total: float) -> float:
        return math.lgamma(strength + 1.0) - (strength + 1.0) * math.log(total)

    def log_crossing(self, strength: float, total: float, bar: float, observations: float) -> float:
        """The old total's share of the new one is Beta(strength + 1, observations)."""
        share = total / ((strength + observations) * bar)  # at which the new mean meets the bar
        log_mean, log_bar = math.log(total / strength), math.log(bar)
        if total <= bar * strength:
            above = log_mean + log_incomplete_beta(strength, observations, share)
            return log_subtract(above, log_bar + log_incomplete_beta(strength + 1.0, observations, share))
        below = log_bar + log_incomplete_beta(observations, strength + 1.0, 1.0 - share)
        return log_subtract(below, log_mean + log_incomplete_beta(observations, strength, 1.0 - share))

    def draw_mean(self, stream: Stream, strength: float, total: float) -> float:
        return total / stream.gamma(strength + 1.0)


def _cdf(strength: Floats, total: Floats, x: Floats) -> Floats:
    from scipy import special

    return np.asarray(special.gammaincc(strength + 1.0, total / np.maximum(x, 1e-200 * total)))


def _quantile(strength: Floats, total: Floats, probability: Floats) -> Floats:
    from scipy import special

    return np.asarray(total / special.gammainccinv(strength + 1.0, probability))


DURATION = Outcome(Exponential(), lambda value: value >= 0, "0 or more", _cdf, _quantile)
