"""The knowledge gradient of a normal or Student belief about one value."""

import math

from nextbest.numerics.jit import kernel
from nextbest.numerics.special import log_overshoot


@kernel
def normal_log_gain(gap: float, variance: float, noise: float, dof: float, observations: float) -> float:
    return log_overshoot(gap, variance / math.sqrt(variance + noise / observations), dof) if variance else -math.inf


@kernel
def best_run(gap: float, variance: float, noise: float, most: float) -> float:
    """Frazier and Powell's lower bound on the number of observations that gains most per observation."""
    ratio = gap * gap / variance
    run = noise / (4.0 * variance) * (ratio - 1.0 + math.sqrt(ratio * ratio + 6.0 * ratio + 1.0))
    return min(run, most) if run > 1.0 and most > 1.0 else 1.0


@kernel
def normal_log_rate(gap: float, variance: float, noise: float, most: float) -> float:
    if not variance or math.isinf(gap):
        return -math.inf
    run = best_run(gap, variance, noise, most)
    return normal_log_gain(gap, variance, noise, math.inf, run) - math.log(run)
