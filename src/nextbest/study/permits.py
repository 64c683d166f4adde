"""Which trials a guided search may still begin, given what they cost and what has been tried."""

import numpy as np

from nextbest.features.model import FeatureModel
from nextbest.numerics.arrays import Flags, Ints
from nextbest.study.account import Account
from nextbest.study.step import Step


class Permits:
    def __init__(self, model: FeatureModel, account: Account, step: Step) -> None:
        self._model, self._account, self._step = model, account, step
        self._dearest = float(model.cost[0].max())
        self._priced_out = np.zeros(model.size, np.bool_)  # barred only because the main test is too dear

    @property
    def is_open(self) -> Flags:
        """Per alternative: whether it could be measured if the budget allowed."""
        return ~self._step.barred | self._priced_out

    def bar_unaffordable(self) -> bool:
        """Bar the main trials that cost more than is left. Returns whether that is news to the step."""
        if self._model.menu is None or self._account.left >= self._dearest:
            return False
        too_dear = (self._model.cost[0] > self._account.left) & ~self._step.barred
        self._priced_out |= too_dear
        self._step.barred[too_dear] = True
        return bool(too_dear.any())

    def allowed(self, members: Ints, has_sequel: bool) -> Flags:
        """A row for each test, and a column for each of these alternatives."""
        others = [self._allowed_other(test, members, has_sequel) for test in range(1, len(self._model.sources))]
        return np.array([self._step.turn.available[members], *others])

    def _allowed_other(self, test: int, members: Ints, has_sequel: bool) -> Flags:
        model, account = self._model, self._account
        assert model.menu is not None
        cost, is_taken = model.cost[:, members], account.taken[:, members] > 0
        needed = cost[test]
        # An exact answer is among the measured, so a cheap test is of use only if the main one can follow.
        if model.is_exact and not has_sequel:
            needed = needed + cost[0] * (cost[0] <= account.budget)
        is_known = (model.menu.noise[:, members] == 0) & is_taken
        is_barred = ~self.is_open[members] | account.closed[test, members] | is_known[0] | is_known[test]
        if model.sources[test]:  # a proxy's repeat waits to see whether it is needed, and never follows the main test
            is_barred |= np.isin(members, account.waiting(test)) | (is_taken[0] & is_taken[test])
        return np.asarray((needed <= account.left) & ~is_barred & ~account.is_broken[test])
