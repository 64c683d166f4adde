"""Checks the user's tests, and lays them out for a search."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from nextbest.beliefs.menu import Menu
from nextbest.errors import InputError, shown
from nextbest.menu import Test
from nextbest.numerics.arrays import Floats
from nextbest.policies.catalogue import GUARDED, POLICIES
from nextbest.study import checks
from nextbest.study.alternatives import Listed, Rows
from nextbest.tables.cells import first_repeat, fold, id_text

if TYPE_CHECKING:
    from nextbest.study.problem import Problem

MOST_TESTS = 20


def checked_tests(problem: "Problem") -> tuple[Test, ...]:
    """The problem's tests with the main one first, as far as can be told without the table."""
    given: Any = () if problem.tests is None else problem.tests
    is_list = isinstance(given, Iterable) and not isinstance(given, str)
    tests = [_checked(test) for test in (given if is_list else [given])]
    if not tests:
        return ()
    if len(tests) > MOST_TESTS:
        raise InputError(f"There are {len(tests):,} tests. Give at most {MOST_TESTS}.")
    if repeated := first_repeat(fold(test.name) for test in tests):
        raise InputError(f"Two tests are called {repeated!r}. Give each a name of its own.")
    if all(test.proxy for test in tests):
        raise InputError("Every test is a proxy. Add the one that measures the real outcome, without proxy.")
    _check_combination(problem)
    return main_first(tests)


def _checked(test: Any) -> Test:
    if not isinstance(test, Test):
        raise InputError(
            f"tests holds {shown(test)}. Give a list such as [Test('assay', cost=100), Test('docking', ...)]."
        )
    if not isinstance(test.name, str) or not id_text(test.name):
        raise InputError(f"A test's name is {test.name!r}. Give text, such as 'assay' or '1000'.")
    checks.flag(f"For the test {test.name!r}, proxy", test.proxy)
    if test.minimize is not None:
        checks.flag(f"For the test {test.name!r}, minimize", test.minimize)
        if not test.proxy:
            raise InputError(f"Only a proxy has a direction of its own. Leave it out for {test.name!r}.")
    if not isinstance(test.value, str | None):
        raise InputError(f"value is {test.value!r:.60} for the test {test.name!r}. Give the name of a column.")
    if test.cost is None or (np.isscalar(test.cost) and not isinstance(test.cost, str)):
        checks.number(f"The cost of {test.name!r}", test.cost, above=0)
    return replace(test, name=id_text(test.name), proxy=bool(test.proxy))


def _check_combination(problem: "Problem") -> None:
    if problem.outcome != "real":
        raise InputError(
            f"Tests need outcome='real', not {problem.outcome!r}. Give each result as a share or a mean, "
            "or leave out the tests."
        )
    if problem.prior is not None:
        raise InputError(
            "With tests the prior is learnt, along with how they relate. Leave it out, "
            "and give what you expect of each alternative as a feature, or as a proxy's value."
        )
    policy = POLICIES.get(problem.policy.removeprefix(GUARDED)) if isinstance(problem.policy, str) else None
    if policy and not policy.pooled:
        raise InputError(f"Policy {problem.policy!r} cannot choose among tests. Use 'auto', with a budget.")
    if problem.confidence is not None:
        raise InputError(
            "A confidence cannot be guaranteed with tests. Give a budget and a tolerance, and read probability_good; "
            "or confirm the leaders afterwards in a study without tests."
        )


def main_first(tests: Sequence[Test], alternatives: Listed | None = None) -> tuple[Test, ...]:
    """Put first the dearest test that is not a proxy. Without the `alternatives`, costs in columns are not compared."""
    real = [test for test in tests if not test.proxy]
    if alternatives is not None:
        real.sort(key=lambda test: -_costs(test, alternatives).mean())
    elif not any(isinstance(test.cost, str) for test in real):
        real.sort(key=lambda test: -checks.as_array(f"The cost of {test.name!r}", test.cost).mean())
    return (*real[:1], *(test for test in tests if test is not real[0]))


def noise_sd_of(test: Test, problem: "Problem") -> Any:
    """The problem's own noise is in the real outcome's units, which a proxy need not share."""
    return problem.noise_sd if test.noise_sd is None and not test.proxy else test.noise_sd


def make_menu(problem: "Problem", alternatives: Listed) -> Menu | None:
    if not problem.tests:
        return None
    cost, noise = np.full((2, len(problem.tests), len(alternatives)), np.nan)
    for row, test in enumerate(problem.tests):
        if test.value is not None and not isinstance(alternatives, Rows):
            raise InputError(
                f"The test {test.name!r} has its results in a column, but the alternatives are not a table."
            )
        cost[row] = _costs(test, alternatives)
        if (sd := noise_sd_of(test, problem)) is not None:
            noise[row] = checks.per_alternative(f"The noise_sd of {test.name!r}", sd, alternatives, least=0) ** 2
    names = tuple(test.name for test in problem.tests)
    sign = [1.0 if test.minimize in (None, bool(problem.minimize)) else -1.0 for test in problem.tests]
    return Menu(names, cost, noise, np.array([test.proxy for test in problem.tests]), np.array(sign))


def proxy_notes(problem: "Problem") -> list[str]:
    """A proxy that points the other way wastes the first main trials, so say which way is assumed."""
    usual, other = ("lower", "higher") if problem.minimize else ("higher", "lower")
    return [
        f"Until results show otherwise, {usual} is taken to be better for {test.name} too. If not, add :{other} to it."
        for test in problem.tests
        if test.proxy and test.minimize is None
    ]


def _costs(test: Test, alternatives: Listed) -> Floats:
    costs = checks.per_alternative(f"The cost of {test.name!r}", test.cost, alternatives)
    if costs.min() <= 0:
        where = alternatives.id(int(costs.argmin()))
        raise InputError(f"The cost of {test.name!r} is {costs.min():g} for {where!r}. Give a number above 0.")
    return costs
