"""Turn what the user gave into plain numbers, or say what is wrong with it."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from nextbest.errors import InputError
from nextbest.numerics.arrays import Floats


def number(name: str, value: Any) -> float:
    """A finite number."""
    try:
        converted = math.nan if isinstance(value, bool | str | bytes) else float(value)
    except (TypeError, ValueError, OverflowError):
        converted = math.nan
    if not math.isfinite(converted):
        raise InputError(f"{name} is {value!r}. Give a finite number.")
    return converted


def positive(name: str, value: Any) -> float:
    """A number above 0."""
    if number(name, value) <= 0:
        raise InputError(f"{name} is {value!r}. Give a number above 0, or leave it out.")
    return float(value)


def whole(name: str, value: Any, least: int) -> int:
    """An integer, however it is written."""
    if number(name, value) < least or value != int(value):
        raise InputError(f"{name} is {value!r}. Give a whole number, {least} or more.")
    return int(value)


def flag(name: str, value: Any) -> bool:
    """True or False."""
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} is {value!r}. Give True or False.")
    return bool(value)


def is_sequence(value: Any) -> bool:
    """Whether a value holds several items in order."""
    return (
        isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping) and getattr(value, "ndim", 1) > 0
    )


def pair(name: str, value: Any, meaning: str) -> tuple[Any, Any]:
    """Exactly two items."""
    items = list(value) if is_sequence(value) else []
    if len(items) != 2:
        raise InputError(f"{name} is {value!r}. Give a pair, {meaning}.")
    return items[0], items[1]


def numbers(name: str, value: Any, least: float) -> Floats | None:
    """One number or several, as an array, unless left out."""
    if value is None:
        return None
    values = [number(name, item) for item in (value if is_sequence(value) else [value])]
    if not values or min(values) < least:
        raise InputError(f"{name} is {value!r}. Give one or more numbers, none below {least:g}.")
    return np.array(values)
