"""Independent beliefs about real outcomes. The prior and the noise are each given, or learnt from all alternatives."""

import math
from typing import NamedTuple

from nextbest.beliefs import normal_fit
from nextbest.beliefs import pooling as at
from nextbest.beliefs.base import Stakes
from nextbest.beliefs.gain import normal_log_gain, normal_log_rate
from nextbest.beliefs.history import History
from nextbest.beliefs.pooling import Pool
from nextbest.beliefs.sharing import REPLICATIONS, Sharing
from nextbest.beliefs.tally import Tally
from nextbest.numerics.arrays import Floats
from nextbest.numerics.jit import record
from nextbest.numerics.stream import Stream

_FINEST_SPREAD = 0.1  # for policies, in variances of an average alternative's mean: finer is not worth hunting
_FEWEST_DOF = 6.0  # a prior cuts off the far tails that an unknown noise alone would give
_OUTLIERS = 0.5  # expected among the means


@record
class Given(NamedTuple):
    """What the user said. An infinite prior variance is a flat prior."""

    prior_mean: Floats
    prior_variance: Floats
    noise: Floats
    stated_precision: Floats  # results that came with their own standard error, combined
    stated_average: Floats

    def state(self, alternative: int, value: float, variance: float) -> None:
        self.stated_precision[alternative] += 1.0 / variance
        share = 1.0 / (variance * self.stated_precision[alternative])
        self.stated_average[alternative] += share * (value - self.stated_average[alternative])


