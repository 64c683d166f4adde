"""Checks the user's tests, and lays them out for a search."""

from typing import TYPE_CHECKING

import numpy as np

from nextbest.beliefs.menu import Menu
from nextbest.menu import Test
from nextbest.study import checks
from nextbest.study.alternatives import Listed

if TYPE_CHECKING:
    from nextbest.study.problem import Problem


def checked_tests(problem: "Problem") -> tuple[Test, ...]:
    """The problem's tests with the main one first: the dearest that is not a proxy."""
    return tuple(sorted(problem.tests or (), key=lambda test: test.proxy))


def columns_of(tests: tuple[Test, ...]) -> list[str]:
    """The columns of the table that the tests put to use."""
    return [name for test in tests for name in (test.cost, test.noise_sd) if isinstance(name, str)]


def make_menu(problem: "Problem", alternatives: Listed) -> Menu | None:
    if not problem.tests:
        return None
    cost, noise = np.full((2, len(problem.tests), len(alternatives)), np.nan)
    for row, test in enumerate(problem.tests):
        cost[row] = checks.per_alternative(f"The cost of {test.name!r}", test.cost, alternatives, least=0)
        sd = problem.noise_sd if test.noise_sd is None and not test.proxy else test.noise_sd
        if sd is not None:
            noise[row] = checks.per_alternative(f"The noise_sd of {test.name!r}", sd, alternatives, least=0) ** 2
    names = tuple(test.name for test in problem.tests)
    return Menu(names, cost, noise, np.array([test.proxy for test in problem.tests]))
