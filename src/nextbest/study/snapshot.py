"""A ledger as bytes, so that opening a long study need not read its whole log."""

import json
import sys
from array import array
from copy import copy
from typing import Any

from nextbest.study.ledger import Ledger

_VERSION = 3  # raise it when a field of the ledger changes its meaning
_REPETITIVE = ("notes", "sheets")  # a text for nearly every trial, but few different ones


def dump(ledger: Ledger) -> bytes:
    """A line of JSON, then the ledger's columns as they lie in memory."""
    fields: dict[str, Any] = {}
    columns = []
    for name, field in vars(ledger).items():
        if isinstance(field, array | bytearray):
            columns.append(bytes(field))
            fields[name] = len(columns[-1])
        elif name in _REPETITIVE:
            codes = {text: code for code, text in enumerate(dict.fromkeys(field.values()))}
            columns.append(bytes(array("q", [*field, *map(codes.__getitem__, field.values())])))
            fields[name] = len(field), list(codes)
        elif isinstance(field, dict):
            fields[name] = list(field), list(field.values())
        else:
            fields[name] = list(field) if isinstance(field, set) else field
    return b"".join([json.dumps([_VERSION, sys.byteorder, fields]).encode(), b"\n", *columns])


def copied(ledger: Ledger) -> Ledger:
    """Far quicker than `deepcopy`, and as good for as long as no result is taken back."""
    other = Ledger(0)
    vars(other).update({name: copy(field) for name, field in vars(ledger).items()})
    return other


def load(state: bytes) -> Ledger | None:
    """None for a snapshot from another release, or another kind of machine."""
    start, ledger = state.index(b"\n") + 1, Ledger(0)
    version, byte_order, fields = json.loads(state[:start])
    if (version, byte_order, list(fields)) != (_VERSION, sys.byteorder, list(vars(ledger))):
        return None
    for name, stored in fields.items():
        field = getattr(ledger, name)
        if isinstance(field, array | bytearray):
            (field.frombytes if isinstance(field, array) else field.extend)(state[start : start + stored])
            start += stored
        elif name in _REPETITIVE:
            count, texts = stored
            pairs = array("q", state[start : start + 16 * count])
            field.update(zip(pairs[:count], map(texts.__getitem__, pairs[count:]), strict=True))
            start += 16 * count
        elif isinstance(field, dict):
            dict.update(field, zip(*stored, strict=True))
        else:
            setattr(ledger, name, type(field)(stored))
    return ledger
