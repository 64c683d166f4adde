"""The Gaussian process, given the results. In the units of a `Fit`."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy import linalg

from nextbest.features.evidence import Evidence
from nextbest.features.fit import Fit, factorised
from nextbest.features.kernel import Against
from nextbest.numerics.arrays import Floats, Ints

_AT_ONCE = 2**16  # entries of a covariance, which then stay in the processor's cache
_FEWEST_AT_ONCE = 128  # rows, or a product with a large factor waits on memory


@dataclass(frozen=True)
class Points:
    """True values of some alternatives under one source, with what it takes to work out their covariances."""

    alternative: Ints
    source: int
    mean: Floats
    root: Floats  # one row each

    def take(self, rows: Ints) -> "Points":
        return Points(self.alternative[rows], self.source, self.mean[rows], self.root[rows])


class Conditioned(Protocol):
    """A posterior over every alternative and source."""

    @property
    def width(self) -> int:
        """Of the points' roots. The variance of one point takes about its square in arithmetic."""

    def rough(self) -> "Conditioned":
        """The same in single precision, where that is quicker."""

    def means(self, alternatives: Ints) -> Floats:
        """Of the real outcome; far quicker than `points` when there are many results."""

    def points(self, alternatives: Ints, source: int) -> Points: ...
    def covariance(self, many: Points, few: Points) -> Floats:
        """One row for each of the `many`."""

    def paired(self, first: Points, second: Points) -> Floats:
        """The covariance between two sources, for each of the same alternatives."""


def in_parts(count: int, width: int) -> Iterator[slice]:
    step = max(_AT_ONCE // max(width, 1), _FEWEST_AT_ONCE)
    return (slice(start, start + step) for start in range(0, count, step))


def row_products(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", first, second))


class Process:
    def __init__(self, fit: Fit, evidence: Evidence) -> None:
        self._fit, self._measured, self._source, self.width = fit, evidence.alternative, evidence.source, len(evidence)
        self._against = Against(fit.kernel, evidence.alternative)
        covariance = np.empty((len(evidence), len(evidence)))
        for part in in_parts(len(evidence), len(evidence)):
            covariance[part] = self._with_results(evidence.alternative[part], evidence.source[part, None])
        factor = factorised(covariance, evidence.errors(fit.noise))
        self._whitening = linalg.lapack.dtrtri(factor, lower=True, overwrite_c=True)[0] if len(evidence) else factor
        self._weights = (self._whitening @ evidence.value) @ self._whitening

    def rough(self) -> "Process":
        rough, single = copy(self), np.dtype("float32")
        rough._against = Against(self._fit.kernel, self._measured, single)
        rough._whitening, rough._weights = self._whitening.astype(single), self._weights.astype(single)
        return rough

    def _with_results(self, alternatives: Ints, source: Ints | int) -> Floats:
        covariance = self._against(alternatives)
        if len(self._fit.coupling) > 1:
            covariance *= self._fit.coupling[source, self._source]
        covariance += np.multiply(self._fit.offset, self._source == source, dtype=covariance.dtype)
        return covariance

    def means(self, alternatives: Ints) -> Floats:
        parts = in_parts(len(alternatives), self.width)
        return np.concatenate([self._with_results(alternatives[part], 0) @ self._weights for part in parts])

    def points(self, alternatives: Ints, source: int) -> Points:
        root = np.empty((len(alternatives), self.width), self._weights.dtype)
        for part in in_parts(len(alternatives), self.width):
            root[part] = self._with_results(alternatives[part], source)
        mean = root @ self._weights
        if root.size:
            multiply = linalg.get_blas_funcs("trmm", [root])
            root = multiply(1.0, self._whitening, root.T, lower=True, overwrite_b=True).T
        return Points(alternatives, source, mean, root)

    def paired(self, first: Points, second: Points) -> Floats:
        fit = self._fit
        prior = fit.coupling[first.source, second.source] * fit.kernel.variance(first.alternative, first.root.dtype)
        return np.asarray(prior + fit.offset * (first.source == second.source) - row_products(first.root, second.root))

    def left_out(self) -> tuple[Floats, Floats]:
        """How far each row of the evidence is from what all the others predict, and the variance of that."""
        variance = 1 / row_products(self._whitening.T, self._whitening.T)
        return self._weights * variance, variance

    def covariance(self, many: Points, few: Points) -> Floats:
        prior = (
            Against(self._fit.kernel, few.alternative)(many.alternative) * self._fit.coupling[many.source, few.source]
        )
        return np.asarray(prior + self._fit.offset * (many.source == few.source) - many.root @ few.root.T)
