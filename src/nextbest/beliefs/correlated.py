"""Normal beliefs with a given prior covariance, under which one observation moves every mean."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from nextbest.beliefs.base import Judge, Stakes
from nextbest.beliefs.gain import best_run
from nextbest.beliefs.history import History
from nextbest.beliefs.marginals import Student
from nextbest.beliefs.normal import Normal
from nextbest.beliefs.normal_model import NormalModel
from nextbest.beliefs.tally import Tally
from nextbest.numerics.arrays import Flags, Floats, Ints
from nextbest.numerics.jit import record
from nextbest.numerics.stream import Stream

Verdict = TypeVar("Verdict")

MOST_CORRELATED = 3_000
_KNOWN = 1e-12  # a variance below this share of the prior's is rounding error
_DRAWN_VALUES = 4_000_000


@record
class Correlated(NamedTuple):
    """The covariance may be singular, and is never inverted."""

    mean: Floats
    variance: Floats
    noise: Floats
    dof: Floats
    tally: Tally
    skew: Floats
    alone: Normal  # the same data with the correlations ignored, which keeps the tally and learns the noise
    prior_covariance: Floats
    prior_factor: Floats
    covariance: Floats  # allowing for pending trials
    factor: Floats  # times its transpose, the covariance given the results only
    column: Floats
    row: Floats
    independent: bool = False

    def observe(self, history: History, entry: int) -> None:
        alternative = history.alternative[entry]
        self.alone.observe(history, entry)
        noise = history.stated[entry] if history.stated[entry] else self.noise[alternative]
        self.absorb(alternative, history.value[entry], noise)
        if not history.was_pending[entry]:
            self.narrow(alternative, noise)

    def reserve(self, alternative: int, change: float) -> None:
        self.alone.reserve(alternative, change)
        if change > 0.0:
            self.narrow(alternative, self.noise[alternative] / change)
        else:
            self.recompute()

    def absorb(self, alternative: int, value: float, noise: float) -> None:
        """Update the mean, and the factor by Potter's formula."""
        factor, row, size = self.factor, self.row, len(self.mean)
        variance = 0.0
        for j in range(size):
            row[j] = factor[alternative, j]
            variance += row[j] * row[j]
        if variance <= _KNOWN * self.prior_covariance[alternative, alternative]:
            return
        total = variance + noise
        surprise = (value - self.mean[alternative]) / total
        for i in range(size):
            covariance = 0.0
            for j in range(size):
                covariance += factor[i, j] * row[j]
            self.mean[i] += covariance * surprise
            step = covariance / (total + math.sqrt(noise * total))
            for j in range(size):
                factor[i, j] -= step * row[j]

    def narrow(self, alternative: int, noise: float) -> None:
        if not self.variance[alternative]:
            return
        covariance, column = self.covariance, self.column
        self.find_slopes(alternative, noise)
        for i in range(len(column)):
            for j in range(len(column)):
                covariance[i, j] -= column[i] * column[j]
            self.variance[i] = covariance[i, i] if covariance[i, i] > _KNOWN * self.prior_covariance[i, i] else 0.0

    def find_slopes(self, alternative: int, noise: float) -> None:
        """Put in `column` how far each mean moves per standard deviation of a result's surprise."""
        scale = 1.0 / math.sqrt(self.variance[alternative] + noise)
        for i in range(len(self.column)):
            self.column[i] = scale * self.covariance[alternative, i]

    def refit(self, history: History) -> bool:
        self.alone.refit(history)
        if self.alone.pool.learns_noise or not history.extent[0]:
            self.recompute()
        return False

    def recompute(self) -> None:
        size = len(self.mean)
        for i in range(size):
            self.mean[i], self.variance[i] = self.alone.given.prior_mean[i], self.prior_covariance[i, i]
            for j in range(size):
                self.covariance[i, j], self.factor[i, j] = self.prior_covariance[i, j], self.prior_factor[i, j]
        for i in range(size):
            average, precision = self.alone.evidence(i, self.noise[i])
            if precision:
                self.absorb(i, average, 1.0 / precision)
            if self.tally.pending[i]:
                precision += self.tally.pending[i] / self.noise[i]
            if precision:
                self.narrow(i, 1.0 / precision)

    def log_gain(self, goal: Stakes, alternative: int, observations: float) -> float:
        if not self.variance[alternative]:
            return -math.inf
        self.find_slopes(alternative, self.noise[alternative] / observations)
        return goal.log_gain_along(self.mean, self.column)

    def log_rate(self, goal: Stakes, alternative: int, most: float) -> float:
        """The better of one observation, and the run that would be best if the alternative moved alone."""
        rate = self.log_gain(goal, alternative, 1.0)
        if rate > -math.inf:
            gap = abs(self.mean[alternative] - goal.bar(alternative))
            run = best_run(gap, self.variance[alternative], self.noise[alternative], most)
            if run > 1.5:
                rate = max(rate, self.log_gain(goal, alternative, run) - math.log(run))
        return rate

    def draw(self, stream: Stream, truth: Floats) -> None:
        for j in range(len(truth)):
            self.row[j] = stream.normal()
        for i in range(len(truth)):
            truth[i] = self.mean[i]
            for j in range(len(truth)):
                truth[i] += self.factor[i, j] * self.row[j]


@dataclass(frozen=True)
class JointNormal:
    mean: Floats
    sd: Floats
    factor: Floats
    has_scale: bool = True
    choosable: Flags | None = None

    def interval(self, alternatives: Ints, level: float) -> tuple[Floats, Floats]:
        tails = np.array([[1 - level], [1 + level]]) / 2
        low, high = Student().quantile(self.mean[alternatives], self.sd[alternatives] ** 2, np.array(np.inf), tails)
        return low, high

    def judged_by(self, judge: Judge[Verdict]) -> Verdict:
        pairs = min(_DRAWN_VALUES // len(self.mean), 100_000) // 2
        deviations = np.random.default_rng(0).standard_normal((pairs, len(self.mean))) @ (self.factor.T * (self.sd > 0))
        return judge.of_draws(self.mean + np.concatenate([deviations, -deviations]))


@dataclass(frozen=True)
class CorrelatedModel:
    alone: NormalModel
    prior_covariance: Floats
    learns_prior: bool = False
    learns_sharing: bool = False

    @property
    def size(self) -> int:
        return self.alone.size

    @property
    def exact(self) -> Flags:
        return self.alone.exact

    @property
    def learns_noise(self) -> bool:
        return self.alone.learns_noise

    @cached_property
    def _factor(self) -> Floats:
        variances, directions = np.linalg.eigh(self.prior_covariance)
        return np.ascontiguousarray(directions * np.sqrt(np.maximum(variances, 0.0)))

    def belief(self, pooled: bool = True) -> Correlated:
        alone, size = self.alone.belief(), self.size
        mean, variance, column, row = np.zeros((4, size))
        covariance, factor = np.zeros((2, size, size))
        arrays = (self.prior_covariance, self._factor, covariance, factor, column, row)
        return Correlated(mean, variance, alone.noise, np.full(size, np.inf), alone.tally, alone.skew, alone, *arrays)

    def posterior(self, belief: Correlated) -> JointNormal:
        return JointNormal(belief.mean, np.sqrt(belief.variance), belief.factor)

    def covariance(self, belief: Correlated) -> Floats:
        return belief.covariance.copy()
