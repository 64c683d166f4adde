"""Results in a table, and the test that each came from."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from nextbest.errors import InputError, nearest
from nextbest.menu import Test
from nextbest.numerics.arrays import Floats
from nextbest.tables.cells import fold, id_text
from nextbest.tables.table import Table


def find_test(tests: Sequence[Test], test: object) -> int:
    """Find a test from itself or its name, in any case. A spreadsheet may have respelt a run length, as 1E+06."""
    name, names = id_text(getattr(test, "name", test)), [known.name for known in tests]
    if not names:
        raise InputError(f"This study has no tests to choose among, so leave out the test {name!r}.")
    for key in (fold, _as_number):
        if key(name) in (keys := list(map(key, names))):
            return keys.index(key(name))
    raise InputError(f"There is no test {name!r}.{nearest(name, names)} The tests are {', '.join(map(repr, names))}.")


def _as_number(name: str) -> float | str:
    with suppress(ValueError):
        return float(name)
    return name


def results_by_test(table: Table, tests: Sequence[Test], values: Floats, test_column: str | None) -> list[Floats]:
    """For each test, its result in each row or NaN. `values` are the first test's, unless `test_column` says."""
    owners = np.zeros(len(table), np.int64)
    if test_column is not None:
        labels, known = table.labels(test_column), {"": 0}
        for row in np.flatnonzero(~np.isnan(values)).tolist():
            if labels[row] not in known:
                try:
                    known[labels[row]] = find_test(tests, labels[row])
                except InputError as error:
                    raise InputError(f"In column {test_column!r}, {table.place(row)}: {error}") from None
            owners[row] = known[labels[row]]
    columns = [np.where(owners == index, values, np.nan) for index in range(max(len(tests), 1))]
    for test, column in zip(tests, columns, strict=False):
        if test.value is not None:
            own = table.numbers(test.value, allow_blank=True)
            if (clash := np.abs(own - column) > 0).any():
                raise InputError(f"There are two results of {test.name!r} in {table.place(int(clash.argmax()))}.")
            np.copyto(column, own, where=~np.isnan(own))
    return columns
