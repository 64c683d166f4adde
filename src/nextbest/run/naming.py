"""How a study file names a simulator, so that a run is resumed only with the same one."""

from functools import partial
from typing import Any


def describe_function(function: Any) -> str:
    """A function is known by its name, so that mending it does not forfeit a run. A lambda has only its parts."""
    if isinstance(function, partial):
        bound = [*map(_literal, function.args), *(f"{k}={_literal(v)}" for k, v in sorted(function.keywords.items()))]
        return f"{describe_function(function.func)}({', '.join(bound)})"
    name: str = getattr(function, "__name__", type(function).__name__)
    if name == "<lambda>":
        code = function.__code__
        parts = [*code.co_freevars, *code.co_names, *filter(None, map(_literal, code.co_consts))]
        return f"lambda of {', '.join(parts)}"
    return name


def _literal(value: Any) -> str:
    """Nothing for values whose text may differ from one process, or version of Python, to the next."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    return str(value) if isinstance(value, int | float | str) else ""
