"""Log-normal beliefs about positive times, each a nominal time multiplied by an unknown factor.

The logs of the factors are normal, with a centre (the bias) and a spread that are learnt from the links measured. A
noise that is given is added to the time. One that is learnt is in proportion to it. Results are averaged before any log
is taken, so the estimate tends to the mean time whatever the noise, and a reading of 0 or less can be used.
"""

import math
from typing import NamedTuple

from nextbest.beliefs.base import Stakes
from nextbest.beliefs.gain import normal_log_rate
from nextbest.beliefs.history import History
from nextbest.beliefs.link_fit import CENTRE, CENTRE_VARIANCE, NOISE, SPREAD, Timings
from nextbest.beliefs.normal import Given
from nextbest.beliefs.tally import Tally
from nextbest.numerics.arrays import Floats
from nextbest.numerics.jit import kernel, record
from nextbest.numerics.special import log_overshoot
from nextbest.numerics.stream import Stream

_ALWAYS_REFIT = 64  # results; after that, each time that they have grown by about one part in this many


@kernel
def lognormal_log_gain(mean: float, bar: float, log_variance: float) -> float:
    """The log of the expected overshoot of `bar` by a log-normal estimate, on the side away from its mean."""
    if not 0.0 < bar < math.inf or not log_variance > 0.0:
        return -math.inf
    sd, gap = math.sqrt(log_variance), abs(math.log(bar / mean))
    if gap > 8.0 * sd or sd < 1e-3:  # the two terms below would cancel
        return 0.5 * math.log(mean * bar) + log_overshoot(gap, sd, math.inf) - log_variance / 8.0
    near, far = (gap / sd - 0.5 * sd) / math.sqrt(2.0), (gap / sd + 0.5 * sd) / math.sqrt(2.0)
    return math.log(0.5 * (min(mean, bar) * math.erfc(near) - max(mean, bar) * math.erfc(far)))


@record
class LinkTimes(NamedTuple):
    mean: Floats
    variance: Floats
    noise: Floats
    dof: Floats
    tally: Tally
    skew: Floats
    given: Given  # its prior means are the nominal times, which are not oriented, and its noise is NaN where learnt
    timings: Timings
    sign: float
    independent: bool = True

    def observe(self, history: History, entry: int) -> None:
        link, value = history.alternative[entry], history.value[entry]
        self.tally.arrive(link, history.was_pending[entry])
        if history.stated[entry]:
            self.given.state(link, value, history.stated[entry])
        else:
            self.tally.include(link, value, 1.0)
        self.timings.enlist_link(link, self.given)
        if entry % (1 + entry // _ALWAYS_REFIT):
            self.settle(link)
        else:
            self.refit(history)

    def reserve(self, alternative: int, change: float) -> None:
        self.tally.hold(alternative, change)
        self.settle(alternative)

    def refit(self, history: History) -> bool:
        fit = self.timings.fit
        self.timings.learn_factors(self.tally, self.given)
        factor, relative = math.exp(fit[CENTRE] + 0.5 * fit[SPREAD]), math.expm1(fit[SPREAD] + fit[CENTRE_VARIANCE])
        for link in range(len(self.mean)):
            if self.tally.taken[link]:
                self.settle(link)
            else:
                mean = factor * self.given.prior_mean[link]
                self.hold_as(link, mean, relative * mean * mean)
        return False

    def settle(self, link: int) -> None:
        mean, variance = self.timings.posterior_of(link, self.tally, self.given)
        self.hold_as(link, mean, variance)
        if self.tally.pending[link] and variance:
            left = math.log1p(variance / mean**2) - self.log_variance_learnt(link, self.tally.pending[link])
            self.variance[link] = mean**2 * math.expm1(max(left, 0.0)) if self.noise[link] else 0.0

    def hold_as(self, link: int, mean: float, variance: float) -> None:
        noise = self.given.noise[link]
        self.mean[link], self.variance[link] = self.sign * mean, variance
        self.noise[link] = self.timings.fit[NOISE] * (mean * mean + variance) if math.isnan(noise) else noise

    def log_variance_learnt(self, link: int, observations: float) -> float:
        """The variance of the log of the estimate after that many more observations."""
        square, variance = self.mean[link] ** 2, self.variance[link]
        doubt, error = (
            math.log1p(variance / square),
            math.log1p(self.noise[link] / (observations * (square + variance))),
        )
        return doubt * doubt / (doubt + error)

    def log_gain(self, goal: Stakes, alternative: int, observations: float) -> float:
        bar = self.sign * goal.bar(alternative)
        if bar <= 0.0 or not self.variance[alternative]:
            return -math.inf
        return lognormal_log_gain(abs(self.mean[alternative]), bar, self.log_variance_learnt(alternative, observations))

    def log_rate(self, goal: Stakes, alternative: int, most: float) -> float:
        gap = abs(self.mean[alternative] - goal.bar(alternative))
        return normal_log_rate(gap, self.variance[alternative], self.noise[alternative], most)

    def draw(self, stream: Stream, truth: Floats) -> None:
        for link in range(len(truth)):
            truth[link] = self.mean[link]
            if self.variance[link]:
                doubt = math.log1p(self.variance[link] / self.mean[link] ** 2)
                truth[link] *= math.exp(math.sqrt(doubt) * stream.normal() - 0.5 * doubt)
