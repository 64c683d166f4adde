"""Chooses an alternative and a test under the joint belief."""

from typing import NamedTuple

import numpy as np

from nextbest.features.learner import Learner
from nextbest.features.model import FeatureModel
from nextbest.numerics.arrays import Flags, Floats
from nextbest.policies.adviser import Adviser
from nextbest.study.account import Account
from nextbest.study.focus import Focus
from nextbest.study.plan import Plan

_OPENING = 10  # trials that cover the factors, or a third of a smaller budget
_ALLOWANCE, _MOST_ALLOWED = 0.07, 1.5  # for proxies that have not proved themselves: of the budget, and in main trials
_CONTROLS = (1, 3)  # the numbers of main trials after which the next is a control
_WORTH_CONTROLS, _FEWEST_SCREENED = 5, 6  # main trials that the budget still covers, and alternatives


class Advice(NamedTuple):
    alternative: int
    test: int
    why: str | None = None


class Guide(NamedTuple):
    """Everything that one decision looks at."""

    plan: Plan
    model: FeatureModel
    learner: Learner
    account: Account
    focus: Focus
    allowed: Flags  # a row for each test, and a column for each member of the pool
    has_sequel: bool

    def advice(self) -> Advice | None:
        """None leaves the choice to the policy's own rule."""
        if self._is_opening and (advice := self._covering()):
            return advice
        if not self.plan.policy.longest_run:
            return None
        adviser = self.focus.adviser()
        rates = self.log_rates(adviser, self._longest_run)
        test, position = divmod(int((rates + 1e-7 * adviser.luck).argmax()), len(adviser.mean))
        if rates[test, position] == -np.inf:
            return None
        if not test and (control := self._control(adviser)):
            return control
        alternative = int(self.focus.members[position])
        if self.account.taken[0, alternative] or not self.learner.is_informed:
            return Advice(alternative, test)
        hope = adviser.mean[position] + np.sqrt(max(adviser.pool.variance[0, position], 0.0)) / 2
        return Advice(alternative, test, "predicted to do well" if hope >= adviser.bar[position] else "could do well")

    def scores(self) -> Floats:
        """Every member's best gain per cost."""
        return np.asarray(
            np.exp(self.log_rates(self.focus.adviser(), self._longest_run, len(self.focus.members)).max(axis=0))
        )

    @property
    def _longest_run(self) -> float:
        return float(min(self.plan.policy.longest_run, self.account.left / self.model.mean_cost[0]))

    def log_rates(self, adviser: Adviser, most: float, shortlist: int | None = None) -> Floats:
        trusts = enumerate(self._trust())
        return np.array([adviser.log_rates(test, self.allowed[test], most, trust, shortlist) for test, trust in trusts])

    @property
    def _is_opening(self) -> bool:
        if not self.model.space.columns or not self.plan.policy.first_stage:
            return False
        opening = min(_OPENING, self.model.size, self.plan.budget / self.model.mean_cost[0] / 3)
        tried = np.count_nonzero(self.account.taken.any(axis=0) | self.account.failed.any(axis=0))
        return bool(tried < opening) or not self.learner.is_informed

    def _covering(self) -> Advice | None:
        """With the cheapest test, unless that is a proxy that has used up its allowance."""
        is_usable = self.allowed.any(axis=1) & (self._trust() == 1)
        is_usable[1:] &= bool(self.plan.policy.longest_run)
        if not is_usable.any():
            return None
        test, members = int(np.where(is_usable, self.model.mean_cost, np.inf).argmin()), self.focus.members
        scores = self.focus.covering.scores(
            (self.account.taken[:, members] + self.account.failed[:, members]).sum(axis=0), self.focus.pool.variance[0]
        )
        return Advice(int(members[np.where(self.allowed[test], scores, -np.inf).argmax()]), test, "covers the factors")

    def _trust(self) -> Floats:
        """Per test: the share of its seeming worth to count on. Proxies are believed while their allowance lasts."""
        allowance = min(
            np.inf if self.has_sequel else _ALLOWANCE * self.plan.budget, _MOST_ALLOWED * self.model.mean_cost[0]
        )
        if self.account.spent[self.model.sources > 0].sum() < allowance:
            return np.ones(len(self.model.sources))
        return self.learner.trust[self.model.sources]

    def _control(self, adviser: Adviser) -> Advice | None:
        """Only a main trial of what a proxy thinks poor can show that its favourites are better."""
        account, is_proxy = self.account, self.model.sources > 0
        if not is_proxy.any() or account.taken[0].sum() not in _CONTROLS or not self.learner.is_informed:
            return None
        taken = account.taken[:, self.focus.members] > 0
        screened = np.flatnonzero(taken[is_proxy].any(axis=0) & self.allowed[0] & ~taken[0])
        if len(screened) < _FEWEST_SCREENED or account.left < _WORTH_CONTROLS * self.model.mean_cost[0]:
            return None
        means = adviser.mean[screened]
        farthest = np.abs(means - self.learner.forecast.mean[account.taken[0] > 0].mean()).argmax()
        return Advice(int(self.focus.members[screened[farthest]]), 0, "control: checks the proxy")
