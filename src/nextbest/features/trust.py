"""How far a proxy has proved itself. A fit to a few pairs of results often finds a correlation that is not there."""

import numpy as np

from nextbest.features.evidence import Evidence
from nextbest.features.fit import Fit
from nextbest.numerics.arrays import Floats

_DOUBT = 1.0  # standard errors


def trust(fit: Fit, evidence: Evidence) -> Floats:
    """Per source: a lower bound on the size of its correlation with the real outcome, over the fitted size."""
    shares, rows = np.ones(len(fit.coupling)), fit.scaled(evidence)
    is_paired = np.isin(rows.alternative, rows.alternative[rows.source == 0])
    for source in range(1, len(shares)):
        values = rows.value[is_paired & (rows.source == source)]
        # Pairs tell most when the proxy's values are far apart, but a few fit a line whatever they are.
        worth = min(values.var() * len(values), 2.0 * (len(values) - 2)) if len(values) > 2 else 0.0
        correlation = min(abs(fit.coupling[0, source]) / np.sqrt(fit.coupling[source, source]), 0.999)
        least = np.tanh(np.arctanh(correlation) - _DOUBT / np.sqrt(worth + 2.0))
        shares[source] = least / correlation if least > 0 else 0.0
    return shares
