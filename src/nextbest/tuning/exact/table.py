"""Decisions from the solved layers.

The optimal input jumps from one belief to the next, so it is not interpolated. Each decision takes one more step of
the recursion, from the exact belief, over the tabulated regret.
"""

import math
from typing import NamedTuple

import numpy as np

from nextbest.numerics.arrays import Floats, Ints
from nextbest.numerics.jit import allocating_kernel, kernel, record
from nextbest.tuning.exact.forms import extra_loss, parabola_minimum, regret_after, steady_regret
from nextbest.tuning.exact.grid import Grid, precision_stencil

_DEVIATIONS = (0.0, 0.06, 0.2, 0.45, 0.75, 1.1, 1.6, 2.5)
_HALVINGS = 3


@record
class Table(NamedTuple):
    """The later regret, as amplitudes of the grid's modes: (kept period, precision, mode)."""

    grid: Grid
    periods: Ints
    amplitudes: Floats


@record
class _Outlook(NamedTuple):
    """What the costs of all inputs share, for one belief and one number of periods left."""

    mean: float
    precision: float
    left: int
    steady: bool
    layer: int
    share: float  # of the next layer up
    modes: Floats  # at this mean


@allocating_kernel
def _outlook(table: Table, mean: float, precision: float, left: int) -> _Outlook:
    grid, periods = table.grid, table.periods
    nodes = grid.means
    at = abs(mean) if nodes[0] == 0.0 else mean
    rate = min(max(mean, grid.low), grid.high) ** 2
    steady = left < 3 or precision > 1e4 or (rate > 100.0 and rate * precision > 1e4) or abs(mean) > nodes[-1] / 10
    layer = 0
    while layer < len(periods) - 2 and periods[layer + 1] < left - 1:
        layer += 1
    share = (left - 1 - periods[layer]) / (periods[layer + 1] - periods[layer])

    first = 0
    while first < len(nodes) - 4 and nodes[first + 2] <= at:
        first += 1
    modes = np.zeros(len(nodes))
    for node in range(first, first + 4):
        weight = 1.0
        for other in range(first, first + 4):
            if other != node:
                weight *= (at - nodes[other]) / (nodes[node] - nodes[other])
        for j in range(len(nodes)):
            modes[j] += weight * grid.modes[node, j]
    return _Outlook(mean, precision, left, steady, layer, share, modes)


@kernel
def _cost(table: Table, outlook: _Outlook, choice: float) -> float:
    grid, mean, precision, gain = table.grid, outlook.mean, outlook.precision, choice * choice
    loss = extra_loss(mean, choice, grid.low, grid.high)
    if outlook.steady:
        return loss + steady_regret(mean, precision, gain, outlook.left - 1, grid.low, grid.high)
    variance = gain / (precision + gain) / precision
    # Once the next mean spreads wider than the grid, the bump's share falls as 1/sd.
    widest = (grid.means[-1] / 2) ** 2
    thinning = math.sqrt(widest / max(variance, widest))
    variance = min(variance, widest)
    row, a, b, c, d = precision_stencil(grid.precisions, precision + gain)
    lower, upper = table.amplitudes[outlook.layer, row:], table.amplitudes[outlook.layer + 1, row:]
    later = 0.0
    for j in range(len(grid.rates)):
        exponent = grid.rates[j] * variance
        if exponent > 30.0:
            break
        below = a * lower[0, j] + b * lower[1, j] + c * lower[2, j] + d * lower[3, j]
        above = a * upper[0, j] + b * upper[1, j] + c * upper[2, j] + d * upper[3, j]
        # Many modes hardly decay, and exp is most of a decision's cost.
        decay = math.exp(-exponent) if exponent > 0.01 else 1 - exponent * (1 - exponent * (0.5 - exponent / 6))
        later += outlook.modes[j] * decay * (below + outlook.share * (above - below))
    return loss + regret_after(mean, precision, gain, grid.low, grid.high) + thinning * max(later, 0.0)


@kernel
def _best_on_side(table: Table, outlook: _Outlook, side: float, near: float, far: float) -> tuple[float, float]:
    """Search the inputs `side × size`, for sizes from `near` to `far`. None short of the myopic input can win."""
    grid = table.grid
    start = min(max(side * outlook.mean, near), far)
    reach = min(1.0, 2 * (far - start))
    best, least = 0, np.inf
    for index in range(len(_DEVIATIONS)):
        size = min(start + reach * _DEVIATIONS[index], far)
        if extra_loss(outlook.mean, side * size, grid.low, grid.high) >= least:
            break
        cost = _cost(table, outlook, side * size)
        if cost < least:
            best, least = index, cost
    found = min(start + reach * _DEVIATIONS[best], far)
    inner = min(start + reach * _DEVIATIONS[max(best - 1, 0)], far)
    half = (min(start + reach * _DEVIATIONS[min(best + 1, len(_DEVIATIONS) - 1)], far) - inner) / 2
    if half <= 1e-12 * start:
        return side * found, least

    middle = inner + half
    a, c = _cost(table, outlook, side * inner), _cost(table, outlook, side * (middle + half))
    b = _cost(table, outlook, side * middle)
    for _ in range(_HALVINGS):
        half /= 2
        before, after = _cost(table, outlook, side * (middle - half)), _cost(table, outlook, side * (middle + half))
        if min(a, before) <= min(b, after, c):
            middle, b, c = middle - half, before, b
        elif min(after, c) < b:
            middle, a, b = middle + half, b, after
        else:
            a, c = before, after
    size = min(max(parabola_minimum(middle - half, middle, middle + half, a, b, c)[0], start), far)
    cost = _cost(table, outlook, side * size)
    return (side * size, cost) if cost < least else (side * found, least)


@allocating_kernel
def decide(table: Table, mean: float, precision: float, left: int, low: float, high: float) -> tuple[float, float]:
    """The best input between `low` and `high` with `left` periods to go, and the later regret that follows from it.

    Of two equally good inputs it is the positive one.
    """
    outlook = _outlook(table, mean, precision, left)
    best, least = 0.0, np.inf
    for side in (1.0, -1.0):
        near, far = max(min(side * low, side * high), 0.0), max(side * low, side * high)
        # An input loses to its mirror image on the mean's side, where that is allowed.
        mirrored = (side > 0.0) != (mean >= 0.0) and far <= max(-side * low, -side * high)
        if far >= 0.0 and not (mirrored and far > 0.0):
            choice, cost = _best_on_side(table, outlook, side, near, far)
            if cost < least:
                best, least = choice, cost
    return best, least


@allocating_kernel
def later_regret(table: Table, mean: float, precision: float, left: int, choice: float) -> float:
    """The later regret if this period's input is `choice` and all the others are optimal."""
    return _cost(table, _outlook(table, mean, precision, left), choice)
