"""Which rows below a header are data."""

import re
from contextlib import suppress

import numpy as np

from nextbest.errors import InputError
from nextbest.numerics.arrays import Ints
from nextbest.tables.cells import fold
from nextbest.tables.grid import Grid
from nextbest.tables.header import Header
from nextbest.tables.notes import name_rows
from nextbest.tables.numerals import Convention, NumeralError, decimal_marks, is_missing, is_numeral, read_numerals

_TOTAL = re.compile(r"(?:grand |sub)?totals?:?")
_SUMMARY = re.compile(
    rf"{_TOTAL.pattern}|(?:sum|summe|gesamt|mean|average|avg|mittelwert|moyenne|median|min|max|count|n|sd|sem?"
    r"|st(?:andar)?d?\.? ?(?:dev(?:iation)?|error)?)\.?:?"
)
_FOOTNOTE = re.compile(r"```|[*†]+ ?\w+ |(?:notes?|source)\s*:", re.IGNORECASE)


def data_rows(grid: Grid, header: Header) -> tuple[Ints, list[str]]:
    """Return the indices of the rows of data, and notes on the others. Refuses a row with too many cells."""
    cells = grid.cells
    rows = np.arange(header.first_data, len(cells))
    skipped = {
        "above the header": np.arange(min(header.row, header.first_data)),
        "units or types": np.arange(header.row + 1, header.first_data),
    }
    commented = rows[np.strings.startswith(cells[header.first_data :, 0], "# ")]
    skipped["comments"] = commented[
        (grid.lengths[commented] < grid.lengths[header.row]) | (cells[commented, 1:] == "").all(axis=1)
    ]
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
    return rows, notes + _check_lengths(grid, header, rows)


def convention_of(grid: Grid, rows: Ints) -> Convention:
    """Return what the first rows of data show about the file's numbers."""
    columns = grid.cells[rows[: 1 + 20_000 // grid.cells.shape[1]]].T.tolist()
    numeric = [cells for cells in columns if all(is_numeral(cell) or is_missing(cell) for cell in cells[:10])]
    return Convention(grid.separator, decimal_marks([cell for cells in numeric for cell in cells]))


def _count_footnotes(grid: Grid, rows: Ints) -> int:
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


def _count_summaries(grid: Grid, rows: Ints) -> int:
    """Count the rows of totals and averages at the end."""
    labels: list[str] = []
    for row in rows[:0:-1]:
        text = [fold(cell) for cell in grid.cells[row].tolist() if cell and not is_numeral(cell) and cell[0] != "#"]
        if len(text) != 1 or not _SUMMARY.fullmatch(text[0]):
            break
        labels.append(text[0])
    # "Mean" and "Max" can be alternatives too, so the arithmetic has to bear a label out.
    convention = convention_of(grid, rows) if labels else Convention()
    for count in range(len(labels), 0, -1):
        if _TOTAL.fullmatch(labels[count - 1]):
            return count
        for column in range(grid.cells.shape[1] if len(rows) > count + 1 else 0):
            with suppress(NumeralError):
                numbers = read_numerals(grid.cells[rows, column].tolist(), convention)
                above = numbers[:-count][~np.isnan(numbers[:-count])]
                if len(set(above)) > 1:
                    written = numbers[-count:, None]
                    decimals = len(re.split("[.,]", grid.cells[rows[-count], column] + ".")[1].rstrip("%"))
                    if np.isclose(written, [above.sum(), above.mean()], rtol=1e-9, atol=0.51 * 10.0**-decimals).any():
                        return count
    return 0


def _check_lengths(grid: Grid, header: Header, rows: Ints) -> list[str]:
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


def _has_split_number(grid: Grid, row: int, named: int) -> bool:
    cells = grid.cells[row, :named].tolist()
    return bool(cells[-1]) and re.search(r"(?:^|,)-?\d+,\d+(?:,|$)", ",".join(cells)) is not None
