"""Short notes about many rows."""

from collections.abc import Sequence

import numpy as np

from nextbest.numerics.arrays import Floats, Ints
from nextbest.tables.cells import fold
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


def lookalikes(names: Sequence[str], plural: str) -> list[str]:
    """A note on the last of some different names that is like an earlier one but for case or spacing."""
    keys = fold("\1".join(names)).replace(" ", "").split("\1")  # far quicker than one by one
    if len(set(keys)) == len(keys) or len(keys) != len(names):
        return []
    first: dict[str, str] = {}
    pairs = [(first[key], name) for key, name in zip(keys, names, strict=True) if first.setdefault(key, name) != name]
    more = f" The same goes for {len(pairs) - 1:,} more." * (len(pairs) > 1)
    return [
        f"{one!r} and {other!r} are taken to be different {plural}. If they are one, spell them alike.{more}"
        for one, other in pairs[-1:]
    ]
