"""Sheets of results coming back from the bench."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nextbest.errors import InputError
from nextbest.menu import Test
from nextbest.numerics.arrays import Floats
from nextbest.tables.files import FilePath, read_file
from nextbest.tables.notes import missing_results
from nextbest.tables.table import Table

_FAILED = ("failed", "fail")


@dataclass(frozen=True)
class PlateRow:
    """One row of a plate. It has a trial, an id or both; `value` is None when it failed or has no result yet."""

    place: str
    trial: str | None
    id: str | None
    value: float | None
    sd: float | None
    test: str | None = None
    failed: bool = False


@dataclass(frozen=True)
class Plate:
    """The rows of a plate in order, and notes on those without a result."""

    rows: list[PlateRow]
    notes: list[str]


def read_plate(
    path: FilePath,
    *,
    value: str | None = None,
    id: str | None = None,
    sheet: str | int | None = None,
    tests: Sequence[Test] = (),
) -> Plate:
    """Read the columns `trial`, `id`, `result` and `standard_error`, or the study's own `id` and `value` columns.

    A spreadsheet may turn an id such as 007 into 7 when it saves a CSV file, so trust a row's trial over its id.
    With `tests`, a column `test` names each row's, or a sheet without `result` has a column for each test.
    """
    # A plate that lists the study's own column of results has earlier ones in it.
    value_names = ["result"] if value is None else ["result", value]
    id_names = ["id"] if id is None else [id, "id"]
    own = {test.name: [test.value, test.name] if test.value else [test.name] for test in tests}
    holding = [*value_names, *(name for names in own.values() for name in names)]
    table = read_file(path, sheet, ["trial", *id_names, *holding], holding)
    # The test of each column of results, where the column says.
    columns: dict[str, str | None] = {}
    if not table.match("result"):
        columns = {column: test for test, names in own.items() if (column := _first(table, names))}
    if not columns or _first(table, value_names):
        columns.setdefault(_first(table, value_names) or table.find(value_names[-1]), None)
    rows, notes = [], list(table.notes)
    for column, test in columns.items():
        named = table.labels("test") if tests and not test and table.match("test") else [test or ""] * len(table)
        cells = table.values(column)
        failed = [isinstance(cell, str) and cell.strip().casefold() in _FAILED for cell in cells]
        cleared = {column: ["" if is_failure else cell for cell, is_failure in zip(cells, failed, strict=True)]}
        values = replace(table, columns=cleared).numbers(column, allow_blank=True)
        rows += _rows(table, id_names, values, failed, named, with_sd=len(columns) == 1)
        notes += missing_results(table, column, np.where(failed, 0.0, values)) if len(columns) == 1 else []
    return Plate(rows, notes)


def _rows(
    table: Table, id_names: list[str], values: Floats, failed: list[bool], tests: list[str], *, with_sd: bool
) -> list[PlateRow]:
    trial_column, id_column = table.match("trial"), _first(table, id_names)
    if trial_column is None and id_column is None:
        raise InputError(f"{table.origin} does not say what was measured. Add a column 'trial' or {id_names[0]!r}.")
    trials, ids = (table.labels(name) if name else [""] * len(table) for name in (trial_column, id_column))
    sd_column = _first(table, ["standard_error", "standard error"])
    if sd_column and not with_sd:
        raise InputError(f"{table.origin} has standard errors and several columns of results. Give each test a sheet.")
    sds = table.numbers(sd_column, allow_blank=True) if sd_column else np.full(len(table), np.nan)
    rows = []
    told: dict[str, str] = {}
    for index, (trial, label, result, sd) in enumerate(zip(trials, ids, values.tolist(), sds.tolist(), strict=True)):
        place = table.place(index)
        if sd < 0:
            raise InputError(f"The standard error in {place} is {sd:g}. It cannot be negative.")
        if failed[index] or not math.isnan(result):
            if not trial and not label:
                raise InputError(f"The result in {place} has no trial or id. Fill one in.")
            if trial and told.setdefault(trial.casefold(), place) != place:
                raise InputError(
                    f"Trial {trial} has a result in both {told[trial.casefold()]} and {place}. "
                    "For a replicate, give the id and leave the trial blank."
                )
        if trial or label:
            outcome = _present(result), _present(sd), tests[index] or None, failed[index]
            rows.append(PlateRow(place, trial or None, label or None, *outcome))
    return rows


def _first(table: Table, names: list[str]) -> str | None:
    return next(filter(None, map(table.match, names)), None)


def _present(number: float) -> float | None:
    return None if math.isnan(number) else number
