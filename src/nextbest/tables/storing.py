"""Long columns in a form that JSON can hold, and that is quick to write and to read."""

import zlib
from array import array
from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import Any

import numpy as np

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
    """The column that `compact` was given. Raises ValueError, IndexError or the like if it is damaged."""
    if "bytes" in stored:
        return number_column(np.frombuffer(b64decode(stored["bytes"]), stored["type"]))
    try:
        codes, levels = np.frombuffer(zlib.decompress(b64decode(stored["codes"])), "<u2"), stored["levels"]
    except zlib.error as error:
        raise ValueError(error) from None
    if isinstance(levels[0], int | float):
        return number_column(np.array(levels)[codes])
    return list(map(levels.__getitem__, codes.tolist()))


def number_column(numbers: np.ndarray[Any, Any]) -> Sequence[Any]:
    """An array of floats or of signed integers as a column, whose cells are Python's own numbers."""
    typecode = "d" if numbers.dtype.kind == "f" else "q"
    return array(typecode, numbers.astype(typecode, copy=False).tobytes())
