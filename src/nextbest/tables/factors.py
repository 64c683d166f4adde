"""Every combination of some factors' levels."""

import math
from array import array
from collections.abc import Iterable, Mapping, Sequence, Sized
from itertools import chain, islice, repeat
from typing import Any

import numpy as np

from nextbest.errors import InputError
from nextbest.tables.cells import first_repeat, fold
from nextbest.tables.columns import Column, packed
from nextbest.tables.limits import MAX_CELLS, MAX_ROWS
from nextbest.tables.table import Table


class Grid:
    """A table with a row for each combination of levels. The last factor changes fastest.

    >>> len(Grid(base=["KOAc", "CsOPiv"], temperature=[90, 105, 120]))
    6

    Give a dict for names that are not Python's. Only the levels are kept until a study needs the rows.
    """

    def __init__(self, factors: Mapping[str, Any] | None = None, /, **named: Any) -> None:
        if not isinstance(factors, Mapping | None) or not (factors or named):
            raise InputError("Give a grid its factors and their levels, as in Grid(base=['A', 'B'], temp=[90, 120]).")
        given = [(str(name), _sized(name, levels)) for name, levels in chain((factors or {}).items(), named.items())]
        if (repeated := first_repeat(fold(name) for name, _ in given)) is not None:
            raise InputError(f"Two factors are called {repeated!r}. Rename one.")
        _check_size([len(levels) for _, levels in given])
        self.levels = {name: _distinct(name, levels) for name, levels in given}
        self.notes: Sequence[str] = ()  # on how a file of levels was read

    def __len__(self) -> int:
        return math.prod(map(len, self.levels.values()))

    def __repr__(self) -> str:
        factors = " × ".join(f"{len(levels):,} {name}" for name, levels in self.levels.items())
        return f"<Grid of {len(self):,} rows: {factors}>"

    def table(self) -> Table:
        columns: dict[str, Column] = {}
        size = run = len(self)
        for name, levels in self.levels.items():
            run //= len(levels)
            cycle = packed(list(chain.from_iterable(repeat(level, run) for level in levels)))
            assert isinstance(cycle, list | array)
            columns[name] = cycle * (size // len(cycle))
        return Table(columns, [("the grid", range(1, size + 1))], notes=self.notes)


def _sized(name: str, levels: Any) -> Any:
    if isinstance(levels, Mapping | set | frozenset):
        raise InputError(f"The levels of {name!r} are a {type(levels).__name__}. Give a list, which has an order.")
    if isinstance(levels, str) or not isinstance(levels, Iterable) or getattr(levels, "ndim", 1) == 0:
        return [levels]
    sized = levels if isinstance(levels, Sized) else list(islice(levels, MAX_ROWS + 1))
    if not len(sized):
        raise InputError(f"The factor {name!r} has no levels. Give at least one, or leave it out.")
    return sized


def _check_size(counts: list[int]) -> None:
    most = min(MAX_ROWS, MAX_CELLS // len(counts))
    if (size := math.prod(counts)) > most:
        product = " × ".join(f"{count:,}" for count in counts[:20]) + " × ..." * (len(counts) > 20)
        spelt = f"{size:,}" if size < 10**30 else f"about 10^{math.log10(size):.0f}"
        raise InputError(
            f"The grid has {spelt} combinations ({product}), and the limit is {most:,}. "
            "Give fewer levels, or a table with a sample of the combinations."
        )


def _distinct(name: str, levels: Iterable[Any]) -> list[Any]:
    plain = [level.tolist() if isinstance(level, np.generic | np.ndarray) else level for level in levels]
    if (repeated := first_repeat(map(repr, plain))) is not None:
        raise InputError(f"The factor {name!r} has the level {repeated} twice. Give each level once.")
    return plain
