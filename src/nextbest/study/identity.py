"""What a study file says of its problem, and whether that is the problem at hand."""

import hashlib
import json
from dataclasses import replace

from nextbest.study.alternatives import Listed
from nextbest.study.problem import Problem
from nextbest.study.store import Store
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


def _fingerprint(alternatives: Listed, reading: Candidates | None) -> str:
    results = json.dumps([*reading.results, *reading.tests] if reading else [])
    return hashlib.sha256((alternatives.fingerprint() + results).encode()).hexdigest()
