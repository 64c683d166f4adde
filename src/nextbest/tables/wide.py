"""Existing replications in wide form: a column for each alternative, and a row for each replication."""

from dataclasses import replace
from typing import Any

import numpy as np

from nextbest.errors import InputError, nearest
from nextbest.tables.bookkeeping import counts_rows, is_bookkeeping_name, of_alternatives
from nextbest.tables.candidates import Candidates, read_candidates
from nextbest.tables.files import FilePath, read_grid, text_table
from nextbest.tables.grid import CellGrid
from nextbest.tables.header import Header, is_unnamed
from nextbest.tables.notes import lookalikes, missing_results
from nextbest.tables.numerals import Convention, NumeralError, is_missing, is_numeral, read_numerals
from nextbest.tables.sources import is_path, read_source
from nextbest.tables.table import TRUTHS, Table

_GAPS_NOTED = 5


def read_wide(source: Any, *, sheet: str | int | None = None, designs: Any = None, id: str | None = None) -> Candidates:
    """Read replications, with or without a header that names the alternatives.

    `designs` is a table with a row for each column of results, and `id` is its id column. Rows are matched to columns
    by name where the header allows, and otherwise by order.
    """
    if id is not None and designs is None:
        raise InputError(f"The id column {id!r} belongs to a table of designs. Give one, or leave the id out.")
    table, has_header = _read_file(source, sheet) if is_path(source) else (read_source(source, sheet, ()), True)
    names, notes = table.names, list(table.notes)
    if len(names) > 1 and _names_replications(table, has_header):
        notes.append(f"The first column of {table.origin} is taken to name the replications.")
        names = names[1:]
    if has_header:
        names = of_alternatives(table, names, notes)
        notes += lookalikes(names, "alternatives")
    ids = names if has_header else [str(number + 1) for number in range(len(names))]
    values = np.column_stack([table.numbers(name, allow_blank=True) for name in names])
    gapped = np.flatnonzero(np.isnan(values).any(axis=0)).tolist()
    for column in gapped[:_GAPS_NOTED]:
        notes += [f"{ids[column]}: {note}" for note in missing_results(table, names[column], values[:, column])]
    if len(gapped) > _GAPS_NOTED:
        notes.append(f"{len(gapped) - _GAPS_NOTED:,} more alternatives lack some results.")
    if designs is None:
        alternatives = Table({"id": ids}, [(f"the columns of {table.origin}", range(1, len(ids) + 1))])
        candidates, order = Candidates(alternatives, "id", ids, [], [], {"id": "id"}, []), list(range(len(ids)))
    else:
        candidates, order = _match(read_candidates(designs, id=id), ids, has_header, table.origin)
    rows, columns = np.nonzero(~np.isnan(values))
    results = list(zip(np.array(order)[columns].tolist(), values[rows, columns].tolist(), strict=True))
    return replace(candidates, results=results, replications=rows.tolist(), notes=notes + candidates.notes)


def _read_file(path: FilePath, sheet: str | int | None) -> tuple[Table, bool]:
    grid, header, notes = read_grid(path, sheet, ())
    # A first row of results may have a bad cell in it.
    fractional = [cell for cell in header.names if _is_fractional(cell)]
    if not header.resembles_data and 2 * len(fractional) < sum(map(bool, header.names)):
        return text_table(grid, header, notes), True
    where = f"Row {grid.numbers[header.row]} of {grid.origin}"
    if _is_numeric_header(grid, header):
        return text_table(grid, header, [*notes, f"{where} is taken to name the alternatives."]), True
    used = np.flatnonzero((grid.cells[header.row :] != "").any(axis=0))
    names = [f"{column + 1}" if used[0] <= column <= used[-1] else "" for column in range(len(header.names))]
    notes.append(f"{where} is taken as results, not as a header, so the alternatives are numbered from 1.")
    return text_table(grid, replace(header, first_data=header.row, names=names, resembles_data=True), notes), False


def _is_fractional(cell: str) -> bool:
    return is_numeral(cell) and ("." in cell or "," in cell)


def _is_numeric_header(grid: CellGrid, header: Header) -> bool:
    """Whether a first row of numbers names the alternatives, as 1, 2, 3 or 10, 20, 50 may."""
    first = grid.cells[header.row].tolist()
    if is_bookkeeping_name(first[0]):
        return True
    cells = [cell for cell in first if cell]
    labelled = len(cells) > 3 and not is_numeral(cells[0]) and not is_missing(cells[0])
    try:
        steps = np.diff(read_numerals(cells[labelled:], Convention(grid.separator)))
    except NumeralError:
        return False
    if not len(steps) or not (steps > 0).all():
        return False
    below = [cell for cell in grid.cells[header.row + 1 : header.row + 21].ravel().tolist() if is_numeral(cell)]
    whole = all(cell.isdecimal() for cell in cells[labelled:])
    counts = whole and cells[labelled] in ("0", "1") and bool((steps == 1).all())
    unlike_the_rest = whole and 2 * sum(map(_is_fractional, below)) > len(below)
    if unlike_the_rest or (counts and len(cells) >= 5):
        return True
    if counts or labelled:
        raise InputError(
            f"Row {grid.numbers[header.row]} of {grid.origin} ({', '.join(cells[:4])}) could be a header or results. "
            "Give the columns names that are not numbers, such as A and B."
        )
    return False


def _names_replications(table: Table, has_header: bool) -> bool:
    name = table.names[0]
    if has_header and (is_bookkeeping_name(name) or is_unnamed(name)):
        return True
    cells = table.labels(name)
    has_results = any(is_numeral(cell) or is_missing(cell) or cell.casefold() in TRUTHS for cell in cells)
    return counts_rows(cells) or not has_results


def _match(designs: Candidates, names: list[str], has_header: bool, origin: str) -> tuple[Candidates, list[int]]:
    """Return the designs, and the index among them of each column of results."""
    table = designs.table
    if has_header:
        keys = [designs.ids] if designs.id_column else [table.labels(name) for name in table.names]
        for labels in keys:
            index_of = {label: index for index, label in enumerate(labels)}
            unknown = [name for name in names if name not in index_of]
            if not unknown and len(index_of) == len(labels):
                return replace(designs, ids=labels), [index_of[name] for name in names]
            # Columns numbered from 0 overlap with designs numbered from 1, but only by accident.
            if unknown and len(unknown) < len(names) and not all(name.isdecimal() for name in names):
                raise InputError(
                    f"Column {unknown[0]!r} of {origin} is not among the designs in {table.origin}."
                    f"{nearest(unknown[0], labels)} Name the two alike."
                )
    if len(table) != len(names):
        raise InputError(
            f"There are {len(names):,} columns of results in {origin} but {len(table):,} designs in {table.origin}. "
            "Give a row for each column, in the same order."
        )
    notes = [*designs.notes, f"The columns of {origin} are matched to the rows of {table.origin} in order."]
    ids = names if has_header and not designs.id_column else designs.ids
    return replace(designs, ids=ids, notes=notes), list(range(len(names)))
