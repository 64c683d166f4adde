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
from nextbest.tables.files import read_file
from nextbest.tables.frames import frame_library, is_records, read_frame, read_records
from nextbest.tables.numerals import NumeralError, is_missing, read_numerals
from nextbest.tables.table import AmbiguousNumberError, Column, Table, packed

_LEADING_ZERO = re.compile(r"\n0\d+\n")


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def is_table(source: Any) -> bool:
    """Whether `source` is a path, a list of dicts that is not empty, a pandas or polars frame, or a `Table`."""
    return is_path(source) or isinstance(source, Table) or frame_library(source) is not None or is_records(source)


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


def read_source(source: Any, sheet: str | int | None, sought: Collection[str], unmerged: Collection[str] = ()) -> Table:
    """Read a table, leaving the cells of a file as text."""
    if is_path(source):
        return read_file(source, sheet, sought, unmerged)
    if sheet is not None:
        raise InputError(f"Only a workbook has sheets. Leave out sheet={sheet!r}.")
    if isinstance(source, Table):
        return source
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
    columns = {name: _values(table, name, name == id_column or fold(name) == "id") for name in table.names}
    return replace(table, columns=columns)


def refuse_ambiguous(table: Table, name: str) -> None:
    """Raise if a column is text only because one of its numbers can be read in two ways."""
    if not isinstance(table.columns[name], array):
        try:
            table.numbers(name, allow_blank=True)
        except AmbiguousNumberError:
            raise
        except InputError:
            return


def _values(table: Table, name: str, keep_text: bool) -> Column:
    cells = table.values(name)
    if keep_text or _LEADING_ZERO.search("\n".join(["", *cells, ""])):
        return [cell or None for cell in cells]
    try:
        numbers = read_numerals(cells, table.convention)
    except NumeralError:
        return _texts(cells)
    blank = np.isnan(numbers)
    if blank.all():
        return _texts(cells)
    numbers[blank] = 0
    values = numbers.tolist()
    if (numbers == np.rint(numbers)).all():
        if np.abs(numbers).max() < LARGEST_EXACT_INTEGER:
            values = numbers.astype(np.int64).tolist()
        elif all(cell.removeprefix("-").isdecimal() for cell in cells if cell):
            values = [int(cell or 0) for cell in cells]
    for index in np.flatnonzero(blank).tolist():
        values[index] = None
    return packed(values)


def _texts(cells: list[str]) -> Column:
    """Share one string among equal cells. Of the marks for a missing number, "none" and "Na" may be levels here."""
    levels = {cell: None if cell[:1] in "#" and is_missing(cell) else cell for cell in set(cells)}
    return [levels[cell] for cell in cells]
