"""The results that a table of alternatives came with, as events of the log."""

from collections import Counter

from nextbest.errors import InputError
from nextbest.study.problem import Problem
from nextbest.study.store import Event
from nextbest.tables import Candidates


def first_results(
    problem: Problem, reading: Candidates, first_trial: int = 0, first_alternative: int = 0, sheet: str = "first sheet"
) -> list[Event]:
    events, counts = [], Counter[tuple[int, int]]()
    numbers = {"": 0} | {test.name: number for number, test in enumerate(problem.tests)}
    for position, (row, value) in enumerate(reading.results):
        if refusal := problem.refusal(value):
            raise InputError(f"A result of {reading.ids[row]!r} in {reading.table.origin}: {refusal}.")
        trial, alternative = first_trial + position, first_alternative + row
        if reading.replications is None:
            test = numbers[reading.tests[position]] if reading.tests else 0
            events.append(Event("observe", trial, alternative, counts[row, test], value, None, sheet, test or None))
            counts[row, test] += 1
        else:
            events.append(Event("import", trial, alternative, reading.replications[position], value))
    return events
