"""What a study begins with, and whether a file is about the problem at hand."""

import hashlib
import json
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any

from nextbest.errors import InputError
from nextbest.study.alternatives import Listed
from nextbest.study.problem import Problem
from nextbest.study.store import Event, Store
from nextbest.tables import Candidates


def describe_study(problem: Problem, alternatives: Listed, reading: Candidates | None, measure: str) -> dict[str, str]:
    return {
        "kind": "study",
        "problem": problem.to_json(),
        "measure": measure,
        "size": str(len(alternatives)),
        "fingerprint": _fingerprint(alternatives, reading),
        "alternatives": alternatives.to_json(),
    }


def first_results(
    problem: Problem, reading: Candidates, first_trial: int = 0, first_alternative: int = 0, sheet: str = "first sheet"
) -> list[Event]:
    """The results that a table of alternatives came with."""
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


def check_same(store: Store, problem: Problem, alternatives: Listed, reading: Candidates | None, measure: str) -> None:
    """A seed that is left out is the stored one. Without a `measure`, any is accepted."""
    was = json.loads(store.about("problem"))
    now = json.loads(replace(problem, seed=was["seed"] if problem.seed is None else problem.seed).to_json())
    differences = [f"{name} was {was[name]!r:.60}" for name in now if name in was and now[name] != was[name]]
    if store.about("fingerprint") != _fingerprint(alternatives, reading):
        differences.append("it began with other alternatives" + " or results" * bool(reading and reading.results))
    if measure and store.about("measure") != measure:
        differences.append(f"it was measured {store.about('measure') or 'by hand'}")
    store.check_no_differences(differences)


def describe_function(function: Any) -> str:
    """A function is known by its name, so that mending it does not forfeit a run. A lambda has only its parts."""
    if isinstance(function, partial):
        bound = [*map(_literal, function.args), *(f"{k}={_literal(v)}" for k, v in sorted(function.keywords.items()))]
        return f"{describe_function(function.func)}({', '.join(bound)})"
    name: str = getattr(function, "__name__", type(function).__name__)
    if name == "<lambda>":
        code = function.__code__
        return (
            f"lambda of {', '.join([*code.co_freevars, *code.co_names, *filter(None, map(_literal, code.co_consts))])}"
        )
    return name


def _literal(value: Any) -> str:
    """Nothing for values whose text may differ from one process, or version of Python, to the next."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    return str(value) if isinstance(value, int | float | str) else ""


def _fingerprint(alternatives: Listed, reading: Candidates | None) -> str:
    results = json.dumps([*reading.results, *reading.tests] if reading else [])
    return hashlib.sha256((alternatives.fingerprint() + results).encode()).hexdigest()
