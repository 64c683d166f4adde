"""Closed and asymptotic forms of the regret, in canonical units. The bounds may be infinite."""

import math

from nextbest.numerics.jit import kernel

_EXACT_TERMS = 4
_GAUSS_NODES = (0.1127016653792583, 0.5, 0.8872983346207417)
_GAUSS_WEIGHTS = (5 / 18, 8 / 18, 5 / 18)


@kernel
def _tail(z: float) -> float:
    return 0.5 * math.erfc(z / math.sqrt(2.0))


@kernel
def _squared_excess(z: float) -> float:
    """E max(Z − z, 0)², for z ≥ 0."""
    if z > 9.0:
        return 0.0
    return (1.0 + z * z) * _tail(z) - z * math.exp(-0.5 * z * z) / math.sqrt(2.0 * math.pi)


@kernel
def myopic_regret(mean: float, variance: float, low: float, high: float) -> float:
    """The regret of one period at the best known input, against knowing the peak."""
    if variance <= 0.0:
        return 0.0
    sd = math.sqrt(variance)
    below, above = _squared_excess(abs(mean - low) / sd), _squared_excess(abs(mean - high) / sd)
    return variance * (1.0 - below - above if low <= mean <= high else abs(above - below))


@kernel
def regret_after(mean: float, precision: float, gain: float, low: float, high: float) -> float:
    """The myopic regret to expect once the precision has risen by `gain`."""
    left = 1.0 / (precision + gain)
    if math.isinf(low) and math.isinf(high):
        return left
    if gain > 1e3 * precision:
        # The difference below would cancel. Its derivative in the variance is the chance of a peak within the bounds.
        sd = math.sqrt(1.0 / precision - 0.5 * left)
        return left * (_tail((low - mean) / sd) - _tail((high - mean) / sd))
    return myopic_regret(mean, 1.0 / precision, low, high) - myopic_regret(mean, gain * left / precision, low, high)


@kernel
def steady_regret(mean: float, precision: float, gain: float, periods: int, low: float, high: float) -> float:
    """The regret over `periods` that follow a `gain` in precision, if each teaches as much as today's best input does.

    This is the limit for a sharp belief or a distant peak, where the best input hardly moves relative to its size.
    """
    rate = min(max(mean, low), high) ** 2
    total = 0.0
    for period in range(min(periods, _EXACT_TERMS)):
        total += regret_after(mean, precision, gain + period * rate, low, high)
    if periods <= _EXACT_TERMS:
        return total
    # The other terms are an integral, whose integrand is flat in log precision when there are no bounds.
    gain += (_EXACT_TERMS - 0.5) * rate
    rest, start = periods - _EXACT_TERMS, precision + gain
    growth = max(rest * rate / start, 1e-100)
    span = math.log1p(growth)
    for node in range(3):
        rise = math.expm1(span * _GAUSS_NODES[node])
        weight = _GAUSS_WEIGHTS[node] * (1.0 + rise) * rest * span / growth
        total += weight * regret_after(mean, precision, gain + start * rise, low, high)
    return total


@kernel
def extra_loss(mean: float, choice: float, low: float, high: float) -> float:
    """What an input loses in its own period against the best known one, free of cancellation for a distant mean."""
    best = min(max(mean, low), high)
    return (choice - best) * (choice + best - 2.0 * mean)


@kernel
def parabola_minimum(x0: float, x1: float, x2: float, y0: float, y1: float, y2: float) -> tuple[float, float]:
    """The lowest point between x0 and x2 of the parabola through three points, with x0 < x1 < x2."""
    slope = (y1 - y0) / (x1 - x0)
    bend = ((y2 - y1) / (x2 - x1) - slope) / (x2 - x0)
    if bend <= 0.0:
        return (x0, y0) if y0 <= y2 else (x2, y2)
    x = min(max(0.5 * (x0 + x1 - slope / bend), x0), x2)
    return x, y0 + (x - x0) * (slope + bend * (x - x1))
