"""The `Decision` goal: its checks, its payoffs and its policies."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nextbest.beliefs.base import Model
from nextbest.errors import InputError, shown
from nextbest.goals import Decision
from nextbest.goals.aim import Aim
from nextbest.goals.decision_aim import DecisionAim, Linear
from nextbest.numerics.arrays import Flags, Floats
from nextbest.policies import catalogue
from nextbest.policies.deciding import GoalsGain
from nextbest.study import checks
from nextbest.study.alternatives import Listed
from nextbest.study.models import make_model
from nextbest.study.problem import OWN_POLICY, Problem
from nextbest.tables import Candidates, Table, id_text, is_table
from nextbest.tables.cells import first_repeat, fold, is_blank, spell
from nextbest.tables.frames import frame_library
from nextbest.tables.numerals import is_missing, is_numeral
from nextbest.tables.roles import is_record_name
from nextbest.tables.sources import read_source

MOST_PAYOFFS, MOST_FOR_A_FUNCTION = 1_000_000, 500
_DESCRIBING = ("description", "label", "name", "id")
POLICIES = {
    "auto": catalogue.Policy(catalogue.joint(GoalsGain(over_runs=True)), in_logs=True, is_wary=True),
    "kg": catalogue.Policy(catalogue.joint(GoalsGain(over_runs=False)), in_logs=True),
    "equal": catalogue.POLICIES["equal"],
}


def as_source(source: Any) -> Any:
    return source


def id_column(problem: Problem, read: Candidates) -> str | None:
    """The one that holds the most of the payoffs' names, so that a misspelt name is then pointed out."""
    payoffs, table = _decision(problem).payoffs, read.table
    if not isinstance(payoffs, Mapping) or set(payoffs) <= set(read.ids):
        return None
    wanted, taken = set(map(fold, payoffs)), {*problem.reserved_columns, *filter(None, [problem.value])}
    free = [name for name in table.names if name not in map(table.find, taken)]
    held = {name: len(wanted.intersection(map(fold, table.labels(name)))) for name in free}
    return max(held, key=held.__getitem__) if any(held.values()) else None


def moot(aim: Aim, eligible: Flags) -> list[int]:
    return []


def annotated(problem: Problem, read: Candidates) -> Candidates:
    return read


def checked(problem: Problem) -> Problem:
    """A table becomes a dict of columns, each under its alternative's id."""
    goal = _decision(problem)
    if callable(goal.payoffs) or _is_absent(goal.payoffs):
        if goal.constants is not None:
            raise InputError("constants are for a payoff matrix. Add them inside your function.")
        return replace(problem, goal=replace(goal, names=_names(goal.names, None)))
    if is_table(goal.payoffs):
        goal = _from_table(goal, read_source(_with_row_names(goal.payoffs), None, ()))
    payoffs: Any
    if isinstance(goal.payoffs, Mapping):
        payoffs = dict(zip(map(id_text, goal.payoffs), _matrix(list(goal.payoffs.values())), strict=True))
        count = len(next(iter(payoffs.values())))
    else:
        count = len(payoffs := _matrix(goal.payoffs))
    constants = checks.as_array("constants", 0.0 if goal.constants is None else _in_order(goal))
    if constants.shape not in ((), (count,)):
        raise InputError(f"There are {constants.size:,} constants for {count:,} decisions. Give one each.")
    if count < 2:
        raise InputError("There is only one decision. Give the payoffs a row for each of two or more.")
    return replace(
        problem, goal=Decision(payoffs, constants=np.full(count, constants), names=_names(goal.names, count))
    )


def parts(problem: Problem, alternatives: Listed) -> tuple[Model, DecisionAim]:
    goal, size = _decision(problem), len(alternatives)
    payoffs: Callable[[Floats], Floats]
    if callable(goal.payoffs) or _is_absent(goal.payoffs):
        if size > MOST_FOR_A_FUNCTION:
            raise InputError(f"A payoff function takes at most {MOST_FOR_A_FUNCTION} alternatives. Give a matrix.")
        payoffs = _Function(goal.payoffs, problem.sign, len(goal.names) if goal.names else None)
    else:
        payoffs = Linear(_weights(goal, alternatives), problem.sign * goal.constants)
    return make_model(problem, alternatives, None), DecisionAim(payoffs, goal.names)


def paid_on(goal: object) -> list[str] | int | None:
    """The alternatives that a checked payoff matrix implies, by their ids or their number."""
    if not isinstance(goal, Decision) or callable(goal.payoffs) or _is_absent(goal.payoffs):
        return None
    return list(goal.payoffs) if isinstance(goal.payoffs, Mapping) else int(goal.payoffs.shape[1])


def _decision(problem: Problem) -> Decision:
    assert isinstance(problem.goal, Decision)
    return problem.goal


def _is_absent(payoffs: Any) -> bool:
    return isinstance(payoffs, str) and payoffs == OWN_POLICY


