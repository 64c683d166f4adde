"""Backward induction for the later regret, one layer (precision, mean) per number of periods left."""

import numpy as np

from nextbest.numerics.arrays import Floats, Ints
from nextbest.numerics.jit import kernel
from nextbest.tuning.exact.forms import extra_loss, parabola_minimum, regret_after, steady_regret
from nextbest.tuning.exact.grid import Grid, kept_periods, precision_stencil

_STEADY_ROWS = 2  # the sharpest beliefs have no rows above them to look ahead to


def solve(grid: Grid, horizon: int, known: Floats | None = None) -> Floats:
    """Return the layers for `kept_periods(horizon)`, carrying on from the first few if they are `known`."""
    periods = kept_periods(horizon)
    layers = [np.zeros((len(grid.precisions), len(grid.means)))] if known is None else list(known)
    precision, gain = grid.precisions[:, None, None], grid.inputs[:, None] ** 2
    exponent = gain / (precision * (precision + gain)) * grid.rates
    decay = np.where(exponent < 50, np.exp(-np.minimum(exponent, 50)), 0.0)  # denormal numbers are slow
    loss, next_regret = np.empty(decay.shape[1:]), np.empty_like(decay)
    _fill_one_period(grid, loss, next_regret)

    flowed, future = np.empty_like(decay), np.empty_like(decay)
    by_mean = (-1, len(grid.means))
    choices = np.empty(len(grid.means), dtype=np.int64)
    layer = layers[-1].copy()
    for left in range(int(periods[len(layers) - 1]) + 1, int(periods[-1]) + 1):
        _flow(grid, layer @ grid.projection, decay, flowed)
        np.matmul(flowed.reshape(by_mean), grid.modes.T, out=future.reshape(by_mean))
        _minimise(grid, left, loss, next_regret, future, choices, layer)
        if left == periods[len(layers)]:
            layers.append(layer.copy())
    return np.array(layers)


@kernel
def _fill_one_period(grid: Grid, loss: Floats, next_regret: Floats) -> None:
    for k, choice in enumerate(grid.inputs):
        for j, mean in enumerate(grid.means):
            loss[k, j] = extra_loss(mean, choice, grid.low, grid.high)
            for i, precision in enumerate(grid.precisions):
                next_regret[i, k, j] = regret_after(mean, precision, choice * choice, grid.low, grid.high)


@kernel
def _flow(grid: Grid, amplitudes: Floats, decay: Floats, flowed: Floats) -> None:
    """For each precision and input, the modes of the expected later regret."""
    for i, precision in enumerate(grid.precisions):
        for k, choice in enumerate(grid.inputs):
            row, a, b, c, d = precision_stencil(grid.precisions, precision + choice * choice)
            first, second, third, fourth = (
                amplitudes[row],
                amplitudes[row + 1],
                amplitudes[row + 2],
                amplitudes[row + 3],
            )
            for j in range(len(first)):
                flowed[i, k, j] = decay[i, k, j] * (a * first[j] + b * second[j] + c * third[j] + d * fourth[j])


@kernel
def _minimise(
    grid: Grid, left: int, loss: Floats, next_regret: Floats, future: Floats, choices: Ints, layer: Floats
) -> None:
    """Search every input, since there can be two local minima, then refine with a parabola."""
    inputs, low, high = grid.inputs, grid.low, grid.high
    for i, precision in enumerate(grid.precisions):
        best, ahead = layer[i], future[i]
        if i >= len(layer) - _STEADY_ROWS:
            for j, mean in enumerate(grid.means):
                best[j] = steady_regret(mean, precision, min(max(mean, low), high) ** 2, left - 1, low, high)
            continue
        for j in range(len(best)):
            best[j] = np.inf
        for k in range(len(inputs)):
            for j in range(len(best)):
                ahead[k, j] += next_regret[i, k, j]
            for j in range(len(best)):
                total = loss[k, j] + ahead[k, j]
                choices[j] = k if total < best[j] else choices[j]
                best[j] = min(total, best[j])
        for j, mean in enumerate(grid.means):
            k = min(max(choices[j], 1), len(inputs) - 2)
            a, b, c = ahead[k - 1, j], ahead[k, j], ahead[k + 1, j]
            choice, total = parabola_minimum(
                inputs[k - 1], inputs[k], inputs[k + 1], a + loss[k - 1, j], b + loss[k, j], c + loss[k + 1, j]
            )
            # A parabola undershoots where the future is steep, but the future is monotone in the input's size.
            floor = extra_loss(mean, choice, low, high) + min(a, b, c)
            best[j] = max(min(best[j], max(total, floor)), 0.0)
