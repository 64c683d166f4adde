"""Features of the inputs: a quadratic, and for each input some waves that let the curve depart from it."""

import math
from typing import NamedTuple

import numpy as np

from nextbest.numerics.arrays import Floats
from nextbest.numerics.jit import allocating_kernel, kernel, record
from nextbest.tuning.settings import Settings

SLOPE, CURVATURE, FIRST_WAVE = 0, 1, 2  # columns within one input's block
LOW, HIGH, STEP, CENTRE, HALF_WIDTH, WAVE_START, FREQUENCY = range(7)  # rows of `Basis.axes`
_WAVES = 14
_WAVES_EACH = 10  # with several inputs
_MARGIN = 1.4  # the waves vanish at the ends of their range, so it is wider than the data


@record
class Basis(NamedTuple):
    """The columns are a constant, a block for each input, and a product for each pair of inputs.

    Inputs are first scaled so that the bounds are −1 and 1.
    """

    axes: Floats  # (property, input)
    block: int
    first_pair: int
    size: int
    unit_cost: float  # NaN unless pricing
    # A coefficient that the user gives is defined at x = 0. These make it the weight of a single column.
    slope_shift: float
    curvature_tilt: float
    curvature_shift: float


def make_basis(settings: Settings, lowest: Floats, highest: Floats) -> Basis:
    """The basis for data between `lowest` and `highest`, a range that includes the bounds."""
    space = settings.space
    centre, half_width = (space.low + space.high) / 2, (space.high - space.low) / 2
    span = _MARGIN * (highest - lowest)
    wave_start = ((lowest + highest - span) / 2 - centre) / half_width
    axes = np.array([space.low, space.high, space.step, centre, half_width, wave_start, np.pi * half_width / span])
    block = FIRST_WAVE + (0 if settings.quadratic else _WAVES if space.size == 1 else _WAVES_EACH)
    first_pair = 1 + space.size * block
    offset = float(centre[0] / half_width[0])
    slope_shift = offset if settings.intercept else 0.0
    return Basis(
        axes,
        block,
        first_pair,
        size=first_pair + math.comb(space.size, 2),
        unit_cost=math.nan if settings.unit_cost is None else settings.unit_cost,
        slope_shift=slope_shift,
        curvature_tilt=2 * offset if settings.slope else 0.0,
        curvature_shift=slope_shift * (offset if settings.slope else -offset),
    )


@kernel
def pair_column(basis: Basis, first: int, second: int) -> int:
    """The column of the product of two different inputs."""
    later = max(first, second)
    return basis.first_pair + later * (later - 1) // 2 + min(first, second)


@kernel
def margin(basis: Basis, first_input: float) -> float:
    """What one unit of output is worth: price less cost when pricing, and otherwise 1."""
    return 1.0 if math.isnan(basis.unit_cost) else first_input - basis.unit_cost


@allocating_kernel
def features(basis: Basis, inputs: Floats) -> Floats:
    """The features of the output: (row, input) in, (row, column) out."""
    axes = basis.axes
    found = np.empty((len(inputs), basis.size))
    for row in range(len(inputs)):
        found[row, 0] = 1.0
        for axis in range(inputs.shape[1]):
            first = 1 + axis * basis.block
            scaled = (inputs[row, axis] - axes[CENTRE, axis]) / axes[HALF_WIDTH, axis]
            found[row, first + SLOPE] = scaled + basis.slope_shift
            found[row, first + CURVATURE] = -scaled * (scaled + basis.curvature_tilt) - basis.curvature_shift
            angle = (scaled - axes[WAVE_START, axis]) * axes[FREQUENCY, axis]
            before, wave, turn = 0.0, math.sin(angle), 2 * math.cos(angle)
            for column in range(first + FIRST_WAVE, first + basis.block):
                found[row, column] = wave
                before, wave = wave, turn * wave - before
            for other in range(axis):
                found[row, pair_column(basis, axis, other)] = scaled * found[row, 1 + other * basis.block + SLOPE]
    return found


def as_payoffs(basis: Basis, inputs: Floats, output_features: Floats) -> Floats:
    """Turn features of the output into features of what is maximised."""
    return output_features if math.isnan(basis.unit_cost) else output_features * (inputs[:, :1] - basis.unit_cost)


def payoffs(basis: Basis, inputs: Floats) -> Floats:
    """The features of what is maximised: (row, input) in, (row, column) out."""
    return as_payoffs(basis, inputs, features(basis, inputs))
