"""The alternatives' features, on scales that make them comparable.

A *term* is one way in which alternatives can be alike: a numeric column, a categorical one, or one of a SMILES
column's fingerprints or its descriptors together. Under each, two typical alternatives are about 1 apart.
"""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from nextbest.features.fingerprints import Fingerprints
from nextbest.features.molecules import Molecules
from nextbest.numerics.arrays import Floats, Ints

_FARTHEST = 4.0  # standard deviations, which no outlier exceeds
_SAMPLED = 20_000  # rows that show a column's shape


@dataclass(frozen=True)
class Numbers:
    column: str
    values: list[Floats]  # each with mean 0 and variance 1


@dataclass(frozen=True)
class Levels:
    column: str
    codes: Ints


@dataclass(frozen=True)
class Fragments:
    column: str
    codes: Ints  # each alternative's molecule
    prints: Fingerprints


@dataclass
class Space:
    """Built column by column. What cannot tell alternatives apart, or repeats another column, is left out."""

    size: int
    numbers: list[Numbers] = field(default_factory=list)
    levels: list[Levels] = field(default_factory=list)
    fragments: list[Fragments] = field(default_factory=list)
    _seen: set[bytes] = field(default_factory=set)

    def add_numbers(self, column: str, values: Floats) -> None:
        """NaN is a blank, which counts as typical, and as a level of its own."""
        blank = np.isnan(values)
        if (scaled := _standardised(values)) is not None and self._is_new(np.round(scaled, 6) + 0.0):
            self.numbers.append(Numbers(column, [scaled]))
        if blank.any():
            self.add_levels(column, blank.astype(np.int64))

    def add_levels(self, column: str, codes: Ints) -> None:
        _, firsts, codes = np.unique(codes, return_index=True, return_inverse=True)
        if 1 < len(firsts) < self.size and self._is_new(firsts[codes]):
            self.levels.append(Levels(column, codes))

    def add_molecules(self, column: str, codes: Ints, molecules: Molecules) -> None:
        if codes.min() == codes.max():
            return
        self.fragments += [Fragments(column, codes, prints) for prints in molecules.fingerprints]
        scaled = (_standardised(values[codes].astype(float)) for values in molecules.descriptors.T)
        if descriptors := [values for values in scaled if values is not None]:
            self.numbers.append(Numbers(column, descriptors))

    def _is_new(self, values: Floats | Ints) -> bool:
        before = len(self._seen)
        self._seen.add(hashlib.sha1(values.data, usedforsecurity=False).digest())
        return len(self._seen) > before

    @property
    def columns(self) -> list[str]:
        """The column of each term: the numbers first, then the levels, then the fragments."""
        return [term.column for terms in (self.numbers, self.levels, self.fragments) for term in terms]

    @cached_property
    def term_of_axis(self) -> Ints:
        return np.repeat(np.arange(len(self.numbers)), [len(term.values) for term in self.numbers]).astype(np.int64)

    @cached_property
    def share_of_axis(self) -> Floats:
        return np.asarray(1 / np.bincount(self.term_of_axis)[self.term_of_axis])

    @cached_property
    def _axes(self) -> list[Floats]:
        return [values for term in self.numbers for values in term.values]

    @cached_property
    def _bends(self) -> tuple[Floats, Floats]:
        """What to take from each square, and multiply it by, for a curve that is unrelated to the straight line."""
        sample = self.coordinates(np.arange(0, self.size, self.size // _SAMPLED + 1))
        skew = (sample * sample**2).mean(axis=0)
        spread = (sample**2 - 1 - skew * sample).std(axis=0)
        return skew, np.divide(1, spread, out=np.zeros(len(spread)), where=spread > 0.3)

    def coordinates(self, alternatives: Ints, dtype: DTypeLike = float) -> Floats:
        axes = np.array([values[alternatives] for values in self._axes], dtype)
        return axes.reshape(len(self._axes), len(alternatives)).T

    def curves(self, coordinates: Floats) -> Floats:
        skew, scale = (part.astype(coordinates.dtype) for part in self._bends)
        return np.asarray(np.minimum((coordinates * (coordinates - skew) - 1) * scale, _FARTHEST))


def _standardised(values: Floats) -> Floats | None:
    """None for a constant. Amounts that span decades, such as concentrations, are compared by their ratios."""
    known = values[~np.isnan(values)]
    if not len(known) or known.min() == known.max():
        return None
    sample = known[:: len(known) // _SAMPLED + 1]
    if 0 < 10 * known.min() <= known.max() and _skew(np.log(sample)) < _skew(sample) / 2 > 0.25:
        values = np.log(values)
    values = values / np.nanmax(np.abs(values))
    for _ in range(3):  # an outlier hides the differences among the rest until it is drawn in
        values = (values - np.nanmean(values)) / np.nanstd(values)
        if np.nanmax(np.abs(values)) <= _FARTHEST:
            break
        middle = np.nanmedian(values)
        reach = _FARTHEST * 1.25 * np.nanmean(np.abs(values - middle))
        values = np.clip(values, middle - reach, middle + reach)
    else:
        values = np.clip((values - np.nanmean(values)) / np.nanstd(values), -_FARTHEST, _FARTHEST)
    return np.asarray(np.nan_to_num(values, copy=False))


def _skew(values: Floats) -> float:
    deviations = (values - values.mean()) / (np.ptp(values) or 1.0)
    return abs(float((deviations * deviations**2).mean() / ((deviations**2).mean() ** 1.5 or 1.0)))
