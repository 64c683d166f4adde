"""How a column is held in memory."""

from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np

Column = Sequence[Any]


def packed(values: list[Any]) -> Column:
    """Store plain floats, or plain ints, in a quarter of the memory. Indexing gives the same values back."""
    kinds = set(map(type, values))
    if kinds == {float}:
        return array("d", values)
    if kinds == {int} and max(max(values), -min(values)) < 2**63:
        return array("q", values)
    return values


def number_column(numbers: np.ndarray[Any, Any]) -> Column:
    """An array of floats or of signed integers as a column, whose cells are Python's own numbers."""
    typecode = "d" if numbers.dtype.kind == "f" else "q"
    return array(typecode, numbers.astype(typecode, copy=False).tobytes())