@record
class Normal(NamedTuple):
    mean: Floats
    variance: Floats
    noise: Floats
    dof: Floats
    own_noise: Floats  # `noise`, less what is due to doubt about shared noise
    prior_variance: Floats
    tally: Tally
    given: Given
    pool: Pool
    sharing: Sharing
    skew: Floats
    pooled: bool
    independent: bool = True

    def observe(self, history: History, entry: int) -> None:
        alternative = history.alternative[entry]
        self.tally.arrive(alternative, history.was_pending[entry])
        self.take(history, entry)
        self.settle(alternative)

    def take(self, history: History, entry: int) -> None:
        alternative, value = history.alternative[entry], history.value[entry]
        if history.stated[entry]:
            self.given.state(alternative, value, history.stated[entry])
            return
        if history.seeded[entry] and self.sharing.offsets[REPLICATIONS]:
            value -= self.sharing.loading[alternative] * history.offset[history.replication[entry]]
        if math.isnan(value):  # the offset of a new replication comes with the next fit
            self.tally.unseen[alternative] += 1.0
        else:
            self.tally.include(alternative, value, 1.0)

    def reserve(self, alternative: int, change: float) -> None:
        self.tally.hold(alternative, change)
        self.settle(alternative)

    def evidence(self, alternative: int, noise: float) -> tuple[float, float]:
        """The average of an alternative's results and its precision, if one observation has the variance `noise`."""
        observed, stated = self.tally.observed[alternative], self.given.stated_precision[alternative]
        average = self.tally.average[alternative] if observed else self.given.stated_average[alternative]
        precision = stated + (observed / (noise + self.sharing.doubt[alternative]) if observed else 0.0)
        if stated:
            average += stated / precision * (self.given.stated_average[alternative] - average)
        return average, precision

    def settle(self, alternative: int) -> None:
        """Work out one alternative's posterior from its tally and the pooled fit."""
        pool, fit, observed = self.pool, self.pool.fit, self.tally.observed[alternative]
        centre, spread = self.given.prior_mean[alternative], self.given.prior_variance[alternative]
        if pool.learns_prior and (self.pooled or not observed):
            centre, spread = fit[at.CENTRE], fit[at.SPREAD]
        usual_noise, dof = self.noise_and_dof(alternative)
        # Skewed results look like uneven noise, so blame the noise only where variances clearly differ without skew.
        blame = min(max(5.5 - fit[at.NOISE_DOF], 0.0) / 2.5, 1.0) if pool.learns_noise and not self.skew[0] else 0.0
        mean, variance, prior, noise = centre, spread, spread, usual_noise
        for turn in range(3 if self.pooled and observed else 1):
            # A surprising average is partly an unusual alternative, and partly unusual noise.
            if turn and pool.learns_prior:
                prior = (at.PRIOR_DOF * spread + (mean - centre) ** 2 + variance) / (at.PRIOR_DOF + 1.0)
            if turn and blame:
                strayed = observed * ((self.tally.average[alternative] - mean) ** 2 + variance)
                noise = usual_noise + blame * (strayed - usual_noise) / (fit[at.NOISE_DOF] + observed)
            average, precision = self.evidence(alternative, noise)
            if precision and prior:
                variance = 1.0 / (1.0 / prior + precision)
                mean = average + variance / prior * (centre - average)
        if self.pooled and pool.learns_prior and observed and noise:
            mean, variance = self.allow_for_outlier(alternative, noise, dof, prior, mean, variance)
        if variance and prior < math.inf:  # the prior's part of the variance owes nothing to the learnt noise
            dof = max(dof / max(1.0 - variance / prior, 1e-3) ** 2, _FEWEST_DOF)
        if self.pooled and pool.learns_prior and pool.learns_noise:  # every scale comes from the data
            dof = min(dof, max(fit[at.ROWS] + fit[at.REPEATS] - 1.0, 2.0))
        self.own_noise[alternative] = noise
        noise += self.sharing.doubt[alternative]
        if self.tally.unseen[alternative] and variance:
            variance = 1.0 / (1.0 / variance + self.tally.unseen[alternative] / noise)
        self.mean[alternative], self.variance[alternative] = mean, variance
        self.noise[alternative], self.dof[alternative], self.prior_variance[alternative] = noise, dof, prior

    def allow_for_outlier(
        self, alternative: int, noise: float, dof: float, prior: float, mean: float, variance: float
    ) -> tuple[float, float]:
        """Mix in the chance that it is not like the others, which a narrow prior would deny whatever the results."""
        average, precision = self.evidence(alternative, noise)
        error, distance = 1.0 / precision, average - self.pool.fit[at.CENTRE]
        usual, wide = prior + error, prior + error + max(0.25 * noise, distance**2)
        dof = min(dof, 30.0)
        log_odds = 0.5 * ((dof + 1.0) * math.log1p(distance**2 / (dof * usual)) - distance**2 / wide)
        odds = math.exp(min(log_odds, 300.0)) * math.sqrt(usual / wide) * _OUTLIERS / max(len(self.mean), 10)
        chance, apart = odds / (1.0 + odds), average - distance * error / wide - mean
        variance += chance * (error * (1.0 - error / wide) - variance + (1.0 - chance) * apart**2)
        return mean + chance * apart, variance

    def noise_and_dof(self, alternative: int) -> tuple[float, float]:
        """The variance of one observation: given, or the sample variance shrunk towards the typical one."""
        fit, squares = self.pool.fit, self.tally.squares[alternative]
        if not self.pool.learns_noise:
            return self.given.noise[alternative] * fit[at.OWN_FRACTION], math.inf
        dof = max(self.tally.observed[alternative] - 1.0, 0.0)
        if not self.pooled and dof >= 2.0 and squares:  # a sample variance of 0 would freeze the alternative
            return squares / dof, dof
        noise = (fit[at.NOISE_DOF] * fit[at.NOISE] + squares) / (fit[at.NOISE_DOF] + dof)
        if squares > 4.0 * (dof + 1.0) * fit[at.NOISE]:  # far noisier than the others, so they say less about it
            borrowed = fit[at.NOISE_DOF] * (4.0 * (dof + 1.0) * fit[at.NOISE] / squares) ** 2
            noise = (borrowed * fit[at.NOISE] + squares) / (borrowed + dof)
        if dof >= 9.0 and squares:  # however noisy the others are, its own results rule out much more than this
            noise = min(noise, squares / dof * (1.0 + math.sqrt(3.0 / dof)) ** 2)
        return noise, dof + fit[at.NOISE_DOF_USED]

    def settle_all(self) -> None:
        for alternative in range(len(self.mean)):
            self.settle(alternative)

    def refit(self, history: History) -> bool:
        return normal_fit.refit(self, history)

    def assume(self, deviations: float, caution: float) -> None:
        """Settle every alternative with the fitted ratio moved by that many of its standard deviations."""
        fit = self.pool.fit
        if fit[at.ROWS] and fit[at.HAS_SCALE]:
            self.pool.height(fit[at.RATIO] + deviations * fit[at.RATIO_SD])
            fit[at.SPREAD] *= caution
            if caution > 1.0:
                each = 1.0 + fit[at.REPEATS] / fit[at.ROWS]
                fit[at.SPREAD] = max(fit[at.SPREAD], _FINEST_SPREAD * fit[at.NOISE] * fit[at.OWN_FRACTION] / each)
        self.settle_all()

    def forecast(self, alternative: int, shrunk: bool) -> float:
        """The expected next observation, from the tally as it stands."""
        average: float = self.tally.average[alternative]
        if not shrunk:
            return average
        centre = self.pool.fit[at.CENTRE] if self.pool.learns_prior else self.given.prior_mean[alternative]
        noise = self.noise[alternative]
        pull = noise / (noise + self.tally.observed[alternative] * self.prior_variance[alternative])
        return float(average + pull * (centre - average))

    def log_gain(self, goal: Stakes, alternative: int, observations: float) -> float:
        gap, variance = abs(self.mean[alternative] - goal.bar(alternative)), self.variance[alternative]
        return normal_log_gain(gap, variance, self.noise[alternative], self.dof[alternative], observations)

    def log_rate(self, goal: Stakes, alternative: int, most: float) -> float:
        gap, variance = abs(self.mean[alternative] - goal.bar(alternative)), self.variance[alternative]
        return normal_log_rate(gap, variance, self.noise[alternative], most)

    def draw(self, stream: Stream, truth: Floats) -> None:
        for alternative in range(len(truth)):
            deviation = math.sqrt(self.variance[alternative]) * stream.student(self.dof[alternative])
            truth[alternative] = self.mean[alternative] + deviation
