"""Evidence that a mean is above zero, valid however often it is looked at (docs/guarantee.md has the proof).

If the mean is not above zero, the evidence ever reaches 1/α with probability at most α. It is worked out from the
number of values, their average and their sum of squared deviations.
"""

import math
from typing import NamedTuple, Protocol

from nextbest.numerics.jit import record
from nextbest.numerics.special import log_add, student_cdf


class Evidence(Protocol):
    def log_evidence(self, count: float, average: float, squares: float) -> float: ...


@record
class NormalEvidence(NamedTuple):
    """For normal values of unknown variance: a t test's likelihood ratio, mixed over half-normal effect sizes."""

    precision: float  # of the effect size, the mean over the standard deviation

    def log_evidence(self, count: float, average: float, squares: float) -> float:
        if average <= 0.0:
            return -math.inf
        spread = squares / (count * average * average)
        shrunk = count / (count + self.precision)
        odds = shrunk / (spread + 1.0 - shrunk)
        either_sign = 0.5 * (math.log1p(-shrunk) + count * math.log1p(odds))
        return either_sign + math.log(2.0 * student_cdf(math.sqrt(count * odds), count))


@record
class BoundedEvidence(NamedTuple):
    """For values of −1 or more: a lower bound on the wealth from betting on them, averaged over halving stakes."""

    stakes: int

    def log_evidence(self, count: float, average: float, squares: float) -> float:
        total, stake = -math.inf, 0.75
        for _ in range(self.stakes):
            penalty = -math.log1p(-stake) - stake
            total = log_add(total, stake * count * average - penalty * (squares + count * average * average))
            stake *= 0.5
        return total - math.log(self.stakes)
