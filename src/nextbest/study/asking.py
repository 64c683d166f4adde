"""Chooses a batch of trials, each with its reason."""

import math
from collections.abc import Iterable
from typing import Any, TypedDict

from nextbest.study import checks, outlook, plates, spending
from nextbest.study.campaign import Campaign
from nextbest.study.presentation import NO_ROUTE
from nextbest.study.replay import moot
from nextbest.study.search import Search
from nextbest.tables.files import FilePath

MOST_ASKED = 1_000_000
_NOTHING_LEFT = "Nothing is left to measure: every alternative is measured exactly, pending, unavailable or excluded."


class AskOptions(TypedDict, total=False):
    unavailable: Iterable[Any]
    preview: bool
    out: FilePath | None


def batch_size(n: Any, least: int = 1) -> int:
    return checks.whole("The number of trials", n, least=least, most=MOST_ASKED)


def why_no_more(campaign: Campaign, budget: float | None = None) -> str:
    if len(moot(campaign.problem, campaign.plan, campaign.ledger)) == len(campaign.alternatives):
        return f"{NO_ROUTE} To open one, include a link or add one."
    if budget is not None and budget < (cheapest := _cheapest(campaign)):
        return f"No trial fits in a budget of {budget:g}: the cheapest costs {cheapest:g}."
    if budget is not None and (menu := campaign.menu) and budget < (main := menu.cost[0].min()):
        return (
            f"A budget of {budget:g} does not cover {menu.names[0]}, which costs {main:g}, and the cheaper tests are "
            "not worth running until it has more results."
        )
    return _NOTHING_LEFT


def most_trials(campaign: Campaign, n: Any, budget: Any) -> int:
    """The most that a batch of `n` trials, or of a total cost of `budget`, can hold."""
    if budget is None:
        return 1 if n is None else batch_size(n, least=0)
    fitting = checks.number("The budget", budget, above=0) * spending.ROUNDING / _cheapest(campaign)
    return int(min(fitting, MOST_ASKED if n is None else batch_size(n, least=0)))


def _cheapest(campaign: Campaign) -> float:
    return 1.0 if campaign.menu is None else float(campaign.menu.cost.min())


def suggest(
    campaign: Campaign, count: int, unavailable: list[int], out: FilePath | None, budget: float | None = None
) -> list[int]:
    """A batch is worth a fit to every result. A single trial comes from the running search, in microseconds."""
    menu = campaign.menu
    budget = None if menu is None else budget  # without tests, the count says it all
    alone = count == 1 and not unavailable and budget is None
    in_all = None if budget is None else spending.total(campaign.ledger, menu) + budget
    search = campaign.search if alone else campaign.new_search(unavailable=unavailable, budget=in_all)
    if budget is not None:
        search.has_sequel = True  # what a proxy finds can be followed up on a later plate
    chosen, left = [], math.inf if budget is None else budget * spending.ROUNDING
    try:
        for alternative in search.ask_batch(count):
            if (left := left - spending.cost_of(menu, alternative, search.test)) < 0:
                break
            chosen.append((alternative, search.test, _reason(campaign, search, alternative)))
        if chosen and out is not None:
            draft = campaign.scratch()
            plates.write_plate(draft, out, [draft.begin(*choice) for choice in chosen])
    except BaseException:
        campaign.drop_search()
        raise
    return [campaign.begin(*choice, reserved=alone) for choice in chosen]


def _reason(campaign: Campaign, search: Search, alternative: int) -> str:
    if campaign.ledger.proxy[search.test]:
        return f"proxy: shows whether it is worth the {campaign.problem.tests[0].name}"
    return outlook.reason(search, alternative)
