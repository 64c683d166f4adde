"""Counts of molecules' fragments, and the min-max (Tanimoto) similarity between them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextbest.numerics.arrays import Floats, Ints
from nextbest.numerics.jit import record

BITS = 2048
MOST_COUNTED = 255


@record
class Fingerprints(NamedTuple):
    """Sparse rows: molecule i has the fragment `bit[j]` `times[j]` times, for j from `start[i]` to `start[i + 1]`."""

    start: Ints
    bit: NDArray[np.uint16]
    times: NDArray[np.uint8]

    def spread(self, molecules: Ints, table: NDArray[np.uint8], totals: Floats) -> None:
        for column in range(len(molecules)):
            for entry in range(self.start[molecules[column]], self.start[molecules[column] + 1]):
                table[self.bit[entry], column] = self.times[entry]
                totals[column] += self.times[entry]

    def overlap(
        self, molecules: Ints, table: NDArray[np.uint8], totals: Floats, shared: NDArray[np.uint32], out: Floats
    ) -> None:
        """A fragment meets a whole row of the table at once, which the processor does many columns at a time."""
        for row in range(len(molecules)):
            total = 0.0
            for column in range(len(shared)):
                shared[column] = 0
            for entry in range(self.start[molecules[row]], self.start[molecules[row] + 1]):
                count, others = self.times[entry], table[self.bit[entry]]
                total += count
                for column in range(len(shared)):
                    shared[column] += min(count, others[column])
            for column in range(len(shared)):
                union = total + totals[column] - shared[column]
                out[row, column] = shared[column] / union if union else 1.0


class Panel:
    """Some molecules, laid out for others to be compared with."""

    def __init__(self, prints: Fingerprints, molecules: Ints) -> None:
        self._prints = prints
        self._table, self._totals = np.zeros((BITS, len(molecules)), np.uint8), np.zeros(len(molecules))
        prints.spread(np.ascontiguousarray(molecules), self._table, self._totals)

    def similarity(self, molecules: Ints) -> Floats:
        """One row per molecule given."""
        out, shared = np.empty((len(molecules), len(self._totals))), np.empty(len(self._totals), np.uint32)
        self._prints.overlap(np.ascontiguousarray(molecules), self._table, self._totals, shared, out)
        return out
