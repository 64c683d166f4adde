"""Results in a table, and the test that each came from."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

import numpy as np

from nextbest.errors import InputError, nearest
from nextbest.menu import Test
from nextbest.numerics.arrays import Floats, Ints
from nextbest.tables.cells import fold, id_text
from nextbest.tables.table import Table


def find_test(tests: Sequence[Test], test: object) -> int:
    """Find a test from itself or its name, in any case. A spreadsheet may have respelt a run length, as 1E+06."""
    name, names = id_text(getattr(test, "name", test)), [known.name for known in tests]
    if not names:
        raise InputError(f"This study has no tests to choose among, so leave out the test {name!r}.")
    for key in (fold, _loosely):
        if key(name) in (keys := list(map(key, names))):
            return keys.index(key(name))
    raise InputError(f"There is no test {name!r}.{nearest(name, names)} The tests are {', '.join(map(repr, names))}.")


def _loosely(name: str) -> float | str:
    with suppress(ValueError):
        return float(name)
    return fold(name).rstrip(".")


class Results(NamedTuple):
    """Some rows of a table, a result in each, and the name of its test: empty for the main one."""

    rows: Ints
    values: Floats
    tests: list[str]


def results_in(
    table: Table, values: Floats, value: str | None, tests: Sequence[Test], test_column: str | None
) -> Results:
    """The `values` read from the column `value`, of the tests that `test_column` names, then those of each test."""
    rows = np.flatnonzero(~np.isnan(values))
    found = [Results(rows, values[rows], _tests_of(table, rows, tests, test_column))]
    for test in tests:
        if value is not None and fold(value) == fold(test.value or test.name):
            if test.proxy:
                raise InputError(
                    f"Column {value!r} is given as the real results, but {test.name!r} is a proxy. "
                    "Give it as that test's value only."
                )
            found[0] = found[0]._replace(tests=[name or test.name for name in found[0].tests])
        elif test.value is not None:
            own = table.numbers(test.value, allow_blank=True)
            rows = np.flatnonzero(~np.isnan(own))
            found.append(Results(rows, own[rows], [test.name] * len(rows)))
    all_rows, all_values, names = zip(*found, strict=True)
    return Results(np.concatenate(all_rows), np.concatenate(all_values), list(chain.from_iterable(names)))


def _tests_of(table: Table, rows: Ints, tests: Sequence[Test], test_column: str | None) -> list[str]:
    if test_column is None:
        return [""] * len(rows)
    labels, names = table.labels(test_column), {"": ""}
    for row in rows.tolist():
        if labels[row] not in names:
            try:
                names[labels[row]] = tests[find_test(tests, labels[row])].name
            except InputError as error:
                raise InputError(f"In column {test_column!r}, {table.place(row)}: {error}") from None
    return [names[labels[row]] for row in rows.tolist()]
