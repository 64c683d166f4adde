"""The alternatives, in the form that the user gave them: a count, a sequence or a table."""

import json
import operator
from collections.abc import Iterable, Mapping, Sequence, Sized
from functools import cached_property
from numbers import Integral, Real
from typing import Any

import numpy as np

from nextbest.errors import InputError, nearest
from nextbest.numerics.arrays import Floats
from nextbest.tables import Table, id_text, read_candidates, read_table

MOST_ALTERNATIVES = 5_000_000

Results = list[tuple[int, float]]


class Listed:
    """Alternatives that are any Python objects. Each is named by its text if those all differ, else by position."""

    def __init__(self, items: Sequence[Any]) -> None:
        if not 1 <= len(items) <= MOST_ALTERNATIVES:
            raise InputError(f"There are {len(items):,} alternatives. Give from 1 to {MOST_ALTERNATIVES:,}.")
        self._items = items

    def __len__(self) -> int:
        return len(self._items)

    def get(self, index: int) -> Any:
        return self._items[index]

    def id(self, index: int) -> str:
        return str(index) if isinstance(self._items, range) and self._items == range(len(self)) else self.ids[index]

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
            raise InputError(f"{alternative!r} fits more than one alternative, such as {names}. Give its id.")
        return (
            matches[0]
            if matches
            else self.index_of_id(alternative if isinstance(alternative, Real) else f"{alternative}")
        )

    def cells(self, index: int) -> dict[str, Any]:
        """What a sheet or a frame shows of an alternative, besides its id."""
        item = self._items[index]
        return {} if str(item) == self.id(index) else {"alternative": item}

    def column(self, name: str) -> Floats:
        raise InputError(f"{name!r} names a column, but the alternatives are not a table. Give numbers instead.")

    def extended(self, more: Any, value: str | None, sheet: str | int | None) -> tuple["Listed", Results]:
        """Return these followed by `more`, and any results that those have in the column `value`."""
        if isinstance(more, Integral) and isinstance(self._items, range):
            return Listed(range(len(self) + int(more))), []
        extended = Listed([*self._items, *_as_sequence(more)])
        if extended.ids[: len(self)] != self.ids:
            raise InputError("One of the new alternatives is already in the study, or is not of the same kind.")
        return extended, []

    def to_json(self) -> str:
        if isinstance(self._items, range) and self._items == range(len(self)):
            return json.dumps({"count": len(self)})
        return json.dumps({"items": [_encode(item) for item in self._items]})

    def fingerprint(self) -> str:
        """Equal for the same alternatives, wherever they were read from."""
        return self.to_json()


class Rows(Listed):
    """The rows of a table. Each comes back as a dict."""

    def __init__(self, table: Table, id_column: str | None, ids: list[str], features: list[str]) -> None:
        super().__init__(range(len(table)))
        self.table, self.id_column, self.ids, self.features = table, id_column, ids, features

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

    def column(self, name: str) -> Floats:
        return self.table.numbers(name)

    def extended(self, more: Any, value: str | None, sheet: str | int | None) -> tuple["Rows", Results]:
        value = value and read_table(more, sheet=sheet, expect=self.features).match(value)
        new = read_candidates(more, id=self.id_column, value=value, features=self.features, sheet=sheet)
        ids = new.ids if self.id_column else [str(len(self) + row + 1) for row in range(len(new.table))]
        if repeated := next((name for name in ids if name in self._by_id), None):
            raise InputError(f"{repeated!r} is already in the study. Add only new alternatives.")
        return Rows(self.table.extended(new.table), self.id_column, self.ids + ids, self.features), new.results

    def to_json(self) -> str:
        about = {"id_column": self.id_column, "ids": self.ids, "features": self.features}
        return json.dumps({"table": self.table.to_json(), **about})

    def fingerprint(self) -> str:
        return json.dumps([self.ids, json.loads(self.table.to_json())["columns"]])


def listed(alternatives: Any) -> Listed:
    if isinstance(alternatives, Integral) and not isinstance(alternatives, bool):
        return Listed(range(min(operator.index(alternatives), 2**62)))
    return Listed(_as_sequence(alternatives))


def from_json(text: str) -> Listed:
    stored = json.loads(text)
    if "table" in stored:
        return Rows(Table.from_json(stored["table"]), stored["id_column"], stored["ids"], stored["features"])
    return Listed(range(stored["count"]) if "count" in stored else [_decode(item) for item in stored["items"]])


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
    return bool(first == second or (first != first and second != second))


def _plain(item: Any) -> Any:
    if isinstance(item, tuple):
        return tuple(map(_plain, item))
    return item.item() if isinstance(item, np.generic) else item


def _encode(item: Any) -> Any:
    """JSON has only lists, so other containers are tagged, and come back as they were."""
    item = item.item() if isinstance(item, np.generic) else item
    if item is None or isinstance(item, str | int | float):
        return item
    if isinstance(item, np.ndarray):
        return {"array": item.tolist()}
    if type(item) in (list, tuple, dict):
        return {type(item).__name__: [_encode(part) for part in (item.items() if type(item) is dict else item)]}
    raise InputError(f"{item!r} cannot be kept in a study file. Use numbers, text, tuples, lists or dicts.")


def _decode(item: Any) -> Any:
    if not isinstance(item, dict):
        return item
    ((kind, parts),) = item.items()
    return (
        np.array(parts) if kind == "array" else {"list": list, "tuple": tuple, "dict": dict}[kind](map(_decode, parts))
    )
