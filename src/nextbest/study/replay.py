"""Builds a search from a ledger, and keeps one in step with it."""

from collections.abc import Sequence

import numpy as np

from nextbest.study.kinds import kind_of
from nextbest.study.ledger import FAILED, Ledger
from nextbest.study.plan import Plan
from nextbest.study.problem import Problem
from nextbest.study.search import Results, Search
from nextbest.study.searches import start_search
from nextbest.study.setup import make_rules


def fitted(
    problem: Problem,
    plan: Plan,
    ledger: Ledger,
    *,
    replay: bool = False,
    unavailable: Sequence[int] = (),
    first: int | None = None,
    with_rules: bool = True,
) -> Search:
    """A search that knows the results, or the `first` so many. With `replay`, as if they had come one by one."""
    rules = make_rules(problem, plan) if with_rules else []
    set_aside = sorted(ledger.set_aside, key=ledger.given_up.__getitem__)
    eligible = ~ledger.flags([*ledger.excluded, *([] if replay else set_aside)])
    search = start_search(
        plan, rules, eligible, ledger.flags([*ledger.given_up, *unavailable, *moot(problem, plan, ledger)])
    )
    told = ledger.told[:first]
    stated = np.zeros(len(ledger))
    stated[list(ledger.sd)] = np.square(list(ledger.sd.values()))
    seeded = np.array(ledger.seeded, np.bool_) & (problem.shares_streams and plan.model.learns_sharing)
    values, tests = problem.sign * np.array(ledger.value), np.array(ledger.test, np.int64)
    columns = ledger.alternative, ledger.replication, values, stated, seeded, tests
    results = Results(*(np.array(column)[told] for column in columns))
    for alternative in set_aside * replay:  # each at the moment when a running search would have heard of it
        search.load(Results._make(column[: ledger.given_up[alternative]] for column in results), replay=True)
        search.goal.eligible[alternative] = False
    search.load(results, replay=replay)
    if failed := ledger.with_status(FAILED):
        is_hopeless = np.array([ledger.is_hopeless(trial) for trial in failed])
        search.load_failures(np.array(ledger.alternative)[failed], tests[failed], is_hopeless)
    return search


def moot(problem: Problem, plan: Plan, ledger: Ledger) -> list[int]:
    """The alternatives that are not worth measuring because others are closed, such as links that lead nowhere."""
    closed, kind = [*ledger.excluded, *ledger.set_aside], kind_of(problem.goal)
    return kind.moot(plan.aim, ~ledger.flags(closed)) if kind and closed else []


def add_pending(search: Search, ledger: Ledger) -> None:
    for trial in ledger.pending:
        search.reserve(ledger.alternative[trial], ledger.test[trial])


def add_failure(search: Search, ledger: Ledger, trial: int) -> None:
    alternative = ledger.alternative[trial]
    search.release(alternative, ledger.test[trial], failed=True, bar=ledger.is_hopeless(trial))
    if alternative in ledger.given_up and not ledger.results[alternative]:
        search.goal.eligible[alternative] = False  # from its next review on
