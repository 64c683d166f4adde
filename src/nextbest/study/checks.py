"""Checks of what users pass in, each with a message that names the value and the fix."""

import math
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from nextbest.errors import InputError, shown
from nextbest.numerics.arrays import Floats
from nextbest.study.alternatives import Listed

LARGEST_VALUE = 1e100  # squares, and sums of squares, must not overflow


def number(name: str, value: Any, *, above: float = -math.inf, below: float = math.inf) -> float:
    try:
        is_within = isinstance(value, Real) and not isinstance(value, bool) and above < float(value) < below
    except OverflowError:
        is_within = False
    if not is_within:
        limits = f" above {above:g}" * (above > -math.inf) + f" and below {below:g}" * (below < math.inf)
        raise InputError(f"{name} is {shown(value)}. Give a number{limits}.")
    return float(value)


def is_zero(value: Any) -> bool:
    return isinstance(value, Real) and not value


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, Real | np.bool_) or value not in (True, False):
        raise InputError(f"{name} is {shown(value)}. Give True or False.")
    return bool(value)


def whole(name: str, value: Any, *, least: int, most: float = math.inf) -> int:
    is_whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not is_whole or not least <= value <= most:
        limit = f" to {most:,}" if most < math.inf else " up"
        raise InputError(f"{name} is {shown(value)}. Give a whole number from {least:,}{limit}.")
    return int(value)


def column_names(name: str, value: Any) -> Sequence[str]:
    """One name, or any collection of them, in a form that can be stored and read twice."""
    if isinstance(value, str | list | tuple):
        return value
    if not isinstance(value, Iterable):
        raise InputError(f"{name} is {shown(value)}. Give a list of columns' names.")
    return sorted(value, key=str) if isinstance(value, set | frozenset) else list(value)


def as_array(name: str, value: Any) -> Floats:
    try:
        array = np.array(value, dtype=float, order="C")
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} is {shown(value)}. Give numbers.") from None
    if not (np.abs(array) < LARGEST_VALUE).all():
        raise InputError(f"{name} holds {array[~(np.abs(array) < LARGEST_VALUE)].flat[0]}. Give finite numbers.")
    return array


def per_alternative(name: str, value: Any, alternatives: Listed, *, least: float = -math.inf) -> Floats:
    """Turn a number, an array or a column's name into one number per alternative."""
    array = alternatives.column(value) if isinstance(value, str) else as_array(name, value)
    if array.shape not in ((), (len(alternatives),)):
        raise InputError(f"{name} has {array.size:,} values for {len(alternatives):,} alternatives. Give one each.")
    array = np.full(len(alternatives), array)
    if array.min() < least:
        where = alternatives.id(int(array.argmin()))
        raise InputError(f"{name} is {array.min():g} for {where!r}. It cannot be below {least:g}.")
    return array
