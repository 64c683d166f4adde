"""How good a choice is under a posterior: its chance of being right, and its expected loss.

The choice is *right* when nothing left out is better than anything chosen, and *good* when nothing is better by more
than the tolerance. While places are empty, each alternative is compared with the floor alone. Independent posteriors
are integrated numerically, and joint ones sampled.
"""

from collections.abc import Callable
from dataclasses import astuple, dataclass

import numpy as np

from nextbest.beliefs.marginals import Marginals, Rival
from nextbest.numerics.arrays import Flags, Floats
from nextbest.numerics.bins import alike

_ERROR = 4e-4  # the most that one step of an integral may be out, relative to its scale; the total is far less
_NEGLIGIBLE = 1e-7
_WORTH_BINNING = 300


@dataclass(frozen=True)
class Odds:
    probability_best: float
    probability_good: float
    expected_loss: float


@dataclass(frozen=True)
class CutJudge:
    chosen: Flags
    rivals: Flags
    size: int
    floor: float
    tolerance: float

    @property
    def _empty(self) -> int:
        return self.size - int(self.chosen.sum()) if self.floor > -np.inf else 0

    def of_draws(self, truths: Floats) -> Odds:
        ours = np.hstack([truths[:, self.chosen], np.full((len(truths), self._empty), self.floor)])
        left_out = truths[:, self.rivals].max(axis=1, initial=-np.inf)
        lowest = truths[:, self.chosen].min(axis=1, initial=np.inf)
        shortfall = np.maximum(left_out - (self.floor if self._empty else lowest), self.floor - lowest)
        everyone = np.maximum(truths[:, self.chosen | self.rivals], self.floor)
        places = min(self.size, everyone.shape[1])
        best = np.partition(everyone, -places, axis=1)[:, -places:].sum(axis=1)
        loss = best + (ours.shape[1] - places) * (self.floor if self._empty else 0.0) - ours.sum(axis=1)
        return Odds(float((shortfall <= 0).mean()), float((shortfall <= self.tolerance).mean()), max(loss.mean(), 0.0))

    def of_marginals(self, marginals: Marginals) -> Odds:
        return self.allowing_for(marginals.rival, self._integrated(marginals))

    def allowing_for(self, model: Rival | None, odds: Odds) -> Odds:
        """Average the fitted model's odds with another model's, by their posterior probabilities."""
        if model is None or not model.chance:
            return odds
        pairs = zip(astuple(odds), astuple(model.judged_by(self)), strict=True)
        return Odds(*(float(ours + model.chance * (theirs - ours)) for ours, theirs in pairs))

    def _integrated(self, marginals: Marginals) -> Odds:
        lowest = marginals.mean[self.chosen].min() if self.chosen.any() and not self._empty else self.floor
        marginals = marginals.true_at(float(lowest) + self.tolerance / 2)
        variance = marginals.own_variance + (marginals.common_variance if self.floor > -np.inf else 0.0)
        # Known values get a sliver of width, a few rounding errors wide, so that every cdf is continuous.
        near = self.chosen if self.chosen.any() else np.abs(marginals.mean - self.floor).argmin()
        sliver = max(1e-14 * np.abs(marginals.mean[near]).max(), 1e-10 * np.sqrt(variance[near].max()), 1e-150)
        is_known = not variance.any()
        variance = np.maximum(variance, np.maximum(sliver, 1e-14 * np.abs(marginals.mean)) ** 2)
        chosen, rivals = (_Group.of(marginals, variance, members) for members in (self.chosen, self.rivals))
        lowest = chosen.ends(_NEGLIGIBLE)[0] if len(chosen.mean) else self.floor
        if len(rivals.mean) and lowest > -np.inf:
            reference = min(lowest, self.floor) if self._empty else lowest
            rivals = rivals.only(rivals.count * (1 - rivals.cdf(np.array([reference]))[0]) > _NEGLIGIBLE)
        best = self._probability(chosen, rivals, 20 * sliver)
        good = self._probability(chosen, rivals, 20 * sliver + self.tolerance) if self.tolerance else best
        return Odds(best, max(best, good), 0.0 if is_known else self._loss(chosen, rivals))

    def _probability(self, chosen: "_Group", rivals: "_Group", slack: float) -> float:
        if not len(chosen.mean):
            return float(rivals.all_below(np.array([self.floor + slack]))[0])

        def curve(x: Floats) -> Floats:
            return np.array(
                [1 - chosen.all_above(x), rivals.all_below((np.full_like(x, self.floor) if self._empty else x) + slack)]
            )

        low, high = chosen.ends(_NEGLIGIBLE)
        low = max(low, self.floor - slack)
        if low >= high:
            return 0.0
        return float(np.clip(_area(curve, np.linspace(low, high, 17), relative=False), 0.0, 1.0))

    def _loss(self, chosen: "_Group", rivals: "_Group") -> float:
        """Each level x costs the number of swaps that would lift a place from below x to above it."""

        def below_floor(x: Floats) -> Floats:
            return np.array([x, chosen.cdf(x) @ chosen.count])

        def above_floor(x: Floats) -> Floats:
            below, above = chosen.cdf(x), 1 - rivals.cdf(x)
            if self._empty >= rivals.count.sum():
                return np.array([x, above @ rivals.count])
            lifted = _at_least(above, rivals.count, self.size)
            lifted[:, self._empty :] *= _at_least(below, chosen.count, self.size - self._empty)
            return np.array([x, lifted.sum(axis=1)])

        marks = np.unique(np.concatenate([chosen.marks(), rivals.marks(), [self.floor]]))
        loss = 0.0
        if self.floor > -np.inf and len(chosen.mean):
            loss += _area(below_floor, marks[marks <= self.floor], relative=True)
        if len(rivals.mean):
            loss += _area(above_floor, marks[(marks >= self.floor) & np.isfinite(marks)], relative=True)
        return loss


