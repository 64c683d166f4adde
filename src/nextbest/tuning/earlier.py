"""Results from before the tuner, read from a table."""

from typing import Any, NamedTuple

import numpy as np

from nextbest.errors import InputError
from nextbest.tables import Table
from nextbest.tables.notes import missing_results
from nextbest.tables.sources import read_source
from nextbest.tuning.settings import Settings


class Earlier(NamedTuple):
    rows: list[tuple[list[float], float]]
    notes: list[str]


def read_earlier(settings: Settings, source: Any, value: str | None, sheet: str | None = None) -> Earlier:
    """Read a column for each input and one of outputs. Rows without an output are left out."""
    table = read_source(source, sheet, [*settings.labels, *([value] if value else [])])
    try:
        columns = list(map(table.find, settings.labels))
    except InputError as error:
        raise InputError(f"{error} Name each input after its column, in the bounds.") from None
    column = table.find(value) if value else _output_column(settings, table, columns)
    if column in columns:
        raise InputError(f"Column {column!r} of {table.origin} is an input. Name the column of outputs as the value.")
    outputs = table.numbers(column, allow_blank=True)
    told = np.flatnonzero(~np.isnan(outputs)).tolist()
    if not told:
        raise InputError(f"Column {column!r} of {table.origin} has no numbers. Name another as the value.")
    inputs = np.column_stack(list(map(table.take(told).numbers, columns)))
    rows = list(zip(inputs.tolist(), outputs[told].tolist(), strict=True))
    read = f"The earlier {settings.measured} is column {column!r}. Rows are taken to be oldest first."
    return Earlier(rows, [read, *table.notes, *missing_results(table, column, outputs)])


def _output_column(settings: Settings, table: Table, inputs: list[str]) -> str:
    others = [name for name in table.names if name not in inputs]
    found = [name for name in map(table.match, ("result", settings.measured)) if name in others] or others
    if len(found) != 1 or found[0] is None:
        raise InputError(
            f"Say which column of {table.origin} is the {settings.measured}, with --value (value=). "
            f"Beside the inputs it has {', '.join(map(repr, others)) or 'none'}."
        )
    return found[0]
