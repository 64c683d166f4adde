"""Find the best allowed input of many responses, one input at a time."""

import numpy as np

from nextbest.numerics.arrays import Floats
from nextbest.numerics.jit import allocating_kernel
from nextbest.tuning.general.basis import (
    CENTRE,
    HALF_WIDTH,
    HIGH,
    LOW,
    SLOPE,
    STEP,
    Basis,
    features,
    margin,
    pair_column,
)
from nextbest.tuning.space import snap_value

_STEPS = np.concatenate([[1e-4, 4e-4, 0.0015, 0.004], np.geomspace(0.01, 0.4, 14)])
_NEAR = np.concatenate([[0.0], _STEPS, -_STEPS])
_EVEN = np.linspace(-1, 1, 27)
_MOST_SWEEPS = 8


@allocating_kernel
def levels_around(basis: Basis, point: Floats) -> Floats:
    """Allowed values of each input, (level, input): the point's own first, then others near it, then an even spread."""
    axes = basis.axes
    levels = np.empty((len(_NEAR) + len(_EVEN), len(point)))
    for level in range(len(levels)):
        for axis in range(len(point)):
            if level < len(_NEAR):
                value = point[axis] + _NEAR[level] * axes[HALF_WIDTH, axis]
            else:
                # Overshoot by a rounding error, so that the ends are exactly the bounds.
                value = axes[CENTRE, axis] + _EVEN[level - len(_NEAR)] * (1 + 1e-6) * axes[HALF_WIDTH, axis]
            levels[level, axis] = snap_value(value, axes[LOW, axis], axes[HIGH, axis], axes[STEP, axis])
    return levels


@allocating_kernel
def climb(basis: Basis, weights: Floats, levels: Floats) -> Floats:
    """For (response, column) weights, the (response, input) peaks among the levels, starting from the first level.

    With one input this is a global search. With several, each move is global along its own input.
    """
    count, size = levels.shape
    by_level = features(basis, levels)
    table = np.empty((basis.first_pair, count))
    for column in range(basis.first_pair):
        for level in range(count):
            table[column, level] = by_level[level, column]
    peaks, own, chosen = np.empty((len(weights), size)), np.empty((size, count)), np.empty(size, dtype=np.int64)
    for response in range(len(weights)):
        for axis in range(size):
            chosen[axis] = 0
            for level in range(count):
                own[axis, level] = 0.0
            for column in range(1 + axis * basis.block, 1 + (axis + 1) * basis.block):
                weight = weights[response, column]
                for level in range(count):
                    own[axis, level] += weight * table[column, level]

        settled = 0
        for move in range(size * _MOST_SWEEPS):
            axis = move % size
            # The output along this input is rest + own + tilt × position.
            rest, tilt = weights[response, 0], 0.0
            for other in range(size):
                if other != axis:
                    position = table[1 + other * basis.block + SLOPE, chosen[other]]
                    rest += own[other, chosen[other]]
                    tilt += weights[response, pair_column(basis, axis, other)] * position
                    for third in range(other):
                        if third != axis:
                            product = position * table[1 + third * basis.block + SLOPE, chosen[third]]
                            rest += weights[response, pair_column(basis, other, third)] * product
            best, highest = 0, -np.inf
            for level in range(count):
                height = rest + own[axis, level] + tilt * table[1 + axis * basis.block + SLOPE, level]
                height *= margin(basis, levels[level if axis == 0 else chosen[0], 0])
                if height > highest:
                    best, highest = level, height
            settled = settled + 1 if best == chosen[axis] else 1
            chosen[axis], peaks[response, axis] = best, levels[best, axis]
            if settled == size:
                break
    return peaks


@allocating_kernel
def survey(basis: Basis, mean: Floats, draws: Floats) -> tuple[Floats, Floats]:
    """Close in on the peak of the (1, column) mean. Return the levels around it, and the draws' peaks among those."""
    levels = levels_around(basis, basis.axes[CENTRE])
    for _ in range(2 + levels.shape[1]):
        levels = levels_around(basis, climb(basis, mean, levels)[0])
    return levels, climb(basis, draws, levels)
