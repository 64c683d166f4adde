"""The alternatives, in the form that the user gave them: a count, a sequence or a table."""

import json
import operator
from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import replace
from functools import cached_property, reduce
from numbers import Integral, Real
from typing import Any

import numpy as np

from nextbest.errors import InputError, nearest, shown
from nextbest.numerics.arrays import Floats
from nextbest.tables import Candidates, Table, id_text, read_candidates, read_table
from nextbest.tables.cells import is_blank
from nextbest.tables.items import decode, encode
from nextbest.tables.notes import lookalikes

MOST_ALTERNATIVES = 5_000_000

NOMINAL_TIME = "nominal time"

_SHOWN = ("numeric feature", "categorical feature", "label", "constant", NOMINAL_TIME)


class Listed:
    """Alternatives that are any Python objects. Each is named by its text if those all differ, else by position."""

    id_column: str | None = None
    features: Sequence[str] = ()

    def __init__(self, items: Sequence[Any]) -> None:
        if not 1 <= len(items) <= MOST_ALTERNATIVES:
            raise InputError(f"There are {len(items):,} alternatives. Give from 1 to {MOST_ALTERNATIVES:,}.")
        self._items = items
        self._is_count = isinstance(items, range) and items == range(len(items))

    def __len__(self) -> int:
        return len(self._items)

    def get(self, index: int) -> Any:
        return self._items[index]

    def id(self, index: int) -> str:
        return str(index) if self._is_count else self.ids[index]

    @cached_property
    def ids(self) -> list[str]:
        if all(isinstance(item, str | Real | tuple) for item in self._items):
            names = [str(_plain(item)) if isinstance(item, tuple) else id_text(item) for item in self._items]
            if len(set(names)) == len(names):
                return names
        return [str(index) for index in range(len(self))]

    @cached_property
    def _by_id(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.ids)}

    def has_id(self, name: str) -> bool:
        return name in self._by_id

    def index_of_id(self, name: Any) -> int:
        text = id_text(name)
        if text not in self._by_id:
            same_number = [known for known in self.ids if known.lstrip("0") == text.lstrip("0")]
            raise InputError(f"There is no alternative {text!r}.{nearest(text, same_number or self.ids[:50_000])}")
        return self._by_id[text]

    def index(self, alternative: Any) -> int:
        """Find an alternative from itself, or from its id."""
        if isinstance(self._items, range) and isinstance(alternative, Integral) and int(alternative) in self._items:
            return self._items.index(int(alternative))
        if isinstance(alternative, str | Real) and (index := self._by_id.get(id_text(alternative))) is not None:
            if isinstance(alternative, str) or not isinstance(self._items[index], Real):
                return index
            if self._items[index] == alternative:
                return index
        matches = [index for index, item in enumerate(self._items) if item is alternative]
        return self._only(matches or [i for i, item in enumerate(self._items) if _same(item, alternative)], alternative)

    def _only(self, matches: list[int], alternative: Any) -> int:
        if len(matches) > 1:
            names = " and ".join(repr(self.id(index)) for index in matches[:2])
            raise InputError(f"{shown(alternative)} fits more than one alternative, such as {names}. Give its id.")
        if matches:
            return matches[0]
        return self.index_of_id(alternative if isinstance(alternative, Real) else str(alternative))

    def cells(self, index: int) -> dict[str, Any]:
        """What a sheet or a frame shows of an alternative, besides its id."""
        item = self._items[index]
        return {} if str(item) == self.id(index) else {"alternative": item}

    def bench_cells(self, index: int) -> dict[str, Any]:
        """What someone needs in order to measure it."""
        return self.cells(index)

    def column(self, name: str) -> Floats:
        raise InputError(f"{name!r} names a column, but the alternatives are not a table. Give numbers instead.")

    def extended(
        self, more: Any, value: str | None, reserved: list[str], sheet: str | int | None, **roles: Any
    ) -> tuple["Listed", Candidates | None]:
        """Return these followed by `more`, and for a table what else it held, such as results in the column `value`."""
        if isinstance(more, Integral) and self._is_count:
            return Listed(range(len(self) + max(int(more), 0))), None
        extended = Listed([*self._items, *_as_sequence(more)])
        if extended.ids[: len(self)] != self.ids:
            raise InputError("One of the new alternatives is already in the study, or is not of the same kind.")
        return extended, None

    def to_json(self, start: int = 0) -> str:
        """Those from `start` on, which `from_json` joins to the others."""
        if self._is_count:
            return json.dumps({"count": len(self) - start})
        return json.dumps({"items": [encode(item) for item in self._items[start:]]})

    def fingerprint(self) -> str:
        """Equal for the same alternatives, wherever they were read from."""
        return self.to_json()


