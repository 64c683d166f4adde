"""What a user needs in order to judge a forecast: which features it rests on, and how it does on results left out."""

from dataclasses import dataclass

import numpy as np

from nextbest.features.forecast import Forecast, threads_for
from nextbest.features.kernel import matern
from nextbest.features.process import Process
from nextbest.numerics.arrays import Floats

_MOST_CHECKED = 2000  # rows of evidence


@dataclass(frozen=True)
class LeftOut:
    """For measured alternatives: the average result, its prediction from the others, and the sd of their difference."""

    result: Floats
    predicted: Floats
    sd: Floats


def importance(forecast: Forecast) -> tuple[dict[str, float], float]:
    """Each column's share, largest first, and the share that no column explains.

    A column counts by the squared change that is expected when it alone is swapped for another alternative's.
    """
    kernel = forecast.fit.kernel
    changes = kernel.main + kernel.joint * (1 - matern(kernel.relevance.copy())[0])
    unexplained = kernel.own / (kernel.own + kernel.joint + kernel.main.sum())
    shares = dict.fromkeys(kernel.space.columns, 0.0)
    for column, change in zip(kernel.space.columns, changes, strict=True):
        shares[column] += (1 - unexplained) * change / changes.sum()
    return dict(sorted(shares.items(), key=lambda item: -item[1])), unexplained


def correlations(forecast: Forecast) -> Floats:
    """Of each source with the real outcome."""
    coupling = forecast.fit.coupling
    return np.asarray(coupling[0] / np.sqrt(coupling.diagonal()))


def left_out(forecast: Forecast, averages: Floats) -> LeftOut:
    """Leave-one-out predictions of the real outcome, with the kernel as fitted to all. `averages` undo a link."""
    fit, rows = forecast.fit, forecast.evidence.sample(_MOST_CHECKED)
    with threads_for(len(rows)):
        surprise, variance = Process(fit, fit.scaled(rows)).left_out()
    predicted, variance = rows.value - forecast.unit * surprise, forecast.unit**2 * variance
    if forecast.link is None:
        real = rows.source == 0
        return LeftOut(rows.value[real], predicted[real], np.sqrt(variance[real]))
    predicted, doubt = forecast.link.moments(predicted, np.maximum(variance - rows.error, 0.0))
    noise = forecast.link.noise(predicted) + forecast.link.family.quadratic * doubt
    return LeftOut(averages[rows.alternative], predicted, np.sqrt(doubt + noise / (rows.repeats + 1)))
