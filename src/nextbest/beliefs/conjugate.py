"""Independent beliefs for the one-parameter families: binary outcomes, counts and durations.

Each has a conjugate prior that is worth `strength` observations adding up to `total`, so its mean is their ratio. An
observation with mean μ has the variance linear·μ + quadratic·μ²; divide by strength − quadratic for the mean's own.
Families work in the outcome's own units; the sign that makes larger better is applied here.
"""

import math
from typing import NamedTuple, Protocol

from nextbest.beliefs.base import Stakes
from nextbest.beliefs.gain import normal_log_rate
from nextbest.beliefs.history import History
from nextbest.beliefs.pooling import CAUTION, log_ratio_prior
from nextbest.beliefs.tally import Tally
from nextbest.numerics.arrays import Floats
from nextbest.numerics.jit import record
from nextbest.numerics.peak import climb
from nextbest.numerics.stream import Stream

# Positions in `Conjugate.fit`.
CENTRE, STRENGTH, USUAL_STRENGTH, RATIO, RATIO_SD = range(5)


class Family(Protocol):
    @property
    def linear(self) -> float: ...
    @property
    def quadratic(self) -> float: ...
    def rough_mean(self, total: float, observations: float) -> float:
        """The mean of some data, kept inside the family's range even when there are none."""

    def log_normaliser(self, strength: float, total: float) -> float: ...
    def log_crossing(self, strength: float, total: float, bar: float, observations: float) -> float:
        """log E(how far beyond `bar` that many more observations take the mean)."""

    def draw_mean(self, stream: Stream, strength: float, total: float) -> float: ...


@record
class Conjugate(NamedTuple):
    mean: Floats
    variance: Floats
    noise: Floats
    dof: Floats
    tally: Tally
    skew: Floats
    family: Family
    sign: float
    sums: Floats
    prior_strength: Floats
    prior_total: Floats
    learns_prior: bool
    fit: Floats
    independent: bool = True

    def observe(self, history: History, entry: int) -> None:
        alternative = history.alternative[entry]
        self.tally.arrive(alternative, history.was_pending[entry])
        self.tally.include(alternative, history.value[entry], 1.0)
        self.sums[alternative] += self.sign * history.value[entry]
        self.settle(alternative)

    def reserve(self, alternative: int, change: float) -> None:
        self.tally.hold(alternative, change)
        self.settle(alternative)

    def parameters(self, alternative: int) -> tuple[float, float]:
        """The posterior's strength and total, with pending trials taken to confirm the mean."""
        strength = self.prior_strength[alternative] + self.tally.observed[alternative]
        total = self.prior_total[alternative] + self.sums[alternative]
        unseen = self.tally.unseen[alternative]
        return strength + unseen, total + unseen * total / strength

    def settle(self, alternative: int) -> None:
        strength = self.prior_strength[alternative] + self.tally.observed[alternative]
        mean = (self.prior_total[alternative] + self.sums[alternative]) / strength
        noise = mean * (self.family.linear + self.family.quadratic * mean)
        strength += self.tally.unseen[alternative]
        variance = noise / max(strength - self.family.quadratic, 0.25 * strength)  # finite even for a very vague prior
        self.mean[alternative], self.variance[alternative] = self.sign * mean, variance
        self.noise[alternative] = noise + self.family.quadratic * variance

    def refit(self, history: History) -> bool:
        if self.learns_prior:
            total = 0.0
            for own in self.sums:
                total += own
            mean = self.family.rough_mean(total, float(history.extent[0]))
            # A prior whose standard deviation is half its mean, or half the distance to a nearer limit.
            quadratic = self.family.quadratic
            self.fit[USUAL_STRENGTH] = 4.0 / (mean * (self.family.linear + quadratic * mean)) if quadratic < 1 else 4.0
            self.fit[RATIO], self.fit[RATIO_SD] = climb(self, 0.0)
        self.assume(0.0, CAUTION)
        return False

    def height(self, at: float) -> float:
        """The log posterior density of the log of the prior's relative variance. Leaves that prior in `fit`."""
        strength = self.fit[USUAL_STRENGTH] * math.exp(-at) + 0.25 * max(self.family.quadratic, 0.0)
        total = observations = 0.0
        for alternative in range(len(self.sums)):
            weight = strength / (strength + self.tally.observed[alternative])
            total += weight * self.sums[alternative]
            observations += weight * self.tally.observed[alternative]
        centre = self.family.rough_mean(total, observations)
        if self.family.quadratic > 0.0 and total:
            centre = self.likeliest_duration(strength, centre)
        self.fit[CENTRE], self.fit[STRENGTH] = centre, strength
        before = self.family.log_normaliser(strength, strength * centre)
        height, term = log_ratio_prior(at), 0.0
        last = (0.0, 0.0)
        for alternative in range(len(self.sums)):
            data = (self.tally.observed[alternative], self.sums[alternative])
            if data[0]:
                if data != last:  # in a large field, most alternatives have the same data as their neighbour
                    term = self.family.log_normaliser(strength + data[0], strength * centre + data[1]) - before
                    last = data
                height += term
        return height

    def likeliest_duration(self, strength: float, centre: float) -> float:
        """Newton's method on the log centre. An average would let one very slow alternative drag all the others."""
        for _ in range(30):
            slope = bend = 0.0
            for alternative in range(len(self.sums)):
                if self.sums[alternative]:
                    shape = strength + 1.0 + self.tally.observed[alternative]
                    share = strength * centre / (strength * centre + self.sums[alternative])
                    slope += strength + 1.0 - shape * share
                    bend += shape * share * (1.0 - share)
            step = min(max(slope / bend, -2.0), 2.0)
            centre *= math.exp(step)
            if abs(step) < 1e-4:
                break
        return centre

    def assume(self, deviations: float, caution: float) -> None:
        """Settle every alternative with the fitted spread moved by that many of its standard deviations."""
        if self.learns_prior:
            self.height(self.fit[RATIO] + deviations * self.fit[RATIO_SD] + math.log(caution))
        for alternative in range(len(self.sums)):
            if self.learns_prior:
                self.prior_strength[alternative] = self.fit[STRENGTH]
                self.prior_total[alternative] = self.fit[STRENGTH] * self.fit[CENTRE]
            self.settle(alternative)

    def log_gain(self, goal: Stakes, alternative: int, observations: float) -> float:
        bar = self.sign * goal.bar(alternative)
        strength, total = self.parameters(alternative)
        return self.family.log_crossing(strength, total, bar, observations) if 0.0 < bar < math.inf else -math.inf

    def log_rate(self, goal: Stakes, alternative: int, most: float) -> float:
        """The normal approximation, which unlike the exact one-step gain is never zero while there is doubt."""
        gap = abs(self.mean[alternative] - goal.bar(alternative))
        return normal_log_rate(gap, self.variance[alternative], self.noise[alternative], most)

    def draw(self, stream: Stream, truth: Floats) -> None:
        for alternative in range(len(truth)):
            strength, total = self.parameters(alternative)
            truth[alternative] = self.sign * self.family.draw_mean(stream, strength, total)
