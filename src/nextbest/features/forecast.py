"""What a fit and the results say of every alternative's real outcome: in its own units, or on a link's scale."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from nextbest.features.evidence import Evidence
from nextbest.features.fit import Fit
from nextbest.features.linear import Linear
from nextbest.features.link import Link
from nextbest.features.process import Conditioned, Points, Process
from nextbest.numerics.arrays import Floats, Ints

MOST_FOR_PROCESS = 6000  # rows of evidence
_ARITHMETIC = 1e11  # for variances, beyond those of the measured alternatives
_ENTRIES_AT_ONCE = 2**20
_PROBES, _MARGIN = 128, 1000.0  # for rounding: the alternatives that show it, and how much smaller it must be
_WORTH_THREADS = 1000  # rows of evidence
_BELIEVABLE, _AMONG = 4.0, 150  # sds from what the others predicted; chance goes further among more results


@cache
def _libraries() -> Any:
    return ThreadpoolController()


def threads_for(rows: int) -> AbstractContextManager[Any]:
    """On small matrices, NumPy's and SciPy's threads spend far longer waiting for each other than working."""
    return nullcontext() if rows > _WORTH_THREADS else _libraries().limit(limits=1, user_api="blas")


class Forecast:
    def __init__(self, fit: Fit, evidence: Evidence, link: Link | None = None) -> None:
        self.fit, self.evidence, self.link, space = fit, evidence, link, fit.kernel.space
        fits_process = space.columns and len(evidence) <= MOST_FOR_PROCESS
        self.conditioned: Conditioned = (Process if fits_process else Linear)(fit, fit.scaled(evidence))
        self.unit: float = fit.unit[0]
        self.mean, self.variance = np.empty((2, space.size))
        self._step = max(_ENTRIES_AT_ONCE // max(self.conditioned.width, 16), 512)
        self.everyone: Points | None = None  # kept if they are few
        if space.size <= self._step:
            self.everyone = self.conditioned.points(np.arange(space.size), 0)
            self._record(self.conditioned, self.everyone)
        else:
            self._work_out_many(np.unique(evidence.alternative))

    def _work_out_many(self, measured: Ints) -> None:
        """Single precision serves wherever its error, as the measured ones show it, is small beside the doubt."""
        rough, others = self.conditioned.rough(), np.delete(np.arange(len(self.mean)), measured)
        listed, affordable = others, int(_ARITHMETIC / max(rough.width, 1) ** 2) + 1
        if affordable < len(others):  # only the promising get a variance of their own; the rest, the median of theirs
            self.mean[others] = self.fit.centre[0] + self.unit * rough.means(others).astype(float)
            listed = others[np.argsort(-self.mean[others])[:affordable]]
        probes = measured[:: len(measured) // _PROBES + 1]
        self._work_out(rough, np.concatenate([probes, listed]))
        mean, variance = self.mean[probes], self.variance[probes]
        self._work_out(self.conditioned, measured)
        errors = np.append(_MARGIN * (mean - self.mean[probes]) ** 2, np.abs(variance - self.variance[probes]))
        self._work_out(self.conditioned, listed[self.variance[listed] < _MARGIN * errors.max(initial=0.0)])
        if len(listed) < len(others):
            self.variance[np.setdiff1d(others, listed, assume_unique=True)] = np.median(self.variance[listed])

    def _work_out(self, conditioned: Conditioned, alternatives: Ints) -> None:
        for start in range(0, len(alternatives), self._step):
            self._record(conditioned, conditioned.points(alternatives[start : start + self._step], 0))

    def _record(self, conditioned: Conditioned, points: Points) -> None:
        self.mean[points.alternative] = self.fit.centre[0] + self.unit * points.mean.astype(float)
        self.variance[points.alternative] = self.unit**2 * np.maximum(conditioned.paired(points, points), 1e-12)

    def unlinked(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        """In the outcome's own units."""
        return (mean, variance) if self.link is None else self.link.moments(mean, variance)

    def stretch(self, alternatives: Ints) -> Floats:
        """The outcome's units in one of the fit's, near each one's mean."""
        variance = self.variance[alternatives]
        return np.asarray(self.unit * np.sqrt(self.unlinked(self.mean[alternatives], variance)[1] / variance))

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
        believable = _BELIEVABLE**2 + 2 * np.log(max(len(measured) / _AMONG, 1.0))
        variance[measured] = apart + np.maximum(surprise - believable * (apart + 1 / precision), 0.0)
        return self.unlinked(mean, variance)