@dataclass(frozen=True)
class _Group:
    """Some alternatives' distributions, each standing for `count` that are much alike."""

    marginals: Marginals
    mean: Floats
    variance: Floats
    dof: Floats
    count: Floats

    @classmethod
    def of(cls, marginals: Marginals, variance: Floats, members: Flags) -> "_Group":
        mean, variance, dof = marginals.mean[members], variance[members], marginals.dof[members]
        if len(mean) <= _WORTH_BINNING:
            return cls(marginals, mean, variance, dof, np.ones(len(mean)))
        bins = alike(mean, variance, 1 / dof)
        count = np.bincount(bins).astype(float)
        mean, variance, inverse_dof = (np.bincount(bins, values) / count for values in (mean, variance, 1 / dof))
        return cls(marginals, mean, variance, 1 / (inverse_dof + 1e-12), count)

    def only(self, kept: Flags) -> "_Group":
        return _Group(self.marginals, self.mean[kept], self.variance[kept], self.dof[kept], self.count[kept])

    def cdf(self, x: Floats) -> Floats:
        """One row per x."""
        return self.marginals.shape.cdf(self.mean, self.variance, self.dof, x[:, None])

    def all_below(self, x: Floats) -> Floats:
        return np.asarray(np.prod(self.cdf(x) ** self.count, axis=1))

    def all_above(self, x: Floats) -> Floats:
        return np.asarray(np.prod((1 - self.cdf(x)) ** self.count, axis=1))

    def quantiles(self, probabilities: list[float]) -> Floats:
        return self.marginals.shape.quantile(self.mean, self.variance, self.dof, np.array(probabilities)[:, None])

    def ends(self, tail: float) -> Floats:
        """The range of the lowest of them."""
        return np.asarray(self.quantiles([tail, 1 - tail]).min(axis=1))

    def marks(self) -> Floats:
        """Points from which an integral can find where the lowest and the highest of them lie."""
        if not len(self.mean):
            return np.zeros(0)
        quantiles = self.quantiles([1e-9, 1e-5, 0.003, 0.1, 0.5, 0.9, 0.997, 1 - 1e-5, 1 - 1e-9])
        return np.concatenate([quantiles.min(axis=1), quantiles.max(axis=1)])


def _at_least(chances: Floats, count: Floats, most: int) -> Floats:
    """P(at least j of independent events happen) for j = 1 to `most`, one row per row of `chances`.

    Exact for j = 1; beyond, from the binomial distribution with the same mean and variance.
    """
    from scipy import special

    tails = np.zeros((len(chances), most))
    tails[:, :1] = 1 - np.prod((1 - chances) ** count, axis=1)[:, None]
    if most > 1:
        mean = np.maximum(chances @ count, 1e-100)[:, None]
        chance = np.clip((chances**2 @ count)[:, None] / mean, 1e-100, 1.0)
        least = np.arange(2.0, most + 1)
        spare = mean / chance - least + 1
        tails[:, 1:] = np.where(spare > 1e-9, special.betainc(least, np.maximum(spare, 1e-9), chance), 0.0)
        # The tails of a count add up to its mean, which corrects most of the approximation's error.
        rest = np.maximum(tails[:, 1:].sum(axis=1, keepdims=True), 1e-300)
        tails[:, 1:] *= np.where(tails[:, -1:] < 1e-3, np.clip((mean - tails[:, :1]) / rest, 0.5, 2.0), 1.0)
    return tails


def _area(curve: Callable[[Floats], Floats], x: Floats, *, relative: bool) -> float:
    """∫ g dh along `curve(x) = (h, g)`, by trapezoids that are split while their corners leave much room for error."""
    if len(x) < 2:
        return 0.0
    points = curve(x)
    for _ in range(14):
        widths, rises = np.diff(points)
        area = float(widths @ (points[1, 1:] + points[1, :-1]) / 2)
        allowed = _ERROR * (area if relative else 0.5)
        if not allowed:
            break
        cuts = np.minimum(np.sqrt(np.abs(widths * rises) / allowed), 11).astype(int)
        if not cuts.any():
            break
        step = np.repeat(np.arange(len(cuts)), cuts)
        within = np.arange(len(step)) - np.repeat(np.cumsum(cuts) - cuts, cuts) + 1
        new = x[step] + np.diff(x)[step] * within / (cuts[step] + 1)
        x, points = np.insert(x, step + 1, new), np.insert(points, step + 1, curve(new), axis=1)
    return area
