"""Where a sheet's header is, among titles, export details, group names and units."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from nextbest.tables.cells import fold
from nextbest.tables.grid import CellGrid, column_letters
from nextbest.tables.numerals import is_missing, is_numeral

_ROWS_SEARCHED = 100
_ROWS_SAMPLED = 300
_UNIT = re.compile(
    r"1?[^\d<>]*[/%°℃$€£].*|[pnμmckd]?(?:g|l|m|s|mol|v|a|w|j|pa|hz|bar|da|n|cal)(?:[\^ -]*[123])?"
    r"|mins?|minutes|secs?|seconds|h|hrs?|hours|d|days|weeks|years|[ckft]|deg(?:rees)? ?c?|celsius|eq\.?|equiv\.?"
    r"|rpm|ppm|psi|atm|a\.?u\.?|percent|usd|eur|gbp|count|grams|in .+"
)
_TYPE = re.compile(
    r"[-–—]+|[(\[]1?[^\d(\[].*[)\]]|units?:?|type|(?:meta)?data|text|str(?:ing)?|name|id|label|categor(?:y|ical)"
    r"|factor|int(?:eger)?\d*|float\d*|double|real|num(?:ber|eric)|continuous|discrete|date|input|output"
)
_FAILURE = re.compile(r"[<>≤≥~]|(?:failed|fail|pending|error|lost|tbd|todo|traces?)$|not? ")


@dataclass(frozen=True)
class Header:
    """A header's index in the grid, that of the first row of data, and for each column its name and group."""

    row: int
    first_data: int
    names: list[str]
    groups: list[str]
    # Whether it has the look of data: numbers in the columns of numbers, and none of the names sought.
    resembles_data: bool


