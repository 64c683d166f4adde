"""Noise that alternatives share when their replications use common random numbers.

An observation is its alternative's mean, plus its *loading* times an *offset* of its replication, plus noise of its
own. Replications are nested (whoever has the tenth has the first nine), so one pass in their order estimates each
offset from how its trials surprised their alternatives' earlier ones. Loadings then follow by regression.
"""

import math
from typing import NamedTuple, Protocol

import numpy as np

from nextbest.beliefs.history import END, History
from nextbest.beliefs.tally import Tally, new_tally
from nextbest.numerics.arrays import Floats
from nextbest.numerics.jit import kernel, record

VARIANCE, REPLICATIONS = range(2)  # positions in `Sharing.offsets`

_WORTH_USING = 0.25  # below this correlation, estimating the offsets adds more noise than it removes
_SIGNIFICANT = 3.0
_MISFIT = 0.01  # the variance, in one replication's correlation, of what a wrong prior can fake
_USUAL_LOADING_VARIANCE = 0.1
_FREAK = 3.5  # mean absolute offsets, or 2.8 standard deviations of normal ones


class Forecaster(Protocol):
    @property
    def mean(self) -> Floats: ...
    @property
    def tally(self) -> Tally: ...
    @property
    def skew(self) -> Floats: ...
    def forecast(self, alternative: int, shrunk: bool) -> float: ...


@kernel
def _comparable(history: History, entry: int) -> bool:
    return bool(history.seeded[entry] and not history.stated[entry])


