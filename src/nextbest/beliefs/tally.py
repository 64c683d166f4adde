"""Running statistics of each alternative, kept once for every belief."""

from typing import NamedTuple

import numpy as np

from nextbest.numerics.arrays import Floats
from nextbest.numerics.jit import record


@record
class Tally(NamedTuple):
    taken: Floats  # observations and pending trials
    observed: Floats  # observations in `average` and `squares`
    average: Floats
    squares: Floats  # the sum of squared deviations from the average
    unseen: Floats  # trials that will inform but do not yet: pending, or waiting for a partner to compare with
    pending: Floats

    def include(self, alternative: int, value: float, weight: float) -> None:
        """Welford's update, which is exact however far the values are from zero. `weight` scales the deviation."""
        observed = self.observed[alternative] + 1.0
        deviation = value - self.average[alternative]
        self.observed[alternative] = observed
        self.average[alternative] += deviation / observed
        if observed > 1.0:
            self.squares[alternative] += weight * deviation * deviation * (observed - 1.0) / observed

    def hold(self, alternative: int, change: float) -> None:
        self.taken[alternative] += change
        self.pending[alternative] += change
        self.unseen[alternative] += change

    def arrive(self, alternative: int, was_pending: bool) -> None:
        self.taken[alternative] += 1.0
        if was_pending:
            self.hold(alternative, -1.0)

    def forget(self) -> None:
        """Drop the statistics, but not the counts of trials."""
        for alternative in range(len(self.observed)):
            self.observed[alternative] = self.average[alternative] = self.squares[alternative] = 0.0
            self.unseen[alternative] = self.pending[alternative]


def new_tally(size: int) -> Tally:
    return Tally(*(np.zeros(size) for _ in Tally._fields))
