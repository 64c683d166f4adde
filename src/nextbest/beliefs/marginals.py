"""Independent posteriors for reporting: one distribution per alternative, known by its moments."""

import math
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

import numpy as np

from nextbest.beliefs.base import Judge
from nextbest.beliefs.tail import Tail
from nextbest.numerics.arrays import Flags, Floats, Ints

Verdict = TypeVar("Verdict")

# Gauss-Hermite's three points, for an average over a standard normal.
HERMITE_POINTS = np.array([0.0, -math.sqrt(3.0), math.sqrt(3.0)])
HERMITE_WEIGHTS = np.array([4.0, 1.0, 1.0]) / 6.0

LEAST_CHANCE = 0.01  # of a rival that is worth working out


class Shape(Protocol):
    """A family of distributions. The arguments broadcast."""

    def cdf(self, mean: Floats, variance: Floats, dof: Floats, x: Floats) -> Floats: ...
    def quantile(self, mean: Floats, variance: Floats, dof: Floats, probability: Floats) -> Floats: ...


class Rival(Protocol):
    """A model other than the fitted one, which the results may favour. It has a say in odds and intervals."""

    @property
    def chance(self) -> float:
        """Its posterior probability, or 0 if that is too small to be worth the work."""

    def moments(self, alternatives: Ints) -> tuple[Floats, Floats]:
        """Their means and variances under it."""

    def judged_by(self, judge: Judge[Verdict]) -> Verdict: ...


class Student:
    def cdf(self, mean: Floats, variance: Floats, dof: Floats, x: Floats) -> Floats:
        from scipy import special

        z = (x - mean) / np.sqrt(variance)
        if np.isinf(dof).all():
            return np.asarray(special.ndtr(z))
        if dof.min() < 4:
            return np.asarray(special.stdtr(dof, z))
        # Hill's (1970) transformation to a normal deviate: within 1e-5, and ten times quicker.
        dof = np.minimum(dof, 1e12)
        square, scale = (dof - 0.5) * np.log1p(z * z / dof), 48 * (dof - 0.5) ** 2
        rest = (((0.4 * square + 3.3) * square + 24) * square + 85.5) / (0.8 * square * square + 100 + scale)
        return np.asarray(special.ndtr(np.copysign(np.sqrt(square) * (1 + (square + 3 - rest) / scale), z)))

    def quantile(self, mean: Floats, variance: Floats, dof: Floats, probability: Floats) -> Floats:
        from scipy import special

        return np.asarray(mean + np.sqrt(variance) * special.stdtrit(np.minimum(dof, 1e12), probability))


@dataclass(frozen=True)
class Marginals:
    shape: Shape
    mean: Floats
    own_variance: Floats
    common_variance: Floats  # of errors that move all alternatives together, and so do not blur comparisons
    dof: Floats
    has_scale: bool
    common_dof: float = math.inf
    tail: Tail | None = None
    choosable: Flags | None = None
    rival: Rival | None = None

    @property
    def sd(self) -> Floats:
        return np.asarray(np.sqrt(self.own_variance + self.common_variance))

    def interval(self, alternatives: Ints, level: float) -> tuple[Floats, Floats]:
        own, common = self.own_variance[alternatives], self.common_variance[alternatives]
        share = np.divide(common, own + common, out=np.zeros(len(own)), where=common > 0)
        inverse_dof = (1 - share) ** 2 / self.dof[alternatives] + share**2 / self.common_dof
        tails = np.array([[1 - level], [1 + level]]) / 2
        estimate, variance, dof = self.mean[alternatives], own + common, 1 / (inverse_dof + 1e-12)
        low, high = self.shape.quantile(estimate, variance, dof, tails)
        if self.rival is None or not (chance := self.rival.chance):
            return low, high
        # The mixture of the two models may have two peaks, so its moments may only widen the interval.
        other_mean, other_variance = self.rival.moments(alternatives)
        apart = other_mean - estimate
        variance += chance * (other_variance - variance + (1 - chance) * apart**2)
        lower, higher = self.shape.quantile(estimate + chance * apart, variance, dof, tails)
        return np.minimum(low, lower), np.maximum(high, higher)

    def true_at(self, level: float) -> "Marginals":
        """Widen or narrow the vague distributions below `level` to give them the right chances of exceeding it."""
        from scipy import special

        gap = level - self.mean
        if self.tail is None or not self.tail.centre < level < math.inf:
            return self
        changed = self.tail.vague & (gap > np.sqrt(self.own_variance))
        if not changed.any():
            return self
        deviations = -special.ndtri(np.clip(self.tail.above(level), 1e-100, 0.25))
        variance = np.where(changed, (gap / deviations) ** 2, self.own_variance)
        return replace(self, own_variance=variance, dof=np.where(changed, np.inf, self.dof))

    def judged_by(self, judge: Judge[Verdict]) -> Verdict:
        return judge.of_marginals(self)


class Learner(Protocol):
    @property
    def mean(self) -> Floats: ...
    @property
    def variance(self) -> Floats: ...
    def assume(self, deviations: float, caution: float) -> None: ...


def averaged_over_fits(belief: Learner) -> tuple[Floats, Floats, Floats]:
    """Return each alternative's mean, own variance and common variance, allowing for doubt about the learnt fit.

    The fit moves alternatives much alike. What it does to the leader counts as common, and the rest as their own.
    Leaves the belief at the likeliest fit.
    """
    means, variances = np.empty((2, len(HERMITE_WEIGHTS), len(belief.mean)))
    for node in reversed(range(len(HERMITE_WEIGHTS))):
        belief.assume(float(HERMITE_POINTS[node]), 1.0)
        means[node], variances[node] = belief.mean, belief.variance
    shifts = means - means[0]
    shift = HERMITE_WEIGHTS @ shifts
    mean, variance = means[0] + shift, HERMITE_WEIGHTS @ variances
    shifts -= shift
    leader_shifts = shifts[:, np.argmax(mean), None]
    apart = np.where(variance > 0, HERMITE_WEIGHTS @ (shifts - leader_shifts) ** 2, 0.0)
    return mean, variance + apart, np.maximum(HERMITE_WEIGHTS @ shifts**2 - apart, 0.0)
