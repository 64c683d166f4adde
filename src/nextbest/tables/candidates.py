"""A table of alternatives, with any results so far, in long form: a row for each alternative or replicate."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from nextbest.errors import InputError
from nextbest.menu import Test
from nextbest.numerics.arrays import Ints
from nextbest.tables.cells import fold, is_blank
from nextbest.tables.columns import packed
from nextbest.tables.factors import Grid
from nextbest.tables.levels import unify_levels
from nextbest.tables.notes import lookalikes, missing_results, name_table_rows
from nextbest.tables.results import results_in
from nextbest.tables.sorter import PRIOR, TEST_SETTING, ColumnSorter
from nextbest.tables.sources import as_names, is_path, read_source, with_values
from nextbest.tables.table import Table

SMILES = "SMILES feature"
NAMED_AFTER_TEST = "named after a test, and not read"
_WHICH_TEST = "the test of each result"
_TEST_RESULTS = "a test's results"


@dataclass(frozen=True)
class Candidates:
    """Alternatives, results so far, and an account of how the source was read."""

    # A row for each alternative: the first of its replicates.
    table: Table
    id_column: str | None
    ids: list[str]
    features: list[str]
    # The alternative's index and the value, in the order of the source.
    results: list[tuple[int, float]]
    # What each column was taken to be, in words.
    roles: dict[str, str]
    notes: list[str]
    # In wide form, the replication that each result belongs to, from 0.
    replications: list[int] | None = None
    # With tests, the name of each result's: empty for the main one.
    tests: Sequence[str] = ()
    # The columns on which replicates differ, each with the id of such an alternative.
    varying: Mapping[str, str] = field(default_factory=dict)


def read_candidates(
    source: Any,
    *,
    id: str | None = None,
    value: str | None = None,
    features: Iterable[str] | None = None,
    ignore: Iterable[str] = (),
    smiles: Iterable[str] = (),
    tests: Sequence[Test] = (),
    reserved: Iterable[str] = (),
    sheet: str | int | None = None,
) -> Candidates:
    """Read alternatives, and results so far from the column `value`.

    Rows that repeat an `id` are replicates. With results but no id, so are rows that agree in their features.
    `features` lists the features, or else they are inferred, less those in `ignore`. `reserved` names columns that
    are put to another use, such as a prior. Columns of `smiles` are always features, and those named after
    `tests` never. `value` holds results of the main test, or of those that a column `test` names.
    """
    listed = None if features is None else as_names(features)
    of_tests = [test.value for test in tests if test.value]
    uses = {
        "id": [] if id is None else [id],
        "result": [] if value is None else [value],
        _TEST_RESULTS: [name for name in of_tests if fold(name) != fold(value or "")],
        PRIOR: as_names(reserved),
        TEST_SETTING: [name for test in tests for name in test.columns if name not in reserved],
        "feature": listed or [],
        "ignored": as_names(ignore),
    }
    table = read_source(source, sheet, [name for names in uses.values() for name in names], uses["result"] + of_tests)
    if isinstance(source, Grid) and listed is None:  # a factor is a feature, whatever its name
        taken = {table.find(name) for names in uses.values() for name in names}
        listed = uses["feature"] = [name for name in table.names if name not in taken and len(source.levels[name]) > 1]
    molecules = list(map(table.find, as_names(smiles)))
    given = _given_roles(table, uses | {"feature": uses["feature"] + molecules})
    given = _roles_by_name(table, tests, value) | given
    test_column = next((name for name, role in given.items() if role == _WHICH_TEST), None)
    listed = None if listed is None else listed + molecules
    id_column = next((name for name, role in given.items() if role == "id"), None)
    value = None if value is None else table.find(value)
    results = np.full(len(table), np.nan) if value is None else table.numbers(value, allow_blank=True)
    gaps = [] if value is None else missing_results(table, value, results)
    found = results_in(table, results, value, tests, test_column)
    if value is None and (real := next((test.value for test in tests if test.value and not test.proxy), None)):
        value, results = table.find(real), table.numbers(real, allow_blank=True)  # to tell other outcomes by
    if is_path(source):
        table = with_values(table, id_column)
        worded = [name for name in table.names if given.get(name, "feature") == "feature" and name not in molecules]
        table = unify_levels(table, worded)
    notes = [*table.notes, *gaps]

    columns = ColumnSorter(table, given, listed, value, results)
    labels = None if id_column is None else _row_ids(table, id_column, value, notes)
    alternative_of = columns.group(labels)
    firsts = np.unique(alternative_of, return_index=True)[1]
    chosen = columns.settle(alternative_of, firsts, notes)
    if len(firsts) < len(table):
        rule = f"repeat an id in {id_column!r}" if id_column else "agree in every feature, since no column is the id,"
        notes.append(f"{len(table):,} rows hold {len(firsts):,} alternatives: rows that {rule} are replicates.")
    if chosen and listed is None and not np.isnan(results).any():
        notes.append("Every row has a result, so a feature could be another outcome. If one is, ignore it.")
    ids = [str(number + 1) for number in range(len(firsts))] if labels is None else list(dict.fromkeys(labels))
    notes += [] if labels is None else lookalikes(ids, "alternatives")
    return Candidates(
        table=table if len(firsts) == len(table) else _one_row_each(table, alternative_of, firsts, columns.steady),
        id_column=id_column,
        ids=ids,
        features=chosen if listed is None else list(dict.fromkeys(map(table.find, listed))),
        results=list(zip(alternative_of[found.rows].tolist(), found.values.tolist(), strict=True)),
        roles={name: SMILES if name in molecules else columns.roles[name] for name in table.names},
        notes=notes,
        tests=found.tests if tests else (),
        varying={name: ids[alternative_of[row]] for name, row in columns.varying.items()},
    )


def _given_roles(table: Table, uses: dict[str, list[str]]) -> dict[str, str]:
    roles: dict[str, str] = {}
    for role, names in uses.items():
        for name in map(table.find, names):
            if roles.setdefault(name, role) != role and (role != "ignored" or roles[name] == "feature"):
                raise InputError(f"Column {name!r} is given both as {roles[name]} and as {role}. Keep one of the two.")
    plain_id = next((name for name in table.names if fold(name) == "id" and name not in roles), None)
    return roles | {plain_id: "id"} if plain_id and not uses["id"] else roles


def _roles_by_name(table: Table, tests: Sequence[Test], value: str | None) -> dict[str, str]:
    """In a study with tests. An export has the columns `test` and `cost`."""
    roles = {test.name: NAMED_AFTER_TEST for test in tests}
    if tests and value is not None and table.match("test"):
        roles |= {"test": _WHICH_TEST, "cost": "the cost of each result"}
    return {column: role for name, role in roles.items() if (column := table.match(name))}


def _row_ids(table: Table, id_column: str, value: str | None, notes: list[str]) -> list[str]:
    labels = table.labels(id_column)
    blank = [index for index, label in enumerate(labels) if not label]
    for index in blank:
        if all(is_blank(cell) for name, cell in table.row(index).items() if name != value):
            raise InputError(f"Column {id_column!r} is blank in {table.place(index)}. Put the id on every row.")
        labels[index] = f"row {table.locate(index)[1]}"
    if blank:
        where = name_table_rows(table, blank)
        notes.append(f"No id in {where}. Each is an alternative of its own, with an id such as {labels[blank[0]]!r}.")
    return labels


def _one_row_each(table: Table, alternative_of: Ints, firsts: Ints, steady: list[str]) -> Table:
    """Take each alternative's first row, filling its blanks in the columns `steady` from its replicates."""
    taken = table.take(firsts.tolist())
    completed = {}
    for name in steady:
        values = taken.values(name)
        if any(map(is_blank, values)):
            for alternative, value in zip(alternative_of.tolist(), table.values(name), strict=True):
                if is_blank(values[alternative]):
                    values[alternative] = value
            completed[name] = packed(values)
    return replace(taken, columns={**taken.columns, **completed})
