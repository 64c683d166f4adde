"""Try the opposite bound once, before settling at one.

A convex response falls away from both bounds, so results from one side point away from the other, which may be higher.
The belief is summarised as normal, which leaves too little chance for that for the look-ahead to find it.
"""

import numpy as np

from nextbest.numerics.arrays import Floats
from nextbest.tuning.general.basis import Basis, payoffs
from nextbest.tuning.general.posterior import Posterior
from nextbest.tuning.history import Evidence
from nextbest.tuning.space import Space

_SETTLED = 4  # periods at a bound
_NEAR = 0.1  # the share of the bounds' width within which the opposite one counts as tried
_FEWEST_LEFT = 10  # periods in which to earn back the cost
_RULED_OUT = 3.0  # sds by which the opposite bound is believed to be worse


def check_far_edge(space: Space, basis: Basis, belief: Posterior, evidence: Evidence, wanted: Floats) -> Floats:
    """The `wanted` input, or that with one value moved to the opposite bound if a single move can get there."""
    if evidence.left < _FEWEST_LEFT:
        return wanted
    widths = space.high - space.low
    for axis in np.flatnonzero(space.at_edge(wanted) & (space.max_move >= widths)):
        far, tried = wanted.copy(), evidence.inputs[:, axis]
        far[axis] = space.high[axis] if wanted[axis] <= space.low[axis] else space.low[axis]
        far = space.snap(far)
        is_settled = np.count_nonzero(np.abs(tried - wanted[axis]) < _NEAR * widths[axis]) >= _SETTLED
        if is_settled and np.abs(tried - far[axis]).min() > _NEAR * widths[axis]:
            here, there = payoffs(basis, np.array([wanted, far]))
            lead = here - there
            if lead @ belief.mean < _RULED_OUT * np.sqrt(max(lead @ belief.covariance @ lead, 0.0)):
                return far
    return wanted