@record
class Sharing(NamedTuple):
    offsets: Floats  # their variance, and their number: 0 unless noise is shared
    whole_noise: Floats  # of each alternative, shared and its own together
    loading: Floats
    doubt: Floats  # what the uncertain loading and level add to each alternative's own noise
    seen: Tally  # of the offsets that each alternative has met
    products: Floats

    def switch_off(self) -> None:
        self.offsets[VARIANCE] = self.offsets[REPLICATIONS] = 0.0
        for alternative in range(len(self.loading)):
            self.loading[alternative], self.doubt[alternative] = 1.0, 0.0

    def is_evident(self, belief: Forecaster, history: History, shrunk: bool) -> bool:
        """Test whether the trials of a replication surprise in the same direction. Overwrites the tally."""
        tally = belief.tally
        tally.forget()
        weights = weighted = 0.0
        for replication in range(history.extent[1]):
            members = total = squares = 0.0
            entry = history.newest[replication]
            while entry != END:
                alternative, value = history.alternative[entry], history.value[entry]
                if _comparable(history, entry):
                    if tally.observed[alternative]:
                        surprise = value - belief.forecast(alternative, shrunk)
                        surprise /= math.sqrt(self.whole_noise[alternative])
                        members, total, squares = members + 1.0, total + surprise, squares + surprise**2
                    tally.include(alternative, value, 1.0)
                entry = history.older[entry]
            if members > 1.0 and squares > 0.0:
                weight = 1.0 / (2.0 / ((members + 2.0) * (members - 1.0)) + _MISFIT)
                weights += weight
                weighted += weight * (total * total / squares - 1.0) / (members - 1.0)
        return weighted > max(_SIGNIFICANT * math.sqrt(weights), _WORTH_USING * weights)

    def influence(self, tally: Tally, alternative: int) -> float:
        """Offsets should suit the contenders. Those are measured most, and not merely for being noisy."""
        if not tally.observed[alternative]:
            return 0.0
        return float((tally.taken[alternative] - tally.pending[alternative]) ** 2 / self.whole_noise[alternative])

    def remove_offsets(self, belief: Forecaster, history: History, shrunk: bool) -> None:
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
                members += _comparable(history, entry)
                if _comparable(history, entry) and tally.observed[alternative]:
                    weight = self.influence(tally, alternative) * self.loading[alternative]
                    weights += weight * self.loading[alternative]
                    weighted += weight * (history.value[entry] - belief.forecast(alternative, shrunk))
                entry = history.older[entry]
            offset = weighted / weights if weights else start
            history.offset[replication] = offset if members else math.nan
            self.tally_replication(tally, history, replication, weights)
            if members:
                replications += 1.0
                squares += (offset - level) ** 2 * (replications - 1.0) / replications
                level += (offset - level) / replications
        if belief.skew[0]:
            level -= self.charge_freaks(tally, history, level, replications)
        for replication in range(history.extent[1]):
            history.offset[replication] -= level
        for alternative in range(len(tally.average)):
            if tally.observed[alternative]:
                tally.average[alternative] += self.loading[alternative] * level
        for entry in range(history.extent[0]):
            if not history.seeded[entry] and not history.stated[entry]:
                tally.include(history.alternative[entry], history.value[entry], 1.0)
        self.offsets[VARIANCE], self.offsets[REPLICATIONS] = squares / max(replications - 1.0, 1.0), replications

    def charge_freaks(self, tally: Tally, history: History, level: float, replications: float) -> float:
        """Charge a freak replication only to those who met it, and return what that takes out of the level.

        It may strike only some. Were the others charged unseen, they would never get the trials to show it.
        """
        limit = charged = 0.0
        for replication in range(history.extent[1]):
            if not math.isnan(history.offset[replication]):
                limit += _FREAK * abs(history.offset[replication] - level) / replications
        for replication in range(history.extent[1]):
            offset = history.offset[replication] - level
            if abs(offset) > limit:
                excess = (offset - math.copysign(limit, offset)) / replications
                charged += excess
                entry = history.newest[replication]
                while entry != END:
                    if _comparable(history, entry):
                        tally.average[history.alternative[entry]] += self.loading[history.alternative[entry]] * excess
                    entry = history.older[entry]
        return charged

    def tally_replication(self, tally: Tally, history: History, replication: int, weights: float) -> None:
        entry = history.newest[replication]
        while entry != END:
            alternative = history.alternative[entry]
            if _comparable(history, entry):
                loading = self.loading[alternative]
                # Whoever sets the offset fits it too well, which would hide their noise.
                leverage = self.influence(tally, alternative) * loading**2 / weights if weights else 0.0
                if leverage < 1.0 - 1e-6:
                    own = history.value[entry] - loading * history.offset[replication]
                    tally.include(alternative, own, 1.0 / (1.0 - leverage))
                else:
                    tally.unseen[alternative] += 1.0
            entry = history.older[entry]

    def fit_loadings(self, belief: Forecaster, history: History, own_noise: Floats) -> None:
        """Regress each alternative on the offsets, with loadings shrunk towards 1 as far as they seem alike."""
        seen, products, size = self.seen, self.products, len(self.loading)
        seen.forget()
        for entry in range(history.extent[0]):
            if _comparable(history, entry):
                seen.include(history.alternative[entry], history.offset[history.replication[entry]], 1.0)
        for alternative in range(size):
            products[alternative] = 0.0
        for entry in range(history.extent[0]):
            if _comparable(history, entry):
                alternative = history.alternative[entry]
                offset = history.offset[history.replication[entry]] - seen.average[alternative]
                products[alternative] += offset * (history.value[entry] - belief.mean[alternative] - offset)
        weights, weighted, leader = 2.0, 2.0 * _USUAL_LOADING_VARIANCE, 0
        for alternative in range(size):
            leader = alternative if belief.mean[alternative] > belief.mean[leader] else leader
            if seen.squares[alternative] > 0.0:
                error = own_noise[alternative] / seen.squares[alternative]
                weight = (1.0 + error) ** -2
                weights += weight
                weighted += weight * min((products[alternative] / seen.squares[alternative]) ** 2 - error, 4.0)
        between = max(weighted / weights, 0.01)
        for alternative in range(size):
            error = 1.0 / (1.0 / between + seen.squares[alternative] / own_noise[alternative])
            self.loading[alternative] = 1.0 + error * products[alternative] / own_noise[alternative]
            self.doubt[alternative] = error * seen.average[alternative] ** 2 * seen.observed[alternative]
        for alternative in range(size):
            # The offsets' true level is unknown, which blurs a comparison as far as the two loadings differ.
            blur = (self.loading[alternative] - self.loading[leader]) ** 2 * self.offsets[VARIANCE]
            self.doubt[alternative] += blur * seen.observed[alternative] / self.offsets[REPLICATIONS]


def new_sharing(size: int) -> Sharing:
    return Sharing(np.zeros(2), np.zeros(size), np.ones(size), np.zeros(size), new_tally(size), np.zeros(size))
