"""Starts the kind of search that a plan needs."""

from collections.abc import Sequence

from nextbest.numerics.arrays import Flags
from nextbest.stopping.base import StoppingRule
from nextbest.study.plan import Plan
from nextbest.study.search import Search


def start_search(
    plan: Plan, rules: Sequence[StoppingRule] = (), eligible: Flags | None = None, barred: Flags | None = None
) -> Search:
    return Search(plan, rules, eligible, barred)
