"""The first trials, before there is anything to learn from: the levels of every factor as evenly as can be."""

import numpy as np

from nextbest.features.space import Space
from nextbest.numerics.arrays import Floats, Ints

_BANDS = 5  # into which a number with more values than these is cut
_MOST_LEVELS = 100  # of a SMILES column that is a list of reagents, not a library


class Covering:
    def __init__(self, space: Space, members: Ints, prior_variance: Floats, luck: Floats) -> None:
        self._prior_variance, self._luck = prior_variance, luck
        reagents = {term.column: term.codes for term in space.fragments if term.codes.max() < _MOST_LEVELS}
        factors = [codes[members] for codes in (*reagents.values(), *(term.codes for term in space.levels))]
        factors += [
            _banded(axis[members]) for term in space.numbers if term.column not in reagents for axis in term.values
        ]
        self._factors = [np.unique(factor, return_inverse=True)[1] for factor in factors]

    def scores(self, taken: Ints, variance: Floats) -> Floats:
        """First the fewest repeats, then the rarest levels, then the least known, and then chance."""
        scores = variance / self._prior_variance + 0.05 * self._luck - 1e9 * taken
        for levels in self._factors:
            counts = np.bincount(levels, taken)
            scores -= counts[levels] * len(counts)
        return scores


def _banded(values: Floats) -> Ints:
    levels = np.unique(values)
    return np.searchsorted(
        levels if len(levels) <= _BANDS else np.quantile(values, np.arange(1, _BANDS) / _BANDS), values
    )