class _Top:
    """The first rows of a grid, and what its columns usually hold."""

    def __init__(self, grid: CellGrid) -> None:
        sampled = max(10, min(_ROWS_SAMPLED, 50_000 // grid.cells.shape[1]))
        self.rows: list[list[str]] = grid.cells[:sampled].tolist()
        self.numbers, self.lengths = grid.numbers, grid.lengths
        self.numerals = [{column for column, cell in enumerate(row) if is_numeral(cell)} for row in self.rows]
        self.filled = [{column for column, cell in enumerate(row) if cell} for row in self.rows]
        # The later half is taken to be data, less any footnotes.
        widest = max(map(len, self.filled))
        body = [index for index, filled in enumerate(self.filled) if len(filled) > 1 or widest <= 2]
        body = body[len(body) // 2 :]
        self.used, self.numeric = set(), set()
        for column in range(grid.cells.shape[1]):
            if 2 * sum(column in self.filled[index] for index in body) >= len(body):
                self.used.add(column)
            numerals = sum(column in numerals for numerals in self.numerals)
            if numerals and numerals >= sum(self.is_word(index, column) for index in body):
                self.numeric.add(column)

    def is_word(self, index: int, column: int) -> bool:
        return column not in self.numerals[index] and not is_missing(self.rows[index][column])

    def coverage(self, index: int) -> int:
        """The number of different things that a row says about the columns in use."""
        return len({self.rows[index][column] for column in self.used} - {""})

    def labels(self, index: int) -> int:
        """The number of columns of numbers in which a row has words."""
        return sum(self.is_word(index, column) for column in self.numeric)

    def supersedes(self, later: int, earlier: int) -> bool:
        """Whether a later row is the header, rather than an earlier one."""
        adjacent, after_gap = later == earlier + 1, self.numbers[later] > self.numbers[later - 1] + 1
        first = next(cell for cell in self.rows[earlier] if cell)
        remark = first.endswith(":") or first.startswith(("# ", "```"))
        newly_named = (self.filled[later] - self.filled[earlier]) & self.used
        if self.labels(later) > len(self.numerals[later]) and not self.describes_columns(later):
            gain = self.coverage(later) - self.coverage(earlier)
            if gain > 0 or (adjacent and newly_named and not self.numerals[later]):
                return True
            details = remark or (self.numerals[earlier] and self.labels(earlier) and not self.numerals[later])
            if gain == 0 and (details or after_gap) and not self.reports_failure(later):
                return True
        single = len(self.filled[earlier]) == 1 and not self.numerals[later]
        if single and remark:
            return True
        # Otherwise the later row may just have a separator too many.
        if (self.lengths[later + 1 :][:1] < self.lengths[later]).any() or self.labels(earlier) > 1:
            return False
        # A title over columns that are all text, or still empty.
        if single and self.filled[earlier] == {0} and len(self.filled[later]) > 1 and (adjacent or after_gap):
            return True
        # A header may leave its first column, an index, without a name; and replications may have gaps.
        return len(newly_named - {0}) >= len(self.filled[earlier]) > len(self.numerals[earlier])

    def reports_failure(self, index: int) -> bool:
        return any(_FAILURE.match(fold(self.rows[index][column])) for column in self.numeric)

    def describes_columns(self, index: int) -> bool:
        """Whether a row gives the columns' units, types or descriptions."""
        if self.numerals[index]:
            return False
        cells = {column: fold(self.rows[index][column]) for column in self.filled[index]}
        text = self.used - self.numeric
        over_text = [cell for column, cell in cells.items() if column in text]
        others = [cell for column, cell in cells.items() if column not in text]
        if not others or not all(_TYPE.fullmatch(cell) for cell in over_text):
            return False
        known = sum(bool(_UNIT.fullmatch(cell) or _TYPE.fullmatch(cell)) for cell in others)
        if all(map(is_missing, cells.values())):
            return not "".join(cells.values()).strip("-–—")
        return 2 * known > len(others) and not self.reports_failure(index)

    def continues(self, index: int) -> bool:
        """Whether a row below the header has words over the numbers, and is no alternative with odd values."""
        text = self.used - self.numeric
        nameless = not text & self.filled[index] and self.labels(index) >= (1 if text else 2)
        phrases = {self.rows[index][column] for column in self.numeric if self.is_word(index, column)}
        described = len(phrases) == len(self.numeric) >= (2 if any(" " in phrase for phrase in phrases) else 3)
        return (nameless or described) and not self.numerals[index] and not self.reports_failure(index)

    def names(self, index: int) -> list[str]:
        """A row's cells as names. One that is merged with the cell above is kept in the upper row."""
        above = self.heading(index)
        return [" ".join((cell or upper).split()) for cell, upper in zip(self.rows[index], above, strict=True)]

    def heading(self, index: int) -> list[str]:
        """The row just above, if it could be one of group names."""
        touching = index > 0 and self.numbers[index] == self.numbers[index - 1] + 1
        if touching and self.filled[index - 1] != {0} and not self.rows[index - 1][0].endswith(":"):
            return self.rows[index - 1]
        return [""] * len(self.rows[index])


def find_header(grid: CellGrid, sought: Collection[str]) -> Header:
    """Find the header by its shape, unless another row of words holds more of the names `sought`."""
    top = _Top(grid)
    searched = range(min(len(top.rows), _ROWS_SEARCHED))
    row = 0
    for later in searched[1:]:
        if top.supersedes(later, row):
            row = later
        elif top.numerals[later] and top.used <= top.filled[later] and not top.rows[later][0].endswith(":"):
            break
    folded = set(map(fold, sought))

    def found(index: int) -> int:
        return len(folded.intersection(map(fold, top.names(index))))

    if folded and found(row) < len(folded):
        rivals = [index for index in searched if not top.numerals[index] and 2 * top.coverage(index) > len(top.used)]
        row = max([row, *rivals], key=found)
    first_data = row + 1
    while first_data < min(len(top.rows) - 1, row + 4) and (
        top.describes_columns(first_data) or top.continues(first_data)
    ):
        first_data += 1
    groups, current = [], ""
    for cell in top.heading(row):
        current = cell or current
        groups.append(current)
    units = top.rows[row + 1] if first_data > row + 1 else [""] * len(groups)
    resembles_data = bool(top.numerals[row]) and not (
        top.labels(row) or found(row) or fold(top.rows[row][0]) in ("id", "name")
    )
    return Header(row, first_data, _told_apart(top.names(row), groups, units), groups, resembles_data)


def unnamed(column: int) -> str:
    """Return the name given to a column that has none."""
    return f"column {column_letters(column)}"


def is_unnamed(name: str) -> bool:
    """Whether `unnamed` made this name."""
    return re.fullmatch("column [A-Z]{1,4}", name) is not None


def _told_apart(names: list[str], groups: list[str], units: list[str]) -> list[str]:
    """Add the group or the unit to names that repeat, where that tells them apart."""
    columns: dict[str, list[int]] = {}
    for column, name in enumerate(names):
        columns.setdefault(name, []).append(column)
    result = list(names)
    for name, same in columns.items():
        if name and len(same) > 1:
            for pattern, extras in (("{1} {0}", groups), ("{0} {1}", units)):
                if len({extras[column] for column in same}) == len(same):
                    for column in same:
                        result[column] = pattern.format(name, extras[column]).strip()
                    break
    return result
