"""Sheets of results coming back from the bench."""

import math
from dataclasses import dataclass

import numpy as np

from nextbest.errors import InputError
from nextbest.tables.files import FilePath, read_file
from nextbest.tables.notes import missing_results
from nextbest.tables.table import Table


@dataclass(frozen=True)
class PlateRow:
    """One row of a plate. It has a trial, an id or both; `value` is None when there is no result yet."""

    place: str
    trial: str | None
    id: str | None
    value: float | None
    sd: float | None


@dataclass(frozen=True)
class Plate:
    """The rows of a plate in order, and notes on those without a result."""

    rows: list[PlateRow]
    notes: list[str]


def read_plate(
    path: FilePath, *, value: str | None = None, id: str | None = None, sheet: str | int | None = None
) -> Plate:
    """Read the columns `trial`, `id`, `result` and `standard_error`, or the study's own `id` and `value` columns.

    A spreadsheet may turn an id such as 007 into 7 when it saves a CSV file, so trust a row's trial over its id.
    """
    # A plate that lists the study's own column of results has earlier ones in it.
    value_names = ["result"] if value is None else ["result", value]
    id_names = ["id"] if id is None else [id, "id"]
    table = read_file(path, sheet, ["trial", *id_names, *value_names], value_names)
    value_column = _first(table, value_names) or table.find(value_names[-1])
    trial_column, id_column = table.match("trial"), _first(table, id_names)
    if trial_column is None and id_column is None:
        raise InputError(f"{table.origin} does not say what was measured. Add a column 'trial' or {id_names[0]!r}.")
    trials, ids = (table.labels(name) if name else [""] * len(table) for name in (trial_column, id_column))
    values = table.numbers(value_column, allow_blank=True)
    sd_column = _first(table, ["standard_error", "standard error"])
    sds = table.numbers(sd_column, allow_blank=True) if sd_column else np.full(len(table), np.nan)
    rows = []
    told: dict[str, str] = {}
    for index, (trial, label, result, sd) in enumerate(zip(trials, ids, values.tolist(), sds.tolist(), strict=True)):
        place = table.place(index)
        if sd < 0:
            raise InputError(f"The standard error in {place} is {sd:g}. It cannot be negative.")
        if not math.isnan(result):
            if not trial and not label:
                raise InputError(f"The result {result:g} in {place} has no trial or id. Fill one in.")
            if trial and told.setdefault(trial.casefold(), place) != place:
                raise InputError(
                    f"Trial {trial} has a result in both {told[trial.casefold()]} and {place}. "
                    "For a replicate, give the id and leave the trial blank."
                )
        if trial or label:
            rows.append(PlateRow(place, trial or None, label or None, _present(result), _present(sd)))
    return Plate(rows, [*table.notes, *missing_results(table, value_column, values)])


def _first(table: Table, names: list[str]) -> str | None:
    return next(filter(None, map(table.match, names)), None)


def _present(number: float) -> float | None:
    return None if math.isnan(number) else number
