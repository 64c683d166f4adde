"""Short notes about many rows."""

from collections.abc import Iterable, Sequence

import numpy as np

from nextbest.numerics.arrays import Floats
from nextbest.tables.cells import spell
from nextbest.tables.table import Table

_RANGES_SHOWN = 8


def name_rows(numbers: Iterable[int]) -> str:
    """Name increasing row numbers briefly: "rows 3-5, 9 and 120 more"."""
    ranges: list[list[int]] = []
    more = 0
    for number in numbers:
        if ranges and number == ranges[-1][1] + 1:
            ranges[-1][1] = number
        elif len(ranges) < _RANGES_SHOWN:
            ranges.append([number, number])
        else:
            more += 1
    listed = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in ranges)
    return f"{'row' if listed.isdigit() else 'rows'} {listed}" + (f" and {more:,} more" if more else "")


def name_table_rows(table: Table, indices: Sequence[int]) -> str:
    """Name rows of a table, given by index, as its source numbers them."""
    return f"{name_rows(table.locate(index)[1] for index in indices)} of {table.origin}"


def missing_results(table: Table, name: str, values: Floats) -> list[str]:
    """Say which rows have no result in a column, with a note for each thing that stands in its place."""
    cells = table.values(name)
    by_reason: dict[str, list[int]] = {}
    for index in np.flatnonzero(np.isnan(values)).tolist():
        by_reason.setdefault(spell(cells[index]) or "blank", []).append(index)
    return [f"No result in {name_table_rows(table, rows)} ({reason})." for reason, rows in by_reason.items()]
