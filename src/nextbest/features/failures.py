"""Where trials fail. An unstable queue or a reaction that will not run has neighbours that fail too."""

import numpy as np
from scipy import special

from nextbest.features.evidence import Evidence
from nextbest.features.fit import Tests, fit
from nextbest.features.forecast import Forecast, threads_for
from nextbest.features.model import FeatureModel
from nextbest.features.space import Space
from nextbest.numerics.arrays import Floats, Ints

_MOST_FITTED, _MOST_ROWS = 120, 600  # this is done again after every failure


def log_chances_of_working(model: FeatureModel, results: Ints, failures: Ints) -> Floats:
    """The log chance that each alternative works at least half as often as do those that have worked.

    It comes from a Gaussian process over the share of trials that gave a result, so failures at random change nothing.
    """
    tried = np.flatnonzero(results + failures)
    counts = (results + failures)[tried].astype(float)
    share, zeros = results[tried] / counts, np.zeros(len(tried), np.int64)
    rows = Evidence(tried, zeros, zeros, share, 1 / counts, counts - 1, counts * share * (1 - share))
    return np.where(results > 0, 0.0, model.recalled("failures", rows, lambda: _log_chances(model.space, rows)))


def _log_chances(space: Space, rows: Evidence) -> Floats:
    with threads_for(0):
        fitted = fit(space, Tests(np.zeros(1, np.int64), np.ones(1)), rows.sample(_MOST_FITTED))
        forecast = Forecast(fitted, rows.sample(_MOST_ROWS))
    usual = rows.value[rows.value > 0].mean()
    return np.asarray(special.log_ndtr((forecast.mean - usual / 2) / np.sqrt(forecast.variance)))
