"""Adds alternatives to a study that has begun."""

from typing import Any

from nextbest.errors import InputError
from nextbest.study import identity, sheets
from nextbest.study.campaign import Campaign
from nextbest.study.setup import make_plan


def add(campaign: Campaign, alternatives: Any, sheet: str | int | None) -> list[str]:
    """Returns the new ids."""
    problem, before = campaign.problem, len(campaign.alternatives)
    extended, read = campaign.alternatives.extended(alternatives, problem.value, problem.reserved_columns, sheet)
    try:
        make_plan(problem, extended)
    except InputError as error:
        raise InputError(f"Nothing was added: the study's settings must cover them too. {error}") from None
    name = sheets.sheet_name(campaign)
    results = identity.first_results(problem, read, len(campaign.ledger), before, name) if read else []
    campaign.extend(extended)
    campaign.record(*results)
    campaign.reading = read
    return extended.ids[before:]
