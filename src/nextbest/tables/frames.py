"""Lists of dicts, and the frames of pandas and polars, neither of which is imported."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from nextbest.errors import InputError
from nextbest.tables.cells import first_repeat
from nextbest.tables.columns import Column, number_column, packed
from nextbest.tables.limits import check_size
from nextbest.tables.table import Table

_PLAIN_NUMBERS = ("float64", "float32", "int64", "int32")


def frame_library(source: Any) -> str | None:
    """Return "pandas" or "polars" for one of their frames."""
    libraries = (kind.__module__.partition(".")[0] for kind in type(source).__mro__ if kind.__name__ == "DataFrame")
    return next((library for library in libraries if library in ("pandas", "polars")), None)


def is_records(source: Any) -> bool:
    """Whether `source` is a list of dicts, and not empty."""
    return isinstance(source, list | tuple) and bool(source) and all(isinstance(row, Mapping) for row in source)


def read_frame(frame: Any) -> Table:
    """Copy a frame. A pandas index is a column if it has a name."""
    origin = "the data frame"
    check_size(origin, rows=len(frame), columns=len(frame.columns))
    if (library := frame_library(frame)) == "polars":
        series = frame.get_columns()
    else:
        levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
        series = [frame.index.get_level_values(name) for name in levels] + [column for _, column in frame.items()]
    return _table(origin, [column.name for column in series], [_column(column, library) for column in series])


def _column(series: Any, library: str | None) -> Column:
    dtype = str(series.dtype).lower() if library == "polars" and not series.null_count() else str(series.dtype)
    return number_column(series.to_numpy()) if dtype in _PLAIN_NUMBERS else packed(series.to_list())


def read_records(records: Sequence[Mapping[Any, Any]]) -> Table:
    """Copy a list of dicts. A key that a row lacks is None there."""
    origin = "the list"
    keys = list(dict.fromkeys(chain.from_iterable(records)))
    check_size(origin, rows=len(records), columns=len(keys))
    return _table(origin, keys, [packed([row.get(key) for row in records]) for key in keys])


def _table(origin: str, keys: list[Any], columns: list[Column]) -> Table:
    names = [str(key) for key in keys]
    if not columns or not len(columns[0]):
        raise InputError(
            f"There are no {'rows' if columns else 'columns'} in {origin}. Give a row for each alternative."
        )
    if (repeated := first_repeat(names)) is not None:
        raise InputError(f"Two columns of {origin} are called {repeated!r}. Rename one.")
    return Table(dict(zip(names, columns, strict=True)), [(origin, range(1, len(columns[0]) + 1))])
