"""Cells, columns and row numbers in forms that JSON can hold, and that are quick to write and to read."""

import json
import math
import zlib
from array import array
from base64 import b64decode, b64encode
from collections.abc import Sequence
from datetime import date, time
from decimal import Decimal
from typing import Any

import numpy as np

from nextbest.numerics.arrays import Ints
from nextbest.tables.cells import is_blank, spell
from nextbest.tables.columns import number_column, packed
from nextbest.tables.items import decode

LONG = 10_000  # rows; a shorter column is a plain list, which anyone can read
_MOST_LEVELS = 2**16
_SAMPLED = 2_000
_TYPES = {"d": "<f8", "q": "<i8"}


def compact(column: Sequence[Any]) -> dict[str, Any] | None:
    """Few different values as `levels` and `codes`, other numbers as their bytes, and None for anything else."""
    if len(column) < LONG:
        return None
    if isinstance(column, array):
        numbers = np.asarray(column)
        if 2 * len(np.unique(numbers[:: len(numbers) // _SAMPLED])) < _SAMPLED:
            levels, codes = np.unique(numbers, return_inverse=True)
            if len(levels) <= _MOST_LEVELS:
                return _coded(levels.tolist(), codes)
        dtype = _TYPES[column.typecode]
        return {"type": dtype, "bytes": b64encode(numbers.astype(dtype, copy=False).data).decode()}
    if set(map(type, column)) <= {str, type(None)} and len(known := dict.fromkeys(column, 0)) <= _MOST_LEVELS:
        known.update(zip(known, range(len(known)), strict=True))
        return _coded(list(known), np.fromiter(map(known.__getitem__, column), np.int64, len(column)))
    return None


def _coded(levels: list[Any], codes: Any) -> dict[str, Any]:
    return {"levels": levels, "codes": b64encode(zlib.compress(codes.astype("<u2").data, 1)).decode()}


def expanded(stored: dict[str, Any]) -> Sequence[Any]:
    """The column that was made compact, or tagged. Raises ValueError, IndexError or the like if it is damaged."""
    if "items" in stored:
        return list(map(decode, stored["items"]))
    if "bytes" in stored:
        return number_column(np.frombuffer(b64decode(stored["bytes"]), stored["type"]))
    try:
        codes, levels = np.frombuffer(zlib.decompress(b64decode(stored["codes"])), "<u2"), stored["levels"]
    except zlib.error as error:
        raise ValueError(error) from None
    if isinstance(levels[0], int | float):
        return number_column(np.array(levels)[codes])
    return list(map(levels.__getitem__, codes.tolist()))


def runs(rows: Sequence[int] | Ints) -> list[tuple[int, int]]:
    """Return increasing row numbers as the starts and stops of ranges."""
    if isinstance(rows, range) and rows:
        return [(rows.start, rows.stop)]
    numbers = np.asarray(rows)
    starts = numbers[np.diff(numbers, prepend=-math.inf) != 1]
    stops = numbers[np.diff(numbers, append=math.inf) != 1] + 1
    return list(zip(starts.tolist(), stops.tolist(), strict=True))


def rows_in(spans: list[list[int]]) -> Sequence[int]:
    return range(*spans[0]) if len(spans) == 1 else packed([row for span in spans for row in range(*span)])


def dump(value: Any) -> str:
    return json.dumps(value, default=_storable, separators=(",", ":"))


def _storable(value: Any) -> Any:
    if is_blank(value):
        return None
    if isinstance(value, date | time | np.datetime64):
        return spell(value)
    if isinstance(value, Decimal | np.floating):
        return float(value)
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if hasattr(value, "wkt"):  # a Shapely geometry, as on the edges of an OSMnx graph
        return value.wkt
    raise TypeError(type(value).__name__)
