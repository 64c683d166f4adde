"""Any source as a table of values."""

import os
import re
from array import array
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from nextbest.errors import InputError
from nextbest.tables.cells import LARGEST_EXACT_INTEGER, fold
from nextbest.tables.columns import Column, number_column
from nextbest.tables.factors import Grid
from nextbest.tables.files import FilePath, read_file
from nextbest.tables.frames import frame_library, is_records, read_frame, read_records
from nextbest.tables.header import is_unnamed
from nextbest.tables.numerals import Convention, NumeralError, decimal_marks, is_missing, read_numerals
from nextbest.tables.roles import is_record_name
from nextbest.tables.table import AmbiguousNumberError, Table

_LEADING_ZERO = re.compile(r"\n0\d+\n")


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def is_table(source: Any) -> bool:
    """Whether `source` is a path, a list of dicts that is not empty, a pandas or polars frame, a grid or a `Table`."""
    return (
        is_path(source) or isinstance(source, Table | Grid) or frame_library(source) is not None or is_records(source)
    )


def read_table(source: Any, *, sheet: str | int | None = None, expect: Iterable[str] = ()) -> Table:
    """Read a table. `expect` names columns that must be there, which help to find a file's header and sheet."""
    expect = as_names(expect)
    table = read_source(source, sheet, expect)
    for name in expect:
        table.find(name)
    if is_path(source):
        table = with_values(table)
        for name in table.names:
            if fold(name) != "id":
                refuse_ambiguous(table, name)
    return table


def read_levels(path: FilePath, *, sheet: str | int | None = None) -> Grid:
    """Read a grid from a file with a column of levels for each factor. The columns may differ in length."""
    table = with_values(read_file(path, sheet, (), (), ragged=True))
    factors, notes = {}, list(table.notes)
    for name in table.names:
        levels = [level for level in table.values(name) if level is not None]
        if not levels:
            notes.append(f"Column {name!r} has no levels, so it is not a factor.")
        elif is_record_name(name) or is_unnamed(name):
            notes.append(f"Column {name!r} is taken for record keeping. If it is a factor, rename it.")
        else:
            refuse_ambiguous(table, name)
            factors[name] = levels
    grid = Grid(factors)
    grid.notes = notes
    return grid


def read_source(source: Any, sheet: str | int | None, sought: Collection[str], unmerged: Collection[str] = ()) -> Table:
    """Read a table, leaving the cells of a file as text."""
    if is_path(source):
        return read_file(source, sheet, sought, unmerged)
    if sheet is not None:
        raise InputError(f"Only a workbook has sheets. Leave out sheet={sheet!r}.")
    if isinstance(source, Table):
        return source
    if isinstance(source, Grid):
        return source.table()
    if frame_library(source):
        return read_frame(source)
    if is_records(source):
        return read_records(source)
    raise InputError(
        f"This {type(source).__name__} is not a table. Give a path, a list of dicts, or a pandas or polars DataFrame."
    )


def as_names(names: str | Iterable[str]) -> list[str]:
    """Take one name as a list of one, rather than as its letters."""
    return [names] if isinstance(names, str) else list(names)


def with_values(table: Table, id_column: str | None = None) -> Table:
    """Turn a file's text into numbers, in each column that holds nothing else, and its blanks into None."""
    columns, notes = {}, list(table.notes)
    for name in table.names:
        cells = table.values(name)
        numbers = None if name == id_column or fold(name) == "id" else _numbers(cells, table.convention)
        # Outside files with semicolons, "64,32" may as well be a list of two numbers.
        if numbers is not None and table.convention.separator != ";" and decimal_marks(cells[:100]) == {","}:
            if "." in table.convention.marks:
                numbers = None
                notes.append(f"Column {name!r} is kept as text: it has commas, where others have decimal points.")
            else:
                notes.append(f"The commas in column {name!r} are read as decimal marks.")
        columns[name] = _texts(cells) if numbers is None else numbers
    return replace(table, columns=columns, notes=notes)


def refuse_ambiguous(table: Table, name: str) -> None:
    """Raise if a column is text only because one of its numbers can be read in two ways."""
    if not isinstance(table.columns[name], array):
        try:
            table.numbers(name, allow_blank=True)
        except AmbiguousNumberError:
            raise
        except InputError:
            return


def _numbers(cells: list[str], convention: Convention) -> Column | None:
    """Return a column as ints if all are whole and as floats if not; None if it is text."""
    try:
        numbers = read_numerals(cells, convention)
    except NumeralError:
        return None
    blank = np.isnan(numbers)
    if blank.all() or _LEADING_ZERO.search("\n" + "\n".join(cells) + "\n"):
        return None
    numbers[blank] = 0
    if (numbers == np.rint(numbers)).all():
        if np.abs(numbers).max() < LARGEST_EXACT_INTEGER:
            numbers = numbers.astype(np.int64)
        elif all(cell.removeprefix("-").isdecimal() for cell in cells if cell):
            return [int(cell) if cell else None for cell in cells]
    if not blank.any():
        return number_column(numbers)
    values = numbers.astype(object)
    values[blank] = None
    return list(values)


def _texts(cells: list[str]) -> Column:
    """Share one string among equal cells. Only blanks and errors are missing: "Na" and "-" may be levels."""
    levels: dict[str, str | None] = dict(zip(cells, cells, strict=True))
    levels.update({cell: None for cell in levels if cell[:1] in "#" and is_missing(cell)})
    return list(map(levels.__getitem__, cells))
