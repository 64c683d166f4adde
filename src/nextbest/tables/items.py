"""Alternatives and cells that are Python objects, in a form that JSON can hold."""

from collections.abc import Callable
from typing import Any

import numpy as np

from nextbest.errors import InputError, shown

CONTAINERS = (list, tuple, dict, np.ndarray)


def _refuse(item: Any) -> Any:
    raise InputError(f"{shown(item)} cannot be kept in a study file. Use numbers, text, tuples, lists or dicts.")


def encode(item: Any, plain: Callable[[Any], Any] = _refuse) -> Any:
    """JSON has only lists, so containers are tagged, and come back as they were. Any other object is made `plain`."""
    item = item.item() if isinstance(item, np.generic) else item
    if item is None or isinstance(item, str | int | float):
        return item
    if isinstance(item, np.ndarray):
        return {"array": item.tolist()}
    if type(item) in CONTAINERS:
        return {type(item).__name__: [encode(part, plain) for part in (item.items() if type(item) is dict else item)]}
    return encode(plain(item))


def decode(item: Any) -> Any:
    if not isinstance(item, dict):
        return item
    ((kind, parts),) = item.items()
    if kind == "array":
        return np.array(parts)
    return {"list": list, "tuple": tuple, "dict": dict}[kind](map(decode, parts))
