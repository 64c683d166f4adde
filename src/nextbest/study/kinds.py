"""Goals whose choice is not simply the best alternatives. Each has a module that offers what `Kind` lists."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, cast

from nextbest.errors import InputError
from nextbest.goals import Decision, Route
from nextbest.policies.catalogue import GUARDED, POLICIES, Policy

if TYPE_CHECKING:
    from nextbest.beliefs.base import Model
    from nextbest.goals.aim import Aim
    from nextbest.numerics.arrays import Flags
    from nextbest.study.alternatives import Listed
    from nextbest.study.problem import Problem
    from nextbest.tables import Candidates

KINDS: dict[type, str] = {Route: "nextbest.study.routes", Decision: "nextbest.study.decisions"}


class Kind(Protocol):
    POLICIES: dict[str, Policy]

    def checked(self, problem: "Problem") -> "Problem":
        """The problem with its goal checked, in a form that a study file can hold."""

    def as_source(self, source: Any) -> Any:
        """The user's alternatives, in a form that can be read."""

    def id_column(self, problem: "Problem", read: "Candidates") -> str | None:
        """For a table that was read without ids: the column by which the goal names the alternatives, if any."""

    def moot(self, aim: "Aim", eligible: "Flags") -> list[int]:
        """The alternatives that no choice can include, when only the `eligible` are left."""

    def annotated(self, problem: "Problem", read: "Candidates") -> "Candidates":
        """The reading of a table, with the roles that the goal gives its columns."""

    def parts(self, problem: "Problem", alternatives: "Listed") -> tuple["Model", "Aim"]: ...


def kind_of(goal: object) -> Kind | None:
    return cast(Kind, import_module(KINDS[type(goal)])) if type(goal) in KINDS else None


def check_keywords(problem: "Problem", kind: Kind) -> None:
    name = type(problem.goal).__name__
    instead = {
        "tests": "Give one kind of measurement, with noise_sd.",
        "features": "Leave them out.",
        "smiles": "Leave it out.",
        "fallback": "Add a link or a decision whose value is known.",
        "confidence": "Use a budget or an observation_cost. A tolerance alone gives the probability of meeting it.",
    }
    for keyword, advice in instead.items():
        if (given := getattr(problem, keyword)) is not None and (given or not isinstance(given, tuple | list)):
            raise InputError(f"A {name} goal takes no {keyword}. {advice}")
    if isinstance(problem.policy, str) and problem.policy.removeprefix(GUARDED) in POLICIES.keys() - kind.POLICIES:
        raise InputError(f"Policy {problem.policy!r} is not for a {name} goal. Use one of {', '.join(kind.POLICIES)}.")
