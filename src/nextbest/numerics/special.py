"""Tails and loss functions of the normal, Student and beta distributions.

Values of information underflow after a few dozen observations, so everything here is in logarithms.
A `dof` of infinity means the normal distribution.
"""

import math

from nextbest.numerics.jit import kernel

_LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)
_SERIES_FROM = 12.0  # the definition of the loss cancels badly beyond this, and its series has converged
_NORMAL_FROM = 1e7  # degrees of freedom at which the continued fraction is less exact than the normal tail


@kernel
def log_add(first: float, second: float) -> float:
    """log(exp(first) + exp(second))."""
    high = max(first, second)
    return high if math.isinf(high) else high + math.log1p(math.exp(min(first, second) - high))


@kernel
def log_subtract(first: float, second: float) -> float:
    """log(exp(first) − exp(second)), or −∞ when that is not positive."""
    return first + math.log(-math.expm1(second - first)) if first > second else -math.inf


@kernel
def log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


@kernel
def _beta_fraction(a: float, b: float, x: float) -> float:
    """The continued fraction of the incomplete beta function, by Lentz's method. Quick for x < (a+1)/(a+b+2)."""
    above = 1.0
    below = 1.0 / (1.0 - (a + b) * x / (a + 1.0))
    fraction = below
    for step in range(1, 100_000):
        term = step * (b - step) * x / ((a + 2 * step - 1) * (a + 2 * step))
        below = 1.0 / (1.0 + term * below)
        above = 1.0 + term / above
        fraction *= above * below
        term = -(a + step) * (a + b + step) * x / ((a + 2 * step) * (a + 2 * step + 1))
        below = 1.0 / (1.0 + term * below)
        above = 1.0 + term / above
        fraction *= above * below
        if abs(above * below - 1.0) < 1e-14:
            break
    return fraction


@kernel
def log_incomplete_beta(a: float, b: float, x: float) -> float:
    """log I_x(a, b): the probability that a Beta(a, b) variable is below x."""
    if x <= 0.0 or x >= 1.0:
        return -math.inf if x <= 0.0 else 0.0
    front = a * math.log(x) + b * math.log1p(-x) - log_beta(a, b)
    if x < (a + 1.0) / (a + b + 2.0):
        return front + math.log(_beta_fraction(a, b, x) / a)
    return math.log1p(-math.exp(front) * _beta_fraction(b, a, 1.0 - x) / b)


@kernel
def log_density(z: float, dof: float) -> float:
    """The log density of Student's distribution."""
    if math.isinf(dof):
        return -0.5 * z * z - _LOG_ROOT_TWO_PI
    if dof < 40.0:
        constant = math.lgamma(0.5 * (dof + 1.0)) - math.lgamma(0.5 * dof) - 0.5 * math.log(0.5 * dof)
    else:  # the two log-gammas would cancel
        small = 1.0 / (dof * dof)
        constant = (-0.25 + small * (1.0 / 24.0 + small * (-0.05 + small * 17.0 / 112.0))) / dof
    return constant - _LOG_ROOT_TWO_PI - 0.5 * (dof + 1.0) * math.log1p(z * z / dof)


@kernel
def _tail(z: float, dof: float, density: float) -> float:
    """P(T > z) for z ≥ 0, given the density at z."""
    square = z * z
    if square * (dof + 2.0) > 3.0 * dof:
        return density * z / dof * _beta_fraction(0.5 * dof, 0.5, dof / (dof + square))
    return 0.5 - density * z * _beta_fraction(0.5, 0.5 * dof, square / (dof + square))


@kernel
def student_cdf(z: float, dof: float) -> float:
    tail = _tail(abs(z), dof, math.exp(log_density(z, dof)))
    return tail if z < 0.0 else 1.0 - tail


@kernel
def _log_far_loss(z: float, dof: float) -> float:
    square = z * z
    if math.isinf(square):
        return -math.inf
    inverse = 1.0 / dof
    term = 1.0 / ((1.0 + 2.0 * inverse) * square)
    total = inverse / (1.0 - inverse) + term
    for step in range(1, 20):
        term *= -(2 * step + 1) / ((1.0 + (2 * step + 2) * inverse) * square)
        total += term
        if abs(term) < 1e-15 * total:
            break
    return log_density(z, dof) + math.log1p(inverse * square) + math.log(total)


@kernel
def log_normal_loss(z: float) -> float:
    """log E(Z − z)⁺ for z ≥ 0."""
    if z >= _SERIES_FROM:
        return _log_far_loss(z, math.inf)
    return math.log(math.exp(-0.5 * z * z - _LOG_ROOT_TWO_PI) - 0.5 * z * math.erfc(z / math.sqrt(2.0)))


@kernel
def log_loss(z: float, dof: float) -> float:
    """log E(T − z)⁺ for z ≥ 0 and dof > 1."""
    if z >= _SERIES_FROM:
        return _log_far_loss(z, dof)
    if dof > _NORMAL_FROM:
        return log_normal_loss(z)
    density = math.exp(log_density(z, dof))
    return math.log((dof + z * z) / (dof - 1.0) * density - z * _tail(z, dof, density))


@kernel
def log_overshoot(gap: float, scale: float, dof: float) -> float:
    """log E(scale·T − gap)⁺ for gap ≥ 0: what is gained when an estimate that may move by `scale` crosses a gap."""
    return math.log(scale) + log_loss(gap / scale, dof) if scale > 0.0 else -math.inf
