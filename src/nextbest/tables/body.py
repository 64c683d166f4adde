"""Which rows below a header are data."""

import re

import numpy as np

from nextbest.errors import InputError
from nextbest.numerics.arrays import Ints
from nextbest.tables.cells import fold
from nextbest.tables.grid import CellGrid
from nextbest.tables.header import Header
from nextbest.tables.notes import name_rows
from nextbest.tables.numerals import Convention, NumeralError, decimal_marks, is_missing, is_numeral, read_numerals

_TOTAL = re.compile(r"(?:grand |sub)?totals?:?")
_SUMMARY = re.compile(
    rf"{_TOTAL.pattern}|(?:sum|summe|gesamt|mean|average|avg|mittelwert|moyenne|median|min|max|count|n|sd|sem?"
    r"|st(?:andar)?d?\.? ?(?:dev(?:iation)?|error)?)\.?:?"
)
_HEADING = re.compile(r"(?:round|batch|plate|day|week|part|series|set|stage|iteration)\b|.*:$", re.IGNORECASE)
_FOOTNOTE = re.compile(r"```|[*†]+ ?\w+ |(?:notes?|source)\s*:", re.IGNORECASE)


def data_rows(grid: CellGrid, header: Header, ragged: bool = False) -> tuple[Ints, list[str]]:
    """Return the indices of the rows of data, and notes on the others. Refuses a row with too many cells.

    Where the columns are `ragged`, a cell alone in its row is data like any other, and a short row is no slip.
    """
    cells = grid.cells
    rows = np.arange(header.first_data, len(cells))
    skipped = {
        "above the header": np.arange(min(header.row, header.first_data)),
        "units or types": np.arange(header.row + 1, header.first_data),
    }
    skipped["remarks"] = rows[np.strings.startswith(cells[rows, 0], "# ")] if ragged else _remarks(grid, header)
    if not header.resembles_data and (cells[header.row] != "").sum() > 1:
        alike = rows[cells[header.first_data :, 0] == cells[header.row, 0]]
        skipped["the header again"] = alike[(cells[alike] == cells[header.row]).all(axis=1)]
    rows = rows[~np.isin(rows, np.concatenate(list(skipped.values())))]
    for reason, count in (
        ("notes below the table", _count_footnotes),
        ("a summary of the rows above", _count_summaries),
    ):
        rows, skipped[reason] = np.split(rows, [len(rows) - count(grid, rows)])
    notes = [
        f"Skipped {name_rows(grid.numbers[indices])} of {grid.origin} ({reason})."
        for reason, indices in skipped.items()
        if len(indices)
    ]
    short = _check_lengths(grid, header, rows)
    return rows, notes + short * (not ragged)


