"""Draws in very bad results, such as penalties, whose size would hide the differences among the good ones."""

import math
from dataclasses import dataclass

import numpy as np

from nextbest.numerics.arrays import Floats

_FARTHEST_BELOW = 3.0  # times the distance from the middle to the best
_FEWEST = 4


@dataclass(frozen=True)
class Taming:
    """Values above the `edge` stay as they are."""

    edge: float = -math.inf
    reach: float = 1.0
    worst: float = -math.inf

    @classmethod
    def of(cls, values: Floats, places: int, floor: float) -> "Taming":
        """The edge is far below any value that could decide a choice of so many `places`, or against a `floor`."""
        if len(values) < _FEWEST:
            return cls()
        deciding = max(np.sort(values)[-min(places, len(values))], floor)
        middle = min(float(np.median(values)), deciding)
        reach = max(values.max() - middle, 1.5 * np.median(np.abs(values - middle)))
        edge = middle - _FARTHEST_BELOW * reach
        return cls(edge, reach, values.min()) if reach and values.min() < edge else cls()

    def tamed(self, values: Floats) -> Floats:
        if math.isinf(self.edge):
            return values
        depth = np.maximum(self.edge - values, 0.0) / self.reach
        return np.where(depth > 0, self.edge - self.reach * np.log1p(np.log1p(depth)), values)

    def wild(self, values: Floats) -> Floats:
        """The inverse, down to the worst result. Beyond that it would explode, and goes on in a straight line."""
        if math.isinf(self.edge):
            return values
        lowest = self.tamed(np.array(self.worst))
        depth = (self.edge - np.clip(values, lowest, self.edge)) / self.reach
        beyond = np.maximum(lowest - values, 0.0) * (self.edge - self.worst) / (self.edge - lowest)
        return np.where(depth > 0, self.edge - self.reach * np.expm1(np.expm1(depth)) - beyond, values)
