"""What a fit and the results say of every alternative's real outcome, in the outcome's own units."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from nextbest.features.evidence import Evidence
from nextbest.features.fit import Fit
from nextbest.features.linear import Linear
from nextbest.features.process import Conditioned, Points, Process
from nextbest.numerics.arrays import Floats, Ints

MOST_FOR_PROCESS = 6000  # rows of evidence
_ARITHMETIC = 1e11  # for variances, beyond those of the measured alternatives
_ENTRIES_AT_ONCE = 2**20
_WORTH_THREADS = 1000  # rows of evidence
_BELIEVABLE = 4.0  # standard deviations between a result and what the others predicted


@cache
def _libraries() -> Any:
    return ThreadpoolController()


def threads_for(rows: int) -> AbstractContextManager[Any]:
    """On small matrices, NumPy's and SciPy's threads spend far longer waiting for each other than working."""
    return nullcontext() if rows > _WORTH_THREADS else _libraries().limit(limits=1, user_api="blas")


class Forecast:
    def __init__(self, fit: Fit, evidence: Evidence) -> None:
        self.fit, self.evidence, space = fit, evidence, fit.kernel.space
        fits_process = space.columns and len(evidence) <= MOST_FOR_PROCESS
        self.conditioned: Conditioned = (Process if fits_process else Linear)(fit, fit.scaled(evidence))
        self.unit: float = fit.unit[0]
        self.everyone: Points | None = None  # kept if they are few
        self.mean, self.variance = np.empty((2, space.size))
        affordable = int(_ARITHMETIC / max(self.conditioned.width, 1) ** 2)
        if affordable >= space.size:
            self._work_out(np.arange(space.size))
        else:  # only the measured and the promising get a variance of their own; the others, the median of theirs
            self.mean[:] = fit.centre[0] + self.unit * self.conditioned.means(np.arange(space.size))
            promising = np.delete(np.arange(space.size), evidence.alternative)
            promising = promising[np.argsort(-self.mean[promising])[:affordable]]
            self._work_out(promising)
            self.variance[:] = np.where(
                np.isin(np.arange(space.size), promising),
                self.variance,
                np.median(self.variance[promising]) if len(promising) else 0.0,
            )
            self._work_out(np.unique(evidence.alternative))

    def _work_out(self, alternatives: Ints) -> None:
        step = max(_ENTRIES_AT_ONCE // max(self.conditioned.width, 16), 512)
        for start in range(0, len(alternatives), step):
            points = self.conditioned.points(part := alternatives[start : start + step], 0)
            self.mean[part] = self.fit.centre[0] + self.unit * points.mean
            self.variance[part] = self.unit**2 * np.maximum(self.conditioned.paired(points, points), 1e-12)
            if len(part) == len(self.mean):
                self.everyone = points

    def points(self, alternatives: Ints, source: int = 0) -> Points:
        if self.everyone is not None and not source:
            return self.everyone.take(alternatives)
        return self.conditioned.points(alternatives, source)

    def priors(self, own: Evidence, averages: Floats) -> tuple[Floats, Floats]:
        """Each alternative's mean and variance without its `own` rows, whose true `averages` may be wilder."""
        mean, variance = self.mean.copy(), self.variance.copy()
        measured, rows = np.unique(own.alternative, return_inverse=True)
        weights = 1 / (self.unit**2 * self.fit.scaled(own).errors(self.fit.noise))
        precision, pull = (
            np.bincount(rows, part, len(measured)) for part in (weights, weights * (mean[own.alternative] - own.value))
        )
        kernel = self.fit.kernel
        widest = self.unit**2 * (kernel.variance(measured) + self.fit.offset)
        apart = 1 / np.maximum(1 / variance[measured] - precision, 1 / widest)
        mean[measured] += apart * pull
        # A result far beyond the forecast shows that the features do not describe its alternative.
        surprise = (np.bincount(rows, weights * averages, len(measured)) / precision - mean[measured]) ** 2
        variance[measured] = apart + np.maximum(surprise - _BELIEVABLE**2 * (apart + 1 / precision), 0.0)
        return mean, variance
