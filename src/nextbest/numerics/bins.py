"""Grouping many normal-like distributions into few, so that large fields cost little."""

import numpy as np

from nextbest.numerics.arrays import Floats, Ints


def alike(mean: Floats, variance: Floats, kind: Floats | float = 0.0) -> Ints:
    """Number the groups whose means agree to a tenth of their sd, variances to a tenth, and `kind` to 1/20."""
    width = np.round(10 * np.log(variance))
    place = np.round((mean - mean.max()) / np.exp(width / 20) * 10)
    return np.unique(place + 1j * (width + np.round(20 * kind) / 64), return_inverse=True)[1]
