"""A file as a table of text."""

import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np

from nextbest.errors import InputError, nearest
from nextbest.tables.body import convention_of, data_rows
from nextbest.tables.cells import first_repeat, fold, unescape, without_unit
from nextbest.tables.columns import Column, number_column
from nextbest.tables.delimited import read_delimited
from nextbest.tables.grid import CellGrid
from nextbest.tables.header import Header, find_header, unnamed
from nextbest.tables.limits import check_size
from nextbest.tables.numerals import is_numeral
from nextbest.tables.table import Table
from nextbest.tables.workbook import SIGNATURES, read_workbook

FilePath = str | os.PathLike[str]


def read_grid(path: FilePath, sheet: str | int | None, sought: Collection[str]) -> tuple[CellGrid, Header, list[str]]:
    """Return a file's cells, its header, and notes. In a workbook, the first sheet with most of `sought` is taken."""
    name = Path(path).name
    folded = set(map(fold, sought))
    best, most = None, -1
    for grid, notes in _sheets(Path(path), sheet):
        if len(grid.cells):
            header = find_header(grid, sought)
            found = len(folded & {*map(fold, header.names), *map(without_unit, header.names)})
            # A sheet with a single row is a cover note, if there is any other.
            score = 2 * found + (len(grid.cells) > 1)
            if score > most:
                best, most = (grid, header, notes), score
            if score > 2 * len(folded):
                break
    if best is None:
        raise InputError(f"{name if sheet is None else f'Sheet {sheet!r} of {name}'} is empty. Save the table again.")
    return best


def text_table(
    grid: CellGrid, header: Header, notes: list[str], unmerged: Collection[str] = (), ragged: bool = False
) -> Table:
    """Return the data under a header. Cells merged down a column are repeated, except in the columns `unmerged`."""
    rows, row_notes = data_rows(grid, header, ragged)
    if not len(rows):
        raise InputError(f"{grid.origin} has column names but no rows below them. Add a row for each alternative.")
    # A slice shares the grid's memory.
    cells = grid.cells[rows[0] : rows[-1] + 1] if rows[-1] - rows[0] < len(rows) else grid.cells[rows]
    numbers = grid.numbers[rows]
    for first, last, index in () if ragged else grid.merged:
        start, stop = np.searchsorted(numbers, [first, last + 1])
        spellings = {fold(header.names[index]), without_unit(header.names[index])}
        if start < stop and numbers[start] == first and spellings.isdisjoint(map(fold, unmerged)):
            cells[start:stop, index] = cells[start, index]
    kept = [index for index, name in enumerate(header.names) if name or (cells[:, index] != "").any()]
    names = [unescape(header.names[index]) or unnamed(index) for index in kept]
    if repeated := first_repeat(names):
        raise InputError(
            f"Two columns are called {repeated!r} in row {grid.numbers[header.row]} of {grid.origin}. Rename one."
        )
    for row, index in np.argwhere(np.strings.startswith(cells, "'") | np.strings.startswith(cells, '="')).tolist():
        cells[row, index] = unescape(cells[row, index])
    columns = {name: cast(Column, cells[:, index]) for name, index in zip(names, kept, strict=True)}
    groups = {name: header.groups[index] for name, index in zip(names, kept, strict=True) if header.groups[index]}
    table = Table(columns, [(grid.origin, number_column(numbers))], convention_of(grid, rows), groups)
    return replace(table, notes=notes + row_notes)


def read_file(
    path: FilePath, sheet: str | int | None, sought: Collection[str], unmerged: Collection[str], *, ragged: bool = False
) -> Table:
    """Return the table in a file, which must have a header, with every cell as text."""
    grid, header, notes = read_grid(path, sheet, sought)
    if grid.cells.shape[1] == 1 and _is_joined(grid.cells[header.row : header.row + 10, 0].tolist()):
        raise InputError(
            f"Each row of {grid.origin} is a single cell, such as {grid.cells[header.row + 1, 0]!r}. "
            "Split it into columns, and save it as CSV or xlsx."
        )
    if header.resembles_data:
        raise InputError(
            f"{grid.origin} seems to have no header: row {grid.numbers[header.row]} holds numbers, not column names. "
            "Add a row of names or, if each column holds one alternative's results, read it in wide form."
        )
    return text_table(grid, header, notes, unmerged, ragged)


def _is_joined(cells: list[str]) -> bool:
    """Whether a header and its rows are columns run together, by spaces or by a spreadsheet that did not split them."""
    for separator in (",", ";", None):
        names, *rows = (cell.split(separator) for cell in cells)
        if len(names) > 1 and rows and all(len(row) == len(names) for row in rows):
            return separator is not None or all(sum(map(is_numeral, row)) > 1 for row in rows)
    return False


def _sheets(path: Path, sheet: str | int | None) -> Iterable[tuple[CellGrid, list[str]]]:
    content = read_bytes(path)
    if content.startswith(SIGNATURES):
        return read_workbook(path.name, content, sheet)
    if sheet is not None:
        raise InputError(f"{path.name} is not a workbook, so it has no sheet {sheet!r}. Leave the sheet out.")
    return [(read_delimited(path.name, content), [])]


def read_bytes(path: Path) -> bytes:
    try:
        path = path.expanduser()
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the CSV, TSV or xlsx file that holds the table.")
        check_size(path.name, size=path.stat().st_size)
        return path.read_bytes()
    except FileNotFoundError:
        neighbours = [entry.name for entry in path.parent.glob("*.*")]
        raise InputError(f"There is no file {path}.{nearest(path.name, neighbours)}") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). Check the name and its permissions.") from None
