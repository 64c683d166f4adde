"""Keeps the pool of contenders in step with a guided search's trials."""

import math
from functools import cached_property
from typing import cast

import numpy as np

from nextbest.beliefs.base import Belief
from nextbest.errors import InputError
from nextbest.features.learner import Learner
from nextbest.features.model import FeatureModel
from nextbest.features.pool import Pool
from nextbest.goals.cut import Cut
from nextbest.numerics.arrays import Flags, Floats, Ints
from nextbest.policies.adviser import Adviser, contenders, mth_highest
from nextbest.policies.covering import Covering
from nextbest.study.account import Account
from nextbest.study.step import Step

_FEWEST_POOLED, _MOST_POOLED, _POOLED_ENTRIES = 2048, 16_384, 2**19


def pool_size(learner: Learner, account: Account) -> int:
    """It doubles whenever trials have used up half of it."""
    affordable = _POOLED_ENTRIES // max(learner.forecast.conditioned.width, 1) * learner.is_informed
    size = min(max(affordable, _FEWEST_POOLED), _MOST_POOLED)
    return int(size * 2 ** max(math.ceil(math.log2((2 * len(account.unseen) + 1) / size)), 0))


class Focus:
    """Good until the next review, or until `catch_up` says that it is not."""

    def __init__(
        self, model: FeatureModel, learner: Learner, account: Account, step: Step, is_open: Flags, log_chance: Floats
    ) -> None:
        self._model, self._learner, self._account = model, learner, account
        self._belief: Belief = step.belief
        self._goal, self._size, self._narrowed_by = cast(Cut, step.goal), pool_size(learner, account), 0
        if self._size >= model.size:
            members = np.arange(model.size)
        elif learner.is_informed:
            members = contenders(learner.forecast, is_open, self._goal, model.is_exact, step.turn.luck, self._size)
        else:
            members = np.argpartition(step.turn.luck - is_open, self._size)[: self._size]
            members = np.append(members, np.flatnonzero(account.taken.any(axis=0)))
        self.members: Ints = np.union1d(members, np.array([trial[0] for trial in account.unseen], np.int64))
        self.pool, self.luck = Pool(learner.forecast, self.members), step.turn.luck[self.members]
        self._log_chance = log_chance[self.members]
        self.catch_up()

    def catch_up(self) -> bool:
        """Narrow the pool by the trials begun since last time. Returns whether it could."""
        for alternative, test in self._account.unseen[self._narrowed_by :]:
            if (position := self.pool.position(alternative)) is None:
                return False
            self.pool.expect(position, self._model.sources[test], self._noise(test, np.array([alternative]))[0])
        self._narrowed_by = len(self._account.unseen)
        return self._size == pool_size(self._learner, self._account)

    def _noise(self, test: int, alternatives: Ints) -> Floats:
        if not test or self._model.menu is None:
            return self._belief.noise[alternatives]
        given = self._model.menu.noise[test, alternatives]
        return np.where(np.isnan(given), self._learner.noise(test), given)

    def adviser(self) -> Adviser:
        goal, members, mean = self._goal, self.members, self._belief.mean
        inside = goal.inside.key[members] > -np.inf
        bar = np.where(inside, goal.outside.top_key(), -goal.inside.top_key())
        if self._model.is_exact:
            in_hand = mean[(self._account.taken[0] > 0) & goal.eligible]
            bar[:] = mth_highest(in_hand if len(in_hand) >= goal.size else mean[goal.eligible], goal.size)
        return Adviser(
            pool=self.pool,
            sources=self._model.sources,
            mean=mean[members],
            bar=np.maximum(bar, goal.floor),
            inside=inside,
            eligible=goal.eligible[members],
            floor=goal.floor,
            noise=np.array([self._noise(test, members) for test in range(len(self._model.sources))]),
            cost=self._model.cost[:, members],
            is_exact=self._model.is_exact,
            luck=self.luck,
            log_chance=self._log_chance,
        )

    @cached_property
    def covering(self) -> Covering:
        forecast = self._learner.forecast
        unexplored = forecast.fit.kernel.variance(self.members) + forecast.fit.offset
        unexplored *= forecast.stretch(self.members) ** 2
        return Covering(self._model.space, self.members, unexplored, self.luck)

    def full_covariance(self) -> Floats:
        if self._model.size > _FEWEST_POOLED:
            raise InputError(f"With features, `belief.covariance` is for at most {_FEWEST_POOLED:,} alternatives.")
        return self.pool.covariance(0, np.arange(self._model.size), 0)

    def narrowed(self, prior_variance: Floats) -> Floats:
        """The priors' variances after the unseen trials, for alternatives with no main trial of their own."""
        variance, untried = prior_variance.copy(), self._account.taken[0, self.members] == 0
        variance[self.members[untried]] = np.maximum(self.pool.variance[0], 1e-9 * variance[self.members])[untried]
        return variance