def convention_of(grid: CellGrid, rows: Ints) -> Convention:
    """Return what the first rows of data show about the file's numbers."""
    columns = grid.cells[rows[: 1 + 20_000 // grid.cells.shape[1]]].T.tolist()
    numeric = [cells for cells in columns if all(is_numeral(cell) or is_missing(cell) for cell in cells[:10])]
    return Convention(grid.separator, decimal_marks([cell for cells in numeric for cell in cells]))


def _remarks(grid: CellGrid, header: Header) -> Ints:
    """Return the rows with a comment or a heading in their first cell, and nothing else."""
    body = grid.cells[header.first_data :]
    first, marked = body[:, 0], np.strings.startswith(body[:, 0], "# ")
    alone = np.arange(len(body))
    for column in range(1, body.shape[1]):
        alone = alone[body[alone, column] == ""]
    is_alone = np.zeros(len(body), dtype=bool)
    is_alone[alone] = True
    remarks = marked & (is_alone | (grid.lengths[header.first_data :] < grid.lengths[header.row]))
    # A name with nothing beside it is an alternative still to be measured, so a remark has more words than names do.
    if 0 < len(alone) < len(body) / 2 and body.shape[1] > 2:
        spaces = np.strings.count(first, " ")
        for row in alone[spaces[alone] > np.median(spaces[~is_alone])]:
            remarks[row] |= spaces[row] > 2 or _HEADING.match(first[row]) is not None
    return np.flatnonzero(remarks) + header.first_data


def _count_footnotes(grid: CellGrid, rows: Ints) -> int:
    """Count the lines of prose at the end: marked as notes, or set off from a wider table by an empty row."""
    count = 0
    for position in range(len(rows) - 1, max(0, len(rows) - 20), -1):
        filled = [cell for cell in grid.cells[rows[position]].tolist() if cell]
        wider = (grid.cells[rows[0]] != "").sum() > len(filled)
        if len(filled) > 1 or not (_FOOTNOTE.match(filled[0]) or (wider and filled[0].count(" ") > 2)):
            break
        if _FOOTNOTE.match(filled[0]) or grid.numbers[rows[position]] > grid.numbers[rows[position] - 1] + 1:
            count = len(rows) - position
    return count


def _count_summaries(grid: CellGrid, rows: Ints) -> int:
    """Count the rows of totals and averages at the end."""
    labels: list[str] = []
    for row in rows[:0:-1]:
        text = [fold(cell) for cell in grid.cells[row].tolist() if cell and not is_numeral(cell) and cell[0] != "#"]
        unlabelled = not text and not labels and not grid.cells[row, 0] and len(rows) > 3 and grid.cells[rows[0], 0]
        if not unlabelled and (len(text) != 1 or not _SUMMARY.fullmatch(text[0])):
            break
        labels.append("".join(text))
    # "Mean" and "Max" can be alternatives too, so the arithmetic has to bear a label out.
    convention = convention_of(grid, rows) if labels else Convention()
    for count in range(len(labels), 0, -1):
        label, columns = labels[count - 1], (column[rows].tolist() for column in grid.cells.T)
        if _TOTAL.fullmatch(label) or any(_sums_up(cells, count, bool(label), convention) for cells in columns):
            return count
    return 0


def _sums_up(cells: list[str], count: int, labelled: bool, convention: Convention) -> bool:
    """Whether one of the last `count` cells is the sum of those before or, in a labelled row, their mean."""
    try:
        numbers = read_numerals(cells, convention)
    except NumeralError:
        return False
    above = numbers[:-count][~np.isnan(numbers[:-count])]
    if len(np.unique(above)) < 2:
        return False
    decimals = len(re.split("[.,]", cells[-count] + ".")[1].rstrip("%"))
    expected = [above.sum(), above.mean()] if labelled else [above.sum()]
    return bool(np.isclose(numbers[-count:, None], expected, rtol=1e-9, atol=0.51 * 10.0**-decimals).any())


def _check_lengths(grid: CellGrid, header: Header, rows: Ints) -> list[str]:
    if not len(rows):
        return []
    expected = int(grid.lengths[header.row])
    named = int(np.flatnonzero(grid.cells[header.row] != "")[-1]) + 1
    lengths = grid.lengths[rows]
    longer = rows[lengths > expected]
    spills = (grid.cells[longer, named:] != "").any(axis=1)
    for row, spilt in zip(longer.tolist(), spills.tolist(), strict=True):
        # A decimal comma can also push cells into a last column that is otherwise blank.
        if spilt or (len(longer) < len(rows) and grid.separator == "," and _has_split_number(grid, row, named)):
            raise InputError(
                f"Row {grid.numbers[row]} of {grid.origin} has {grid.lengths[row]} cells, but the header (row "
                f"{grid.numbers[header.row]}) has {expected}. Name every column, and put quotation marks around any "
                f"cell that holds {grid.separator!r}."
            )
    shorter = grid.numbers[rows[lengths < named]].tolist()
    if not shorter:
        return []
    return [
        f"There are fewer cells than column names in {name_rows(shorter)} of {grid.origin}; the last are left blank."
    ]


def _has_split_number(grid: CellGrid, row: int, named: int) -> bool:
    cells = grid.cells[row, :named].tolist()
    return bool(cells[-1]) and re.search(r"(?:^|,)-?\d+,\d+(?:,|$)", ",".join(cells)) is not None