def _matrix(rows: Any) -> Floats:
    matrix = checks.as_array("The payoff matrix", rows)
    if matrix.ndim != 2 or not 0 < matrix.size <= MOST_PAYOFFS:
        raise InputError(
            f"The payoff matrix has the shape {matrix.shape}. Give a row for each decision and a column for each "
            f"alternative, with at most {MOST_PAYOFFS:,} numbers, or give a function."
        )
    return matrix


def _names(names: Any, count: int | None) -> list[str] | None:
    if names is None:
        return None
    if isinstance(names, str) or not hasattr(names, "__len__") or len(names) != (count or len(names)):
        raise InputError(f"names is {names!r:.60}. Give a list with one name for each decision.")
    if "" in map(id_text, names):
        raise InputError("A decision has no name. Name them all, or none.")
    if (repeated := first_repeat(map(id_text, names))) is not None:
        raise InputError(f"Two decisions are named {repeated!r}. Rename one.")
    return list(map(id_text, names))


def _with_row_names(source: Any) -> Any:
    """A pandas index of text names the decisions, but is read only if it has a name itself."""
    is_named = frame_library(source) == "pandas" and source.index.inferred_type == "string"
    return source.rename_axis(source.index.name or "decision") if is_named else source


def _in_order(goal: Decision) -> Any:
    """The constants. A pandas series that is indexed by the decisions' names may have them in any order."""
    constants: Any = goal.constants
    names = list(goal.names) if isinstance(goal.names, list | tuple) else []
    is_named = hasattr(constants, "loc") and set(constants.index) == set(names)
    return constants.loc[names] if is_named else constants


def _from_table(goal: Decision, table: Table) -> Decision:
    constant = table.match("constant") or table.match("constants")
    worded = [name for name in table.names if name != constant and _is_text(table.values(name))]
    label = table.match("decision") or table.match("name") or table.match("id") or next(iter(worded), None)
    for name in worded:
        if name != label and not is_record_name(name) and fold(name) not in _DESCRIBING:
            raise InputError(
                f"Column {name!r} of {table.origin} holds text. Put numbers, or call it 'notes' if it is no payoff."
            )
    columns = {name: _numbers(table, name) for name in table.names if name != label and name not in worded}
    constants = columns.pop(constant) if constant else None
    return Decision(
        columns,
        constants=constants if goal.constants is None else goal.constants,
        names=table.labels(label) if label and goal.names is None else goal.names,
    )


def _is_text(cells: list[Any]) -> bool:
    filled = [cell for cell in cells if not is_blank(cell)]
    return bool(filled) and all(
        isinstance(cell, str) and not is_numeral(cell) and not is_missing(cell) for cell in filled
    )


def _numbers(table: Table, name: str) -> Floats:
    """A blank or a dash is 0, but a spreadsheet's error is not."""
    numbers, cells = table.numbers(name, allow_blank=True), table.values(name)
    for row in np.flatnonzero(np.isnan(numbers)).tolist():
        if cell := spell(cells[row]).strip(" -"):
            raise InputError(f"{cell!r} in column {name!r}, {table.place(row)}, is not a payoff. Put a number.")
    return np.nan_to_num(numbers)


def _weights(goal: Decision, alternatives: Listed) -> Floats:
    if not isinstance(goal.payoffs, Mapping):
        if (columns := goal.payoffs.shape[1]) != len(alternatives):
            raise InputError(
                f"The payoffs have {columns:,} columns for {len(alternatives):,} alternatives. Give one each."
            )
        return np.ascontiguousarray(goal.payoffs.T)
    weights = np.zeros((len(alternatives), len(goal.constants)))
    by_folded = {fold(name): name for name in alternatives.ids}
    for name, column in goal.payoffs.items():
        known = name if alternatives.has_id(name) else by_folded.get(fold(name), name)
        try:
            weights[alternatives.index_of_id(known)] += column
        except InputError as error:
            raise InputError(f"Each column of the payoffs must be named by an alternative's id. {error}") from None
    return weights


@dataclass(frozen=True)
class _Function:
    """Calls the user's function in the outcome's own sign, and checks what it returns."""

    function: Any
    sign: float
    count: int | None

    def __call__(self, truths: Floats) -> Floats:
        if _is_absent(self.function):
            raise InputError(
                "This study's payoffs are your own function, which a file cannot hold. "
                "Resume it from Python: Study(alternatives, goal=Decision(function), path=...)."
            )
        returned = list(map(copy, map(self.function, self.sign * truths)))  # it may refill one array every time
        try:
            payoffs = checks.as_array("What the payoff function returned", returned)
        except InputError:
            for truth, own in zip(self.sign * truths, returned, strict=True):  # to show the one at fault
                checks.as_array(f"What the payoff function returned for {shown(truth.round(4).tolist())}", own)
            raise
        if payoffs.ndim != 2 or payoffs.shape[1] != (self.count or max(payoffs.shape[1], 2)):
            raise InputError(
                f"The payoff function returned {payoffs[0].tolist()!r:.60}. It must return one number for each of "
                f"{self.count or 'two or more'} decisions."
            )
        return self.sign * payoffs
