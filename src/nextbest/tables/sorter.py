"""Sorts a table's columns into features and the rest, and its rows into alternatives. Each depends on the other."""

from typing import Any

import numpy as np

from nextbest.errors import InputError
from nextbest.numerics.arrays import Floats, Ints
from nextbest.tables.levels import doubts
from nextbest.tables.profiles import Profile
from nextbest.tables.roles import describe, why_not_feature
from nextbest.tables.sources import refuse_ambiguous
from nextbest.tables.table import Table

TEST_SETTING, PRIOR = "a test's cost or noise", "prior or noise"


class ColumnSorter:
    def __init__(
        self, table: Table, given: dict[str, str], listed: list[str] | None, value: str | None, results: Floats
    ) -> None:
        self.table, self.given, self.listed, self.value = table, given, listed, value
        self.roles = dict(given)
        self.open: list[Profile] = []
        self._closed: list[Profile] = []
        # The columns in use, on which replicates agree.
        self.steady: list[str] = []
        # Those on which they differ, each with a row that does.
        self.varying: dict[str, int] = {}
        for name in table.names:
            if given.get(name) in (None, "feature", PRIOR, TEST_SETTING):
                column = Profile(table, name)
                if name not in given and (role := why_not_feature(table, column, value, results)):
                    self.roles[name] = role
                    self._closed.append(column)
                else:
                    self.open.append(column)

    def group(self, labels: list[str] | None) -> Ints:
        """Return each row's alternative, numbered in order of appearance."""
        if labels is not None:
            return _numbered(labels) if len(set(labels)) < len(labels) else np.arange(len(labels))
        # Molecules with equal descriptors are still different, so names count even when they are not features.
        keys = [column for column in self.open if not self.listed or column.name in self.given or column.is_name_like]
        distinct = max((column.distinct for column in keys), default=1)
        if self.value is None or distinct in (1, len(self.table)):
            return np.arange(len(self.table))
        rows = np.column_stack([column.codes for column in keys])
        return _numbered(rows.view(f"V{rows.strides[0]}").ravel().tolist())

    def settle(self, alternative_of: Ints, firsts: Ints, notes: list[str]) -> list[str]:
        """Give the remaining columns their roles, and return the features."""
        features = []
        for column in self._closed:
            self._compare_replicates(column, alternative_of, len(firsts))
        for column in self.open:
            name, role = column.name, self.given.get(column.name)
            codes, differing = self._compare_replicates(column, alternative_of, len(firsts))
            if role is None and self.listed is not None and not (column.distinct == 1 and column.filled.all()):
                self.roles[name] = "not among the features given"
                continue
            refuse_ambiguous(self.table, name)
            if len(differing) and role is not None:
                raise InputError(
                    f"Column {name!r} is given as {role}, but it differs among the replicates of "
                    f"{self.table.place(int(differing[0]))}. Make them agree, or give them different ids."
                )
            if len(differing):
                self.roles[name] = "varies among replicates"
                continue
            self.steady.append(name)
            if role in (None, "feature"):
                useful, self.roles[name] = describe(column, codes, forced=role is not None)
                if useful:
                    features.append(name)
                    notes += doubts(self.table, column)
        return features

    def _compare_replicates(self, column: Profile, alternative_of: Ints, count: int) -> tuple[Ints, Ints]:
        """Each alternative's code, and the rows that differ from it. A value on only some replicates holds for all."""
        if count == len(alternative_of):  # no replicates, as in most large tables
            return column.codes, np.zeros(0, np.int64)
        codes = np.full(count, -1)
        np.maximum.at(codes, alternative_of, column.codes)
        differing = np.flatnonzero(column.filled & (column.codes != codes[alternative_of]))
        if len(differing):
            self.varying[column.name] = int(differing[0])
        return codes, differing


def _numbered(keys: list[Any]) -> Ints:
    numbers: dict[Any, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.int64)
