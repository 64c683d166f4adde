"""Noise that alternatives share when their replications use common random numbers.

An observation is its alternative's mean, plus an offset of its replication, plus noise of its own. Replications are
nested (whoever has the tenth has the first nine), so one pass in their order estimates each offset from how its
trials surprised their alternatives' earlier ones.
"""

import math
from typing import Protocol

from nextbest.beliefs.history import END, History
from nextbest.beliefs.pooling import SHARED_REPLICATIONS, SHARED_VARIANCE, Pool
from nextbest.beliefs.tally import Tally
from nextbest.numerics.arrays import Floats
from nextbest.numerics.jit import kernel

_WORTH_USING = 0.25  # below this correlation, estimating the offsets adds more noise than it removes
_SIGNIFICANT = 3.0
_MISFIT = 0.01  # the variance, in one replication's correlation, of what a wrong prior can fake


class Forecaster(Protocol):
    @property
    def tally(self) -> Tally: ...
    @property
    def noise(self) -> Floats: ...
    @property
    def pool(self) -> Pool: ...
    def forecast(self, alternative: int, shrunk: bool) -> float: ...


@kernel
def comparable(history: History, entry: int) -> bool:
    return bool(history.seeded[entry] and not history.stated[entry])


@kernel
def is_shared(belief: Forecaster, history: History, shrunk: bool) -> bool:
    """Test whether the trials of a replication surprise in the same direction. Overwrites the tally."""
    tally = belief.tally
    tally.forget()
    weights = weighted = 0.0
    for replication in range(history.extent[1]):
        members = total = squares = 0.0
        entry = history.newest[replication]
        while entry != END:
            if comparable(history, entry):
                alternative, value = history.alternative[entry], history.value[entry]
                if tally.observed[alternative]:
                    surprise = (value - belief.forecast(alternative, shrunk)) / math.sqrt(belief.noise[alternative])
                    members += 1.0
                    total += surprise
                    squares += surprise * surprise
                tally.include(alternative, value, 1.0)
            entry = history.older[entry]
        if members > 1.0 and squares > 0.0:
            weight = 1.0 / (2.0 / (members * (members + 2.0)) * members / (members - 1.0) + _MISFIT)
            weights += weight
            weighted += weight * (total * total / squares - 1.0) / (members - 1.0)
    return weighted > max(_SIGNIFICANT * math.sqrt(weights), _WORTH_USING * weights)


@kernel
def _influence(belief: Forecaster, alternative: int, shrunk: bool) -> float:
    """Offsets should fit the contenders, and those are the alternatives measured most."""
    taken = belief.tally.taken[alternative] - belief.tally.pending[alternative]
    return float(taken ** belief.pool.fit[21] / (belief.noise[alternative] if shrunk else 1.0))


@kernel
def remove_offsets(belief: Forecaster, history: History, shrunk: bool) -> None:
    """Estimate the offsets, centred on zero, and tally the observations without them.

    A replication that only one alternative has reached says nothing yet about differences, and is left unseen.
    """
    tally = belief.tally
    tally.forget()
    start = history.offset[0] if shrunk and not math.isnan(history.offset[0]) else 0.0
    replications = level = squares = 0.0
    for replication in range(history.extent[1]):
        members = weights = weighted = 0.0
        entry = history.newest[replication]
        while entry != END:
            alternative = history.alternative[entry]
            if comparable(history, entry):
                members += 1.0
                if tally.observed[alternative]:
                    weight = _influence(belief, alternative, shrunk)
                    weights += weight
                    weighted += weight * (history.value[entry] - belief.forecast(alternative, shrunk))
            entry = history.older[entry]
        offset = weighted / weights if weights else start
        history.offset[replication] = offset if members else math.nan
        entry = history.newest[replication]
        while entry != END:
            alternative = history.alternative[entry]
            if comparable(history, entry):
                # Whoever sets the offset fits it too well, which would hide their noise.
                leverage = _influence(belief, alternative, shrunk) / weights if tally.observed[alternative] else 0.0
                if leverage < 1.0:
                    tally.include(alternative, history.value[entry] - offset, 1.0 / (1.0 - leverage))
                else:
                    tally.unseen[alternative] += 1.0
            entry = history.older[entry]
        if members:
            replications += 1.0
            squares += (offset - level) ** 2 * (replications - 1.0) / replications
            level += (offset - level) / replications
    for replication in range(history.extent[1]):
        history.offset[replication] -= level
    for alternative in range(len(tally.average)):
        if tally.observed[alternative]:
            tally.average[alternative] += level
    for entry in range(history.extent[0]):
        if not history.seeded[entry] and not history.stated[entry]:
            tally.include(history.alternative[entry], history.value[entry], 1.0)
    belief.pool.fit[SHARED_VARIANCE] = squares / max(replications - 1.0, 1.0)
    belief.pool.fit[SHARED_REPLICATIONS] = replications
