"""Inputs with no more digits than a person can use: about a thousandth of the range."""

import math

import numpy as np

from nextbest.numerics.arrays import Floats
from nextbest.study.display import figure
from nextbest.tuning.space import Space, spell


def for_setting(space: Space, point: Floats, last: Floats | None) -> Floats:
    """A suggestion to be set by hand, still within the bounds and within reach of the `last`."""
    low, high = space.within_reach(last)
    rounded = point.copy()
    for axis in np.flatnonzero((space.step == 0) & ~space.at_edge(point)):
        value, span = float(point[axis]), min(space.high[axis] - space.low[axis], 100 * space.max_move[axis])
        value = round(value, 3 - math.floor(math.log10(span))) if math.isfinite(span) else float(spell(value))
        rounded[axis] = float(f"{min(max(value, low[axis]), high[axis]):.14g}") + 0.0
    return np.clip(rounded, space.low, space.high)


def as_known(space: Space, axis: int, value: float, doubt: float) -> str:
    """An input, to the digits that are known and matter. One on a step or a bound is exact."""
    precision = max(doubt, (space.high[axis] - space.low[axis]) / 100 if space.bounded else 0.0)
    is_exact = space.step[axis] or not precision or value in (space.low[axis], space.high[axis])
    return spell(value) if is_exact else figure(value, precision)
