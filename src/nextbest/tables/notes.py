"""Short notes about many rows."""

from collections.abc import Sequence

import numpy as np

from nextbest.numerics.arrays import Floats, Ints
from nextbest.tables.storing import runs
from nextbest.tables.table import Table

_RANGES_SHOWN = 8


def name_rows(numbers: Sequence[int] | Ints) -> str:
    """Name increasing row numbers briefly: "rows 3-5, 9 and 120 more"."""
    shown = runs(numbers)[:_RANGES_SHOWN]
    more = len(numbers) - sum(stop - start for start, stop in shown)
    listed = ", ".join(str(start) if stop == start + 1 else f"{start}-{stop - 1}" for start, stop in shown)
    return f"{'row' if len(numbers) == 1 else 'rows'} {listed}" + (f" and {more:,} more" if more else "")


def name_table_rows(table: Table, indices: Sequence[int]) -> str:
    """Name rows of a table, given by index, as its sources number them."""
    return " and ".join(f"{name_rows(rows)} of {origin}" for origin, rows in table.origins_of(indices) if rows)


def missing_results(table: Table, name: str, values: Floats) -> list[str]:
    """Say which rows have no result in a column, with a note for each thing that stands in its place."""
    missing = np.flatnonzero(np.isnan(values))
    cells = table.values(name) if len(missing) else []
    written = [index for index in missing.tolist() if type(cells[index]) is str and cells[index].strip()]
    by_reason: dict[str, list[int]] = {"blank": np.setdiff1d(missing, written, assume_unique=True).tolist()}
    for index in written:
        by_reason.setdefault(cells[index].strip(), []).append(index)
    return [f"No result in {name_table_rows(table, rows)} ({reason})." for reason, rows in by_reason.items() if rows]
