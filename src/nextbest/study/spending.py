"""What trials cost. Without tests, each costs 1."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from nextbest.beliefs.menu import Menu
from nextbest.numerics.arrays import Floats
from nextbest.study.ledger import CANCELLED, DONE, PENDING, Ledger

ROUNDING = 1 + 1e-9  # so that three trials at 0.1 fit in a budget of 0.3


@dataclass(frozen=True)
class TestUse:
    """How much one test has been used. Its cost includes pending trials, and no result that nobody asked for."""

    name: str
    proxy: bool
    n_observations: int
    n_pending: int
    cost: float
    pending_cost: float

    __test__: ClassVar[bool] = False


def cost_of(menu: Menu | None, alternative: int, test: int) -> float:
    return 1.0 if menu is None else float(menu.cost[test, alternative])


def total(ledger: Ledger, menu: Menu | None) -> float:
    """What a budget has been charged: the trials that were asked for and not cancelled."""
    return ledger.spent if menu is None else float(_standing(ledger, menu) @ np.array(ledger.asked))


def unasked(ledger: Ledger, menu: Menu | None) -> float:
    """The worth of the results that came free. A search counts them as spent."""
    return ledger.asked.count(0) if menu is None else float(_standing(ledger, menu) @ (np.array(ledger.asked) == 0))


def by_test(ledger: Ledger, menu: Menu | None) -> list[TestUse]:
    if menu is None:
        return []
    tests, status = np.array(ledger.test), np.array(ledger.status)
    charged = _standing(ledger, menu) * np.array(ledger.asked)
    done, pending, cost, awaited = (
        np.bincount(tests, weights, len(menu.names)).astype(float).tolist()
        for weights in (status == DONE, status == PENDING, charged, charged * (status == PENDING))
    )
    columns = zip(menu.names, menu.proxy.tolist(), map(int, done), map(int, pending), cost, awaited, strict=True)
    return [TestUse(*row) for row in columns]


def _standing(ledger: Ledger, menu: Menu) -> Floats:
    """Each trial's cost, or 0 if it was cancelled or retracted."""
    costs = menu.cost[np.array(ledger.test), np.array(ledger.alternative)]
    return np.where(np.array(ledger.status) < CANCELLED, costs, 0.0)
