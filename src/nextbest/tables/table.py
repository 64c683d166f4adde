"""The table that every source becomes."""

import hashlib
import json
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from difflib import get_close_matches
from numbers import Real
from typing import Any

import numpy as np

from nextbest.errors import InputError, nearest, shown
from nextbest.numerics.arrays import Floats
from nextbest.tables.cells import fold, id_text, spell, tidy, without_unit
from nextbest.tables.columns import Column, packed
from nextbest.tables.items import CONTAINERS, encode
from nextbest.tables.limits import check_size
from nextbest.tables.numerals import AmbiguousNumeralError, Convention, NumeralError, is_missing, read_numerals
from nextbest.tables.storing import compact, dump, expanded, rows_in, runs

_NAMES_LISTED = 12
TRUTHS = {"true": "1", "yes": "1", "false": "0", "no": "0"}


class AmbiguousNumberError(InputError):
    """A column holds only numbers, but one of them can be read in two ways."""


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Named columns of equal length, which know where each row came from. Rows are indexed from 0."""

    columns: Mapping[str, Column]
    # For each source in turn, its name and the numbers that the rows have there.
    origins: Sequence[tuple[str, Sequence[int]]]
    convention: Convention = field(default_factory=Convention)
    # The heading above each column, in a sheet with a row of group names.
    groups: Mapping[str, str] = field(default_factory=dict)
    # What was skipped or assumed in reading it.
    notes: Sequence[str] = ()

    @property
    def names(self) -> list[str]:
        return list(self.columns)

    @property
    def origin(self) -> str:
        """The name of the file, or other source, that the table was first read from."""
        return self.origins[0][0]

    def __len__(self) -> int:
        return sum(len(rows) for _, rows in self.origins)

    def __repr__(self) -> str:
        return f"<Table of {len(self):,} rows and {len(self.columns):,} columns from {self.origin}>"

    def row(self, index: int) -> dict[str, Any]:
        """Return a row as a new dict."""
        return {name: column[index] for name, column in self.columns.items()}

    def text(self, index: int) -> dict[str, str]:
        """Return a row as text for a command line: a point is the decimal mark, and a blank is empty."""
        return {name: spell(value) for name, value in self.row(index).items()}

    def locate(self, index: int) -> tuple[str, int]:
        """Return a row's source and its number there."""
        for origin, rows in self.origins:
            if index < len(rows):
                return origin, rows[index]
            index -= len(rows)
        raise IndexError("the table has no such row")

    def place(self, index: int) -> str:
        """Say where a row is, as a spreadsheet numbers it: "row 12 of x.csv"."""
        origin, number = self.locate(index)
        return f"row {number} of {origin}"

    def match(self, name: str) -> str | None:
        """Return the column that `name` means, in any case and spacing, or None if there is none."""
        if name in self.columns:
            return name
        folded = fold(str(name))
        matches = [known for known in self.columns if fold(known) == folded]
        if len(matches) > 1:
            raise InputError(f"{name!r} could be {matches[0]!r} or {matches[1]!r} in {self.origin}. Spell it exactly.")
        return matches[0] if matches else None

    def meant(self, name: str) -> str | None:
        """As `match`, for a name that the user gave, which may leave out the unit if only one column then fits."""
        if (found := self.match(name)) is not None:
            return found
        fitting = [known for known in self.columns if without_unit(known) == fold(str(name)) != ""]
        return fitting[0] if len(fitting) == 1 else None

    def find(self, name: str) -> str:
        """Return the column that `name` means, which must be there."""
        found = self.meant(name)
        if found is None:
            listed = ", ".join(map(repr, self.names[:_NAMES_LISTED])) + ", ..." * (len(self.columns) > _NAMES_LISTED)
            hint = nearest(str(name), self.columns)
            raise InputError(f"There is no column {name!r} in {self.origin}.{hint} Its columns are {listed}.")
        return found

    def values(self, name: str) -> list[Any]:
        """Return a column as a new list."""
        column = self.columns[self.find(name)]
        return column.tolist() if isinstance(column, array | np.ndarray) else list(column)

    def labels(self, name: str) -> list[str]:
        """Return a column as the text of ids, empty where it is blank."""
        values = self.values(name)
        if set(map(type, values)) == {str} and tidy(joined := "".join(values)) == joined:
            return [value.strip() for value in values]
        return list(map(str if set(map(type, values)) == {int} else id_text, values))

    def numbers(self, name: str, *, allow_blank: bool = False) -> Floats:
        """Return a column of finite numbers. With `allow_blank`, a missing one is NaN instead of a mistake."""
        name = self.find(name)
        try:
            numbers = self._read_numbers(name)
            if not allow_blank and np.isnan(numbers).any():
                blank = int(np.isnan(numbers).argmax())
                raise InputError(f"Column {name!r} has no number in {self.place(blank)}. Fill it in.")
        except NumeralError as error:
            kind = AmbiguousNumberError if isinstance(error, AmbiguousNumeralError) else InputError
            cell = spell(self.columns[name][error.position])
            raise kind(f"{cell!r} in column {name!r}, {self.place(error.position)}, {error}") from None
        return numbers

    def _read_numbers(self, name: str) -> Floats:
        if isinstance(self.columns[name], array):
            numbers = np.array(self.columns[name], dtype=float)
        else:
            values = self.values(name)
            kinds = set(map(type, values))
            if kinds == {str}:
                numbers = read_numerals(_truths_as_digits(list(map(str.strip, values))), self.convention)
            elif kinds <= {int, float, bool, type(None)}:
                numbers = np.array(values, dtype=float)
            else:
                given = [isinstance(value, Real | Decimal | np.bool_) for value in values]
                texts = ["" if real else spell(value).strip() for value, real in zip(values, given, strict=True)]
                numbers = read_numerals(_truths_as_digits(texts), self.convention)
                numbers[given] = [float(value) for value, real in zip(values, given, strict=True) if real]
        if np.isinf(numbers).any():
            raise NumeralError(int(np.isinf(numbers).argmax()), "is not finite. Correct it.")
        return numbers

    def origins_of(self, indices: Sequence[int]) -> list[tuple[str, Sequence[int]]]:
        """Return each source, and the numbers there of those of the given rows that came from it."""
        chosen, start, origins = np.asarray(indices, dtype=np.int64), 0, []
        for origin, rows in self.origins:
            own = chosen[(start <= chosen) & (chosen < start + len(rows))] - start
            origins.append((origin, packed(np.asarray(rows)[own].tolist())))
            start += len(rows)
        return origins

    def take(self, indices: Sequence[int]) -> "Table":
        """Return a table of the given rows, which must be in increasing order."""
        columns = {name: packed(list(map(column.__getitem__, indices))) for name, column in self.columns.items()}
        return replace(self, columns=columns, origins=self.origins_of(indices))

    def extended(self, other: "Table") -> "Table":
        """Return this table followed by the rows of `other`.

        Columns are matched by name in any case and order. One that either table lacks is blank there, unless it
        seems to be misspelt.
        """
        matched = {self.match(name) or name: name for name in other.names}
        if len(matched) < len(other.columns):
            raise InputError(f"Two columns of {other.origin} match one of {self.origin}. Spell their names exactly.")
        lacking = {fold(name): name for name in self.columns if name not in matched}
        for name in matched:
            if name not in self.columns and (close := get_close_matches(fold(name), lacking, n=1, cutoff=0.8)):
                raise InputError(f"Column {name!r} of {other.origin} is new. Rename it to {lacking[close[0]]!r}.")
        check_size(other.origin, rows=len(self) + len(other), columns=len(self.columns))
        columns: dict[str, Column] = {}
        for name in {**self.columns, **matched}:
            first, second = self.columns.get(name), other.columns.get(matched.get(name, ""))
            if isinstance(first, array) and isinstance(second, array) and first.typecode == second.typecode:
                columns[name] = first + second
                continue
            old = self.values(name) if name in self.columns else [None] * len(self)
            new = other.values(matched[name]) if name in matched else [None] * len(other)
            if set(map(type, old)) - {type(None)} == {str}:
                # A few new rows can hold only numbers in a column of text, such as ids.
                new = [id_text(value) or None if type(value) in (int, float) else value for value in new]
            columns[name] = packed(old + new)
        return Table(columns, [*self.origins, *other.origins])

    def to_json(self) -> str:
        """Return the cells and their places as JSON text. Dates become ISO text."""
        columns = {name: compact(column) or self._stored(name) for name, column in self.columns.items()}
        return self._dumped({"columns": columns, "origins": [(origin, runs(rows)) for origin, rows in self.origins]})

    def _stored(self, name: str) -> Any:
        cells = self.values(name)
        if set(map(type, cells)).isdisjoint(CONTAINERS):
            return cells
        return {"items": [encode(cell, lambda other: json.loads(self._dumped(other))) for cell in cells]}

    def digest(self) -> str:
        """Equal for tables with the same names and cells, wherever they were read from."""
        state = hashlib.sha256(json.dumps(self.names).encode())
        for name, column in self.columns.items():
            state.update(column if isinstance(column, array) else self._dumped(self.values(name)).encode())
        return state.hexdigest()

    def _dumped(self, parts: Any) -> str:
        try:
            return dump(parts)
        except (TypeError, ValueError):
            for name, column in self.columns.items():
                for index, value in enumerate(() if isinstance(column, array) else column):
                    try:
                        dump(value)
                    except (TypeError, ValueError):
                        raise InputError(
                            f"{shown(value)} in column {name!r}, {self.place(index)}, cannot be kept in a study file. "
                            "Put a number or a name in its place."
                        ) from None
            raise

    @classmethod
    def from_json(cls, text: str) -> "Table":
        """Return the table that `to_json` wrote."""
        try:
            stored = json.loads(text)
            origins = [(origin, rows_in(spans)) for origin, spans in stored["origins"]]
            columns = stored["columns"].items()
            table = cls({name: expanded(c) if isinstance(c, dict) else packed(c) for name, c in columns}, origins)
            if {len(column) for column in table.columns.values()} == {len(table)}:
                return table
        except (ValueError, TypeError, LookupError, AttributeError):
            pass
        raise InputError("The stored table of alternatives is damaged. Restore the file from a copy.")


def _truths_as_digits(cells: list[str]) -> list[str]:
    """Spell the results of a binary outcome as 1 and 0."""
    if next((cell for cell in cells if cell and not is_missing(cell)), "").casefold() not in TRUTHS:
        return cells
    digits = [TRUTHS.get(cell.casefold(), cell) for cell in cells]
    return digits if all(cell in ("0", "1") or is_missing(cell) for cell in set(digits)) else cells
