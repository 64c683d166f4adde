"""A linear belief, for more results than a Gaussian process can hold. In the units of a `Fit`.

A true value is a weighted sum of its alternative's regressors, plus a part of its own. The regressors are the levels of
the categorical columns, as in Free and Wilson's model (Negoescu, Frazier and Powell 2011), and the rest of the kernel
as seen from some of the measured alternatives. Time and memory grow with the number of results, not with its square.
With no features there are no regressors, and it is exact.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import linalg

from nextbest.features.evidence import Evidence
from nextbest.features.fit import Fit
from nextbest.features.kernel import Against
from nextbest.features.process import Points, in_parts, row_products
from nextbest.numerics.arrays import Floats, Ints

_MOST_ANCHORS, _MOST_LEVELS = 800, 1600  # over all sources
_ROWS_AT_ONCE = 2048


class _Regressors:
    """Scaled so that their weights are standard normal beforehand."""

    def __init__(self, fit: Fit, measured: Ints) -> None:
        kernel, space, sources = fit.kernel, fit.kernel.space, len(fit.coupling)
        terms = slice(len(space.numbers), len(space.numbers) + len(space.levels))
        counts = [np.bincount(term.codes[measured], minlength=term.codes.max() + 1) for term in space.levels]
        # A level that is left out, as the rarest are, counts as part of each alternative's own.
        ranked = np.sort(np.concatenate([np.zeros(_MOST_LEVELS + 1), *counts]))
        self._levels = [
            (term.codes, np.flatnonzero(count > ranked[-_MOST_LEVELS // sources - 1]), np.sqrt(variance))
            for term, count, variance in zip(space.levels, counts, kernel.main[terms], strict=True)
        ]
        main = kernel.main.copy()
        main[terms] = 0.0
        anchors = np.random.default_rng(0).permutation(measured)[: _MOST_ANCHORS // sources * bool(space.columns)]
        self._against = Against(replace(kernel, main=main, own=0.0), anchors)
        variances, directions = np.linalg.eigh(self._against(anchors))
        kept = variances > 1e-8 * variances.max(initial=0.0)
        self._whitening = directions[:, kept] / np.sqrt(variances[kept])

    def __call__(self, alternatives: Ints) -> Floats:
        levels = [sd * (codes[alternatives, None] == common) for codes, common, sd in self._levels]
        parts = in_parts(max(len(alternatives), 1), len(self._whitening))
        return np.hstack([np.vstack([self._against(alternatives[part]) for part in parts]) @ self._whitening, *levels])


class Linear:
    def __init__(self, fit: Fit, evidence: Evidence) -> None:
        self._fit, self._loadings = fit, np.linalg.cholesky(fit.coupling + 1e-12 * np.diag(fit.coupling.diagonal()))
        self._measured, rows = np.unique(evidence.alternative, return_inverse=True)
        self._regressors = _Regressors(fit, self._measured)
        # A last row, with no results, stands for every unmeasured alternative.
        self._precision, totals = np.zeros((2, len(self._measured) + 1, len(fit.coupling)))
        precision = 1 / evidence.errors(fit.noise)
        np.add.at(self._precision, (rows, evidence.source), precision)
        np.add.at(totals, (rows, evidence.source), precision * evidence.value)
        self._average = np.divide(totals, self._precision, out=totals, where=self._precision > 0)
        self.width = len(fit.coupling) * (self._regressors(self._measured[:0]).shape[1] + 1)
        information, score = np.eye(self.width), np.zeros(self.width)
        for start in range(0, len(self._measured), _ROWS_AT_ONCE):
            alternatives = self._measured[start : start + _ROWS_AT_ONCE]
            regressors = self._regressors(alternatives)
            rows, reliance, _ = self._own_parts(alternatives, regressors)
            strengths, directions = np.linalg.eigh(self._precision[rows, :, None] * reliance)
            for blend in (directions * np.sqrt(np.maximum(strengths, 0.0))[:, None]).transpose(2, 0, 1):
                design = self._design(regressors, blend)
                information += design.T @ design
                score += row_products(blend, self._average[rows]) @ design
        self._whitening = linalg.lapack.dtrtri(np.linalg.cholesky(information), lower=True)[0]
        self._weights = (self._whitening @ score) @ self._whitening

    def _own_parts(self, alternatives: Ints, regressors: Floats) -> tuple[Ints, Floats, Floats]:
        """Each one's row of results, how far it relies on the regression and not on them, and the covariance left."""
        rows = np.searchsorted(self._measured, alternatives)
        rows[np.append(self._measured, -1)[rows] != alternatives] = len(self._measured)
        kernel, coupling = self._fit.kernel, self._fit.coupling
        own = np.maximum(kernel.variance(alternatives) - row_products(regressors, regressors), kernel.own)
        prior = own[:, None, None] * coupling
        reliance: Any = np.linalg.inv(np.eye(len(coupling)) + prior * self._precision[rows, None])
        return rows, reliance, reliance @ prior

    def _design(self, regressors: Floats, blend: Floats) -> Floats:
        """The regressors of a blend of each alternative's sources."""
        shared = [loading[:, None] * regressors for loading in (blend @ self._loadings).T]
        return np.hstack([*shared, np.sqrt(self._fit.offset) * blend])

    def _forecast(self, alternatives: Ints, source: int) -> tuple[Floats, Floats, Floats]:
        regressors = self._regressors(alternatives)
        rows, reliance, own = self._own_parts(alternatives, regressors)
        design, average = self._design(regressors, reliance[:, source]), self._average[rows]
        return (
            design @ self._weights + average[:, source] - row_products(reliance[:, source], average),
            design,
            own[:, source],
        )

    def rough(self) -> "Linear":
        return self

    def means(self, alternatives: Ints) -> Floats:
        return np.concatenate(
            [self._forecast(alternatives[part], 0)[0] for part in in_parts(len(alternatives), self.width)]
        )

    def points(self, alternatives: Ints, source: int) -> Points:
        """A root ends with what is left of its own covariance with each source."""
        mean, design, own = self._forecast(alternatives, source)
        return Points(alternatives, source, mean, np.hstack([design @ self._whitening.T, own]))

    def covariance(self, many: Points, few: Points) -> Floats:
        own = (many.alternative[:, None] == few.alternative) * many.root[:, self.width + few.source, None]
        return np.asarray(many.root[:, : self.width] @ few.root[:, : self.width].T + own)

    def paired(self, first: Points, second: Points) -> Floats:
        shared = row_products(first.root[:, : self.width], second.root[:, : self.width])
        return np.asarray(shared + first.root[:, self.width + second.source])
