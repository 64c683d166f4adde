"""Joint draws of the true values, for goals whose odds have no formula."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nextbest.beliefs.marginals import Marginals, Student
from nextbest.goals.odds import Odds
from nextbest.numerics.arrays import Floats, Ints

_VALUES_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Draws:
    """A judge that only draws: `count` rows, or as many as the posterior has, in blocks, of the columns `members`."""

    members: Ints
    count: int

    def of_draws(self, truths: Floats) -> Iterator[Floats]:
        yield truths[np.random.default_rng(0).permutation(len(truths))[: self.count]][:, self.members]

    def of_marginals(self, marginals: Marginals) -> Iterator[Floats]:
        rng, members = np.random.default_rng(0), self.members
        mean, variance, dof = marginals.mean[members], marginals.own_variance[members], marginals.dof[members]
        common, step = np.sqrt(marginals.common_variance[members]), max(_VALUES_AT_ONCE // len(members), 1)
        for start in range(0, self.count, step):
            shape = min(step, self.count - start), len(members)
            if isinstance(marginals.shape, Student):  # its quantiles are slow
                own = rng.standard_normal(shape) if np.isinf(dof).all() else rng.standard_t(dof.clip(max=1e9), shape)
                own = mean + np.sqrt(variance) * own
            else:
                own = marginals.shape.quantile(mean, variance, dof, rng.uniform(1e-12, 1.0, shape))
            yield np.where(variance > 0, own, mean) + common * rng.standard_normal((shape[0], 1))


def odds_of(values: Floats, best: Floats, tolerance: float) -> list[Odds]:
    """The odds of each column of `values`, against the `best` value of each draw."""
    shortfall, rounding = best[:, None] - values, 1e-12 * np.abs(values).max()
    shortfall[shortfall <= rounding] = 0.0
    figures = (shortfall <= 0, shortfall <= tolerance + rounding, shortfall)
    return [Odds(*column) for column in np.transpose([figure.mean(axis=0) for figure in figures]).tolist()]
