"""Adds alternatives to a study that has begun."""

from dataclasses import replace
from typing import Any

from nextbest.errors import InputError
from nextbest.study import sheets
from nextbest.study.campaign import Campaign
from nextbest.study.first_results import first_results
from nextbest.study.kinds import kind_of
from nextbest.study.setup import make_plan
from nextbest.tables.sources import read_source


def add(campaign: Campaign, alternatives: Any, sheet: str | int | None) -> list[str]:
    """Returns the new ids."""
    problem, before = campaign.problem, len(campaign.alternatives)
    tests, kind = problem.tests, kind_of(problem.goal)
    if kind:
        alternatives = kind.as_source(alternatives)
    if columns := [test.value for test in tests if test.value]:  # new alternatives need not have results
        table = read_source(alternatives, sheet, columns)
        tests = tuple(replace(test, value=test.value and table.meant(test.value)) for test in tests)
    extended, read = campaign.alternatives.extended(
        alternatives, problem.value, problem.reserved_columns, sheet, smiles=problem.smiles, tests=tests
    )
    try:
        make_plan(problem, extended)
    except InputError as error:
        raise InputError(f"Nothing was added: the study's settings must cover them too. {error}") from None
    if kind and read:
        read = kind.annotated(problem, read)
    name = sheets.sheet_name(campaign)
    results = first_results(problem, read, len(campaign.ledger), before, name) if read else []
    campaign.extend(extended)
    campaign.record(*results)
    campaign.reading = read
    return extended.ids[before:]
