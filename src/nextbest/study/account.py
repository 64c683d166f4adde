"""The trials of a guided search, by test and alternative, and what they have cost."""

from collections import Counter

import numpy as np

from nextbest.numerics.arrays import Flags, Floats, Ints
from nextbest.study.spending import ROUNDING

_HOPELESS = 5


class Account:
    """Arrays have a row for each test and a column for each alternative."""

    def __init__(self, cost: Floats, budget: float) -> None:
        self.cost, self.budget = cost, budget
        self.taken = np.zeros(cost.shape, np.int32)  # results and pending trials
        self.failed = np.zeros(cost.shape, np.int32)
        self.closed = np.zeros(cost.shape, np.bool_)  # after failing again and again
        self.spent = np.zeros(len(cost))
        self.unseen: list[tuple[int, int]] = []  # the alternative and test of trials that the learner has not seen
        self._pending: Counter[tuple[int, int]] = Counter()

    @property
    def left(self) -> float:
        return float(self.budget * ROUNDING - self.spent.sum())

    @property
    def is_broken(self) -> Flags:
        """Per test: whether it has failed several times and never worked."""
        waiting = np.zeros(len(self.cost), np.int64)
        for (_, test), count in self._pending.items():
            waiting[test] += count
        return np.asarray((self.failed.sum(axis=1) >= _HOPELESS) & (self.taken.sum(axis=1) == waiting))

    def waiting(self, test: int) -> list[int]:
        """The alternatives with a pending trial of this test."""
        return [alternative for (alternative, own), count in self._pending.items() if own == test and count]

    def begin(self, alternative: int, test: int) -> None:
        self.taken[test, alternative] += 1
        self.spent[test] += self.cost[test, alternative]
        self._pending[alternative, test] += 1
        self.unseen.append((alternative, test))

    def finish(self, alternative: int, test: int) -> None:
        self._pending[alternative, test] -= 1

    def abandon(self, alternative: int, test: int, *, failed: bool, bar: bool) -> None:
        self.finish(alternative, test)
        self.taken[test, alternative] -= 1
        self.spent[test] -= self.cost[test, alternative] * (not failed)
        self.failed[test, alternative] += failed
        self.closed[test, alternative] |= bar
        self.unseen.remove((alternative, test))

    def add_results(self, alternatives: Ints, tests: Ints, *, is_seen: bool) -> None:
        np.add.at(self.taken, (tests, alternatives), 1)
        np.add.at(self.spent, tests, self.cost[tests, alternatives])
        if not is_seen:
            self.unseen += zip(alternatives.tolist(), tests.tolist(), strict=True)

    def add_failures(self, alternatives: Ints, tests: Ints, is_hopeless: Flags) -> None:
        np.add.at(self.failed, (tests, alternatives), 1)
        np.add.at(self.spent, tests, self.cost[tests, alternatives])
        self.closed[tests[is_hopeless], alternatives[is_hopeless]] = True

    def mark_results_seen(self) -> None:
        self._pending = +self._pending
        self.unseen = list(self._pending.elements())
