"""A sheet's cells as text, before anything is known about its header."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from nextbest.numerics.arrays import Ints
from nextbest.tables.limits import check_size

# Python strings would take four times the memory of NumPy's, so only this many exist at a time.
_CELLS_AT_ONCE = 100_000
_TEXT = np.dtypes.StringDType()


@dataclass(frozen=True)
class Grid:
    """The rows of a sheet that are not empty, padded to one width, with spaces stripped from each cell."""

    origin: str
    cells: np.ndarray[Any, np.dtypes.StringDType]
    # Each row's number in a spreadsheet, and its number of cells before padding.
    numbers: Ints
    lengths: Ints
    separator: str = ","
    # Cells merged down a column: the first and last row numbers, and the column.
    merged: Sequence[tuple[int, int, int]] = ()


def make_grid(
    origin: str, rows: Iterable[list[str]], separator: str = ",", merged: Sequence[tuple[int, int, int]] = ()
) -> Grid:
    """Collect rows, of which the first is number 1."""
    remaining = iter(rows)
    blocks = []
    lengths: list[int] = []
    width = 1
    while block := list(islice(remaining, min(1 + len(lengths), 1 + _CELLS_AT_ONCE // width))):
        lengths += map(len, block)
        width = max(width, *lengths[-len(block) :])
        check_size(origin, rows=len(lengths), columns=width)
        padded = [row if len(row) == width else row + [""] * (width - len(row)) for row in block]
        blocks.append(np.strings.strip(np.array(padded, dtype=_TEXT)))
    filled = np.concatenate([(part != "").any(axis=1) for part in blocks]) if blocks else np.zeros(0, dtype=bool)
    cells = np.empty((int(filled.sum()), width), dtype=_TEXT)
    stop, read_stop = len(cells), len(filled)
    while blocks:
        part = blocks.pop()
        kept = filled[read_stop - len(part) : read_stop]
        start = stop - int(kept.sum())
        cells[start:stop, : part.shape[1]] = part if kept.all() else part[kept]
        stop, read_stop = start, read_stop - len(part)
    return Grid(origin, cells, np.flatnonzero(filled) + 1, np.array(lengths, dtype=np.int64)[filled], separator, merged)


def column_letters(index: int) -> str:
    """Return a spreadsheet's name for the column at `index`: A for 0, AA for 26."""
    rest, letter = divmod(index, 26)
    return (column_letters(rest - 1) if rest else "") + chr(ord("A") + letter)
