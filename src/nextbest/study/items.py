"""Alternatives that are Python objects, in a form that JSON can hold."""

from typing import Any

import numpy as np

from nextbest.errors import InputError


def encode(item: Any) -> Any:
    """JSON has only lists, so other containers are tagged, and come back as they were."""
    item = item.item() if isinstance(item, np.generic) else item
    if item is None or isinstance(item, str | int | float):
        return item
    if isinstance(item, np.ndarray):
        return {"array": item.tolist()}
    if type(item) in (list, tuple, dict):
        return {type(item).__name__: [encode(part) for part in (item.items() if type(item) is dict else item)]}
    raise InputError(f"{item!r} cannot be kept in a study file. Use numbers, text, tuples, lists or dicts.")


def decode(item: Any) -> Any:
    if not isinstance(item, dict):
        return item
    ((kind, parts),) = item.items()
    if kind == "array":
        return np.array(parts)
    return {"list": list, "tuple": tuple, "dict": dict}[kind](map(decode, parts))
