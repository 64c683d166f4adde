"""A sheet's cells as text, before anything is known about its header."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, compress, islice
from typing import Any

import numpy as np

from nextbest.numerics.arrays import Ints
from nextbest.tables.limits import check_size

# Python strings would take four times the memory of NumPy's, so only this many exist at a time.
_CELLS_AT_ONCE = 5_000
_TEXT = np.dtypes.StringDType()


@dataclass(frozen=True)
class CellGrid:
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
) -> CellGrid:
    """Collect rows, of which the first is number 1."""
    remaining = iter(rows)
    blocks = []
    numbers, lengths = array("q"), array("q")
    count, width = 0, 1
    while block := list(islice(remaining, min(1 + count, 1 + _CELLS_AT_ONCE // width))):
        is_filled = list(map(str.strip, map("".join, block)))
        numbers.extend(compress(range(count + 1, count + 1 + len(block)), is_filled))
        count += len(block)
        if filled := list(compress(block, is_filled)):
            lengths.extend(map(len, filled))
            width = max(width, *lengths[-len(filled) :])
            check_size(origin, rows=len(numbers), columns=width)
            padded = (row if len(row) == width else row + [""] * (width - len(row)) for row in filled)
            blocks.append(np.array(list(map(str.strip, chain.from_iterable(padded))), dtype=_TEXT).reshape(-1, width))
    # Column by column, as they will be read.
    cells = np.empty((len(numbers), width), dtype=_TEXT, order="F")
    stop = len(cells)
    while blocks:
        part = blocks.pop()
        cells[stop - len(part) : stop, : part.shape[1]] = part
        stop -= len(part)
    return CellGrid(origin, cells, np.asarray(numbers), np.asarray(lengths), separator, merged)


def column_letters(index: int) -> str:
    """Return a spreadsheet's name for the column at `index`: A for 0, AA for 26."""
    rest, letter = divmod(index, 26)
    return (column_letters(rest - 1) if rest else "") + chr(ord("A") + letter)