class Rows(Listed):
    """The rows of a table. Each comes back as a dict."""

    features: list[str]

    def __init__(
        self, table: Table, id_column: str | None, ids: list[str], features: list[str], shown: list[str] | None = None
    ) -> None:
        super().__init__(range(len(table)))
        self.table, self.id_column, self.ids, self.features = table, id_column, ids, features
        self.shown = features if shown is None else shown

    @classmethod
    def of(cls, read: Candidates) -> "Rows":
        """Plates show what describes an alternative, and nothing that is or may be an outcome."""
        may_be_outcomes = bool(read.features) and len({index for index, _ in read.results}) == len(read.ids)
        roles = (*_SHOWN, *(() if may_be_outcomes else ("not among the features",)))
        shown = [name for name, role in read.roles.items() if name in read.features or role.startswith(roles)]
        return cls(read.table, read.id_column, read.ids, read.features, shown)

    def get(self, index: int) -> dict[str, Any]:
        return self.table.row(index)

    def id(self, index: int) -> str:
        return self.ids[index]

    def index(self, alternative: Any) -> int:
        """Find a row from its id, or from a dict of enough of its cells."""
        if not hasattr(alternative, "keys"):
            return self.index_of_id(alternative)
        cells = {self.table.find(name): alternative[name] for name in list(alternative.keys())}
        if self.id_column in cells:
            return self.index_of_id(cells[self.id_column])
        matches: Iterable[int] = range(len(self))
        for name, cell in cells.items():
            column = self.table.columns[name]
            matches = [index for index in matches if _same(column[index], cell)]
        return self._only(list(matches), alternative)

    def cells(self, index: int) -> dict[str, Any]:
        return {name: cell for name, cell in self.get(index).items() if name != self.id_column}

    def bench_cells(self, index: int) -> dict[str, Any]:
        return {name: self.table.columns[name][index] for name in self.shown}

    @cached_property
    def telling_apart(self) -> list[str]:
        """The shown columns that are not the same in every row."""
        columns = self.table.columns
        return [name for name in self.shown if not all(_same(cell, columns[name][0]) for cell in columns[name])]

    def column(self, name: str) -> Floats:
        return self.table.numbers(name)

    def extended(
        self, more: Any, value: str | None, reserved: list[str], sheet: str | int | None, **roles: Any
    ) -> tuple["Rows", Candidates]:
        value = value and read_table(more, sheet=sheet, expect=self.features).meant(value)
        features = [name for name in self.features if name not in map(self.table.find, reserved)]
        new = read_candidates(
            more, id=self.id_column, value=value, features=features, reserved=reserved, sheet=sheet, **roles
        )
        table = self.table.extended(new.table)
        ids = new.ids if self.id_column else [str(len(self) + row + 1) for row in range(len(new.table))]
        if repeated := next((name for name in ids if name in self._by_id), None):
            raise InputError(f"{repeated!r} is already in the study. Add only new alternatives.")
        if self.shown and not self.id_column:
            rows = list(zip(*(map(id_text, table.values(name)) for name in self.shown), strict=True))
            known = dict(zip(rows, self.ids, strict=False))
            for index, row in enumerate(rows[len(self) :], len(self)):
                if row in known:
                    raise InputError(
                        f"Alternative {known[row]} is already as in {table.place(index)}. Add only new ones."
                    )
        if (alike := lookalikes(self.ids + ids, "alternatives")) and alike != lookalikes(self.ids, "alternatives"):
            new = replace(new, notes=list(dict.fromkeys([*new.notes, *alike])))
        return Rows(table, self.id_column, self.ids + ids, self.features, self.shown), new

    def to_json(self, start: int = 0) -> str:
        table = self.table
        if start:
            table = table.take(range(start, len(self)))
            table = replace(table, origins=[origin for origin in table.origins if len(origin[1])])
        about = {"id_column": self.id_column, "ids": self.ids[start:], "features": self.features, "shown": self.shown}
        return json.dumps({"table": table.to_json(), **about})

    def fingerprint(self) -> str:
        return json.dumps(self.ids) + self.table.digest()


def listed(alternatives: Any) -> Listed:
    if isinstance(alternatives, Integral) and not isinstance(alternatives, bool):
        return Listed(range(min(operator.index(alternatives), 2**62)))
    return Listed(_as_sequence(alternatives))


def from_json(*texts: str) -> Listed:
    """Join the first alternatives and each addition."""
    first, *additions = parts = [json.loads(text) for text in texts]
    if "table" in first:
        table = Table.from_json(first["table"])
        if additions:
            table = table.extended(reduce(Table.extended, (Table.from_json(part["table"]) for part in additions)))
        ids = [name for part in parts for name in part["ids"]]
        return Rows(table, first["id_column"], ids, first["features"], first["shown"])
    counted = range(sum(part.get("count", 0) for part in parts))
    items = [decode(item) for part in parts for item in part.get("items", ())]
    return Listed([*counted, *items] if items else counted)


def _as_sequence(alternatives: Any) -> Sequence[Any]:
    if isinstance(alternatives, str | bytes | Mapping | set | frozenset) or not isinstance(alternatives, Iterable):
        kind = type(alternatives).__name__
        raise InputError(f"The alternatives are a {kind}. Give a count, a list, or a table (a path, dicts or a frame).")
    if isinstance(alternatives, Sized):
        return alternatives if isinstance(alternatives, range) else list(alternatives)
    return [item for item, _ in zip(alternatives, range(MOST_ALTERNATIVES + 1), strict=False)]


def _same(first: Any, second: Any) -> bool:
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return np.array_equal(first, second)
    if is_blank(first) or is_blank(second):  # NaN is unequal to itself, and pandas' NA cannot be compared
        return is_blank(first) and is_blank(second)
    return bool(first == second)


def _plain(item: Any) -> Any:
    if isinstance(item, tuple):
        return tuple(map(_plain, item))
    return item.item() if isinstance(item, np.generic) else item
