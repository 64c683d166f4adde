"""The facts about a column that decide its role."""

from array import array
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from nextbest.numerics.arrays import Ints
from nextbest.tables.cells import is_blank, words
from nextbest.tables.numerals import is_missing, is_numeral
from nextbest.tables.table import Table


class Profile:
    """A column as `codes`: equal values share one, and blank is -1. `levels` holds the values of text."""

    def __init__(self, table: Table, name: str) -> None:
        self.name = name
        self.levels: list[Any] = []
        if isinstance(table.columns[name], array):
            numbers = np.asarray(table.columns[name])
            self.codes: Ints = np.unique(numbers, return_inverse=True)[1]
            self.codes[np.isnan(numbers)] = -1
            self.is_numeric = True
            self.counts_rows = len(numbers) > 1 and bool(np.isfinite(numbers).all() and (np.diff(numbers) == 1).all())
        else:
            self.codes, levels = _coded(table.values(name))
            self.is_numeric = all(
                kind is not bool and issubclass(kind, Real | Decimal) for kind in set(map(type, levels))
            )
            self.levels = [] if self.is_numeric else levels
            self.counts_rows = False
        self.filled = self.codes >= 0
        self.distinct = int(self.codes.max()) + 1

    @property
    def is_name_like(self) -> bool:
        """Whether it nearly always differs, as names and SMILES do, and is text or is called an id."""
        names = not self.is_numeric or words(self.name)[-1:] in (["id"], ["no"], ["#"], ["barcode"])
        return names and self.distinct >= 0.9 * int(self.filled.sum())

    @cached_property
    def stray_text(self) -> int | None:
        """The first row with text, in a column of which most cells are written as numbers."""
        if not any(is_numeral(str(level)) for level in self.levels[:20]):
            return None
        is_text = np.array([not (is_numeral(text) or is_missing(text)) for text in map(str, self.levels)])
        rows = np.flatnonzero(is_text[self.codes] & self.filled)
        return int(rows[0]) if 0 < 2 * len(rows) <= self.filled.sum() else None


def _coded(values: list[Any]) -> tuple[Ints, list[Any]]:
    try:
        codes = dict.fromkeys(values, -1)
    except TypeError:
        return _coded([None if is_blank(value) else repr(value) for value in values])
    levels = [value for value in codes if not is_blank(value)]
    codes.update(zip(levels, range(len(levels)), strict=True))
    return np.fromiter(map(codes.__getitem__, values), np.int64, len(values)), levels
